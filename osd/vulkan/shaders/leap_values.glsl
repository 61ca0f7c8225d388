// The neighbours of a tile's faces, in shared memory, as offsets from each face's origin in quads of four terms. A
// regular face has the four rows of its grid.

// For each lane: [quad][column], then the origins, padded to an odd number so that lanes use different banks.
shared vec4 values[COLUMNS * (OSD_TILE_VALUES / 4) + 2 * OSD_TILE_FACES];
uint quad_count, lane_quads;

uint column_faces[COLUMNS], column_components[COLUMNS];
uint64_t column_starts[COLUMNS], point_bytes; // where the tile's first point goes, and how far on its next

vec4 value_quad(uint of_lane, uint quad, uint c) { return values[of_lane * lane_quads + quad * COLUMNS + c]; }
vec4 origin_of(uint of_lane) { return value_quad(of_lane, quad_count, 0); }

// A point's row in the evaluation order is [face][component]. To store directly, a thread takes floats of that row
// which are a face count apart, so that neighbouring lanes write neighbouring floats. Otherwise it takes its own face.
// A column past the end repeats the last one, and stores the same bits to the same place.
void choose_columns(uint block) {
    const uint width = job.data.length_;
    [[unroll]] for (uint c = 0; c < COLUMNS; ++c) {
        const uint column = min((block * COLUMNS + c) * face_count + lane, face_count * width - 1);
        column_faces[c] = DIRECT ? column / width : lane;
        column_components[c] = TANGENTS ? c : min(block * COLUMNS + c, width - 1);
        if (DIRECT) column_components[c] = column - column_faces[c] * width;
        column_starts[c] =
            address_of(job.data.to, job.data.to_stride, own.tile.first_point + column_faces[c], column_components[c]);
    }
    point_bytes = address_of(0, job.data.to_stride, face_count, 0);
}

float neighbour_value(uint neighbour, uint c) {
    const uint vertex = index_at(own.neighbours, neighbour * own.tile.pitch + column_faces[c]);
    return component_of(job.data.from, job.data.from_stride, vertex, column_components[c]);
}

// The phases share out the quads. A barrier must follow.
void gather_values() {
    quad_count = own.tile.regular != 0 ? 4 : osd_term_count(own.tile.neighbour_count) / 4;
    lane_quads = quad_count * COLUMNS + 1 | 1;
    for (uint quad = phase; phase < phases && quad < quad_count; quad += phases) {
        uvec4 neighbours = 1 + 4 * quad + uvec4(0, 1, 2, 3);
        if (own.tile.regular != 0) neighbours = uvec4(index_at(own.cell_neighbours, quad)) >> uvec4(0, 8, 16, 24) & 255;
        // Padding repeats the origin, and so gets 0.
        neighbours *= uvec4(lessThan(neighbours, uvec4(own.tile.neighbour_count)));
        vec4 origin = vec4(0), loaded[COLUMNS];
        [[unroll]] for (uint c = 0; c < COLUMNS; ++c) {
            origin[c] = neighbour_value(0, c);
            [[unroll]] for (uint i = 0; i < 4; ++i) loaded[c][i] = neighbour_value(neighbours[i], c);
        }
        [[unroll]] for (uint c = 0; c < COLUMNS; ++c)
            values[lane * lane_quads + quad * COLUMNS + c] = loaded[c] - origin[c];
        if (quad == 0) values[lane * lane_quads + quad_count * COLUMNS] = origin;
    }
}
