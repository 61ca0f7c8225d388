/* The viewer's OpenGL 3.3 programs. */
#ifndef OSD_VIEWER_SHADERS_H
#define OSD_VIEWER_SHADERS_H

#include "../common.h"

typedef enum view_program {
    VIEW_BACKDROP,
    VIEW_SURFACE,
    VIEW_MAPPED_SURFACE,
    VIEW_WIRED_SURFACE,
    VIEW_CURVED_SURFACE,
    VIEW_MARKS, /* the cage's faces, lines and dots */
    VIEW_WIDGETS,
    VIEW_POINTS,
    VIEW_PROGRAMS
} view_program;

osd_status view_programs_create(uint32_t programs[VIEW_PROGRAMS], osd_error *error);

#endif
