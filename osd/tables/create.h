/* Creating tables, for callers within the library. */
#ifndef OSD_TABLES_CREATE_H
#define OSD_TABLES_CREATE_H

#include "mesh/request.h"

/* An upper bound on the memory that building tables and evaluating xyz take. For a leap it can be many times too high.
 */
uint64_t osd_tables_forecast_bytes(const osd_request *request);

/* On the CPU, from level k. Smaller faces are faster by a leap. */
static inline bool osd_grids_suit_plain_data(uint32_t level_count, uint32_t k) {
    return level_count >= 4 && level_count - k >= 3;
}

/* Whether the CPU would run these tables by the grids beside their leap, for plain data in the stable order. False for
 * a description that would be refused. */
bool osd_grids_would_serve(const osd_mesh *mesh, osd_tables_desc desc);

/* As osd_tables_create, which refuses a job whose upper bound passes the memory limit. Without `estimate_first`, only
 * an allocation that passes it fails. */
osd_status osd_tables_make(osd_context *context, const osd_mesh *mesh, const osd_tables_desc *desc, bool estimate_first,
                           osd_tables **out, osd_error *error);
/* The same for a request that has been cut. */
osd_status osd_tables_from_request(osd_context *context, const osd_request *request, bool estimate_first,
                                   osd_tables **out, osd_error *error);

#endif
