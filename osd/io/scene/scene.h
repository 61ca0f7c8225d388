/* A glTF file, with the data that is to take the place of its meshes' triangles. */
#ifndef OSD_IO_SCENE_SCENE_H
#define OSD_IO_SCENE_SCENE_H

#include "io/scene/geometry.h"
#include "io/scene/nodes.h"

#include <osd/scene.h>

/* It becomes an accessor, with a buffer view of its own. */
typedef struct osd_scene_array {
    osd_word semantic; /* empty for indices */
    uint32_t target;   /* of a morph, or OSD_NONE */
    osd_gltf_component component;
    uint32_t width, count;
    char *data;
    size_t size;
    float low[3], high[3]; /* of positions */
} osd_scene_array;

/* The indices, then the attributes, then those of each target in turn. Empty if no face is left. */
typedef OSD_LIST(osd_scene_array) osd_scene_primitive;

typedef struct osd_scene_mesh {
    const char *name;
    OSD_LIST(osd_gltf_matrix) transforms;
    osd_pool pool;                   /* of the next */
    osd_scene_primitive *primitives; /* one for each of the file's; NULL until the mesh is replaced */
} osd_scene_mesh;

struct osd_scene {
    osd_pool pool;
    osd_gltf file;
    osd_scene_mesh *meshes;
    bool has_warned_of_edges;
};

/* Makes `out->primitives` in `out->pool`, of a mesh that is not yet checked. */
bool osd_scene_encode(osd_gltf *g, const osd_json_value *json, const osd_mesh_desc *mesh, osd_scene_mesh *out);
/* Adds the root's list of materials. */
bool osd_scene_add_materials(osd_scene *scene, osd_json *json);
bool osd_scene_pack(osd_scene *scene, const char *path, osd_pool *scratch);

#endif
