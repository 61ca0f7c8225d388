/* Colours in a bake. One is packed as a byte each of sRGB's red, green and blue, from the lowest. */
#ifndef OSD_BAKE_COLOURS_H
#define OSD_BAKE_COLOURS_H

#include "base/vec.h"

OSD_RULE uint32_t osd_colour_byte(float part) { return (uint32_t)osd_clamp(255 * part + 0.5f, 0, 255); }

OSD_RULE uint32_t osd_colour_pack(osd_vec c) {
    return osd_colour_byte(c.x) | osd_colour_byte(c.y) << 8 | osd_colour_byte(c.z) << 16;
}

OSD_RULE osd_vec osd_colour_unpack(uint32_t c) {
    return osd_times(1.0f / 255, osd_vec_of((float)(c & 255), (float)(c >> 8 & 255), (float)(c >> 16 & 255)));
}

#endif
