/* Cages and scans in survey coordinates, which are too far from the origin for floats. */
#include "commands.h"

#include <math.h>
#include <osd/services.h>
#include <stdlib.h>

/* In sides of its bounding box. Nearer than this, a float is good to a hundred-thousandth of a side. */
#define FAR_SIDES 128.0f

static bool is_far(const osd_mesh_desc *cage, float sides) {
    float away = 0, side = 0;
    for (size_t i = 0; i < 3 * (size_t)cage->vertex_count; ++i) {
        away = fmaxf(away, fabsf(cage->positions[i]));
        side = fmaxf(side, fabsf(cage->positions[i] - cage->positions[i % 3]));
    }
    return away > sides * side;
}

/* A mesh holds floats, so the file is read again as a scan. That has the same points, unless some were welded. */
static void subtract_origin(const app_job *job, const char *path, const double origin[3], float *out) {
    const size_t floats = 3 * (size_t)job->cage.vertex_count;
    osd_scan *again = NULL;
    osd_scan_info info = {.struct_size = sizeof info};
    bool is_same = osd_scan_read(job->context, path, &again, NULL) == OSD_OK &&
                   osd_scan_describe(again, &info, NULL) == OSD_OK && info.points.count == job->cage.vertex_count;
    for (size_t i = 0; is_same && i < floats; ++i) is_same = info.points.data[i] == job->cage.positions[i];
    for (size_t i = 0; i < floats; ++i)
        out[i] = (float)((double)job->cage.positions[i] - origin[i % 3] +
                         (is_same && info.remainders != NULL ? (double)info.remainders[i] : 0));
    if (!is_same)
        fprintf(stderr, "warning: the cage is far from the origin, and could be read only in single precision\n");
    osd_scan_destroy(again);
}

static bool sets_positions(const osd_mesh_desc *cage) {
    for (uint32_t i = 0; i < cage->edit_count; ++i)
        if (cage->edits[i].target == OSD_EDIT_VERTEX_VALUE && cage->edits[i].op == OSD_EDIT_SET) return true;
    return false;
}

osd_status cli_read_local_cage(app_job *job, const char *path, cli_origin *out) {
    APP_TRY(app_read_cage(job, path));
    *out = (cli_origin){is_far(&job->cage, FAR_SIDES) && !sets_positions(&job->cage), {0, 0, 0}};
    if (!out->is_far) return OSD_OK;
    for (size_t c = 0; c < 3; ++c) out->at[c] = round((double)job->cage.positions[c]);
    float *positions = app_allocate(job->context, job->cage.vertex_count, 3 * sizeof(float));
    if (positions == NULL) return app_fail(&job->error, OSD_ERROR_MEMORY, "out of memory, or past the memory limit");
    subtract_origin(job, path, out->at, positions);
    osd_mesh_desc local = job->cage;
    osd_mesh *mesh = NULL;
    local.positions = positions;
    const osd_status status = osd_mesh_create(job->context, &local, &mesh, &job->error);
    free(positions);
    APP_TRY(status);
    osd_mesh_destroy(job->mesh);
    job->mesh = mesh;
    return osd_mesh_describe(mesh, &job->cage, &job->error);
}

osd_status cli_shift_scan(app_job *job, const cli_origin *origin, double sign, osd_scan **scan) {
    const double *at = origin->at;
    const double matrix[16] = {1, 0, 0, sign * at[0], 0, 1, 0, sign * at[1], 0, 0, 1, sign * at[2], 0, 0, 0, 1};
    return origin->is_far ? cli_move_scan(job, matrix, scan) : OSD_OK;
}

/* At this many sides away, floats are a thousandth of a side apart. */
void cli_warn_if_far(const app_job *job) {
    if (!is_far(&job->cage, 8192)) return;
    osd_context_warn(job->context,
                     "the cage is far from the origin for its size, and floats lose its detail there; move it nearer");
}
