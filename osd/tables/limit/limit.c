#include "tables/limit/limit.h"

#include "kernels/rules.h"

#define PI 3.14159265358979323846

bool osd_limiter_init(osd_limiter *limiter, const osd_topology *t, const osd_rules *rules, osd_limit_options options,
                      osd_pool *pool) {
    *limiter = (osd_limiter){.level = t, .rules = *rules, .options = options, .pool = pool};
    limiter->sharp = OSD_NEW_ZEROED(pool, osd_sharp_edges, t->vertex_count);
    if (limiter->sharp == NULL) return false;
    /* In a channel, a value on a seam heeds the locked edges alone. They go first, to find such values. */
    for (uint32_t round = 0; round < 2; ++round)
        for (uint32_t edge = 0; edge < t->edge_count; ++edge) {
            const bool locked = t->edge_sharpness[edge] == OSD_LOCKED;
            for (uint32_t end = 0; end < 2 && t->edge_sharpness[edge] > 0 && locked == (round == 0); ++end) {
                osd_sharp_edges *sharp = &limiter->sharp[osd_edge_vertex(t, edge, end)];
                if (rules->seams && !locked && sharp->on_seam) continue;
                if (sharp->count < 2) sharp->far_ends[sharp->count] = osd_edge_vertex(t, edge, 1 - end);
                sharp->on_seam = sharp->on_seam || locked;
                ++sharp->count;
            }
        }
    return true;
}

/* ---- Tangent masks ----
 *
 * Entry 2i is for the far end of the sector's edge i, and entry 2i + 1 for the opposite corner of quad i. They weigh
 * offsets from the vertex, and are scaled so that a regular vertex gets its derivatives for edges of length 1. */

static osd_mask_pair direction(double angle, double length) {
    return (osd_mask_pair){length * cos(angle), length * sin(angle)};
}

/* The face's two edges, d0 and d1, are its tangents. A quad's are at right angles. A triangle's are 60 degrees apart,
 * so the tangent at right angles to d0 is (2 d1 - d0) / sqrt(3). */
static void mask_one_face(bool loop, osd_mask_pair *out) {
    out[0] = (osd_mask_pair){1, loop ? -1 / sqrt(3) : 0};
    out[2] = (osd_mask_pair){0, loop ? 2 / sqrt(3) : 1};
}

/* Round a smooth vertex of valence n, the tangent masks are the two left eigenvectors of the subdivision matrix for its
 * subdominant eigenvalue (Halstead, Kass and DeRose 1993; Loop 1987). Each is a cosine or a sine of the angle round the
 * vertex, with edge i at i steps and quad i half a step on. */
static void mask_ring(bool loop, uint32_t n, osd_mask_pair *out) {
    if (n == 2 && loop) {
        mask_one_face(loop, out);
        return;
    }
    if (n == 2) { /* the edges give one tangent, and the opposite corners the other */
        out[0].along = out[1].across = 0.5;
        out[2].along = out[3].across = -0.5;
        return;
    }
    const double step = 2 * PI / n;
    /* Catmull-Clark's, which is 1/2 at valence 4. It sets a quad's amplitude against an edge's, at
     * cos(step / 2) / (2 (4 eigenvalue - 1)). At valence 4 the weights are the B-spline's 1/3 and 1/12. */
    const double eigenvalue = (5 + cos(step) + cos(step / 2) * sqrt(18 + 2 * cos(step))) / 16;
    for (size_t i = 0; i < n; ++i) {
        out[2 * i] = direction((double)i * step, (loop ? 2.0 : 4.0 / 3) / n);
        if (!loop)
            out[2 * i + 1] = direction(((double)i + 0.5) * step, 2 * cos(step / 2) / (4 * eigenvalue - 1) / (3 * n));
    }
}

/* For k faces between two walls, laid over half a turn. The tangent along the walls is the B-spline curve's: half the
 * difference of their far ends. The one across weighs the inner edges by a half sine wave, and both far ends by `end`
 * (Biermann, Levin and Zorin 2000; for Loop, Hoppe and others 1994).
 *
 * These are the directions of OpenSubdiv's assignCreaseLimitTangentMasks. Above the regular k, 2 for quads and 3 for
 * triangles, the mask across is not an eigenvector of our rules, and so only approximates the surface's tangent. */
static void mask_between_walls(bool loop, uint32_t k, osd_mask_pair *out) {
    const double step = PI / k, c = cos(step), s = sin(step);
    double end = -(1 + c) / s * (1 + 2 * c) / (k * (3 + c)), inner = 4 / (k * (3 + c));
    if (loop) {
        end = k == 2 ? 0 : -s / (k * (1 - c));
        inner = 2.0 / k;
    }
    if (loop && k == 3) end /= 2; /* the box spline's own derivative, in which the vertex has a share */
    for (size_t i = 0; i < k; ++i) {
        out[2 * i].across = inner * sin((double)i * step);
        if (!loop) out[2 * i + 1].across = inner / 4 * (sin((double)i * step) + sin((double)(i + 1) * step));
    }
    out[0] = (osd_mask_pair){0.5, end};
    out[2 * (size_t)k] = (osd_mask_pair){-0.5, end};
}

static bool prepare_masks(osd_limiter *l, osd_sector sector) {
    if (sector.size == l->shape.size && sector.closed == l->shape.closed) return true;
    const bool loop = l->rules.scheme == OSD_SCHEME_LOOP;
    if (!OSD_RESERVE(l->pool, l->pairs, 2 * (uint64_t)sector.size + 1)) return false;
    for (size_t i = 0; i <= 2 * (size_t)sector.size; ++i) l->pairs.items[i] = (osd_mask_pair){0};
    if (sector.closed)
        mask_ring(loop, sector.size, l->pairs.items);
    else if (sector.size == 1)
        mask_one_face(loop, l->pairs.items);
    else
        mask_between_walls(loop, sector.size, l->pairs.items);
    l->shape = sector;
    return true;
}

/* ---- One vertex ---- */

static bool add(osd_limiter *l, uint32_t vertex, osd_limit_weights weights) {
    if (weights.position == 0 && weights.du == 0 && weights.dv == 0) return true;
    return OSD_PUSH(l->pool, l->ring, vertex) && OSD_PUSH(l->pool, l->weights, weights);
}

static osd_limit_weights scaled(osd_limit_weights w, float scale) {
    return (osd_limit_weights){scale * w.position, scale * w.du, scale * w.dv};
}

/* A polygon stands in for the quad that has the same face point, and so the same effect on the next level. In offsets
 * from the vertex, that quad's opposite corner is 4 times the polygon's mean, less the two adjacent corners. */
static bool add_opposite(osd_limiter *l, uint32_t corner, osd_limit_weights weights) {
    const osd_topology *t = l->level;
    const uint32_t size = osd_face_size(t, osd_corner_face(t, corner));
    for (uint32_t i = 1; i < size; ++i) {
        corner = osd_corner_next(t, corner);
        const float share = 4 / (float)size - (i == 1 || i == size - 1 ? 1.0f : 0.0f);
        if (!add(l, t->corner_vertices[corner], scaled(weights, share))) return false;
    }
    return true;
}

typedef struct ring_weights {
    float edge, opposite; /* for the position */
    osd_mask_pair u, v;   /* the face's axes, within the sector */
    osd_tangent_rotation rotation;
} ring_weights;

static osd_limit_weights weigh(const ring_weights *r, float position, osd_mask_pair pair) {
    osd_limit_weights w = {position, (float)(r->u.along * pair.along + r->u.across * pair.across),
                           (float)(r->v.along * pair.along + r->v.across * pair.across)};
    osd_rotate_tangents(r->rotation, &w.du, &w.dv);
    return w;
}

static void weigh_smooth_position(const osd_limiter *l, uint32_t n, ring_weights *r) {
    if (l->rules.scheme == OSD_SCHEME_LOOP) {
        r->edge = osd_loop_limit_weight(n);
    } else if (n != 2 || l->options.exact) {
        r->opposite = osd_catmark_limit_weight(n);
        r->edge = 4 * r->opposite;
    }
}

/* An open sector spans half a turn, which its faces share equally; in a closed one the corner's own edge comes first.
 * The edge at corner i of a face is i quarter turns from the face's u axis, or i thirds of a turn in a triangle, and v
 * is 90 or 60 degrees on from u. */
static void find_axes(const osd_limiter *l, uint32_t place, osd_sector sector, ring_weights *r) {
    const uint32_t size = osd_scheme_face_size(l->rules.scheme);
    const double angle = PI * sector.index / sector.size - 2 * PI * place / size;
    r->u = direction(angle, 1);
    r->v = direction(angle + (size == 4 ? PI / 2 : PI / 3), 1);
}

/* Beside a Loop vertex of valence 2, the surface folds flat and the ring's tangents cancel. */
static bool lies_on_fold(const osd_limiter *l, osd_sector sector) {
    if (l->rules.scheme != OSD_SCHEME_LOOP || !sector.closed || l->options.exact) return false;
    for (uint32_t i = 0, corner = sector.first; i < sector.size; ++i, corner = osd_corner_onwards(l->level, corner))
        if (osd_corner_is_fold(l->level, corner)) return true;
    return false;
}

static bool add_ring(osd_limiter *l, osd_sector sector, const ring_weights *r) {
    const osd_topology *t = l->level;
    if (!prepare_masks(l, sector)) return false;
    const osd_mask_pair *pair = l->pairs.items;
    uint32_t corner = sector.first;
    for (uint32_t i = 0; i < sector.size; ++i, pair += 2) {
        if (i != 0) corner = osd_corner_onwards(t, corner);
        if (!add(l, t->corner_vertices[osd_corner_next(t, corner)], weigh(r, r->edge, pair[0]))) return false;
        if (l->rules.scheme == OSD_SCHEME_CATMARK && sector.size > 1 &&
            !add_opposite(l, corner, weigh(r, r->opposite, pair[1])))
            return false;
    }
    return add(l, t->corner_vertices[osd_corner_previous(t, corner)], weigh(r, 0, pair[0]));
}

bool osd_limiter_run(osd_limiter *l, uint32_t corner, osd_tangent_rotation rotation) {
    const osd_topology *t = l->level;
    l->ring.count = l->weights.count = 0;
    if (corner == OSD_NONE) return true;
    const bool linear = osd_rules_are_linear(&l->rules);
    const uint32_t vertex = t->corner_vertices[corner];
    const osd_sharp_edges *sharp = &l->sharp[vertex];
    const bool moves = l->options.position && !linear && t->vertex_sharpness[vertex] <= 0;
    for (uint32_t i = 0; moves && sharp->count == 2 && i < 2; ++i)
        if (!add(l, sharp->far_ends[i], (osd_limit_weights){OSD_CREASE_LIMIT_WEIGHT, 0, 0})) return false;

    const osd_sector own_face = {corner, 1, 0, false};
    osd_sector sector = linear ? own_face : osd_sector_of(t, corner, l->options.wall);
    ring_weights r = {.rotation = rotation};
    if (moves && sharp->count < 2) weigh_smooth_position(l, sector.size, &r);
    if (l->options.tangents && lies_on_fold(l, sector)) {
        if (!add_ring(l, sector, &r)) return false;
        r = (ring_weights){.rotation = rotation};
        sector = own_face;
    }
    const uint32_t face = osd_corner_face(t, corner);
    const bool is_polygon = osd_face_size(t, face) != osd_scheme_face_size(l->rules.scheme);
    if (l->options.tangents) find_axes(l, is_polygon ? 0 : corner - osd_face_first(t, face), sector, &r);
    return add_ring(l, sector, &r);
}

bool osd_limiter_sector(osd_limiter *l, osd_sector sector, uint32_t place, osd_tangent_rotation rotation) {
    ring_weights r = {.rotation = rotation};
    l->weights.count = 0;
    if (!prepare_masks(l, sector) || !OSD_RESERVE(l->pool, l->weights, 2 * (uint64_t)sector.size + 1)) return false;
    find_axes(l, place, sector, &r);
    for (size_t i = 0; i <= 2 * (size_t)sector.size; ++i)
        l->weights.items[l->weights.count++] = weigh(&r, 0, l->pairs.items[i]);
    return true;
}

/* ---- Rows ---- */

bool osd_limit_rows_add(osd_limit_rows *rows, const osd_limiter *l, osd_pool *pool) {
    const uint32_t count = l->ring.count;
    uint32_t first = 0;
    if (count != 0) {
        const uint32_t mask =
            osd_intern(&rows->masks, pool, l->weights.items, count * (uint32_t)sizeof *l->weights.items);
        if (mask == OSD_NONE || !OSD_RESERVE(pool, rows->rings, count)) return false;
        first = rows->masks.entries.items[mask].offset / (uint32_t)sizeof *l->weights.items;
    }
    rows->rows[rows->count++] = (osd_limit_row){rows->rings.count, first};
    for (uint32_t i = 0; i < count; ++i) rows->rings.items[rows->rings.count++] = l->ring.items[i];
    return true;
}

void osd_limit_rows_finish(const osd_limit_rows *rows, osd_gather *out) {
    static const uint32_t no_ring = 0;
    static const osd_limit_weights no_mask = {0};
    OSD_ASSERT(rows->count == out->count);
    rows->rows[rows->count] = (osd_limit_row){rows->rings.count, 0};
    out->rows = rows->rows;
    out->ring_count = rows->rings.count;
    out->mask_count = rows->masks.bytes.count / (uint32_t)sizeof *out->masks;
    out->rings = out->ring_count != 0 ? rows->rings.items : &no_ring;
    out->masks = out->ring_count != 0 ? (const void *)rows->masks.bytes.items : &no_mask;
}

uint64_t osd_gather_bytes(const osd_gather *g) {
    const uint64_t for_each = (g->sources != NULL ? sizeof *g->sources : 0) +
                              (g->targets != NULL ? sizeof *g->targets : 0) + (g->rows != NULL ? sizeof *g->rows : 0);
    return for_each * g->count + sizeof *g->rings * (uint64_t)g->ring_count +
           sizeof *g->masks * (uint64_t)g->mask_count;
}
