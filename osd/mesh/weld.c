/* Rebuilds a mesh on its places, with its seams, names and tags. */
#include "base/interner.h"
#include "mesh/coincident.h"
#include "mesh/prepare.h"

/* Values agree if they differ by no more than the last digit of text with six decimals, or by that share of the
 * attribute's largest value if that is below 1. */
#define VALUE_ROUNDING 2e-6f

/* A corner's value is looked for among this many of the latest at its vertex, which bounds the time. */
enum { MOST_VALUES_TRIED = 64 };

typedef struct welder {
    osd_pool *pool;
    osd_mesh_desc old;
    osd_places places;
    uint32_t *new_faces; /* for each old face; OSD_NONE if it collapsed */
    /* The old number of each new item. */
    uint32_t *old_vertices;
    osd_index_list old_faces, old_corners;
    osd_index_list face_sizes, face_vertices;
} welder;

/* Replaces a list by the items of it that `chosen` names; true on success. NULL stays NULL. */
#define SELECT(w, list, width, chosen, count)                                                                          \
    ((list) == NULL ||                                                                                                 \
     ((list) = osd_inherit_face_list((w)->pool, list, (width) * sizeof *(list), chosen, count)) != NULL)

/* A corner goes if welding has merged it with the next, and then a face if it has fewer than three. */
static bool weld_faces(welder *w) {
    const uint32_t *old = w->old.face_vertices, *places = w->places.of_vertex;
    for (uint32_t face = 0, first = 0; face < w->old.face_count; first += osd_desc_face_size(&w->old, face++)) {
        const uint32_t size = osd_desc_face_size(&w->old, face), start = w->face_vertices.count;
        if (!osd_pass_goes_on(w->pool, face)) return false;
        for (uint32_t corner = first; corner < first + size; ++corner) {
            const uint32_t next = corner + 1 < first + size ? corner + 1 : first;
            if (places[old[corner]] == places[old[next]]) continue;
            if (!OSD_PUSH(w->pool, w->face_vertices, places[old[corner]]) || !OSD_PUSH(w->pool, w->old_corners, corner))
                return false;
        }
        const uint32_t kept = w->face_vertices.count - start;
        w->new_faces[face] = kept >= 3 ? w->old_faces.count : OSD_NONE;
        if (kept < 3)
            w->face_vertices.count = w->old_corners.count = start;
        else if (!OSD_PUSH(w->pool, w->face_sizes, kept) || !OSD_PUSH(w->pool, w->old_faces, face))
            return false;
    }
    return true;
}

static float tolerance_of(const osd_attribute *a) {
    float largest = 0;
    for (size_t i = 0; i < a->value_count * a->width && largest < 1; ++i) largest = fmaxf(largest, fabsf(a->values[i]));
    return VALUE_ROUNDING * fminf(largest, 1);
}

static bool values_agree(const osd_attribute *a, uint32_t first, uint32_t second, float tolerance) {
    const float *p = a->values + (size_t)first * a->width, *q = a->values + (size_t)second * a->width;
    for (uint32_t c = 0; c < a->width; ++c)
        if (!(fabsf(p[c] - q[c]) <= tolerance)) return false;
    return true;
}

/* Corners of one vertex share a value if theirs agree, so that only real seams remain. `indices` is over the old
 * corners. */
static bool share_values(welder *w, osd_attribute *a, const uint32_t *indices) {
    const float tolerance = tolerance_of(a);
    osd_index_list old_values = {0}, earlier = {0}; /* for each new value; the second chains those of one vertex */
    uint32_t *latest = OSD_NEW_NONES(w->pool, w->places.count),
             *shared = OSD_NEW(w->pool, uint32_t, w->old_corners.count);
    if (latest == NULL || shared == NULL) return false;
    for (uint32_t corner = 0; corner < w->old_corners.count; ++corner) {
        if (!osd_pass_goes_on(w->pool, corner)) return false;
        const uint32_t own = indices[w->old_corners.items[corner]], vertex = w->face_vertices.items[corner];
        uint32_t value = latest[vertex];
        for (uint32_t tried = 1; value < old_values.count && !values_agree(a, own, old_values.items[value], tolerance);)
            value = tried++ < MOST_VALUES_TRIED ? earlier.items[value] : OSD_NONE;
        if (value == OSD_NONE) {
            if (!OSD_PUSH(w->pool, old_values, own) || !OSD_PUSH(w->pool, earlier, latest[vertex])) return false;
            value = latest[vertex] = old_values.count - 1;
        }
        shared[corner] = value;
    }
    osd_pool_give_back(w->pool, latest), osd_pool_give_back(w->pool, earlier.items);
    a->indices = shared, a->value_count = old_values.count;
    return SELECT(w, a->values, a->width, old_values.items, old_values.count);
}

static bool has_seams(const welder *w, const osd_attribute *a) {
    const float tolerance = tolerance_of(a);
    for (uint32_t vertex = 0; vertex < w->old.vertex_count; ++vertex)
        if (!values_agree(a, vertex, w->old_vertices[w->places.of_vertex[vertex]], tolerance)) return true;
    return false;
}

static bool weld_attribute(welder *w, osd_attribute *a) {
    if (a->domain == OSD_DOMAIN_CORNER) return share_values(w, a, a->indices);
    if (a->domain == OSD_DOMAIN_FACE) {
        a->value_count = w->old_faces.count;
        return SELECT(w, a->values, a->width, w->old_faces.items, w->old_faces.count);
    }
    if (!has_seams(w, a)) {
        a->value_count = w->places.count;
        return SELECT(w, a->values, a->width, w->old_vertices, w->places.count);
    }
    a->domain = OSD_DOMAIN_CORNER;
    if (a->interpolation == OSD_INTERPOLATION_DEFAULT) a->interpolation = OSD_INTERPOLATION_SMOOTH;
    if (osd_attribute_is(a, OSD_COLOUR)) a->name = OSD_CORNER_COLOUR;
    return share_values(w, a, w->old.face_vertices);
}

/* A crease goes with its edge: when its ends merge, or when all the faces on it collapse. */
static bool weld_creases(welder *w, osd_raw_mesh *raw) {
    osd_crease *creases = OSD_NEW(w->pool, osd_crease, w->old.crease_count);
    osd_index_list kept = {0};
    osd_interner edges = {0}; /* those that remain, if any face has gone */
    const bool all_remain = w->old_faces.count == w->old.face_count || w->old.crease_count == 0;
    const uint32_t *ring = w->face_vertices.items;
    for (uint32_t face = 0; !all_remain && face < w->face_sizes.count; ring += w->face_sizes.items[face++])
        for (uint32_t i = 0, size = w->face_sizes.items[face]; i < size; ++i) {
            const uint32_t ends[] = {osd_min(ring[i], ring[(i + 1) % size]), osd_max(ring[i], ring[(i + 1) % size])};
            if (osd_intern(&edges, w->pool, ends, sizeof ends) == OSD_NONE) return false;
        }
    const uint32_t edge_count = edges.entries.count;
    for (uint32_t i = 0; creases != NULL && i < w->old.crease_count; ++i) {
        const osd_crease old = w->old.creases[i];
        const uint32_t from = w->places.of_vertex[old.from], to = w->places.of_vertex[old.to];
        const uint32_t ends[] = {osd_min(from, to), osd_max(from, to)};
        const uint32_t edge = all_remain ? 0 : osd_intern(&edges, w->pool, ends, sizeof ends);
        if (edge == OSD_NONE) return false;
        if (from == to || (!all_remain && edge >= edge_count)) continue;
        creases[kept.count] = (osd_crease){from, to, old.sharpness};
        if (!OSD_PUSH(w->pool, kept, i)) return false;
    }
    raw->desc.creases = creases, raw->desc.crease_count = kept.count;
    return creases != NULL && SELECT(w, raw->origin.lines[OSD_ITEM_CREASE], 1, kept.items, kept.count);
}

static bool weld_corners_and_holes(welder *w, osd_raw_mesh *raw) {
    osd_sharp_vertex *corners = OSD_NEW(w->pool, osd_sharp_vertex, w->old.sharp_vertex_count);
    uint32_t *holes = OSD_NEW(w->pool, uint32_t, w->old.hole_count);
    if (corners == NULL || holes == NULL) return false;
    for (uint32_t i = 0; i < w->old.sharp_vertex_count; ++i)
        corners[i] = (osd_sharp_vertex){w->places.of_vertex[w->old.sharp_vertices[i].vertex],
                                        w->old.sharp_vertices[i].sharpness};
    raw->desc.sharp_vertices = corners, raw->desc.holes = holes, raw->desc.hole_count = 0;
    raw->origin.lines[OSD_ITEM_HOLE] = NULL; /* they are checked, so none can be blamed */
    for (uint32_t i = 0; i < w->old.hole_count; ++i)
        if (w->new_faces[w->old.holes[i]] != OSD_NONE) holes[raw->desc.hole_count++] = w->new_faces[w->old.holes[i]];
    return true;
}

/* An edit's path counts the corners of its face, so it goes if the face has lost any. */
static bool weld_edits(welder *w, osd_raw_mesh *raw) {
    osd_edit *edits = OSD_NEW(w->pool, osd_edit, w->old.edit_count);
    osd_index_list kept = {0};
    for (uint32_t i = 0; edits != NULL && i < w->old.edit_count; ++i) {
        const uint32_t old = w->old.edits[i].face, face = w->new_faces[old];
        if (face >= w->face_sizes.count || w->face_sizes.items[face] != osd_desc_face_size(&w->old, old)) continue;
        edits[kept.count] = w->old.edits[i], edits[kept.count].face = face;
        if (!OSD_PUSH(w->pool, kept, i)) return false;
    }
    raw->desc.edits = edits, raw->desc.edit_count = kept.count;
    return edits != NULL && SELECT(w, raw->origin.lines[OSD_ITEM_EDIT], 1, kept.items, kept.count);
}

static void warn_of_losses(const welder *w, const osd_raw_mesh *raw) {
    const uint32_t faces = w->old.face_count - raw->desc.face_count,
                   tags = w->old.crease_count - raw->desc.crease_count + w->old.edit_count - raw->desc.edit_count;
    if (faces != 0)
        osd_warn_at(w->pool->context, raw->origin.file, 0, "faces that welding collapsed are left out: %u of %u", faces,
                    w->old.face_count);
    if (tags != 0)
        osd_warn_at(w->pool->context, raw->origin.file, 0,
                    "creases and edits on what welding collapsed are left out: %u", tags);
}

bool osd_raw_mesh_weld(osd_raw_mesh *raw, const uint32_t *weld_groups, osd_pool *pool) {
    welder w = {pool, raw->desc, .new_faces = OSD_NEW(pool, uint32_t, raw->desc.face_count)};
    osd_places places;
    if (w.new_faces == NULL || !osd_places_find(&raw->desc, weld_groups, pool, &places)) return false;
    w.places = places;
    w.old_vertices = OSD_NEW(pool, uint32_t, w.places.count);
    if (w.old_vertices == NULL || !weld_faces(&w)) return false;
    for (uint32_t vertex = w.old.vertex_count; vertex-- != 0;) w.old_vertices[w.places.of_vertex[vertex]] = vertex;
    osd_mesh_desc *d = &raw->desc;
    d->vertex_count = w.places.count, d->face_count = w.old_faces.count;
    d->face_sizes = w.face_sizes.items, d->face_vertices = w.face_vertices.items;
    const uint32_t **over_faces[] = {&d->objects.faces, &d->groups.faces, &d->materials.faces, &raw->smoothing_groups,
                                     &raw->origin.lines[OSD_ITEM_FACE]};
    for (size_t i = 0; i < OSD_COUNT_OF(over_faces); ++i)
        if (!SELECT(&w, *over_faces[i], 1, w.old_faces.items, d->face_count)) return false;
    for (uint32_t i = 0; i < raw->attributes.count; ++i)
        if (!weld_attribute(&w, &raw->attributes.items[i])) return false;
    osd_attributes_spread(raw->attributes, d);
    if (!SELECT(&w, d->positions, 3, w.old_vertices, d->vertex_count) || !weld_creases(&w, raw) ||
        !weld_corners_and_holes(&w, raw) || !weld_edits(&w, raw))
        return false;
    warn_of_losses(&w, raw);
    return true;
}
