/* glTF's materials for a mesh whose own are in MTL files, or that names a texture as PLY does. */
#ifndef OSD_IO_GLTF_MATERIALS_H
#define OSD_IO_GLTF_MATERIALS_H

#include "io/gltf/format.h"
#include "io/text/json.h"
#include "io/writer/writer.h"

typedef struct osd_gltf_materials {
    osd_json json;              /* the members "materials" and, if there are images, those that go with them */
    OSD_LIST(osd_bytes) images; /* each has a buffer view, in turn */
} osd_gltf_materials;

enum { OSD_GLTF_FIRST_IMAGE_VIEW = 2 }; /* after those of the vertices and the triangles */

/* There is a material for each of the mesh's names and then, if `has_unnamed`, one for faces with none. What cannot be
 * found, or has no place, is named in a warning. */
osd_status osd_gltf_materials_make(const osd_writer *writer, bool has_unnamed, osd_gltf_materials *out);

#endif
