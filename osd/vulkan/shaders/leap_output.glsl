// Storing a whole vertex. Passing the floats through shared memory, to store them in the order in which they lie, costs
// more in barriers than it saves.

void store_three(osd_sink sink, uint vertex, float values[3]) {
    if (sink.data == 0) return;
    [[unroll]] for (uint c = 0; c < 3; ++c) float_out(address_of(sink.data, sink.stride, vertex, c)).value = values[c];
}

// Six floats that start on a multiple of 8 bytes are an aligned quad and a pair, in one order or the other.
void store_six(uint64_t to, vec3 first, vec3 second) {
    const bool pair_leads = (uint(to) & 8) != 0;
    quad_out(to + (pair_leads ? 8 : 0)).value = pair_leads ? vec4(first.z, second) : vec4(first, second.x);
    pair_out(to + (pair_leads ? 0 : 16)).value = pair_leads ? first.xy : second.yz;
}

// `sums` are the point, and its derivatives along the line and to its left.
void write_point(uint vertex, uint face, osd_tile_line line, vec4 sums[3]) {
    [[unroll]] for (uint c = 0; OUTPUT != OSD_LEAP_PAIRS && c < COLUMNS; ++c)
        float_out(address_of(job.data.to, job.data.to_stride, vertex, column_components[c])).value = sums[0][c];
    if (!TANGENTS) return;
    float du[3] = {sums[1].x, sums[1].y, sums[1].z}, dv[3] = {sums[2].x, sums[2].y, sums[2].z}, normal[3];
    osd_unit_normal(du, dv, normal);
    if (OUTPUT == OSD_LEAP_PAIRS) {
        store_six(address_of(job.data.to, job.data.to_stride, vertex, 0), sums[0].xyz,
                  vec3(normal[0], normal[1], normal[2]));
        return;
    }
    store_three(job.tangents.normals, vertex, normal);
    if (job.tangents.du.data == 0 && job.tangents.dv.data == 0) return;
    osd_shader_rotate(job.step, own.tile.first_tiled_face + face, line, du, dv);
    store_three(job.tangents.du, vertex, du);
    store_three(job.tangents.dv, vertex, dv);
}
