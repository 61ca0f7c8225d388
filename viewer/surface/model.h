/* The surface of one cage under one choice of settings, in OpenGL buffers. Only the worker calls these.
 *
 * A model has two geometries. The drawing thread draws one while the worker writes the other. */
#ifndef OSD_VIEWER_MODEL_H
#define OSD_VIEWER_MODEL_H

#include "../cage/cage.h"
#include "../camera.h"
#include "buffer.h"

#include <osd/drawing.h>

typedef struct view_settings {
    osd_tables_desc tables;
    app_backend backend;
    uint32_t device;
    bool adaptive;     /* the level is then only for exporting */
    bool displaces;    /* by the frame's heights */
    uint64_t revision; /* counts the changes to all these */
} view_settings;

/* What may change without a new model. */
typedef struct view_frame {
    const float *positions;
    view_camera camera;
    const osd_image *heights;
    bool keeps_normals; /* under displacement, since a normal map has the detail */
    bool is_fine;       /* for the looks that show how the normal turns: triangles are small even where it is flat */
    bool is_passing;    /* another follows at once, so rates that are slow to choose may be kept */
} view_frame;

typedef struct view_geometry {
    view_buffer vertices; /* a position, a normal, and with a stride of 8 a UV */
    view_buffer indices;  /* empty where the model has them */
    uint32_t stride;      /* in floats */
    osd_draw_range *ranges;
    uint32_t range_count;
    uint32_t vertex_count, face_count;
    uint32_t face_size; /* of the faces that the triangles are fans of; 0 at level 0, where it varies */
    bool is_coarsened;
    double sharing_ms, refining_ms;
} view_geometry;

/* What no frame changes at a level. Models that differ only in sharpness share it. */
typedef struct view_fixed {
    view_buffer uvs, indices;
    uint32_t owners;
} view_fixed;

typedef struct view_model {
    view_settings settings;
    view_device device;
    osd_mesh *mesh;
    osd_mesh_desc cage; /* the mesh's */
    osd_buffer positions;
    view_geometry geometries[2];
    uint32_t shown; /* the drawing thread changes this, while the worker is idle */
    double setup_ms;

    /* At a level. */
    osd_drawing *drawing;
    osd_device_evaluator *evaluator;
    osd_tables_info tables;
    view_fixed *fixed;

    /* Adaptive. */
    osd_tessellator *tessellator;
    uint32_t vertex_capacity, triangle_capacity;
    osd_buffer base_faces; /* only for a mesh with materials */
    view_frame rated;      /* the last frame that chose rates */
    double rating_ms;
} view_model;

/* It has no geometry until it is updated. `previous` is NULL, or a model of the same cage that may spare some work. */
osd_status view_model_create(const view_cage *cage, const float *values, const view_settings *settings,
                             const view_model *previous, view_model **out, osd_error *error);
void view_model_destroy(view_model *model);
/* Writes the geometry that is not shown. */
osd_status view_model_update(view_model *model, const view_frame *frame, osd_error *error);

/* ---- Between the files of this folder: the three ways to make a geometry ---- */

osd_status view_uniform_create(view_model *model, const view_model *previous, osd_error *error);
void view_fixed_release(view_fixed *fixed);
osd_status view_uniform_update(view_model *model, view_geometry *out, osd_error *error);
osd_status view_adaptive_create(view_model *model, osd_error *error);
osd_status view_adaptive_update(view_model *model, const view_frame *frame, view_geometry *out, osd_error *error);
osd_status view_displaced_update(view_model *model, const view_frame *frame, view_geometry *out, osd_error *error);
/* Adds one face's triangles to the ranges, which have room for a run for each cage face. */
void view_geometry_add(view_geometry *geometry, uint32_t material, uint32_t index_count);
/* The triangles that a view may have: it is drawn coarser if it wants more. */
uint32_t view_most_triangles(const view_model *model);

#endif
