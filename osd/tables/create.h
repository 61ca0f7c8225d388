/* Creating tables, for callers within the library. */
#ifndef OSD_TABLES_CREATE_H
#define OSD_TABLES_CREATE_H

#include "mesh/request.h"

/* An upper bound on the memory that building tables and evaluating xyz take. For a leap it can be many times too high.
 */
uint64_t osd_tables_forecast_bytes(const osd_request *request);

/* As osd_tables_create, which refuses a job whose upper bound passes the memory limit. Without `estimate_first`, only
 * an allocation that passes it fails. */
osd_status osd_tables_make(osd_context *context, const osd_mesh *mesh, const osd_tables_desc *desc, bool estimate_first,
                           osd_tables **out, osd_error *error);
/* The same for a request that has been cut. */
osd_status osd_tables_from_request(osd_context *context, const osd_request *request, bool estimate_first,
                                   osd_tables **out, osd_error *error);

#endif
