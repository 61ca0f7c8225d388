/* What drawing keeps from frame to frame. */
#ifndef OSD_VIEWER_RENDERER_H
#define OSD_VIEWER_RENDERER_H

#include "../camera.h"
#include "shaders.h"

/* The parts of the cage's overlay, in the order that they are drawn. */
typedef enum view_layer {
    VIEW_TINTED_FACES,
    VIEW_PLAIN_EDGES,
    VIEW_MARKED_EDGES, /* creases, and faults */
    VIEW_SELECTED_EDGES,
    VIEW_SELECTED_CREASES, /* down the middle of those */
    VIEW_DOTS,
    VIEW_LAYERS
} view_layer;

typedef struct view_overlay {
    uint32_t marks, positions, faces; /* buffers; the last two are for the faces that hide marks */
    int32_t ends[VIEW_LAYERS], face_index_count;
    float edge_length; /* the mean */
    uint64_t revision; /* the sum of those that it is for */
} view_overlay;

typedef struct view_renderer {
    uint32_t programs[VIEW_PROGRAMS];
    uint32_t frames[2], targets[3]; /* the multisampled frame and the plain one; their colour, depth and colour */
    uint32_t vertex_array;
    int32_t width, height;
    view_overlay overlay;
    /* The plain frame keeps the last picture, which serves until one of these has changed. */
    view_camera camera;
    uint64_t revision;
    bool is_stale;
    double draw_ms;
} view_renderer;

#endif
