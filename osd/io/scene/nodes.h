/* Where a glTF file's default scene puts its meshes. */
#ifndef OSD_IO_SCENE_NODES_H
#define OSD_IO_SCENE_NODES_H

#include "io/scene/document.h"

typedef struct osd_gltf_matrix {
    double columns[4][4];
} osd_gltf_matrix;

typedef struct osd_gltf_pose {
    float translation[3], rotation[4], scale[3]; /* the rotation is a quaternion, with w last */
} osd_gltf_pose;

osd_gltf_matrix osd_gltf_matrix_product(const osd_gltf_matrix *a, const osd_gltf_matrix *b);
osd_gltf_matrix osd_gltf_matrix_of(const osd_gltf_pose *p);
/* `out` is the node's matrix if it has one, and otherwise that of its pose. */
bool osd_gltf_transform_read(osd_gltf *g, const osd_json_value *node, osd_gltf_pose *p, osd_gltf_matrix *out);

typedef struct osd_gltf_instance {
    uint32_t mesh;
    const osd_json_value *node; /* NULL in a file that places nothing, whose meshes all stand at the origin */
    osd_gltf_matrix world;
} osd_gltf_instance;

typedef OSD_LIST(osd_gltf_instance) osd_gltf_instances;

/* Depth first. Skins and animations move nothing. */
bool osd_gltf_instances_find(osd_gltf *g, osd_pool *pool, osd_gltf_instances *out);

#endif
