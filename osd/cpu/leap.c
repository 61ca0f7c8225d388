/* A tile's row of [face][component] is handled in spans of columns. Every loop over a span has the same arithmetic in
 * each column, which the compiler turns into SIMD. */
#include "cpu/leap.h"

#include <string.h>

enum { MOST_COLUMNS = 96, LANES = 16, MOST_VALUES = (1 + OSD_MOST_NEIGHBOURS) * LANES * 2 };

typedef struct span {
    const osd_leap_step *step;
    osd_tile tile;
    osd_transfer data;
    const osd_tangent_sinks *tangents; /* NULL when none are wanted; otherwise a span is a whole row */
    uint32_t first_column, count;
    uint32_t pitch; /* `count` rounded up to whole lanes */
    bool direct;    /* rows are contiguous in the output, with no lanes to spare */
    uint16_t faces[MOST_COLUMNS], components[MOST_COLUMNS];
    osd_target targets[OSD_TILE_FACES];
    float origins[MOST_COLUMNS];
    float offsets[MOST_VALUES]; /* [term or cell][column] */
} span;

static void gather(span *s) {
    const osd_leap *leap = &s->step->leap;
    const uint32_t *neighbours = leap->neighbours + s->tile.first_neighbour;
    const uint32_t rows = s->tile.regular ? 16 : osd_term_count(s->tile.neighbour_count);
    memset(s->origins, 0, sizeof s->origins);
    memset(s->offsets, 0, (size_t)rows * s->pitch * sizeof(float));
    for (uint32_t column = 0; column < s->count; ++column) {
        const uint32_t face = (s->first_column + column) / s->data.length;
        const uint32_t component = (s->first_column + column) % s->data.length;
        const osd_column from = {s->data.from + component, s->data.from_stride};
        const float origin = s->origins[column] = osd_at(from, neighbours[face]);
        s->faces[column] = (uint16_t)face;
        s->components[column] = (uint16_t)component;
        for (uint32_t k = 1; k < s->tile.neighbour_count; ++k)
            s->offsets[(s->tile.regular ? leap->cells[k] : k - 1) * s->pitch + column] =
                osd_at(from, neighbours[k * s->tile.face_count + face]) - origin;
    }
}

static float *row_start(const span *s, uint32_t point) {
    return s->data.to + ((size_t)s->tile.first_point + (size_t)point * s->tile.face_count) * s->data.to_stride;
}

static uint32_t vertex_of(const span *s, uint32_t face, uint32_t point) {
    return osd_tile_vertex(s->step, &s->tile, s->targets[face], face, point);
}

static void scatter(const span *s, uint32_t point, const float *values) {
    for (uint32_t column = 0; column < s->count;) {
        const uint32_t face = s->faces[column];
        float *out = s->data.to + (size_t)vertex_of(s, face, point) * s->data.to_stride;
        for (; column < s->count && s->faces[column] == face; ++column) out[s->components[column]] = values[column];
    }
}

/* out = origins + the rows of `values`, weighted. */
OSD_INLINE void combine(const float *restrict weights, uint32_t terms, const float *restrict values, uint32_t pitch,
                        const float *restrict origins, float *restrict out) {
    for (size_t first = 0; first < pitch; first += LANES) {
        float sum[LANES] = {0};
        for (size_t term = 0; term < terms; term += 4) {
            const float *w = weights + term, *v = values + term * pitch + first;
            for (size_t i = 0; i < LANES; ++i)
                sum[i] += (w[0] * v[i] + w[1] * v[pitch + i]) +
                          (w[2] * v[2 * (size_t)pitch + i] + w[3] * v[3 * (size_t)pitch + i]);
        }
        for (size_t i = 0; i < LANES; ++i) out[first + i] = origins[first + i] + sum[i];
    }
}

OSD_INLINE void write_point(const span *s, uint32_t point, const float *weights, uint32_t terms, const float *values) {
    float staged[MOST_COLUMNS];
    combine(weights, terms, values, s->pitch, s->origins, s->direct ? row_start(s, point) + s->first_column : staged);
    if (!s->direct) scatter(s, point, staged);
}

typedef struct slope {
    const float *weights, *values;
} slope;

/* The slopes are along `line`, and to its left. */
static void write_tangents(const span *s, uint32_t point, uint32_t terms, slope along, slope left, osd_line line) {
    static const float zeros[MOST_COLUMNS];
    float du[MOST_COLUMNS], dv[MOST_COLUMNS];
    combine(along.weights, terms, along.values, s->pitch, zeros, du);
    combine(left.weights, terms, left.values, s->pitch, zeros, dv);
    for (size_t face = 0; face < s->tile.face_count; ++face) {
        const osd_turn turn = osd_line_turn(line, s->step->leap.turns[s->tile.first_slot + face]);
        for (size_t i = 3 * face; i < 3 * face + 3 && i < s->pitch; ++i) osd_turn_tangents(turn, &du[i], &dv[i]);
        osd_store_tangents(s->tangents, vertex_of(s, (uint32_t)face, point), du + 3 * face, dv + 3 * face);
    }
}

static void write_dense(const span *s) {
    const osd_leap *leap = &s->step->leap;
    const uint32_t terms = osd_term_count(s->tile.neighbour_count);
    const size_t plane = (size_t)leap->matrix_rows * terms;
    for (uint32_t point = 0; point < s->tile.point_count; ++point) {
        const float *weights =
            leap->weights + s->tile.matrix + (size_t)leap->points[s->tile.pattern + point].row * terms;
        write_point(s, point, weights, terms, s->offsets);
        if (s->tangents != NULL)
            write_tangents(s, point, terms, (slope){weights + plane, s->offsets},
                           (slope){weights + 2 * plane, s->offsets}, (osd_line){0});
    }
}

/* The four control values of a line, under one row of weights across it. */
static void make_controls(const span *s, osd_line line, const float *weights, float scale, float *controls) {
    const float w[4] = {scale * weights[0], scale * weights[1], scale * weights[2], scale * weights[3]};
    const ptrdiff_t along = (line.along_y ? 4 : 1) * (ptrdiff_t)s->pitch;
    const ptrdiff_t across = (line.along_y ? 1 : 4) * (ptrdiff_t)s->pitch;
    for (int32_t a = 0; a < 4; ++a) {
        const float *restrict v = s->offsets + (line.reversed ? 3 - a : a) * along;
        float *restrict out = controls + a * (ptrdiff_t)s->pitch;
        for (ptrdiff_t i = 0; i < s->pitch; ++i)
            out[i] = (w[0] * v[i] + w[1] * v[across + i]) + (w[2] * v[2 * across + i] + w[3] * v[3 * across + i]);
    }
}

static void write_regular(const span *s) {
    const osd_leap *leap = &s->step->leap;
    const uint32_t side = 1u << leap->depth;
    float controls[4 * MOST_COLUMNS], limits[4 * MOST_COLUMNS], slopes[4 * MOST_COLUMNS];
    for (uint32_t index = 0; index < osd_line_count(side); ++index) {
        const osd_line line = osd_line_of(index, side, s->tile.owned);
        if (!line.has_corner && !line.has_inside) continue;
        make_controls(s, line, leap->line[line.height], 1, controls);
        if (s->tangents != NULL) {
            make_controls(s, line, leap->limit_line[line.height], 1, limits);
            make_controls(s, line, leap->slope_line[line.height], osd_line_left(line), slopes);
        }
        uint32_t point = line.first_point;
        for (uint32_t x = line.has_corner ? 0 : 1; x < (line.has_inside ? side : 1); ++x, ++point) {
            write_point(s, point, leap->line[x], 4, controls);
            if (s->tangents != NULL)
                write_tangents(s, point, 4, (slope){leap->slope_line[x], limits}, (slope){leap->limit_line[x], slopes},
                               line);
        }
    }
}

static void run_tile(span *s) {
    const osd_leap_step *step = s->step;
    const uint32_t columns = s->tile.face_count * s->data.length;
    const uint32_t most = osd_min(MOST_COLUMNS, MOST_VALUES / osd_term_count(s->tile.neighbour_count) / LANES * LANES);
    for (uint32_t face = 0; step->stable.maps != NULL && face < s->tile.face_count; ++face)
        s->targets[face] = osd_target_of(&step->leap, &step->stable, s->tile.first_slot + face);
    for (s->first_column = 0; s->first_column < columns; s->first_column += s->count) {
        s->count = osd_min(most, columns - s->first_column);
        s->pitch = osd_divide_up(s->count, LANES) * LANES;
        s->direct = step->stable.maps == NULL && s->data.to_stride == s->data.length && s->pitch == s->count;
        gather(s);
        if (s->tile.regular)
            write_regular(s);
        else
            write_dense(s);
    }
}

void osd_cpu_leap(const osd_leap_step *step, uint32_t first_tile, uint32_t end_tile, osd_data kind,
                  const osd_transfer *data, const osd_tangent_sinks *tangents) {
    span s;
    memset(s.targets, 0, sizeof s.targets);
    s.tangents = osd_wants_tangents(tangents) ? tangents : NULL;
    s.step = step;
    s.data = *data;
    for (const osd_tile *tile = step->leap.tiles + first_tile; tile < step->leap.tiles + end_tile; ++tile) {
        s.tile = kind == OSD_VARYING_DATA ? osd_linear_tile(&step->leap, *tile) : *tile;
        run_tile(&s);
    }
}
