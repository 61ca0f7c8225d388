/* The compiled shaders, which the build writes. */
#ifndef OSD_VULKAN_SPIRV_H
#define OSD_VULKAN_SPIRV_H

#include <stddef.h>
#include <stdint.h>

typedef struct osd_spirv {
    const uint32_t *words;
    size_t size_bytes;
} osd_spirv;

extern const osd_spirv osd_rows_spirv, osd_stencils_spirv, osd_prefetch_spirv, osd_leap_spirv;
extern const osd_spirv osd_note_spirv, osd_unfold_spirv, osd_probe_spirv, osd_probe_in_room_spirv, osd_count_spirv,
    osd_vertices_spirv, osd_triangles_spirv;

#endif
