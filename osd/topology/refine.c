#include "topology/refine.h"

enum { FACES_IN_TASK = 2048 };

static void number_edge_points(const osd_topology *t, const osd_rules *rules, osd_children *points) {
    const bool has_triangle_weights =
        rules->scheme == OSD_SCHEME_CATMARK && rules->triangles == OSD_TRIANGLES_SMOOTH && t->face_size != 4;
    const bool all_alike = rules->scheme == OSD_SCHEME_BILINEAR;
    uint32_t next = points->face_points;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge) {
        const bool plain = all_alike || (!has_triangle_weights && t->edge_sharpness[edge] <= 0);
        points->edge_points[edge] = plain ? next++ : OSD_NONE;
    }
    points->smooth_edges = next - points->face_points;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge)
        if (points->edge_points[edge] == OSD_NONE) points->edge_points[edge] = next++;
}

bool osd_children_number(const osd_topology *t, const osd_rules *rules, osd_pool *pool, osd_children *points) {
    *points = (osd_children){.face_points = rules->scheme == OSD_SCHEME_LOOP ? 0 : t->face_count};
    points->edge_points = OSD_NEW(pool, uint32_t, t->edge_count);
    points->vertex_points = OSD_NEW_NONES(pool, t->vertex_count);
    if (points->edge_points == NULL || points->vertex_points == NULL) return false;
    number_edge_points(t, rules, points);

    uint32_t next = points->face_points + t->edge_count;
    if (rules->scheme == OSD_SCHEME_BILINEAR) {
        for (uint32_t vertex = 0; vertex < t->vertex_count; ++vertex) points->vertex_points[vertex] = next++;
        points->smooth_vertices = t->vertex_count;
        return true;
    }
    uint32_t sharp_count = 0;
    points->sharp_rules = osd_sharp_rules(t, rules->seams, pool, &sharp_count);
    if (points->sharp_rules == NULL) return false;
    points->smooth_vertices = t->vertex_count - sharp_count;
    for (uint32_t i = 0; i < sharp_count; ++i)
        points->vertex_points[points->sharp_rules[i].vertex] = next + points->smooth_vertices + i;
    /* A vertex in no face is pinned, so this reaches all the others. */
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        if (!osd_pass_goes_on(pool, corner)) return false;
        uint32_t *point = &points->vertex_points[t->corner_vertices[corner]];
        if (*point == OSD_NONE) *point = next++;
    }
    OSD_ASSERT(next == points->face_points + t->edge_count + points->smooth_vertices);
    return true;
}

/* Stores the child face at corner i, given from its vertex point on, turned so that it keeps its parent's frame. */
static inline void place_quad(uint32_t *corners, uint32_t parent_size, uint32_t i, const uint32_t values[4]) {
    const uint32_t rotation = parent_size == 4 ? i : 0;
    for (uint32_t k = 0; k < 4; ++k) corners[(rotation + k) & 3] = values[k];
}

static inline void place_triangle(uint32_t *corners, uint32_t i, const uint32_t values[3]) {
    for (uint32_t k = 0; k < 3; ++k) corners[(i + k) % 3] = values[k];
}

typedef struct child_job {
    const osd_topology *parent;
    const osd_children *points;
    bool loop;
    const uint32_t *inner, *halves; /* see number_edges */
    osd_topology *child;
} child_job;

static void connect_vertices(void *argument, uint32_t begin, uint32_t end) {
    const child_job *job = argument;
    const osd_topology parent = *job->parent, *t = &parent;
    const osd_children *points = job->points;
    const bool loop = job->loop;
    for (uint32_t face = begin; face < end; ++face) {
        const uint32_t first = osd_face_first(t, face), size = osd_face_size(t, face);
        uint32_t *out = job->child->corner_vertices + 4 * (size_t)first;
        uint32_t before = points->edge_points[t->corner_edges[first + size - 1]];
        for (uint32_t i = 0; i < size; ++i) {
            const uint32_t vertex = points->vertex_points[t->corner_vertices[first + i]];
            const uint32_t after = points->edge_points[t->corner_edges[first + i]];
            if (loop) {
                place_triangle(out + 3 * (size_t)i, i, (const uint32_t[]){vertex, after, before});
                out[9 + (i + 2) % 3] = after;
            } else {
                place_quad(out + 4 * (size_t)i, size, i, (const uint32_t[]){vertex, after, face, before});
            }
            before = after;
        }
    }
}

bool osd_refine_faces(const osd_topology *t, const osd_children *points, osd_scheme scheme, osd_pool *pool,
                      osd_topology *child) {
    child_job job = {t, points, scheme == OSD_SCHEME_LOOP, .child = child};
    *child = (osd_topology){.vertex_count = points->face_points + t->edge_count + t->vertex_count,
                            .face_count = job.loop ? 4 * t->face_count : t->corner_count,
                            .corner_count = 4 * t->corner_count,
                            .face_size = osd_scheme_face_size(scheme),
                            .first_vertex_point = points->face_points + t->edge_count};
    child->corner_vertices = OSD_NEW(pool, uint32_t, child->corner_count);
    return child->corner_vertices != NULL &&
           osd_watched_loop(pool->context, pool->progress, t->face_count, FACES_IN_TASK, connect_vertices, &job);
}

/* Each corner adds an inner edge, and each edge two halves. Numbering them as the faces meet them keeps neighbours
 * close in memory. */
static void number_edges(const osd_topology *t, uint32_t *inner, uint32_t *halves) {
    uint32_t next = 0;
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        const uint32_t edge = t->corner_edges[corner];
        inner[corner] = next++;
        if (t->edge_corners[2 * (size_t)edge] != corner) continue;
        halves[edge] = next;
        next += 2;
    }
    OSD_ASSERT(next == 2 * t->edge_count + t->corner_count); /* every edge has a corner */
}

static void connect_edges(void *argument, uint32_t begin, uint32_t last) {
    const child_job *job = argument;
    const osd_topology parent = *job->parent, *t = &parent;
    const uint32_t *inner = job->inner, *halves = job->halves;
    const bool loop = job->loop;
    for (uint32_t face = begin; face < last; ++face) {
        const uint32_t first = osd_face_first(t, face), size = osd_face_size(t, face);
        uint32_t *out = job->child->corner_edges + 4 * (size_t)first;
        uint32_t previous = first + size - 1;
        uint32_t arriving = halves[t->corner_edges[previous]] + 1 - osd_corner_end(t, previous);
        for (uint32_t i = 0; i < size; ++i) {
            const uint32_t corner = first + i, half = halves[t->corner_edges[corner]], end = osd_corner_end(t, corner);
            if (loop) {
                place_triangle(out + 3 * (size_t)i, i, (const uint32_t[]){half + end, inner[corner], arriving});
                out[9 + (i + 1) % 3] = inner[corner];
            } else {
                place_quad(out + 4 * (size_t)i, size, i,
                           (const uint32_t[]){half + end, inner[corner], inner[previous], arriving});
            }
            previous = corner;
            arriving = half + 1 - end;
        }
    }
}

bool osd_refine_edges(const osd_topology *t, const osd_children *points, osd_scheme scheme, osd_pool *pool,
                      osd_topology *child) {
    child->edge_count = 2 * t->edge_count + t->corner_count;
    child->corner_edges = OSD_NEW(pool, uint32_t, child->corner_count);
    child->edge_sharpness = OSD_NEW_ZEROED(pool, float, child->edge_count);
    child->vertex_sharpness = OSD_NEW_ZEROED(pool, float, child->vertex_count);
    uint32_t *inner = OSD_NEW(pool, uint32_t, t->corner_count), *halves = OSD_NEW(pool, uint32_t, t->edge_count);
    if (child->corner_edges == NULL || child->edge_sharpness == NULL || child->vertex_sharpness == NULL ||
        inner == NULL || halves == NULL)
        return false;
    number_edges(t, inner, halves);
    child_job job = {t, points, scheme == OSD_SCHEME_LOOP, inner, halves, child};
    if (!osd_watched_loop(pool->context, pool->progress, t->face_count, FACES_IN_TASK, connect_edges, &job))
        return false;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge)
        for (uint32_t end = 0; end < 2 && t->edge_sharpness[edge] > 0; ++end)
            child->edge_sharpness[halves[edge] + end] = osd_half_sharpness(t, edge, end);
    for (uint32_t vertex = 0; vertex < t->vertex_count; ++vertex)
        if (t->vertex_sharpness[vertex] > 0)
            child->vertex_sharpness[points->vertex_points[vertex]] = osd_sharpness_decay(t->vertex_sharpness[vertex]);
    osd_pool_give_back(pool, halves);
    osd_pool_give_back(pool, inner);
    return osd_topology_link(child, pool);
}

uint32_t osd_edit_face(const osd_topology *cage, osd_scheme scheme, const osd_edit *edit, const uint32_t *children) {
    uint32_t face = edit->face;
    for (uint32_t step = 0; step < edit->level; ++step) {
        const bool from_polygon = step == 0 && scheme != OSD_SCHEME_LOOP;
        face = (from_polygon ? osd_face_first(cage, face) : 4 * face) + children[edit->first_child + step];
    }
    return face;
}
