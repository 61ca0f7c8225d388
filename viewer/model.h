/* The refined surface, in OpenGL buffers. With CUDA, the kernels write the vertex buffer and nothing returns to the
 * host; otherwise the CPU writes it. */
#ifndef OSD_VIEWER_MODEL_H
#define OSD_VIEWER_MODEL_H

#include "document.h"

#include <osd/cuda.h>
#include <osd/drawing.h>

typedef struct view_settings {
    osd_tables_desc tables;
    app_backend backend; /* auto takes the GPU if OpenGL runs on it */
    uint32_t device;
    bool adaptive;   /* the level is then only for exporting */
    bool has_scheme; /* from --scheme, which overrules the one that a file names */
} view_settings;

enum { VIEW_VERTEX_BUFFER, VIEW_UV_BUFFER, VIEW_INDEX_BUFFER, VIEW_RELIEF_BUFFER, VIEW_BUFFERS };

typedef struct view_model {
    view_settings settings;
    osd_mesh *mesh;
    osd_drawing *drawing;
    osd_drawing_info info;
    osd_tables_info tables;
    uint32_t vertex_array, buffers[VIEW_BUFFERS];
    osd_backend backend; /* the one in use */
    osd_device *device;
    osd_device_evaluator *evaluator;
    osd_buffer cage;
    osd_cuda_buffer *shared;        /* the vertex buffer, as CUDA sees it; NULL when the CPU maps it */
    struct view_adaptive *adaptive; /* NULL unless the settings ask for it; it is then what is drawn */
    bool cage_has_moved;            /* since that was last tessellated */
    bool has_relief;
    char how[300]; /* which of the two it is doing */
    uint64_t buffer_bytes;
    double setup_ms, map_ms, refine_ms;
} view_model;

osd_status view_model_create(const view_document *document, const view_settings *settings, view_model **out,
                             osd_error *error);
void view_model_destroy(view_model *model);
/* An adaptive model only takes the cage in, and is tessellated when it is next drawn. */
osd_status view_model_refine(view_model *model, const float *positions, osd_error *error);

#endif
