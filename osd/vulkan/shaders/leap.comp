// The leap. A workgroup takes one tile, and COLUMNS floats of each of its vertices.
//
// Its threads are `face_count` lanes, times as many phases as fit. They first bring the neighbours to shared memory,
// and then the phases share out the points. Nothing here depends on the size of a subgroup.
#version 460
#include "library.glsl"

#include "floats.glsl"

#include "vulkan/shaders/refine.h"

layout(constant_id = 2) const uint COLUMNS = 3;
layout(constant_id = 3) const uint OUTPUT = 0; // an osd_leap_output
layout(constant_id = 4) const bool STABLE = false;
layout(constant_id = 5) const uint POINTS = 4; // rows of a matrix that a thread sums together
layout(push_constant) uniform pushed { osd_tiles_job job; };

const bool DIRECT = OUTPUT == OSD_LEAP_DIRECT, TANGENTS = OUTPUT >= OSD_LEAP_TANGENTS;
const uint PLANES = TANGENTS ? 3 : 1; // matrices: of the values, and of their derivatives along x and y

osd_shader_tile own;
uint thread, face_count, lane, phase, phases;

#include "leap_values.glsl"

#include "leap_output.glsl"

float add_dot(float sum, vec4 a, vec4 b) { return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum)))); }

// ---- Regular tiles: the tensor product of a spline with itself, a line at a time ----

shared vec4 splines[PLANES][OSD_LEAP_SIDE + 1]; // as `lines`

void stage_splines() {
    [[unroll]] for (uint plane = 0; plane < PLANES; ++plane) {
        if (thread > own.side) continue;
        vec4 weights;
        [[unroll]] for (uint i = 0; i < 4; ++i) weights[i] = component_of(own.lines[plane], 4, thread, i);
        splines[plane][thread] = weights;
    }
}

// The four controls of a line, under one row of weights across it.
vec4 line_controls(mat4 rows, osd_tile_line line, vec4 across) {
    vec4 controls;
    if (line.along_y)
        controls = across * rows;
    else
        controls = rows * across;
    return line.reversed ? controls.wzyx : controls;
}

mat4 grid_of(uint face, uint c) {
    return mat4(value_quad(face, 0, c), value_quad(face, 1, c), value_quad(face, 2, c), value_quad(face, 3, c));
}

void write_lines_directly() {
    const vec4 origin = origin_of(lane);
    for (uint index = phase; phase < phases && index < osd_line_count(own.side); index += phases) {
        const osd_tile_line line = osd_line_of(index, own.side, own.tile.owned);
        const uint begin = line.has_corner ? 0 : 1, end = line.has_inside ? own.side : 1;
        if (begin == end) continue;
        vec4 controls[COLUMNS];
        uint64_t to[COLUMNS];
        [[unroll]] for (uint c = 0; c < COLUMNS; ++c) {
            controls[c] = line_controls(grid_of(lane, c), line, splines[0][line.height]);
            to[c] = column_starts[c] + line.first_point * point_bytes;
        }
        for (uint x = begin; x < end; ++x) {
            const vec4 along = splines[0][x];
            [[unroll]] for (uint c = 0; c < COLUMNS; ++c) {
                float_out(to[c]).value = origin[c] + dot(along, controls[c]);
                to[c] += point_bytes;
            }
        }
    }
}

// The numbers of a line's points 0, 1 and 2. Those inside it are evenly spaced. In the stable order, a line inside the
// face is also turned to cross the output's rows, so that neighbouring lines make neighbouring vertices.
uvec3 number_line(uint face, bool is_inside, inout osd_tile_line line) {
    if (!STABLE)
        return own.tile.first_point + face + face_count * (line.first_point - uint(!line.has_corner) + uvec3(0, 1, 2));
    const osd_target target = osd_shader_target(job.step, own.tile.first_tiled_face + face);
    if (is_inside) line.along_y = target.placement.axis.x != 0;
    uvec3 numbers;
    [[unroll]] for (uint x = 0; x < 3; ++x) {
        const uint t = line.reversed ? own.side - x : x;
        numbers[x] =
            osd_shader_stable_number(job.step, target, line.along_y ? line.height : t, line.along_y ? t : line.height);
    }
    return numbers;
}

// Neighbouring threads take the lines whose points are neighbours in the output.
void write_lines() {
    const uint edges = own.tile.owned & 15 | own.tile.owned >> OSD_OWNS_CORNER; // those with any points
    const uint line_count = own.side - 1 + bitCount(edges), items = line_count * face_count;
    for (uint item = thread; item < items; item += THREADS) {
        const uint face = STABLE ? item / line_count : item % face_count;
        const uint nth = STABLE ? item % line_count : item / face_count;
        const bool is_inside = nth < own.side - 1;
        uint later = edges; // from this line's on
        [[unroll]] for (uint passed = 0; passed < 3; ++passed) later &= nth >= own.side + passed ? later - 1 : ~0u;
        osd_tile_line line = osd_line_of(is_inside ? nth : own.side - 1 + findLSB(later), own.side, own.tile.owned);
        const uvec3 numbers = number_line(face, is_inside, line);
        const vec4 origin = origin_of(face);
        vec4 controls[PLANES][COLUMNS];
        [[unroll]] for (uint c = 0; c < COLUMNS; ++c) {
            const mat4 rows = grid_of(face, c);
            [[unroll]] for (uint plane = 0; plane < PLANES; ++plane)
                controls[plane][c] =
                    line_controls(rows, line, splines[plane][line.height] * (plane == 2 ? osd_line_left(line) : 1));
        }
        for (uint x = line.has_corner ? 0 : 1; x < (line.has_inside ? own.side : 1); ++x) {
            vec4 sums[3] = {vec4(0), vec4(0), vec4(0)};
            // The slope along a line goes with the limit across it, and the other way round.
            [[unroll]] for (uint plane = 0; plane < PLANES; ++plane) {
                const vec4 along = splines[(PLANES - plane) % PLANES][x];
                [[unroll]] for (uint c = 0; c < COLUMNS; ++c)
                    sums[plane][c] = add_dot(sums[plane][c], along, controls[plane][c]);
            }
            sums[0] += origin;
            write_point(x == 0 ? numbers[0] : numbers[1] + (x - 1) * (numbers[2] - numbers[1]), face, line, sums);
        }
    }
}

// ---- Other tiles: a matrix times the neighbours ----

void write_sums(uint point, osd_target target, vec4 sums[3]) {
    if (DIRECT) {
        [[unroll]] for (uint c = 0; c < COLUMNS; ++c)
            float_out(column_starts[c] + point * point_bytes).value = sums[0][c];
        return;
    }
    uint vertex = own.tile.first_point + point * face_count + lane;
    if (STABLE) {
        const uint word = index_at(own.points, point); // an osd_tile_point
        vertex = osd_shader_stable_number(job.step, target, word >> 16 & 255, word >> 24);
    }
    write_point(vertex, lane, osd_tile_line(0, 0, false, false, false, false), sums);
}

// Neighbouring phases take neighbouring points. The matrix is read where it lies, mostly by many lanes at once.
void write_matrix_points() {
    osd_target target;
    if (STABLE) target = osd_shader_target(job.step, own.tile.first_tiled_face + lane);
    const uint count = own.tile.point_count, plane_bytes = 16 * own.matrix_rows * quad_count;
    const vec4 origin = origin_of(lane);
    for (uint first = phase; phase < phases && first < count; first += phases * POINTS) {
        uint rows[POINTS]; // where each starts in the matrix, in bytes
        vec4 sums[POINTS][3];
        [[unroll]] for (uint p = 0; p < POINTS; ++p) {
            rows[p] = 16 * quad_count * (index_at(own.points, min(first + p * phases, count - 1)) & 0xFFFF);
            sums[p][0] = sums[p][1] = sums[p][2] = vec4(0);
        }
        [[dont_unroll]] for (uint k = 0; k < quad_count; ++k) {
            vec4 x[COLUMNS];
            [[unroll]] for (uint c = 0; c < COLUMNS; ++c) x[c] = value_quad(lane, k, c);
            [[unroll]] for (uint p = 0; p < POINTS; ++p)
                [[unroll]] for (uint plane = 0; plane < PLANES; ++plane) {
                    const vec4 w = quad_in(own.matrix + (rows[p] + 16 * k + plane * plane_bytes)).value;
                    [[unroll]] for (uint c = 0; c < COLUMNS; ++c)
                        sums[p][plane][c] = add_dot(sums[p][plane][c], w, x[c]);
                }
        }
        [[unroll]] for (uint p = 0; p < POINTS; ++p) {
            sums[p][0] += origin;
            if (first + p * phases < count) write_sums(first + p * phases, target, sums[p]);
        }
    }
}

void main() {
    own = osd_shader_tile_of(job, job.launch.first_group[0] + gl_WorkGroupID.x);
    thread = gl_LocalInvocationID.x, face_count = own.tile.face_count;
    phase = thread / face_count, phases = THREADS / face_count, lane = thread - phase * face_count;
    choose_columns(job.launch.first_group[1] + gl_WorkGroupID.y);
    if (own.tile.regular != 0) stage_splines();
    gather_values();
    barrier();
    if (own.tile.regular == 0)
        write_matrix_points();
    else if (DIRECT)
        write_lines_directly();
    else
        write_lines();
}
