/* A tile's row of [face][component] is handled in spans of columns. Every loop over a span has the same arithmetic in
 * each column, which the compiler turns into SIMD. Nothing is fused, so every instruction set gives the same bits. */
#include "cpu/leap.h"

#include "base/simd.h"
#include "tables/order/numbering.h"

#include <string.h>

/* MOST_COLUMNS is a full tile of xyz, and LANES the floats in the widest vector. MOST_VALUES gives the largest patch
 * two vectors of columns. TOGETHER matrix rows share each load of the values. */
enum { MOST_COLUMNS = 96, LANES = 16, MOST_VALUES = (1 + OSD_MOST_NEIGHBOURS) * LANES * 2, TOGETHER = 4 };

/* A face with no more points than this has such short runs that it is stored whole, once all of them are summed. */
enum { MOST_STAGED_POINTS = 45 };

static const float zeros[MOST_COLUMNS];

typedef struct span {
    const osd_leap_step *step;
    osd_tile tile;
    osd_transfer data;                 /* cut down to the span's components */
    const osd_tangent_sinks *tangents; /* NULL when none are wanted; otherwise a span has whole vertices */
    uint32_t first_face, face_count;
    uint32_t pitch; /* its columns, rounded up to whole lanes */
    bool packed;    /* a row is one run of the output */
    bool direct;    /* and is summed there, having no lanes to spare */
    bool by_faces;  /* all the points are staged, and then stored face by face */
    osd_target targets[OSD_TILE_FACES];
    _Alignas(64) float origins[MOST_COLUMNS];
    _Alignas(64) float offsets[MOST_VALUES];                     /* [term or cell][column] */
    _Alignas(64) float staged[MOST_STAGED_POINTS][MOST_COLUMNS]; /* the latest points, unless they went straight out */
} span;

/* `length` is the data's, as a constant where that is common. */
OSD_INLINE void gather_faces(span *s, size_t length) {
    const osd_leap *leap = &s->step->leap;
    const uint32_t *neighbours = leap->neighbours + s->tile.first_neighbour + s->first_face;
    const osd_transfer data = s->data;
    const size_t face_count = s->face_count;
    for (uint32_t k = 0; k < s->tile.neighbour_count; ++k, neighbours += s->tile.face_count) {
        float *restrict row =
            k == 0 ? s->origins : s->offsets + (size_t)(s->tile.regular ? leap->cells[k] : k - 1) * s->pitch;
        memset(row + s->pitch - LANES, 0, LANES * sizeof *row);
        for (size_t face = 0; face < face_count; ++face)
            memcpy(row + face * length, data.from + (size_t)neighbours[face] * data.from_stride, length * sizeof *row);
    }
}

static void gather(span *s) {
    const uint32_t rows = s->tile.regular ? 16 : osd_term_count(s->tile.neighbour_count);
    const size_t size = s->pitch * sizeof(float);
    OSD_ASSERT(s->pitch <= MOST_COLUMNS && rows * s->pitch <= MOST_VALUES);
    if (s->data.length == 3)
        gather_faces(s, 3);
    else
        gather_faces(s, s->data.length);
    /* The origin's own cell, and the padding, come to 0. */
    for (uint32_t row = s->tile.neighbour_count - 1u; row < rows; ++row)
        memcpy(s->offsets + (size_t)(s->tile.regular ? s->step->leap.cells[0] : row) * s->pitch, s->origins, size);
    for (size_t row = 0; row < rows; ++row)
        for (size_t first = 0; first < s->pitch; first += LANES)
            // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): gather_faces fills each row to its pitch
            for (size_t i = 0; i < LANES; ++i) s->offsets[row * s->pitch + first + i] -= s->origins[first + i];
}

static uint32_t vertex_of(const span *s, uint32_t face, uint32_t point) {
    return osd_tile_vertex(s->step, &s->tile, s->targets[s->first_face + face], s->first_face + face, point);
}

static float *row_start(const span *s, uint32_t point) {
    return s->data.to +
           ((size_t)s->tile.first_point + (size_t)point * s->tile.face_count + s->first_face) * s->data.to_stride;
}

/* Where to sum point `first + i`. */
static float *row_for(span *s, uint32_t first, uint32_t i) {
    return s->direct ? row_start(s, first + i) : s->staged[s->by_faces ? first + i : i];
}

/* In the evaluation order, a point's faces follow each other. */
OSD_INLINE void spread_row(float *to, size_t stride, const float *row, size_t count, size_t length) {
    for (size_t face = 0; face < count; ++face) memcpy(to + face * stride, row + face * length, length * sizeof *to);
}

/* In the stable order, the numbers of a run's points are evenly spaced. */
OSD_INLINE void scatter_faces(const span *s, uint32_t first, uint32_t count, size_t length) {
    const ptrdiff_t stride = s->data.to_stride;
    float *starts[OSD_TILE_FACES];
    ptrdiff_t steps[OSD_TILE_FACES];
    for (uint32_t face = 0; face < s->face_count; ++face) {
        const ptrdiff_t vertex = vertex_of(s, face, first);
        starts[face] = s->data.to + vertex * stride;
        steps[face] = count > 1 ? (vertex_of(s, face, first + 1) - vertex) * stride : 0;
        for (ptrdiff_t i = 0; i < count; i += 4) OSD_PREFETCH(starts[face] + i * steps[face]);
    }
    for (uint32_t face = 0; face < s->face_count; ++face) {
        float *out = starts[face];
        for (ptrdiff_t i = 0, step = steps[face]; i < count; ++i)
            memcpy(out + i * step, s->staged[i] + face * length, length * sizeof *out);
    }
}

static void send_run(const span *s, uint32_t first, uint32_t count) {
    if (s->direct || s->by_faces) return;
    const size_t length = s->data.length;
    for (uint32_t i = 0; s->step->stable.maps == NULL && i < count; ++i)
        if (s->packed)
            memcpy(row_start(s, first + i), s->staged[i], s->face_count * length * sizeof(float));
        else if (length == 3)
            spread_row(row_start(s, first + i), s->data.to_stride, s->staged[i], s->face_count, 3);
        else
            spread_row(row_start(s, first + i), s->data.to_stride, s->staged[i], s->face_count, length);
    if (s->step->stable.maps == NULL) return;
    if (s->data.length == 3)
        scatter_faces(s, first, count, 3);
    else
        scatter_faces(s, first, count, s->data.length);
}

/* In the order of a tile's points: the inside by rows, and then each edge after its corner. */
OSD_INLINE void store_face(const span *s, const osd_face_map *map, const float *staged, size_t length) {
    const uint32_t size = s->step->leap.face_size, side = 1u << s->step->leap.depth, owned = s->tile.owned;
    float *const out = s->data.to;
    const size_t stride = s->data.to_stride, bytes = length * sizeof *out;
    for (uint32_t y = 1; y < side; ++y) {
        const uint32_t first = map->origin + y * map->y_step - map->bend * (y * (y - 1) / 2);
        for (uint32_t x = 1; x < (size == 4 ? side : side - y); ++x, staged += MOST_COLUMNS)
            memcpy(out + stride * (first + x * map->x_step), staged, bytes);
    }
    for (uint32_t edge = 0; edge < size; ++edge) {
        if ((owned >> (OSD_OWNS_CORNER + edge) & 1) != 0)
            memcpy(out + stride * map->corners[edge], staged, bytes), staged += MOST_COLUMNS;
        for (uint32_t t = 1; (owned >> edge & 1) != 0 && t < side; ++t, staged += MOST_COLUMNS)
            memcpy(out + stride * (map->edge_origins[edge] + t * map->edge_steps[edge]), staged, bytes);
    }
}

static void send_faces(const span *s) {
    const uint32_t depth = s->step->leap.depth, whole_depth = s->step->stable.depth;
    for (size_t face = 0; face < s->face_count; ++face) {
        const osd_target target = s->targets[s->first_face + face];
        const osd_face_map *map = target.map;
        osd_face_map turned;
        if (whole_depth != depth || target.placement.axis.x != 1)
            turned = osd_map_of_part(map, 1u << whole_depth, target.placement, 1u << depth), map = &turned;
        if (s->data.length == 3)
            store_face(s, map, s->staged[0] + 3 * face, 3);
        else
            store_face(s, map, s->staged[0] + s->data.length * face, s->data.length);
    }
}

/* For each of `count` rows of weights, out = origins + the rows of `values`, weighted. */
OSD_INLINE void combine_rows(size_t count, const float *const weights[], uint32_t terms, const float *values,
                             size_t pitch, const float *origins, float *const out[]) {
    for (size_t first = 0; first < pitch; first += LANES) {
        float sums[TOGETHER][LANES] = {{0}};
        for (size_t term = 0; term < terms; term += 4) {
            const float *v = values + term * pitch + first;
            for (size_t row = 0; row < count; ++row) {
                const float *w = weights[row] + term;
                OSD_SIMD
                for (size_t i = 0; i < LANES; ++i)
                    sums[row][i] +=
                        (w[0] * v[i] + w[1] * v[pitch + i]) + (w[2] * v[2 * pitch + i] + w[3] * v[3 * pitch + i]);
            }
        }
        for (size_t row = 0; row < count; ++row) {
            OSD_SIMD
            for (size_t i = 0; i < LANES; ++i) out[row][first + i] = origins[first + i] + sums[row][i];
        }
    }
}

/* The same for four rows, `apart` floats from each other, which need no running sums. */
OSD_INLINE void blend(const float weights[4], const float *restrict v, size_t apart, size_t pitch,
                      const float *restrict origins, float *restrict out) {
    const float w[4] = {weights[0], weights[1], weights[2], weights[3]};
    for (size_t i = 0; i < pitch / LANES * LANES; ++i)
        out[i] =
            origins[i] + ((w[0] * v[i] + w[1] * v[apart + i]) + (w[2] * v[2 * apart + i] + w[3] * v[3 * apart + i]));
}

OSD_INLINE void combine(const float *weights, uint32_t terms, const float *values, size_t pitch, const float *origins,
                        float *out) {
    if (terms == 4)
        blend(weights, values, pitch, pitch, origins, out);
    else
        combine_rows(1, &weights, terms, values, pitch, origins, &out);
}

typedef struct slope {
    const float *weights, *values;
} slope;

/* This is osd_unit_normal, with the ordinary ones found side by side. */
OSD_INLINE void write_normals(const span *s, uint32_t point, const float *du, const float *dv) {
    const size_t count = s->face_count;
    const osd_sink sink = s->tangents->normals;
    float normals[MOST_COLUMNS];
    uint32_t any_rare = 0;
    OSD_SIMD
    for (size_t face = 0; face < count; ++face) {
        const float *u = du + 3 * face, *v = dv + 3 * face, along[3] = {u[0], u[1], u[2]}, left[3] = {v[0], v[1], v[2]};
        float normal[3];
        any_rare |= (uint32_t)!osd_ordinary_normal(along, left, normal);
        for (size_t c = 0; c < 3; ++c) normals[3 * face + c] = normal[c];
    }
    for (size_t face = 0; any_rare != 0 && face < count; ++face)
        osd_unit_normal(du + 3 * face, dv + 3 * face, normals + 3 * face);
    if (s->step->stable.maps == NULL)
        spread_row(sink.data + (size_t)vertex_of(s, 0, point) * sink.stride, sink.stride, normals, count, 3);
    for (uint32_t face = 0; s->step->stable.maps != NULL && face < count; ++face)
        osd_sink_store(sink, vertex_of(s, face, point), normals + 3 * (size_t)face);
}

/* The slopes are along `line`, and to its left. */
OSD_INLINE void write_tangents(const span *s, uint32_t point, uint32_t terms, slope along, slope left,
                               osd_tile_line line) {
    float du[MOST_COLUMNS], dv[MOST_COLUMNS];
    combine(along.weights, terms, along.values, s->pitch, zeros, du);
    combine(left.weights, terms, left.values, s->pitch, zeros, dv);
    if (s->tangents->du.data == NULL && s->tangents->dv.data == NULL) {
        write_normals(s, point, du, dv);
        return;
    }
    for (size_t face = 0; face < s->face_count; ++face) {
        const osd_tangent_rotation rotation =
            osd_line_rotation(line, s->step->leap.rotations[s->tile.first_tiled_face + s->first_face + face]);
        for (size_t i = 3 * face; i < 3 * face + 3 && i < s->pitch; ++i) osd_rotate_tangents(rotation, &du[i], &dv[i]);
        osd_store_tangents(s->tangents, vertex_of(s, (uint32_t)face, point), du + 3 * face, dv + 3 * face);
    }
}

/* `side` is a power of 2, so this asks whether both coordinates are 0 or `side`. */
static bool is_corner(osd_tile_point point, uint32_t side) { return ((point.x | point.y) & (side - 1)) == 0; }

/* The inside of one row or edge. A triangle's rows get shorter, so only its runs along x are evenly spaced. */
static uint32_t run_length(const span *s, uint32_t first) {
    const osd_leap *leap = &s->step->leap;
    const osd_tile_point *p = leap->points + s->tile.pattern + first;
    const uint32_t side = 1u << leap->depth, most = osd_min(OSD_LEAP_SIDE, s->tile.point_count - first);
    if (s->step->stable.maps == NULL || s->by_faces) return most;
    if (most == 1 || is_corner(p[0], side)) return 1;
    const int32_t dx = p[1].x - p[0].x, dy = p[1].y - p[0].y;
    if (dx * dx + dy * dy != 1 || (leap->face_size == 3 && dy != 0)) return 1;
    const uint32_t inside = leap->face_size == 4 ? (side - 1) * (side - 1) : (side - 1) * (side - 2) / 2;
    uint32_t count = 1;
    while (count < most && first + count != inside && !is_corner(p[count], side) && p[count].x - p[count - 1].x == dx &&
           p[count].y - p[count - 1].y == dy)
        ++count;
    return count;
}

static void write_dense(span *s) {
    const osd_leap *leap = &s->step->leap;
    const uint32_t terms = osd_term_count(s->tile.neighbour_count);
    const size_t plane = (size_t)leap->matrix_rows * terms;
    for (uint32_t first = 0, count = 0; first < s->tile.point_count; first += count) {
        count = run_length(s, first);
        const float *weights[OSD_LEAP_SIDE];
        float *out[OSD_LEAP_SIDE];
        for (uint32_t i = 0; i < count; ++i) {
            weights[i] = leap->weights + s->tile.matrix + (size_t)leap->points[s->tile.pattern + first + i].row * terms;
            out[i] = row_for(s, first, i);
        }
        uint32_t done = 0;
        for (; done + TOGETHER <= count; done += TOGETHER)
            combine_rows(TOGETHER, weights + done, terms, s->offsets, s->pitch, s->origins, out + done);
        for (; done < count; ++done) combine(weights[done], terms, s->offsets, s->pitch, s->origins, out[done]);
        send_run(s, first, count);
        for (uint32_t i = 0; s->tangents != NULL && i < count; ++i)
            write_tangents(s, first + i, terms, (slope){weights[i] + plane, s->offsets},
                           (slope){weights[i] + 2 * plane, s->offsets}, (osd_tile_line){0});
    }
}

/* The four control values of a line, under one row of weights across it. */
OSD_INLINE void make_controls(const span *s, osd_tile_line line, const float *weights, float scale, float *controls) {
    const float w[4] = {scale * weights[0], scale * weights[1], scale * weights[2], scale * weights[3]};
    const size_t pitch = s->pitch, along = line.along_y ? 4 * pitch : pitch, across = line.along_y ? pitch : 4 * pitch;
    for (size_t a = 0; a < 4; ++a)
        blend(w, s->offsets + (line.reversed ? 3 - a : a) * along, across, pitch, zeros, controls + a * pitch);
}

/* The tensor product in two steps: four controls for each line, and then four terms for each point instead of 16. The
 * tangent along the line takes the slope along it and the limit across it, and the other the reverse. */
static void write_regular(span *s) {
    const osd_leap *leap = &s->step->leap;
    const uint32_t side = 1u << leap->depth;
    _Alignas(64) float controls[4 * MOST_COLUMNS], limits[4 * MOST_COLUMNS], slopes[4 * MOST_COLUMNS];
    for (uint32_t index = 0; index < osd_line_count(side); ++index) {
        const osd_tile_line line = osd_line_of(index, side, s->tile.owned);
        if (!line.has_corner && !line.has_inside) continue;
        make_controls(s, line, leap->line[line.height], 1, controls);
        if (s->tangents != NULL) {
            make_controls(s, line, leap->limit_line[line.height], 1, limits);
            make_controls(s, line, leap->slope_line[line.height], osd_line_left(line), slopes);
        }
        uint32_t first = line.first_point;
        for (uint32_t x = line.has_corner ? 0 : 1; x < (line.has_inside ? side : 1);) {
            const uint32_t count = x == 0 ? 1 : side - 1; /* the corner is a run of its own */
            for (uint32_t i = 0; i < count; ++i, ++x) {
                combine(leap->line[x], 4, controls, s->pitch, s->origins, row_for(s, first, i));
                if (s->tangents != NULL)
                    write_tangents(s, first + i, 4, (slope){leap->slope_line[x], limits},
                                   (slope){leap->limit_line[x], slopes}, line);
            }
            send_run(s, first, count);
            first += count;
        }
    }
}

static void run_tile(span *s, const osd_transfer *data) {
    const osd_leap_step *step = s->step;
    const uint32_t most = osd_min(MOST_COLUMNS, MOST_VALUES / osd_term_count(s->tile.neighbour_count) / LANES * LANES);
    for (uint32_t face = 0; step->stable.maps != NULL && face < s->tile.face_count; ++face) {
        s->targets[face] = osd_target_of(&step->leap, &step->stable, s->tile.first_tiled_face + face);
        OSD_PREFETCH(s->targets[face].map);
    }
    for (uint32_t skipped = 0; skipped < data->length; skipped += most) {
        s->data = (osd_transfer){data->from + skipped, data->to + skipped, data->from_stride, data->to_stride,
                                 osd_min(most, data->length - skipped)};
        s->packed = step->stable.maps == NULL && data->to_stride == s->data.length;
        for (s->first_face = 0; s->first_face < s->tile.face_count; s->first_face += s->face_count) {
            s->face_count = osd_min(most / s->data.length, s->tile.face_count - s->first_face);
            s->pitch = osd_divide_up(s->face_count * s->data.length, LANES) * LANES;
            s->direct = s->packed && s->pitch == s->face_count * s->data.length;
            gather(s);
            if (s->tile.regular)
                write_regular(s);
            else
                write_dense(s);
            if (s->by_faces) send_faces(s);
        }
    }
}

OSD_INLINE void run_tiles(const osd_leap_job *job, uint32_t begin, uint32_t end) {
    const osd_leap *leap = &job->step->leap;
    span s;
    memset(s.targets, 0, sizeof s.targets);
    s.tangents = osd_wants_tangents(job->tangents) ? job->tangents : NULL;
    s.step = job->step;
    s.by_faces = s.step->stable.maps != NULL && leap->matrix_rows <= MOST_STAGED_POINTS &&
                 (leap->face_size == 4 || s.step->stable.depth == leap->depth); /* only a quad has maps of its parts */
    for (const osd_tile *tile = leap->tiles + begin; tile < leap->tiles + end; ++tile) {
        s.tile = job->kind == OSD_VARYING_DATA ? osd_linear_tile(leap, *tile) : *tile;
        run_tile(&s, job->data);
    }
}

OSD_SIMD_TASKS(tile_tasks, run_tiles)

void osd_cpu_leap(osd_progress *progress, osd_leap_job job) {
    const uint32_t points_in_task = 1 << 15, grain = points_in_task / OSD_TILE_FACES >> 2 * job.step->leap.depth;
    osd_parallel_for_watched(progress, job.step->leap.tile_count, grain,
                             tile_tasks[osd_context_simd(progress->context)], &job);
}
