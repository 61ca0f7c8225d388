#include "camera.h"

#include <cglm/cglm.h>

#define HALF_HEIGHT 0.25f /* of the view, at a distance of 1 */
#define FRAMING_MARGIN 1.1f
#define NEAR_SHARE 0.02f /* of the distance to the target, at which a perspective view is clipped */
#define DEPTH_REACHES 8  /* how far a view goes beyond its target, in the scene's radii */

view_bounds view_bounds_of(const osd_mesh_desc *cage, const float *positions, const bool *selected) {
    view_bounds b = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}, {0}, 0};
    size_t count = selected != NULL ? cage->vertex_count : 0;
    for (uint32_t face = 0; selected == NULL && face < cage->face_count; ++face) count += cage->face_sizes[face];
    for (size_t i = 0; i < count; ++i) {
        if (selected != NULL && !selected[i]) continue;
        vec3 point;
        memcpy(point, positions + 3 * (selected != NULL ? i : cage->face_vertices[i]), sizeof point);
        glm_vec3_minv(b.low, point, b.low);
        glm_vec3_maxv(b.high, point, b.high);
    }
    glm_vec3_center(b.low, b.high, b.centre);
    b.radius = b.low[0] <= b.high[0] ? glm_vec3_distance(b.low, b.high) / 2 : 0;
    return b;
}

/* Right, up and back. With z up, the front view looks along y, as Blender's does. */
static void axes_of(const view_camera *c, mat3 out) {
    glm_vec3_copy((vec3){cosf(c->yaw), 0, -sinf(c->yaw)}, out[0]);
    glm_vec3_copy((vec3){cosf(c->pitch) * sinf(c->yaw), sinf(c->pitch), cosf(c->pitch) * cosf(c->yaw)}, out[2]);
    glm_vec3_cross(out[2], out[0], out[1]);
    for (size_t i = 0; c->has_z_up && i < 3; ++i) glm_vec3_copy((vec3){out[i][0], -out[i][2], out[i][1]}, out[i]);
}

void view_camera_frame(view_camera *c, const view_bounds *b) {
    const float radius = b->radius > 0 ? b->radius : c->reach;
    memcpy(c->target, b->centre, sizeof c->target);
    c->distance = FRAMING_MARGIN * radius / HALF_HEIGHT / glm_clamp((c->width - c->covered) / c->height, 0.2f, 1);
}

void view_camera_face(view_camera *c, const double direction[3]) {
    const double x = direction[0], up = direction[c->has_z_up ? 2 : 1],
                 back = c->has_z_up ? -direction[1] : direction[2];
    if (x != 0 || back != 0) c->yaw = (float)atan2(x, back);
    if (x != 0 || back != 0 || up != 0) c->pitch = (float)atan2(up, hypot(x, back));
}

void view_camera_orbit(view_camera *c, float dx, float dy) {
    c->yaw -= 5 * dx / c->height;
    c->pitch = glm_clamp(c->pitch + 5 * dy / c->height, -GLM_PI_2f, GLM_PI_2f);
}

void view_camera_shift(const view_camera *c, const float point[3], float dx, float dy, float out[3]) {
    mat3 axes;
    axes_of(c, axes);
    float depth = c->distance;
    for (size_t i = 0; !c->is_orthographic && i < 3; ++i) depth -= (point[i] - c->target[i]) * axes[2][i];
    const float pixel = 2 * HALF_HEIGHT * fmaxf(depth, NEAR_SHARE * c->distance) / c->height;
    glm_mat3_mulv(axes, (vec3){pixel * dx, -pixel * dy, 0}, out);
}

void view_camera_pan(view_camera *c, float dx, float dy) {
    vec3 shift;
    view_camera_shift(c, c->target, dx, dy, shift);
    glm_vec3_sub(c->target, shift, c->target);
}

void view_camera_zoom(view_camera *c, const float point[3], float steps) {
    const float distance = glm_clamp(c->distance * powf(0.88f, steps), c->reach * 1e-3f, c->reach * 1e3f);
    for (size_t i = 0; i < 3; ++i) c->target[i] = point[i] + (c->target[i] - point[i]) * (distance / c->distance);
    c->distance = distance;
}

bool view_cameras_agree(const view_camera *a, const view_camera *b) {
    return a->target[0] == b->target[0] && a->target[1] == b->target[1] && a->target[2] == b->target[2] &&
           a->yaw == b->yaw && a->pitch == b->pitch && a->distance == b->distance && a->reach == b->reach &&
           a->width == b->width && a->height == b->height && a->covered == b->covered &&
           a->is_orthographic == b->is_orthographic && a->has_z_up == b->has_z_up;
}

static float near_of(const view_camera *c) {
    return c->is_orthographic ? c->distance - DEPTH_REACHES * c->reach : NEAR_SHARE * c->distance;
}

view_matrices view_camera_matrices(const view_camera *c) {
    mat3 axes;
    mat4 view, projection, both;
    vec3 eye = {c->target[0], c->target[1], c->target[2]};
    const float far = c->distance + DEPTH_REACHES * c->reach, top = HALF_HEIGHT * c->distance,
                aspect = c->width / c->height,
                shift = c->covered / c->width; /* to the middle of what the panel leaves */
    axes_of(c, axes);
    glm_vec3_muladds(axes[2], c->distance, eye);
    glm_mat4_identity(view);
    for (size_t row = 0; row < 3; ++row) {
        for (size_t column = 0; column < 3; ++column) view[column][row] = axes[row][column];
        view[3][row] = -glm_vec3_dot(axes[row], eye);
    }
    if (c->is_orthographic)
        glm_ortho(-top * aspect, top * aspect, -top, top, near_of(c), far, projection), projection[3][0] = shift;
    else
        glm_perspective(2 * atanf(HALF_HEIGHT), aspect, near_of(c), far, projection), projection[2][0] = -shift;
    glm_mat4_mul(projection, view, both);
    view_matrices out;
    memcpy(out.view, view, sizeof view);
    memcpy(out.projection, projection, sizeof projection);
    memcpy(out.both, both, sizeof both);
    return out;
}

/* The tessellator knows only perspective, so an orthographic view is a long lens, from well outside the scene. */
osd_camera view_camera_describe(const view_camera *c) {
    const float distance = c->is_orthographic ? fmaxf(32 * c->distance, 4 * DEPTH_REACHES * c->reach) : c->distance;
    mat3 axes;
    axes_of(c, axes);
    osd_camera out = {sizeof out, .fov_degrees = glm_deg(2 * atanf(HALF_HEIGHT * c->distance / distance)),
                      (uint32_t)(c->width + c->covered), (uint32_t)c->height};
    for (size_t i = 0; i < 3; ++i)
        out.eye[i] = c->target[i] + distance * axes[2][i], out.target[i] = c->target[i], out.up[i] = axes[1][i];
    return out;
}

view_ray view_camera_ray(const view_camera *c, const float at[2]) {
    mat3 axes;
    axes_of(c, axes);
    const double x = (double)(HALF_HEIGHT * (2 * at[0] - c->width - c->covered) / c->height),
                 y = (double)(HALF_HEIGHT * (c->height - 2 * at[1]) / c->height), distance = (double)c->distance;
    view_ray ray = {.near = (double)near_of(c)};
    for (size_t i = 0; i < 3; ++i) {
        const double aside = x * (double)axes[0][i] + y * (double)axes[1][i], back = (double)axes[2][i];
        ray.origin[i] = (double)c->target[i] + distance * (c->is_orthographic ? back + aside : back);
        ray.direction[i] = c->is_orthographic ? -back : aside - back;
    }
    return ray;
}

void view_project(const view_camera *c, const view_matrices *m, const float point[3], float out[3]) {
    float clip[4];
    for (size_t row = 0; row < 4; ++row)
        clip[row] =
            m->both[row] * point[0] + m->both[4 + row] * point[1] + m->both[8 + row] * point[2] + m->both[12 + row];
    out[0] = (1 + clip[0] / clip[3]) * c->width / 2;
    out[1] = (1 - clip[1] / clip[3]) * c->height / 2;
    out[2] = clip[3];
}
