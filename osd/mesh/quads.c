/* Pairs triangles back into the quads that an exporter split.
 *
 * Most exporters write a quad's two triangles one after the other, which tells its diagonal however it is shaped. But a
 * tool may have reordered them since. So there are two attempts, one that starts from the order and one that goes by
 * shape alone, and the one whose quads score more is taken. If that is the second, its slips are then mended. */
#include "base/vec.h"
#include "mesh/prepare.h"

#include <stdlib.h>

/* By shape alone, a pair may bend by 40 degrees. Neighbours in the file may bend by anything under a right angle. */
#define LEAST_COSINE_BY_SHAPE 0.766f
#define LEAST_COSINE_IN_ORDER 0.01f

/* An edge between two triangles. */
typedef struct diagonal {
    uint32_t corner;
    float score; /* 0 if they may not be paired; otherwise from 1 to 2, for a flat rectangle */
    bool is_convex, suits_shape;
} diagonal;

typedef struct pairer {
    const osd_raw_mesh *raw;
    const osd_prepare_desc *options;
    osd_pool *pool;
    osd_cage cage;
    bool *is_tagged;               /* by face: a hole, or the start of an edit's path */
    OSD_LIST(diagonal) candidates; /* best first */
    diagonal *to_next;             /* by face: the one between it and the face after it */
    float *scores;                 /* by corner: of the diagonal that starts there */
} pairer;

static bool same_values(const osd_attribute *a, size_t first, size_t second) {
    for (size_t c = 0; c < a->width; ++c)
        if (a->values[first * a->width + c] != a->values[second * a->width + c]) return false;
    return true;
}

/* A quad has no room for a seam, or for two names. Exporters make tangents for each triangle, so those do not count.
 * Normals are here only if hard edges are wanted. */
static bool is_seamless(const pairer *p, uint32_t corner, uint32_t twin) {
    const osd_topology *t = &p->cage.topology;
    const uint32_t left = osd_corner_face(t, corner), right = osd_corner_face(t, twin),
                   *groups = p->raw->smoothing_groups;
    for (uint32_t kind = 0; kind < OSD_LABEL_KINDS; ++kind) {
        const osd_labels *labels = osd_labels_of(&p->raw->desc, kind);
        if (labels->name_count != 0 && labels->faces[left] != labels->faces[right]) return false;
    }
    for (uint32_t i = 0; i < p->raw->attributes.count; ++i) {
        const osd_attribute *a = &p->raw->attributes.items[i];
        if (a->domain == OSD_DOMAIN_FACE && !same_values(a, left, right)) return false;
        if (a->domain == OSD_DOMAIN_CORNER && !osd_attribute_is(a, OSD_TANGENT) &&
            !(same_values(a, a->indices[corner], a->indices[osd_corner_next(t, twin)]) &&
              same_values(a, a->indices[twin], a->indices[osd_corner_next(t, corner)])))
            return false;
    }
    return groups == NULL || groups[left] == groups[right];
}

/* The quad's corners in turn, from the start of the diagonal. */
static void quad_of(const osd_topology *t, uint32_t corner, uint32_t ring[4]) {
    ring[0] = corner, ring[1] = osd_corner_previous(t, osd_corner_twin(t, corner));
    ring[2] = osd_corner_next(t, corner), ring[3] = osd_corner_previous(t, corner);
}

static diagonal judge(const pairer *p, uint32_t edge) {
    const osd_topology *t = &p->cage.topology;
    diagonal d = {.corner = t->edge_corners[2 * (size_t)edge]};
    if (p->cage.edge_flags[edge] != 0 || t->edge_sharpness[edge] > 0) return d;
    const uint32_t twin = osd_corner_twin(t, d.corner), left = osd_corner_face(t, d.corner),
                   right = osd_corner_face(t, twin);
    if (osd_face_size(t, left) != 3 || osd_face_size(t, right) != 3 || p->is_tagged[left] || p->is_tagged[right] ||
        osd_corner_is_fold(t, d.corner) || !is_seamless(p, d.corner, twin))
        return d;
    uint32_t ring[4];
    osd_vec sides[4], turns[4]; /* at each corner, the normal times the sine of its angle */
    quad_of(t, d.corner, ring);
    for (size_t i = 0; i < 4; ++i)
        sides[i] =
            osd_unit(osd_minus(osd_vec_at(p->raw->desc.positions + 3 * (size_t)t->corner_vertices[ring[(i + 1) % 4]]),
                               osd_vec_at(p->raw->desc.positions + 3 * (size_t)t->corner_vertices[ring[i]])));
    for (size_t i = 0; i < 4; ++i) turns[i] = osd_cross(sides[(i + 3) % 4], sides[i]);
    const osd_vec first = osd_unit(turns[1]), second = osd_unit(turns[3]), normal = osd_unit(osd_plus(first, second));
    /* A triangle with no area has no plane to bend from. */
    const float cosine = osd_length(first) * osd_length(second) != 0 ? osd_dot(first, second) : 1;
    const float crease = p->options->crease_angle_degrees;
    if (cosine < LEAST_COSINE_IN_ORDER || (crease != 0 && cosine < cosf(crease * (3.14159265f / 180)) - 1e-6f))
        return d;
    float least_sine = 1, mean_sine = 0;
    for (size_t i = 0; i < 4; ++i) {
        const float sine = osd_dot(turns[i], normal);
        least_sine = osd_lesser(sine, least_sine), mean_sine += osd_greater(sine, 0) / 4;
    }
    d.score = 1 + cosine * mean_sine * mean_sine;
    d.is_convex = least_sine > 0.1f; /* plainly so */
    d.suits_shape = d.is_convex && cosine >= LEAST_COSINE_BY_SHAPE;
    return d;
}

static int compare_diagonals(const void *left, const void *right) {
    const diagonal *a = left, *b = right;
    if (a->score != b->score) return a->score > b->score ? -1 : 1;
    return (a->corner > b->corner) - (a->corner < b->corner);
}

static bool list_diagonals(pairer *p) {
    const osd_topology *t = &p->cage.topology;
    const osd_mesh_desc *desc = &p->raw->desc;
    p->is_tagged = OSD_NEW_ZEROED(p->pool, bool, t->face_count);
    p->to_next = OSD_NEW_ZEROED(p->pool, diagonal, t->face_count);
    p->scores = OSD_NEW_ZEROED(p->pool, float, t->corner_count);
    if (p->is_tagged == NULL || p->to_next == NULL || p->scores == NULL) return false;
    for (uint32_t i = 0; i < desc->hole_count; ++i) p->is_tagged[desc->holes[i]] = true;
    for (uint32_t i = 0; i < desc->edit_count; ++i) p->is_tagged[desc->edits[i].face] = true;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge) {
        const diagonal d = judge(p, edge);
        if (!osd_pass_goes_on(p->pool, edge) || (d.suits_shape && !OSD_PUSH(p->pool, p->candidates, d))) return false;
        if (d.score == 0) continue;
        if (d.is_convex) p->scores[d.corner] = p->scores[osd_corner_twin(t, d.corner)] = d.score;
        const uint32_t left = osd_corner_face(t, d.corner), right = osd_corner_face(t, osd_corner_twin(t, d.corner));
        if (osd_max(left, right) - osd_min(left, right) == 1) p->to_next[osd_min(left, right)] = d;
    }
    if (p->candidates.count != 0) qsort(p->candidates.items, p->candidates.count, sizeof(diagonal), compare_diagonals);
    return true;
}

/* `cuts` has, for each face, its corner on the diagonal that is chosen, or OSD_NONE. Gives the score that is gained. */
static double choose(const pairer *p, diagonal d, uint32_t *cuts) {
    const osd_topology *t = &p->cage.topology;
    const uint32_t twin = osd_corner_twin(t, d.corner), left = osd_corner_face(t, d.corner),
                   right = osd_corner_face(t, twin);
    if (cuts[left] != OSD_NONE || cuts[right] != OSD_NONE) return 0;
    cuts[left] = d.corner, cuts[right] = twin;
    return (double)d.score;
}

static double pair_by_shape(const pairer *p, uint32_t *cuts) {
    double score = 0;
    for (uint32_t i = 0; i < p->candidates.count; ++i) score += choose(p, p->candidates.items[i], cuts);
    return score;
}

/* A step of a path along which each triangle takes the next one from its partner. */
typedef struct step {
    uint32_t corner; /* of the diagonal by which the step before it takes a triangle */
    uint32_t face;   /* that is left single by that, or OSD_NONE if the path ends here */
    uint32_t before; /* in the list of steps */
    float gain;      /* in score, of the whole path */
} step;

enum { MOST_STEPS = 256 }; /* from one triangle, which keeps the time linear */

/* One wrong pair shifts a row of quads by a triangle, and leaves one over at each end. So this looks, breadth first,
 * for an augmenting path (Berge 1957) from a single triangle to another, and takes the one that gains most. `seen` has
 * the latest start from which each face was reached. */
static void mend_from(const pairer *p, uint32_t start, uint32_t *seen, uint32_t *cuts) {
    const osd_topology *t = &p->cage.topology;
    step steps[MOST_STEPS];
    uint32_t count = 1, best = 0;
    steps[0] = (step){.face = start}, seen[start] = start;
    for (uint32_t at = 0; at < count; ++at) {
        for (uint32_t i = 0; steps[at].face != OSD_NONE && i < 3 && count < MOST_STEPS; ++i) {
            const uint32_t corner = osd_face_first(t, steps[at].face) + i;
            if (p->scores[corner] == 0) continue;
            const uint32_t taken = osd_corner_face(t, osd_corner_twin(t, corner)), cut = cuts[taken];
            if (seen[taken] == start) continue;
            step next = {corner, OSD_NONE, at, steps[at].gain + p->scores[corner]};
            if (cut != OSD_NONE) {
                next.face = osd_corner_face(t, osd_corner_twin(t, cut)), next.gain -= p->scores[cut];
                seen[taken] = seen[next.face] = start;
            } else if (next.gain > steps[best].gain) {
                best = count;
            }
            steps[count++] = next;
        }
    }
    for (uint32_t at = best; at != 0; at = steps[at].before) {
        const uint32_t corner = steps[at].corner, twin = osd_corner_twin(t, corner);
        cuts[osd_corner_face(t, corner)] = corner, cuts[osd_corner_face(t, twin)] = twin;
    }
}

static bool mend(const pairer *p, uint32_t *cuts) {
    const osd_topology *t = &p->cage.topology;
    uint32_t *seen = OSD_NEW_NONES(p->pool, t->face_count);
    for (uint32_t face = 0; seen != NULL && face < t->face_count; ++face) {
        if (!osd_pass_goes_on(p->pool, face)) return false;
        if (cuts[face] == OSD_NONE && osd_face_size(t, face) == 3) mend_from(p, face, seen, cuts);
    }
    return seen != NULL;
}

/* The best pairs along the file, by dynamic programming: best[f] is the most that the faces from f on can score. */
static double pair_in_order(const pairer *p, double *best, uint32_t *cuts) {
    const uint32_t count = p->cage.topology.face_count;
    for (uint32_t f = count; f-- != 0;) best[f] = fmax(best[f + 1], (double)p->to_next[f].score + best[f + 2]);
    for (uint32_t f = 0; f < count; ++f)
        if (p->to_next[f].score != 0 && (double)p->to_next[f].score + best[f + 2] >= best[f + 1])
            choose(p, p->to_next[f++], cuts);
    return best[0];
}

/* Replaces a list by the items of it that `chosen` names; true on success. NULL stays NULL. */
#define SELECT(pool, list, width, chosen)                                                                              \
    ((list) == NULL ||                                                                                                 \
     ((list) = osd_inherit_face_list(pool, list, (width) * sizeof *(list), (chosen).items, (chosen).count)) != NULL)

static bool renumber(osd_raw_mesh *raw, osd_index_list faces, osd_index_list corners, const uint32_t *new_faces,
                     osd_pool *pool) {
    osd_mesh_desc *d = &raw->desc;
    uint32_t *holes = OSD_NEW(pool, uint32_t, d->hole_count);
    osd_edit *edits = OSD_NEW(pool, osd_edit, d->edit_count);
    if (holes == NULL || edits == NULL) return false;
    for (uint32_t i = 0; i < d->hole_count; ++i) holes[i] = new_faces[d->holes[i]];
    for (uint32_t i = 0; i < d->edit_count; ++i) edits[i] = d->edits[i], edits[i].face = new_faces[edits[i].face];
    d->holes = holes, d->edits = edits, d->face_count = faces.count;
    const uint32_t **over_faces[] = {&d->objects.faces, &d->groups.faces, &d->materials.faces, &raw->smoothing_groups,
                                     &raw->origin.lines[OSD_ITEM_FACE]};
    for (size_t i = 0; i < OSD_COUNT_OF(over_faces); ++i)
        if (!SELECT(pool, *over_faces[i], 1, faces)) return false;
    for (osd_attribute *a = raw->attributes.items; a < raw->attributes.items + raw->attributes.count; ++a) {
        if (a->domain == OSD_DOMAIN_FACE) a->value_count = faces.count;
        if (!SELECT(pool, a->indices, 1, corners) ||
            (a->domain == OSD_DOMAIN_FACE && !SELECT(pool, a->values, a->width, faces)))
            return false;
    }
    osd_attributes_spread(raw->attributes, d);
    return SELECT(pool, d->face_vertices, 1, corners);
}

/* A quad takes the place of its first triangle, and starts where that did. */
static bool join(const pairer *p, const uint32_t *cuts, osd_raw_mesh *raw, osd_pool *pool) {
    const osd_topology *t = &p->cage.topology;
    osd_index_list faces = {0}, corners = {0}, sizes = {0}; /* the first two have the old number of each new item */
    uint32_t *new_faces = OSD_NEW(pool, uint32_t, t->face_count);
    for (uint32_t face = 0; new_faces != NULL && face < t->face_count; ++face) {
        const bool is_paired = cuts[face] != OSD_NONE;
        if (is_paired && osd_corner_face(t, osd_corner_twin(t, cuts[face])) < face) continue;
        const uint32_t size = is_paired ? 4 : osd_face_size(t, face), first = osd_face_first(t, face);
        uint32_t ring[4] = {0}, start = 0;
        if (is_paired) quad_of(t, cuts[face], ring);
        while (is_paired && start < 3 && ring[start] != first) ++start;
        new_faces[face] = faces.count;
        if (!OSD_PUSH(pool, faces, face) || !OSD_PUSH(pool, sizes, size) || !OSD_RESERVE(pool, corners, size))
            return false;
        for (uint32_t i = 0; i < size; ++i)
            corners.items[corners.count++] = is_paired ? ring[(start + i) % 4] : first + i;
    }
    raw->desc.face_sizes = sizes.items;
    return new_faces != NULL && renumber(raw, faces, corners, new_faces, pool);
}

static bool pair(pairer *p, osd_raw_mesh *raw, osd_pool *pool) {
    osd_mesh_desc sized = raw->desc;
    const uint32_t count = sized.face_count;
    uint32_t *sizes = OSD_NEW(p->pool, uint32_t, count), corner_count = 0, stray = OSD_NONE;
    uint32_t *in_order = OSD_NEW_NONES(p->pool, count), *by_shape = OSD_NEW_NONES(p->pool, count);
    double *best = OSD_NEW_ZEROED(p->pool, double, count + 2);
    if (sizes == NULL || in_order == NULL || by_shape == NULL || best == NULL) return false;
    for (uint32_t face = 0; face < count; ++face) corner_count += sizes[face] = osd_desc_face_size(&raw->desc, face);
    sized.face_sizes = sizes, sized.face_size = 0;
    if (!osd_cage_build(&p->cage, p->pool, &sized, corner_count, &stray)) return false;
    if (stray != OSD_NONE) return true; /* the mesh is about to be refused */
    if (!list_diagonals(p)) return false;
    double score = pair_in_order(p, best, in_order);
    score += pair_by_shape(p, in_order);
    if (score >= pair_by_shape(p, by_shape)) return join(p, in_order, raw, pool);
    return mend(p, by_shape) && join(p, by_shape, raw, pool);
}

bool osd_raw_mesh_pair(osd_raw_mesh *raw, const osd_prepare_desc *options, osd_pool *pool) {
    osd_pool scratch = osd_pool_beside(pool);
    pairer p = {raw, options, .pool = &scratch};
    const bool is_paired = raw->desc.face_count == 0 || pair(&p, raw, pool);
    osd_pool_free(scratch);
    return is_paired;
}
