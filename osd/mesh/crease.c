/* Makes edges infinitely sharp: those that bend past an angle, and those that the mesh was shaded hard across. */
#include "base/vec.h"
#include "mesh/prepare.h"

#include <float.h>

/* Normals that are this near count as one: a file may round them, or pack them into a byte each. */
#define SPLIT_DEGREES 1.0
/* An edge that bends by the crease angle itself stays smooth, however its positions were rounded. */
#define SLACK_DEGREES 0.001

typedef struct creaser {
    const osd_topology *topology;
    const osd_raw_mesh *raw;
    const osd_prepare_desc *options;
    osd_vec *face_normals;
} creaser;

/* 0 if either is zero. Unlike an arc cosine, this is accurate for small angles. */
static double degrees_between(osd_vec a, osd_vec b) {
    const double sine = (double)osd_length(osd_cross(a, b)), cosine = (double)osd_dot(a, b);
    return sine == 0 && cosine == 0 ? 0 : atan2(sine, cosine) * (180 / 3.14159265358979323846);
}

static const float *position_at(const creaser *c, uint32_t corner) {
    return c->raw->desc.positions + 3 * (size_t)c->topology->corner_vertices[corner];
}

/* The direction of the face's vector area. It is zero for a sliver no wider than its positions' rounding, whose plane
 * is noise. `longest` gets the corner of the longest edge. */
static osd_vec normal_of(const creaser *c, uint32_t face, uint32_t *longest) {
    const uint32_t first = osd_face_first(c->topology, face), end = first + osd_face_size(c->topology, face);
    double area[3] = {0}, longest_square = -1, magnitude = 0;
    for (uint32_t corner = first; corner < end; ++corner) {
        const float *here = position_at(c, corner), *next = position_at(c, osd_corner_next(c->topology, corner));
        double spoke[3], edge[3], square = 0;
        for (uint32_t k = 0; k < 3; ++k) {
            spoke[k] = (double)here[k] - (double)position_at(c, first)[k], edge[k] = (double)next[k] - (double)here[k];
            square += edge[k] * edge[k], magnitude = fmax(magnitude, fabs((double)here[k]));
        }
        for (uint32_t k = 0; k < 3; ++k)
            area[k] += spoke[(k + 1) % 3] * edge[(k + 2) % 3] - spoke[(k + 2) % 3] * edge[(k + 1) % 3];
        if (square > longest_square) longest_square = square, *longest = corner;
    }
    const double size = sqrt(area[0] * area[0] + area[1] * area[1] + area[2] * area[2]);
    if (size <= (double)FLT_EPSILON * magnitude * sqrt(longest_square)) return osd_vec_of(0, 0, 0);
    return osd_vec_of((float)(area[0] / size), (float)(area[1] / size), (float)(area[2] / size));
}

/* A sliver takes the plane of the face across its longest edge, so that a crease along it has no gap. */
static bool find_face_normals(creaser *c, osd_pool *scratch) {
    const osd_topology *t = c->topology;
    c->face_normals = OSD_NEW(scratch, osd_vec, t->face_count);
    for (uint32_t face = 0; c->face_normals != NULL && face < t->face_count; ++face) {
        if (!osd_pass_goes_on(scratch, face)) return false;
        uint32_t longest = 0;
        const osd_vec normal = normal_of(c, face, &longest);
        const uint32_t twin = osd_corner_twin(t, longest);
        const bool borrows = osd_dot(normal, normal) == 0 && twin != OSD_NONE;
        c->face_normals[face] = borrows ? normal_of(c, osd_corner_face(t, twin), &longest) : normal;
    }
    return c->face_normals != NULL;
}

/* Zero where the file gives none. */
static osd_vec shading_normal(const creaser *c, uint32_t corner) {
    const osd_mesh_desc *d = &c->raw->desc;
    return d->face_normals != NULL ? osd_unit(osd_vec_at(d->normals + 3 * (size_t)d->face_normals[corner]))
                                   : osd_vec_of(0, 0, 0);
}

/* `corner` and `twin` run opposite ways along one edge. */
static bool is_sharp(const creaser *c, uint32_t corner, uint32_t twin) {
    const osd_topology *t = c->topology;
    const uint32_t left = osd_corner_face(t, corner), right = osd_corner_face(t, twin),
                   *groups = c->raw->smoothing_groups;
    const double bend = degrees_between(c->face_normals[left], c->face_normals[right]);
    const double limit = (double)c->options->crease_angle_degrees;
    if (limit != 0 && bend > limit + SLACK_DEGREES) return true;
    if (c->options->hard_edges == 0) return false;
    if (groups != NULL && groups[left] != groups[right]) return true;
    const osd_vec start = shading_normal(c, corner), end = shading_normal(c, twin);
    /* Faces in no group are shaded flat, unless they have normals. */
    if (osd_dot(start, start) == 0 || osd_dot(end, end) == 0)
        return groups != NULL && groups[left] == 0 && bend > SPLIT_DEGREES;
    return degrees_between(start, shading_normal(c, osd_corner_next(t, twin))) > SPLIT_DEGREES ||
           degrees_between(end, shading_normal(c, osd_corner_next(t, corner))) > SPLIT_DEGREES;
}

/* Boundaries and non-manifold edges are sharp already. */
bool osd_mesh_crease(osd_mesh *mesh, const osd_raw_mesh *raw, const osd_prepare_desc *options, osd_pool *scratch) {
    osd_topology *t = &mesh->cage.topology;
    creaser c = {t, raw, .options = options};
    OSD_LIST(osd_crease) creases = {0};
    if (!find_face_normals(&c, scratch)) return false;
    for (uint32_t i = 0; i < mesh->desc.crease_count; ++i)
        if (!OSD_PUSH(scratch, creases, mesh->desc.creases[i])) return false;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge) {
        if (!osd_pass_goes_on(scratch, edge)) return false;
        if (mesh->cage.edge_flags[edge] != 0 || t->edge_sharpness[edge] >= OSD_SHARP ||
            !is_sharp(&c, t->edge_corners[2 * (size_t)edge], t->edge_corners[2 * (size_t)edge + 1]))
            continue;
        const osd_crease crease = {osd_edge_vertex(t, edge, 0), osd_edge_vertex(t, edge, 1), OSD_SHARP};
        if (!OSD_PUSH(scratch, creases, crease)) return false;
        t->edge_sharpness[edge] = OSD_SHARP;
    }
    mesh->desc.creases = creases.items, mesh->desc.crease_count = creases.count;
    mesh->origin.lines[OSD_ITEM_CREASE] = NULL; /* the new ones have none */
    return OSD_KEEP(&mesh->pool, mesh->desc.creases, creases.count);
}
