/* The pass of a tessellation that writes its vertices. */
#ifndef OSD_CPU_TESSELLATE_VERTICES_H
#define OSD_CPU_TESSELLATE_VERTICES_H

#include <osd/services.h>

/* The task takes an osd_tess_job, and a range of its vertices. */
osd_task osd_tess_vertex_task(osd_simd simd);

#endif
