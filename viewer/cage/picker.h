/* Finding what lies under the pointer. An element is visible if no face of the cage, holes aside, is between it and the
 * eye. That is decided by a ray, so it does not depend on the depth buffer's precision. */
#ifndef OSD_VIEWER_PICKER_H
#define OSD_VIEWER_PICKER_H

#include "../camera.h"
#include "cage.h"

typedef struct view_box { /* in pixels */
    float low[2], high[2];
} view_box;

/* The cage as one camera sees it. Empty when zeroed. */
typedef struct view_picker {
    const view_cage *cage;
    view_camera camera;
    view_matrices matrices;
    uint64_t revision;
    bool sees_through;
    float (*spots)[3]; /* each vertex, as view_project gives it */
    view_box *boxes;   /* of the triangles */
    view_ray axis;     /* through the target */
    /* A square grid over the part of the picture that the cage covers, with the triangles that may touch each cell. */
    float low[2], cells_per_pixel[2];
    uint32_t side;
    uint32_t *starts, *triangles;
} view_picker;

/* Does nothing if the camera and the `revision` of the cage are as they were. False when out of memory. */
bool view_picker_update(view_picker *picker, const view_cage *cage, const view_camera *camera, uint64_t revision);
void view_picker_free(view_picker *picker);

bool view_is_visible(const view_picker *picker, view_element kind, uint32_t index);
/* The nearest within `reach` pixels, or the face right there; OSD_NONE if there is none. */
uint32_t view_pick(const view_picker *picker, view_element kind, const float at[2], float reach);
/* The side of a face that is nearest. */
uint32_t view_pick_side(const view_picker *picker, uint32_t face, const float at[2]);
/* Sets `chosen` to `value` for each element whose centre is in the box. */
void view_pick_box(const view_picker *picker, view_element kind, const float from[2], const float to[2], bool value,
                   bool *chosen);
/* The cage's point there or, beside it or with none, the point in the plane of the camera's target. */
void view_pick_point(const view_cage *cage, const view_camera *camera, const float at[2], float out[3]);

#endif
