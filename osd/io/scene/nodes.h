/* Where a glTF file's default scene puts its meshes. */
#ifndef OSD_IO_SCENE_NODES_H
#define OSD_IO_SCENE_NODES_H

#include "io/scene/document.h"

typedef struct osd_gltf_matrix {
    double columns[4][4];
} osd_gltf_matrix;

typedef struct osd_gltf_instance {
    uint32_t mesh;
    const osd_json_value *node; /* NULL in a file that places nothing, whose meshes all stand at the origin */
    osd_gltf_matrix world;
} osd_gltf_instance;

typedef OSD_LIST(osd_gltf_instance) osd_gltf_instances;

/* Depth first. Skins and animations move nothing. */
bool osd_gltf_instances_find(osd_gltf *g, osd_pool *pool, osd_gltf_instances *out);

#endif
