/* The colours and textures that a cage's material files, or its glTF file, give. Whatever is missing or unreadable gets
 * a default. */
#ifndef OSD_VIEWER_MATERIALS_H
#define OSD_VIEWER_MATERIALS_H

#include "document.h"
#include "images.h"

typedef struct view_material {
    float colour[3]; /* sRGB */
    view_texture texture, normals;
} view_material;

typedef struct view_materials {
    view_material *items; /* by the cage's names, and then one for faces with none; NULL when out of memory */
    size_t count;
} view_materials;

view_materials view_materials_load(const view_document *document);
void view_materials_free(view_materials *materials);

#endif
