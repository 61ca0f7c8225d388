#include "app/budget.h"

#include "app/output.h"

#include <inttypes.h>
#include <osd/files.h>
#include <osd/services.h>
#include <stdlib.h>

/* Resident memory on x86-64 Linux, with room to spare. A task touches up to 128 KiB of its thread's stack. NVIDIA's
 * driver 580 takes about 105 MiB. */
enum { PROGRAM_BYTES = 6 << 20, THREAD_BYTES = 1 << 17, GPU_DRIVER_BYTES = 128 << 20 };

static osd_status charge(osd_context *context, uint64_t bytes, const char *user, osd_error *error) {
    if (osd_context_charge(context, bytes)) return OSD_OK;
    return app_fail(error, OSD_ERROR_LIMIT, "%s needs about %" PRIu64 " MiB of memory; the limit is %" PRIu64 " MiB",
                    user, app_mebibytes(osd_context_held_bytes(context) + bytes),
                    osd_context_limit_bytes(context) >> 20);
}

osd_status app_charge_program(osd_context *context, osd_error *error) {
    return charge(context, PROGRAM_BYTES + (uint64_t)THREAD_BYTES * osd_context_thread_count(context),
                  "the program itself", error);
}

osd_status app_charge_gpu(osd_context *context, osd_error *error) {
    return charge(context, GPU_DRIVER_BYTES, "starting a GPU", error);
}

void *app_allocate(osd_context *context, size_t count, size_t size) {
    return osd_context_charge(context, (uint64_t)count * size) ? calloc(count + 1, size) : NULL;
}

static uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

/* Of faces in a row with the same names. Refining makes no more of them. */
static uint64_t count_runs(const osd_mesh *cage) {
    osd_mesh_desc d = {.struct_size = sizeof d};
    osd_mesh_describe(cage, &d, NULL);
    const uint32_t *const lists[] = {d.objects.faces, d.groups.faces, d.materials.faces};
    uint64_t count = 1;
    for (uint32_t face = 1; face < d.face_count; ++face) {
        bool differs = false;
        for (size_t i = 0; i < sizeof lists / sizeof *lists; ++i)
            differs = differs || (lists[i] != NULL && lists[i][face] != lists[i][face - 1]);
        count += differs;
    }
    return count;
}

/* After the run, the result is worked on, then written, and in a shot still held while the next frame is read. */
static osd_status forecast(const app_export *e, osd_precision precision, osd_refiner_cost *cost, uint64_t *peak_bytes,
                           osd_error *error) {
    const uint64_t held = osd_context_held_bytes(e->context);
    *cost = (osd_refiner_cost){.struct_size = sizeof *cost};
    APP_TRY(osd_refiner_forecast(e->refiner, e->cage, precision, cost, error));
    uint64_t afterwards = larger(e->bytes_for_vertex * cost->outline->vertex_count + e->other_bytes,
                                 e->reads_more ? e->reading_bytes + held : 0);
    const uint64_t runs = count_runs(e->cage);
    for (osd_format format = OSD_FORMAT_OBJ; format <= OSD_FORMAT_STL; ++format) {
        uint64_t writing = 0;
        osd_file_forecast(e->context, format, cost->outline, &writing, NULL);
        afterwards = larger(afterwards, writing + OSD_BYTES_FOR_A_RUN * runs);
    }
    /* In whole mebibytes, so that the figure that is shown will do as a limit, whatever the lengths of the files'
     * names. */
    *peak_bytes =
        app_mebibytes(held + larger(e->reading_bytes, larger(cost->peak_bytes, cost->kept_bytes + afterwards))) << 20;
    return OSD_OK;
}

osd_status app_export_forecast(const app_export *export_job, uint64_t *peak_bytes, osd_error *error) {
    osd_refiner_cost cost;
    return forecast(export_job, OSD_PRECISION_MEASURED, &cost, peak_bytes, error);
}

/* Most jobs are far from the limit, and are spared the measuring. */
osd_status app_export_admit(const app_export *export_job, const char *cage_path, const char *path, osd_format format,
                            osd_error *error) {
    const uint64_t limit = osd_context_limit_bytes(export_job->context);
    osd_refiner_cost cost;
    osd_error refusal;
    uint64_t needed = 0, writing = 0;
    APP_TRY(forecast(export_job, OSD_PRECISION_ROUGH, &cost, &needed, error));
    if (osd_file_forecast(export_job->context, format, cost.outline, &writing, &refusal) != OSD_OK)
        return app_fail(error, refusal.status, "%.240s: %.240s", path, refusal.message);
    if (needed > limit) APP_TRY(forecast(export_job, OSD_PRECISION_MEASURED, &cost, &needed, error));
    if (needed <= limit) return OSD_OK;
    return app_fail(error, OSD_ERROR_LIMIT,
                    "%.240s: the result has %u vertices and needs about %" PRIu64
                    " MiB of memory; the limit is %" PRIu64 " MiB",
                    cage_path, cost.outline->vertex_count, needed >> 20, limit >> 20);
}
