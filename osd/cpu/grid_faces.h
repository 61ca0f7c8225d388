/* The last pass of refining by grids, on the CPU. */
#ifndef OSD_CPU_GRID_FACES_H
#define OSD_CPU_GRID_FACES_H

#include <osd/osd.h>

/* Its job is an osd_grid_job, and its items are the faces. */
osd_task osd_grid_face_task(osd_simd simd);

#endif
