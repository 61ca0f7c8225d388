/* A turntable camera. Screen positions are pixels from the top left. */
#ifndef OSD_VIEWER_CAMERA_H
#define OSD_VIEWER_CAMERA_H

#include "common.h"

#include <osd/tessellate.h>

typedef struct view_bounds {
    float low[3], high[3], centre[3], radius;
} view_bounds;

typedef struct view_camera {
    float target[3], yaw, pitch, distance;
    float reach;         /* of the scene, for the clipping planes */
    float width, height; /* of the picture */
    float covered;       /* pixels at its left that the panel hides */
    bool is_orthographic, has_z_up;
} view_camera;

typedef struct view_matrices { /* by columns */
    float view[16], projection[16], both[16];
} view_matrices;

/* The points origin + t * direction, for t from `near` up. In perspective, t is the depth. */
typedef struct view_ray {
    double origin[3], direction[3], near;
} view_ray;

/* Of the vertices that faces use or, unless it is NULL, that are `selected`. The radius of a single point is 0. */
view_bounds view_bounds_of(const osd_mesh_desc *cage, const float *positions, const bool *selected);
void view_camera_frame(view_camera *camera, const view_bounds *bounds);
/* Turns it to look from that direction. */
void view_camera_face(view_camera *camera, const double direction[3]);
void view_camera_orbit(view_camera *camera, float dx, float dy);
void view_camera_pan(view_camera *camera, float dx, float dy);
/* Towards a point, which stays where it is in the picture. */
void view_camera_zoom(view_camera *camera, const float point[3], float steps);
bool view_cameras_agree(const view_camera *a, const view_camera *b);

view_matrices view_camera_matrices(const view_camera *camera);
/* Its picture is wider by what the panel hides, so that it has the target in the middle and still covers the window. */
osd_camera view_camera_describe(const view_camera *camera);
/* The ray's `direction` advances by 1 along the view, and passes the target's plane at t = `distance`. */
view_ray view_camera_ray(const view_camera *camera, const float at[2]);
/* Gives x, y and the point's size as a divisor: its depth, or 1 without perspective. It is not above 0 behind the eye.
 */
void view_project(const view_camera *camera, const view_matrices *matrices, const float point[3], float out[3]);
/* The move, parallel to the screen, that shifts a point by some pixels. */
void view_camera_shift(const view_camera *camera, const float point[3], float dx, float dy, float out[3]);

#endif
