/* What refining and tessellating a whole mesh share, in carrying a cage's data over to the result. */
#ifndef OSD_REFINE_CARRY_H
#define OSD_REFINE_CARRY_H

#include "mesh/attributes.h"

static inline bool osd_is_carried(const osd_attribute *a, const char *const *left_out, uint64_t left_out_count) {
    for (uint64_t i = 0; i < left_out_count; ++i)
        if (osd_attribute_is(a, left_out[i])) return false;
    return true;
}

/* Points the result at the cage's names of other files. */
static inline void osd_inherit_links(const osd_mesh_desc *cage, osd_mesh_desc *result) {
    result->material_libraries = cage->material_libraries,
    result->material_library_count = cage->material_library_count;
    result->texture_files = cage->texture_files, result->texture_file_count = cage->texture_file_count;
    result->folder = cage->folder;
}

#endif
