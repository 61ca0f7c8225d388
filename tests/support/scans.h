/* Scans for tests. */
#ifndef OSD_TESTS_SCANS_H
#define OSD_TESTS_SCANS_H

#include "support/cages.h"

#include <osd/fit.h>

extern const osd_tables_desc test_catmark;

/* On a GPU in a gpu suite. */
osd_status test_open_workspace(osd_context *context, osd_workspace **out);
osd_workspace *test_workspace(void);
/* A torus of about unit size, bent so that it has no symmetry. */
osd_mesh_desc test_lumpy_torus(bool triangles);
/* Points at random locations of a limit surface. `locations` may be NULL. */
float *test_surface_points(const osd_mesh *cage, const osd_tables_desc *desc, uint32_t count, osd_location *locations);
float *test_evaluate(const osd_mesh *cage, const osd_tables_desc *desc, const osd_location *locations, uint32_t count);
osd_scan *test_scan(const float *points, uint32_t count);
float test_apart(const float *a, const float *b);

#endif
