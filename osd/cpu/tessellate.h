/* A frame of tessellation on the context's threads. */
#ifndef OSD_CPU_TESSELLATE_H
#define OSD_CPU_TESSELLATE_H

#include "base/error.h"
#include "kernels/tess_job.h"

osd_status osd_cpu_tessellate(osd_context *context, const osd_tess_job *job, osd_error *error);

/* Chooses one patch's needs, and gives the vertices inside it. The job's cage must have been unfolded. */
uint64_t osd_cpu_count_inner_vertices(const osd_tess_job *job, uint32_t patch);

#endif
