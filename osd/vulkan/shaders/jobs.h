/* What the host tells each shader, as push constants. Every pointer is a device address.
 *
 * These have only fields of 4 and 8 bytes, which C and GLSL lay out alike, and fit the 128 bytes that every device has.
 */
#ifndef OSD_VULKAN_SHADERS_JOBS_H
#define OSD_VULKAN_SHADERS_JOBS_H

#include "kernels/gather.h"
#include "kernels/leap.h"
#include "kernels/rules.h"
#include "kernels/sparse.h"

enum { OSD_PUSH_BYTES = 128 };

/* Each job starts with this. One with more workgroups than the device allows takes several dispatches. */
typedef struct osd_launch {
    uint32_t *alarm;         /* see check_loops in library.glsl */
    uint32_t first_group[2]; /* of this dispatch */
} osd_launch;

/* ---- rows.comp: a thread makes one float, or one row, by the rules that every backend shares ---- */

typedef enum osd_rows_kind {
    OSD_ROWS_LEVEL,
    OSD_ROWS_COPY,
    OSD_ROWS_LIMIT,
    OSD_ROWS_EDIT,
    OSD_ROWS_INDICES
} osd_rows_kind;

typedef struct osd_index_tables {
    osd_numbering numbering;
    const osd_face_run *runs;
    uint32_t run_count;
} osd_index_tables;

typedef struct osd_rows_job {
    osd_launch launch;
    const void *tables; /* by kind: an osd_level_tables, an osd_gather or an osd_index_tables */
    osd_transfer data;  /* an edit reads its values, and indices are written in the place of floats */
    osd_tangent_sinks tangents;
    osd_kernel kernel; /* of a level */
    uint32_t begin, end;
    uint32_t span; /* the neighbouring threads that share a row; longer rows go on in the next groups along y */
} osd_rows_job;

/* ---- stencils.comp ---- */

typedef struct osd_stencil_job {
    osd_launch launch;
    osd_stencils stencils;
    osd_transfer data;
} osd_stencil_job;

/* ---- prefetch.comp ---- */

enum { OSD_PREFETCH_TABLES = 5, OSD_SECTOR_BYTES = 32 };

typedef struct osd_prefetch_job {
    osd_launch launch;
    const void *tables[OSD_PREFETCH_TABLES];
    uint32_t sector_counts[OSD_PREFETCH_TABLES];
    uint32_t zero;
} osd_prefetch_job;

/* ---- leap.comp ---- */

typedef enum osd_leap_output {
    OSD_LEAP_DIRECT,   /* data alone, in the evaluation order */
    OSD_LEAP_STABLE,   /* data alone, in the stable order */
    OSD_LEAP_TANGENTS, /* positions with any of the tangents and normals */
    OSD_LEAP_PAIRS     /* each position followed by its normal, aligned to 8 bytes, and no tangents */
} osd_leap_output;

typedef struct osd_tiles_job {
    osd_launch launch;
    const osd_leap_step *step;
    const osd_tile *tiles; /* the step's, given again to spare a load before the first */
    osd_transfer data;
    osd_tangent_sinks tangents;
    osd_data kind;
} osd_tiles_job;

#endif
