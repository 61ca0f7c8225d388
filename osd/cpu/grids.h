/* Refining by grids on the context's threads. */
#ifndef OSD_CPU_GRIDS_H
#define OSD_CPU_GRIDS_H

#include "base/context.h"
#include "kernels/grids.h"

void osd_cpu_grids(osd_progress *progress, osd_grid_job job);

#endif
