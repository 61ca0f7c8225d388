/* The colours and textures that a cage's material files, or its glTF file, give. Whatever is missing or unreadable gets
 * a default. */
#ifndef OSD_VIEWER_MATERIALS_H
#define OSD_VIEWER_MATERIALS_H

#include "../cage/document.h"
#include "images.h"

typedef struct view_material {
    float colour[3]; /* sRGB */
    view_texture texture, normals;
    bool tints;         /* the colour multiplies the texture, as in glTF */
    float alpha_cutoff; /* texels that are less opaque are not drawn */
} view_material;

typedef struct view_materials {
    view_material *items; /* by the cage's names, and then one for faces with none; NULL when out of memory */
    size_t count;
    bool are_textured; /* any of them */
} view_materials;

view_materials view_materials_load(const view_document *document);
void view_materials_free(view_materials *materials);

#endif
