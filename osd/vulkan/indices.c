/* The index buffer, computed on the device from the small maps that number the vertices. */
#include "vulkan/dispatch.h"
#include "vulkan/memory.h"
#include "vulkan/queue.h"

/* At level 0 the indices are a list already, and are copied as if they were floats. */
static osd_status write_indices(osd_vulkan *v, const osd_tables *tables, osd_order order, osd_view out,
                                osd_vulkan_tables *uploads, osd_error *error) {
    const bool is_cage = tables->level_count == 0;
    osd_index_tables faces = {tables->numberings[order], tables->visibility.runs, tables->visibility.run_count};
    osd_rows_job job = {.data = {.to = osd_view_address(out), .from_stride = 1, .to_stride = 1, .length = 1}};
    const osd_gather all = {0};
    if (is_cage) {
        job.end = (uint32_t)tables->info.index_count;
        osd_vulkan_tables_add(uploads, (void *)&job.tables, &all, sizeof all);
        osd_vulkan_tables_add(uploads, (void *)&job.data.from, tables->cage_indices, sizeof(uint32_t) * job.end);
    } else {
        job.end = tables->info.face_count, job.data.length = faces.numbering.face_size;
        osd_vulkan_tables_add(uploads, (void *)&job.tables, &faces, sizeof faces);
        OSD_VULKAN_ADD(uploads, faces.numbering.maps, faces.numbering.map_count);
        OSD_VULKAN_ADD(uploads, faces.numbering.corners,
                       (uint64_t)tables->first_faces[tables->cage_face_count] * faces.numbering.face_size);
        OSD_VULKAN_ADD(uploads, faces.runs, faces.run_count);
    }
    osd_vulkan_kernel kernel;
    osd_recorder recorder = {.vulkan = v};
    OSD_TRY(osd_vulkan_rows_kernel(v, is_cage ? OSD_ROWS_COPY : OSD_ROWS_INDICES, &kernel, error));
    OSD_TRY(osd_vulkan_tables_upload(v, uploads, error));
    OSD_TRY(osd_vulkan_queue_commands(v, &recorder.commands, error));
    osd_record_rows(&recorder, kernel, job, job.data.length);
    return osd_vulkan_queue_finish(v, error);
}

osd_status osd_vulkan_tables_indices(osd_device *device, const osd_tables *tables, osd_order order, const osd_view *out,
                                     osd_error *error) {
    OSD_REQUIRE(device, error);
    OSD_REQUIRE(tables, error);
    OSD_REQUIRE(out, error);
    if (device->ops != &osd_vulkan_backend) return OSD_FAIL(error, OSD_ERROR_INPUT, "the device is not Vulkan's");
    if (out->length != 1 || out->stride > 1)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the index output must be packed, with length 1");
    const float *first = out->buffer != 0 ? osd_view_address(*out) : NULL;
    const uint64_t capacity = out->size == 0 ? SIZE_MAX : out->size > out->offset ? out->size - out->offset : 0;
    OSD_TRY(osd_indices_check(tables, order, (const void *)first, (size_t)capacity, error));
    if (tables->info.face_count == 0) return OSD_OK;
    osd_vulkan *v = osd_vulkan_of(device);
    osd_pool pool = {.context = device->pool.context};
    osd_vulkan_tables uploads = {.pool = &pool};
    osd_monitor_enter(&v->monitor);
    const osd_status status = write_indices(v, tables, order, *out, &uploads, error);
    osd_vulkan_tables_free(v, &uploads);
    osd_monitor_leave(&v->monitor);
    osd_pool_free(pool);
    return status;
}
