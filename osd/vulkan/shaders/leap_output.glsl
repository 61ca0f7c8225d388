// Storing whole vertices. Each thread's passes through shared memory, so that neighbouring threads then write
// neighbouring floats. The two halves of the stage take turns, and so one barrier is enough for each.

const uint STAGED_FLOATS = TANGENTS ? 6 : COLUMNS, STAGED_PAIRS = (STAGED_FLOATS + 1) / 2;
const uint STAGED_THREADS = DIRECT ? 1 : THREADS;

shared vec2 stage[2][STAGED_THREADS * STAGED_PAIRS];
shared uint staged_vertices[2][STAGED_THREADS];
uint turn = 0;

// Every thread calls it; one with nothing to store gives OSD_NONE. Without TANGENTS there is no `second`.
void store_together(uint vertex, osd_sink first_sink, vec4 first, osd_sink second_sink, vec3 second) {
    const vec2 pairs[3] = {first.xy, vec2(first.z, TANGENTS ? second.x : first.w), second.yz};
    turn ^= 1;
    [[unroll]] for (uint i = 0; i < STAGED_PAIRS; ++i) stage[turn][thread * STAGED_PAIRS + i] = pairs[i];
    staged_vertices[turn][thread] = vertex;
    barrier();
    [[unroll]] for (uint j = 0; OUTPUT == OSD_LEAP_PAIRS && j < 3; ++j) {
        const uint i = j * THREADS + thread, target = staged_vertices[turn][i / 3];
        const vec2 pair = stage[turn][i];
        if (target != OSD_NONE)
            pair_out(address_of(first_sink.data, first_sink.stride, target, 2 * (i % 3))).value = pair;
    }
    [[unroll]] for (uint j = 0; OUTPUT != OSD_LEAP_PAIRS && j < STAGED_FLOATS; ++j) {
        const uint i = j * THREADS + thread, owner = i / STAGED_FLOATS, c = i % STAGED_FLOATS;
        const uint target = staged_vertices[turn][owner];
        const float value = stage[turn][owner * STAGED_PAIRS + c / 2][c % 2];
        const bool is_second = TANGENTS && c >= 3;
        const osd_sink sink = is_second ? second_sink : first_sink;
        const uint component = TANGENTS ? c % 3 : column_components[0] + c;
        if (target != OSD_NONE && sink.data != 0 && component < job.data.length_)
            float_out(address_of(sink.data, sink.stride, target, component)).value = value;
    }
}

// `sums` are the point, and its derivatives along the line and to its left.
void write_point(uint vertex, uint face, osd_tile_line line, vec4 sums[3]) {
    float du[3] = {sums[1].x, sums[1].y, sums[1].z}, dv[3] = {sums[2].x, sums[2].y, sums[2].z}, normal[3] = {0, 0, 0};
    if (TANGENTS && vertex != OSD_NONE) osd_unit_normal(du, dv, normal);
    store_together(vertex, osd_sink(job.data.to, job.data.to_stride), sums[0], job.tangents.normals,
                   vec3(normal[0], normal[1], normal[2]));
    if (OUTPUT != OSD_LEAP_TANGENTS || (job.tangents.du.data == 0 && job.tangents.dv.data == 0)) return;
    osd_shader_rotate(job.step, own.tile.first_tiled_face + face, line, du, dv);
    store_together(vertex, job.tangents.du, vec4(du[0], du[1], du[2], 0), job.tangents.dv, vec3(dv[0], dv[1], dv[2]));
}
