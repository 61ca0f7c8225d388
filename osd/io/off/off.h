/* Geomview's Object File Format, as text. */
#ifndef OSD_IO_OFF_OFF_H
#define OSD_IO_OFF_OFF_H

#include "io/reader/contents.h"

bool osd_is_off(const char *bytes, size_t size);
osd_contents_reader osd_off_read;

#endif
