/* Leica's PTX: one or more grids of points, each with the pose of its scanner. */
#ifndef OSD_FIT_PTX_H
#define OSD_FIT_PTX_H

#include "io/reader/contents.h"

bool osd_is_ptx(const char *bytes, size_t size);
osd_contents_reader osd_ptx_read;

#endif
