/* A list of vertices to copy. */
#ifndef OSD_TABLES_GATHER_H
#define OSD_TABLES_GATHER_H

#include "base/common.h"

/* A NULL list counts up: sources from 0, and targets from `first_target`. */
typedef struct osd_gather {
    const uint32_t *sources, *targets;
    uint32_t count, first_target;
} osd_gather;

OSD_RULE uint32_t osd_gather_source(const osd_gather *g, uint32_t i) { return g->sources != NULL ? g->sources[i] : i; }

OSD_RULE uint32_t osd_gather_target(const osd_gather *g, uint32_t i) {
    return g->targets != NULL ? g->targets[i] : g->first_target + i;
}

#endif
