/* The steps of <osd/prepare.h>. */
#ifndef OSD_MESH_PREPARE_H
#define OSD_MESH_PREPARE_H

#include "mesh/mesh.h"

#include <osd/prepare.h>

/* Copies and checks a caller's options. NULL gives the defaults. */
osd_status osd_prepare_desc_read(const osd_prepare_desc *given, osd_prepare_desc *out, osd_error *error);
/* As osd_mesh_build. With OSD_WELD_DEFAULT, it warns of a mesh that is split. */
osd_status osd_mesh_build_prepared(osd_context *context, const osd_mesh_desc *desc, const osd_origin *origin,
                                   const osd_prepare_desc *options, osd_mesh **out, osd_error *error);

/* For a mesh that has normals. It says nothing if the options use them, or do not care. */
void osd_warn_of_normals(const osd_context *context, const char *file, const osd_prepare_desc *options);

/* A mesh as it was given, with what only preparing reads. */
typedef struct osd_raw_mesh {
    osd_mesh_desc desc;
    osd_attributes attributes; /* all of them, the normals included */
    osd_origin origin;
    const uint32_t *smoothing_groups;
} osd_raw_mesh;

/* Points a checked mesh at welded arrays in the pool. False when out of memory. */
bool osd_raw_mesh_weld(osd_raw_mesh *raw, const uint32_t *weld_groups, osd_pool *pool);
/* Likewise, with its triangles paired into quads. */
bool osd_raw_mesh_pair(osd_raw_mesh *raw, const osd_prepare_desc *options, osd_pool *pool);
/* Adds creases to a mesh that has just been built from `raw`. False when out of memory. */
bool osd_mesh_crease(osd_mesh *mesh, const osd_raw_mesh *raw, const osd_prepare_desc *options, osd_pool *scratch);
/* Warns if welding would close any open edges. False when out of memory. */
bool osd_mesh_warn_if_split(const osd_mesh *mesh, osd_pool *scratch);

#endif
