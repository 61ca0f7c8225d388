/* Building tables: the walk down to level k, and what is made there. */
#ifndef OSD_TABLES_BUILD_H
#define OSD_TABLES_BUILD_H

#include "tables/tables.h"

/* With a cut, the whole mesh and the cut one go down side by side. A split takes its rules from the first and its
 * numbers from the second. A channel takes both from the second, and only sharpness from the first. */
typedef struct osd_builder {
    const osd_request *request;
    osd_tables *tables;
    osd_progress *progress;
    osd_level_cursor whole, cut, split; /* the last is the request's output cage */
    osd_level_cursor *shape;            /* the one that gives the rules */
    osd_level_cursor *output;           /* the one that gives the numbers */
} osd_builder;

/* Whether the tables are to be of grids alone. */
bool osd_request_is_for_grids(const osd_request *request);
/* The shallowest level that a leap or those grids may start from; the last level if there is to be neither. */
uint32_t osd_first_leap_level(const osd_request *request);

/* NULL when out of memory, or cancelled. `last`, if given, takes over the last level's topology, which must be whole,
 * and the tables then fold into stencils where they can. */
osd_tables *osd_tables_build(const osd_request *request, osd_progress *progress, osd_level_cursor *last);

static inline osd_limit_options osd_request_limit(const osd_request *request) {
    return (osd_limit_options){
        .position = request->limit, .tangents = request->tangents, .wall = osd_request_wall(request)};
}

/* Everything about faces that needs no refinement: counts, holes, locations' numbers, and the stable order. */
bool osd_faces_build(const osd_request *request, osd_tables *tables);
/* Without a leap: numbers the output, and makes the exit if there is a split or a limit. */
bool osd_exit_build(osd_builder *builder);
/* With a leap or grids: the rows of vertices in no face. */
bool osd_loose_finish(osd_builder *builder);
/* With a leap: those, and the seam copies of a split. */
bool osd_leap_finish(osd_builder *builder);
/* The tangent rotations of a leap that has its tiled faces. */
bool osd_rotations_build(osd_tables *tables);

#endif
