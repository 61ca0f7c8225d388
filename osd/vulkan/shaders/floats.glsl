// Loading tables and vertices that a dispatch does not write, and storing vertices.

layout(buffer_reference, buffer_reference_align = 4) restrict readonly buffer index_in { uint value; };
layout(buffer_reference, buffer_reference_align = 4) restrict readonly buffer float_in { float value; };
layout(buffer_reference, buffer_reference_align = 8) restrict readonly buffer pair_in { uvec2 value; };
layout(buffer_reference, buffer_reference_align = 16) restrict readonly buffer quad_in { vec4 value; };
layout(buffer_reference, buffer_reference_align = 4) restrict writeonly buffer float_out { float value; };
layout(buffer_reference, buffer_reference_align = 8) restrict writeonly buffer pair_out { vec2 value; };
layout(buffer_reference, buffer_reference_align = 16) restrict writeonly buffer quad_out { vec4 value; };

uint index_at(uint64_t list, uint i) { return index_in(list + 4ul * i).value; }

uint64_t address_of(uint64_t data, uint stride, uint vertex, uint component) {
    return data + 4ul * (uint64_t(vertex) * stride + component);
}

float component_of(uint64_t data, uint stride, uint vertex, uint component) {
    return float_in(address_of(data, stride, vertex, component)).value;
}
