/* A glTF file as one mesh: every instance of its default scene, in world space. */
#ifndef OSD_IO_SCENE_FLATTEN_H
#define OSD_IO_SCENE_FLATTEN_H

#include "io/scene/geometry.h"
#include "io/scene/nodes.h"

/* The attribute that gives each vertex's number among those of all the instances in turn, before welding. */
#define OSD_GLTF_SOURCE "source vertex"

/* What the mesh was made of. It is all in the reading's pool. */
typedef struct osd_gltf_sources {
    osd_gltf file;
    osd_gltf_instances instances;
    const osd_gltf_geometry *meshes;
} osd_gltf_sources;

/* With `sources`, the mesh has OSD_GLTF_SOURCE, and there is no warning of what it leaves out. */
osd_status osd_gltf_flatten(const osd_reading *reading, osd_gltf_sources *sources, osd_mesh **out);

#endif
