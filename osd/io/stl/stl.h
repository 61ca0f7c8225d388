/* STL, as text or binary. Each facet has vertices of its own. */
#ifndef OSD_IO_STL_STL_H
#define OSD_IO_STL_STL_H

#include "io/reader/contents.h"

/* A binary file has 80 free bytes and a count. Each facet then has a normal, three vertices and two bytes more. */
enum { OSD_STL_TITLE_BYTES = 80, OSD_STL_HEADER_BYTES = 84, OSD_STL_FACET_BYTES = 50 };

bool osd_is_stl(const char *bytes, size_t size);
/* Binary STL has no mark, so one whose size does not fit its count is known only by its name. */
bool osd_is_damaged_stl(const char *name, const char *bytes, size_t size);
osd_contents_reader osd_stl_read;

#endif
