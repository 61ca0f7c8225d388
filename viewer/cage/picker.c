#include "picker.h"

#include <math.h>

enum {
    MOST_CELLS_A_SIDE = 256,
    MOST_CELLS_A_TRIANGLE = 24 /* on average; long thin triangles get a coarser grid, which bounds time and memory */
};

/* ---- The grid ---- */

typedef struct cell_range {
    uint32_t low[2], high[2]; /* the last is one past the end */
} cell_range;

static uint32_t cell_along(const view_picker *p, size_t axis, float at) {
    const float cell = (at - p->low[axis]) * p->cells_per_pixel[axis];
    return cell >= (float)p->side ? p->side - 1 : cell > 0 ? (uint32_t)cell : 0;
}

/* Adds the point where an edge leaves for behind the eye, by clipping it at a depth that is nearer than the picture's
 * own clipping plane. */
static void clip_edge(const view_picker *p, uint32_t in_front, uint32_t behind, float low[2], float high[2]) {
    const float *a = p->cage->values + 3 * (size_t)in_front, *b = p->cage->values + 3 * (size_t)behind;
    const float depth = p->spots[in_front][2],
                share = (depth - fminf(depth, 0.01f * p->camera.distance)) / (depth - p->spots[behind][2]);
    float point[3], spot[3];
    for (size_t i = 0; i < 3; ++i) point[i] = a[i] + share * (b[i] - a[i]);
    view_project(&p->camera, &p->matrices, point, spot);
    for (size_t axis = 0; axis < 2; ++axis)
        low[axis] = fminf(low[axis], spot[axis]), high[axis] = fmaxf(high[axis], spot[axis]);
}

static view_box box_of(const view_picker *p, const view_triangle *triangle) {
    const float margin = 0.05f; /* in pixels, for rounding */
    const uint32_t *v = triangle->vertices;
    float low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < 3; ++i) {
        const float *spot = p->spots[v[i]];
        if (!(spot[2] > 0)) continue;
        for (size_t axis = 0; axis < 2; ++axis) {
            low[axis] = spot[axis] < low[axis] ? spot[axis] : low[axis];
            high[axis] = spot[axis] > high[axis] ? spot[axis] : high[axis];
        }
        for (size_t k = 0; k < 3; ++k)
            if (p->spots[v[k]][2] <= 0) clip_edge(p, v[i], v[k], low, high);
    }
    return (view_box){{low[0] - margin, low[1] - margin}, {high[0] + margin, high[1] + margin}};
}

static cell_range cells_of(const view_picker *p, const view_box *box) {
    cell_range cells = {{0, 0}, {0, 0}};
    if (box->high[0] < 0 || box->high[1] < 0 || box->low[0] > p->camera.width || box->low[1] > p->camera.height)
        return cells;
    for (size_t axis = 0; axis < 2; ++axis)
        cells.low[axis] = cell_along(p, axis, box->low[axis]),
        cells.high[axis] = cell_along(p, axis, box->high[axis]) + 1;
    return cells;
}

/* Chooses the grid, and gives each triangle's cells and their total. */
static uint64_t lay_grid(view_picker *p, cell_range *ranges) {
    const view_topology *t = &p->cage->topology;
    const float size[2] = {p->camera.width, p->camera.height};
    float high[2] = {0, 0};
    memcpy(p->low, size, sizeof size);
    for (uint32_t vertex = 0; vertex < t->counts[VIEW_VERTEX]; ++vertex) {
        float *spot = p->spots[vertex];
        view_project(&p->camera, &p->matrices, p->cage->values + 3 * (size_t)vertex, spot);
        for (size_t axis = 0; axis < 2; ++axis) {
            if (spot[axis] < p->low[axis]) p->low[axis] = spot[axis] > 0 ? spot[axis] : 0;
            if (spot[axis] > high[axis]) high[axis] = spot[axis] < size[axis] ? spot[axis] : size[axis];
        }
    }
    for (uint32_t i = 0; i < t->triangle_count; ++i) p->boxes[i] = box_of(p, &t->triangles[i]);
    for (p->side = (uint32_t)fmin(1 + sqrt(t->triangle_count) / 2, MOST_CELLS_A_SIDE);; p->side /= 2) {
        uint64_t total = 0;
        for (size_t axis = 0; axis < 2; ++axis)
            p->cells_per_pixel[axis] = (float)p->side / fmaxf(high[axis] - p->low[axis], 1);
        for (uint32_t i = 0; i < t->triangle_count; ++i) {
            const cell_range r = ranges[i] = cells_of(p, &p->boxes[i]);
            total += (uint64_t)(r.high[0] - r.low[0]) * (r.high[1] - r.low[1]);
        }
        if (total <= (uint64_t)MOST_CELLS_A_TRIANGLE * t->triangle_count && total <= UINT32_MAX) return total;
    }
}

/* By counting, summing and placing. */
static bool fill_grid(view_picker *p, cell_range *ranges) {
    const uint32_t count = p->cage->topology.triangle_count;
    p->triangles = VIEW_NEW(uint32_t, lay_grid(p, ranges));
    p->starts = VIEW_NEW(uint32_t, p->side * p->side + 2);
    if (p->triangles == NULL || p->starts == NULL) return false;
    for (uint32_t round = 0; round < 2; ++round) {
        for (uint32_t i = 0; i < count; ++i)
            for (uint32_t y = ranges[i].low[1]; y < ranges[i].high[1]; ++y)
                for (uint32_t x = ranges[i].low[0]; x < ranges[i].high[0]; ++x)
                    if (round == 0)
                        ++p->starts[y * p->side + x + 2];
                    else
                        p->triangles[p->starts[y * p->side + x + 1]++] = i;
        for (uint32_t cell = 0; round == 0 && cell < p->side * p->side; ++cell)
            p->starts[cell + 2] += p->starts[cell + 1];
    }
    return true;
}

bool view_picker_update(view_picker *p, const view_cage *cage, const view_camera *camera, uint64_t revision) {
    if (p->cage == cage && p->revision == revision && view_cameras_agree(&p->camera, camera)) return true;
    const uint32_t count = cage->topology.triangle_count;
    view_picker made = {
        cage,
        *camera,
        view_camera_matrices(camera),
        revision,
        .spots = calloc((size_t)cage->mesh.vertex_count + 1, sizeof *p->spots),
        VIEW_NEW(view_box, count),
        view_camera_ray(camera, (const float[]){(camera->width + camera->covered) / 2, camera->height / 2})};
    cell_range *ranges = VIEW_NEW(cell_range, count);
    const bool is_made = ranges != NULL && made.spots != NULL && made.boxes != NULL && fill_grid(&made, ranges);
    free(ranges);
    view_picker_free(is_made ? p : &made);
    if (is_made) *p = made;
    return is_made;
}

void view_picker_free(view_picker *p) {
    free(p->spots), free(p->boxes), free(p->starts), free(p->triangles);
    *p = (view_picker){0};
}

/* ---- Rays ---- */

static double dot(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static void cross(const double a[3], const double b[3], double out[3]) {
    for (size_t i = 0; i < 3; ++i) out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* Where the ray meets a triangle, or infinity (Möller and Trumbore 1997). Triangles overlap by a hair, so that no ray
 * slips between two. */
static double meet(const view_cage *cage, const view_ray *ray, const view_triangle *triangle) {
    const double hair = 1e-5;
    double along[2][3], from[3], across[3], aside[3];
    for (size_t i = 0; i < 3; ++i) {
        const double first = (double)cage->values[3 * (size_t)triangle->vertices[0] + i];
        for (size_t k = 0; k < 2; ++k)
            along[k][i] = (double)cage->values[3 * (size_t)triangle->vertices[k + 1] + i] - first;
        from[i] = ray->origin[i] - first;
    }
    cross(ray->direction, along[1], across);
    const double determinant = dot(along[0], across), u = dot(from, across) / determinant;
    if (!(u >= -hair && u <= 1 + hair)) return INFINITY;
    cross(from, along[0], aside);
    const double v = dot(ray->direction, aside) / determinant, t = dot(along[1], aside) / determinant;
    return v >= -hair && u + v <= 1 + hair && t >= ray->near ? t : (double)INFINITY;
}

static const uint32_t *cell_at(const view_picker *p, const float at[2]) {
    return p->starts + (size_t)cell_along(p, 1, at[1]) * p->side + cell_along(p, 0, at[0]);
}

static bool is_in_picture(const view_picker *p, const float spot[3]) {
    return spot[2] > 0 && spot[0] >= p->camera.covered && spot[0] <= p->camera.width && spot[1] >= 0 &&
           spot[1] <= p->camera.height;
}

/* A point on an element: the faces that it lies in hide nothing. */
typedef struct place {
    float point[3];
    view_element kind;
    uint32_t index;
} place;

static bool lies_in(const view_picker *p, const place *at, const view_triangle *triangle) {
    const uint32_t *v = triangle->vertices;
    if (at->kind == VIEW_FACE) return triangle->face == at->index;
    if (at->kind == VIEW_VERTEX) return v[0] == at->index || v[1] == at->index || v[2] == at->index;
    const uint32_t *ends = p->cage->topology.edges[at->index].ends;
    return (v[0] == ends[0] || v[1] == ends[0] || v[2] == ends[0]) &&
           (v[0] == ends[1] || v[1] == ends[1] || v[2] == ends[1]);
}

static bool sees(const view_picker *p, const place *at) {
    float spot[3];
    view_project(&p->camera, &p->matrices, at->point, spot);
    if (!is_in_picture(p, spot)) return false;
    /* The camera's axis is moved or turned to pass through the point. */
    view_ray ray = p->axis;
    double offset[3];
    for (size_t i = 0; i < 3; ++i) offset[i] = (double)at->point[i] - ray.origin[i];
    const double depth = p->camera.is_orthographic ? dot(offset, ray.direction) : (double)spot[2];
    for (size_t i = 0; i < 3; ++i)
        if (p->camera.is_orthographic)
            ray.origin[i] = (double)at->point[i] - depth * ray.direction[i];
        else
            ray.direction[i] = offset[i] / depth;
    if (p->sees_through || depth < ray.near) return depth >= ray.near;
    const double nearer = depth - 1e-5 * (double)p->camera.reach; /* so that copies of a vertex do not hide it */
    const float *holes = view_tags(p->cage, VIEW_FACE);
    const uint32_t *cell = cell_at(p, spot);
    for (uint32_t i = cell[0]; i < cell[1]; ++i) {
        const view_triangle *triangle = &p->cage->topology.triangles[p->triangles[i]];
        const view_box *box = &p->boxes[p->triangles[i]];
        if ((spot[0] < box->low[0]) | (spot[0] > box->high[0]) | (spot[1] < box->low[1]) | (spot[1] > box->high[1]))
            continue;
        if (meet(p->cage, &ray, triangle) < nearer && holes[triangle->face] == 0 && !lies_in(p, at, triangle))
            return false;
    }
    return true;
}

bool view_is_visible(const view_picker *p, view_element kind, uint32_t index) {
    place at = {.kind = kind, .index = index};
    view_centre_of(&p->cage->topology, p->cage->values, kind, index, at.point);
    return sees(p, &at);
}

/* ---- Picking ---- */

static float square_apart(const float a[2], const float b[2]) {
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]);
}

static uint32_t pick_vertex(const view_picker *p, const float at[2], float reach) {
    uint32_t best = OSD_NONE;
    float least = reach * reach;
    for (uint32_t vertex = 0; vertex < p->cage->mesh.vertex_count; ++vertex) {
        const float apart = square_apart(p->spots[vertex], at);
        if (apart < least && view_is_visible(p, VIEW_VERTEX, vertex)) best = vertex, least = apart;
    }
    return best;
}

/* Gives the square of the distance in pixels, and how far along the edge in the picture that is. */
static float apart_from_edge(const view_picker *p, uint32_t edge, const float at[2], float *share) {
    const uint32_t *ends = p->cage->topology.edges[edge].ends;
    const float *a = p->spots[ends[0]], *b = p->spots[ends[1]], dx = b[0] - a[0], dy = b[1] - a[1];
    const float t = ((at[0] - a[0]) * dx + (at[1] - a[1]) * dy) / (dx * dx + dy * dy);
    *share = t > 1 ? 1 : t > 0 ? t : 0;
    return a[2] > 0 && b[2] > 0 ? square_apart((const float[]){a[0] + *share * dx, a[1] + *share * dy}, at) : INFINITY;
}

static uint32_t pick_edge(const view_picker *p, const float at[2], float reach) {
    uint32_t best = OSD_NONE;
    float least = reach * reach, share = 0;
    for (uint32_t edge = 0; edge < p->cage->topology.counts[VIEW_EDGE]; ++edge) {
        const float apart = apart_from_edge(p, edge, at, &share);
        if (!(apart < least)) continue;
        const uint32_t *ends = p->cage->topology.edges[edge].ends;
        const float *a = p->cage->values + 3 * (size_t)ends[0], *b = p->cage->values + 3 * (size_t)ends[1];
        /* Keep clear of the ends, since a hidden edge may have a visible one. Then undo the perspective. */
        const float seen = fminf(fmaxf(share, 0.1f), 0.9f), from = p->spots[ends[0]][2], to = p->spots[ends[1]][2];
        const float t = seen * from / (seen * from + (1 - seen) * to);
        const place on_edge = {
            {a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1]), a[2] + t * (b[2] - a[2])}, VIEW_EDGE, edge};
        if (sees(p, &on_edge)) best = edge, least = apart;
    }
    return best;
}

/* The first face along the ray or, in X-ray, the one of them all whose centre is nearest in the picture. */
static uint32_t pick_face(const view_picker *p, const float at[2]) {
    const view_ray ray = view_camera_ray(&p->camera, at);
    const uint32_t *cell = cell_at(p, at);
    uint32_t best = OSD_NONE;
    double least = INFINITY;
    for (uint32_t i = cell[0]; i < cell[1]; ++i) {
        const view_triangle *triangle = &p->cage->topology.triangles[p->triangles[i]];
        double score = meet(p->cage, &ray, triangle);
        if (p->sees_through && isfinite(score)) {
            float centre[3], spot[3];
            view_centre_of(&p->cage->topology, p->cage->values, VIEW_FACE, triangle->face, centre);
            view_project(&p->camera, &p->matrices, centre, spot);
            score = (double)square_apart(spot, at);
        }
        if (score < least) best = triangle->face, least = score;
    }
    return best;
}

uint32_t view_pick(const view_picker *p, view_element kind, const float at[2], float reach) {
    return kind == VIEW_VERTEX ? pick_vertex(p, at, reach)
           : kind == VIEW_EDGE ? pick_edge(p, at, reach)
                               : pick_face(p, at);
}

uint32_t view_pick_side(const view_picker *p, uint32_t face, const float at[2]) {
    const view_topology *t = &p->cage->topology;
    uint32_t best = t->corner_edges[t->face_starts[face]];
    float least = INFINITY, share = 0;
    for (uint32_t corner = t->face_starts[face]; corner < t->face_starts[face + 1]; ++corner) {
        const float apart = apart_from_edge(p, t->corner_edges[corner], at, &share);
        if (apart < least) best = t->corner_edges[corner], least = apart;
    }
    return best;
}

void view_pick_box(const view_picker *p, view_element kind, const float from[2], const float to[2], bool value,
                   bool *chosen) {
    for (uint32_t i = 0; i < p->cage->topology.counts[kind]; ++i) {
        place at = {.kind = kind, .index = i};
        float spot[3];
        view_centre_of(&p->cage->topology, p->cage->values, kind, i, at.point);
        view_project(&p->camera, &p->matrices, at.point, spot);
        if ((spot[0] - from[0]) * (spot[0] - to[0]) <= 0 && (spot[1] - from[1]) * (spot[1] - to[1]) <= 0 &&
            sees(p, &at))
            chosen[i] = value;
    }
}

/* It tries every triangle, which for one ray is quicker than laying the grid anew at each step of a zoom. */
void view_pick_point(const view_cage *cage, const view_camera *camera, const float at[2], float out[3]) {
    const view_ray ray = view_camera_ray(camera, at);
    double least = INFINITY;
    for (uint32_t i = 0; cage != NULL && i < cage->topology.triangle_count; ++i) {
        const double t = meet(cage, &ray, &cage->topology.triangles[i]);
        if (t < least) least = t;
    }
    if (isinf(least)) least = (double)camera->distance;
    for (size_t i = 0; i < 3; ++i) out[i] = (float)(ray.origin[i] + least * ray.direction[i]);
}
