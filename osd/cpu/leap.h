/* The leap on the CPU. */
#ifndef OSD_CPU_LEAP_H
#define OSD_CPU_LEAP_H

#include "tables/plan.h"

void osd_cpu_leap(const osd_leap_step *step, uint32_t first_tile, uint32_t end_tile, osd_data kind,
                  const osd_transfer *data, const osd_tangent_sinks *tangents);

#endif
