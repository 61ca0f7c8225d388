#include "indices.h"

#include "kernels.h"
#include "tables/tables.h"

static void upload_faces(osd_upload *upload, osd_index_job *job) {
    OSD_UPLOAD(upload, job->numbering.maps, job->numbering.map_count);
    OSD_UPLOAD(upload, job->numbering.corners, job->corner_count);
    OSD_UPLOAD(upload, job->runs, job->run_count);
}

osd_status osd_cuda_write_indices(osd_index_job job, uint32_t *out, cudaStream_t stream, osd_error *error) {
    osd_upload upload = {0};
    upload_faces(&upload, &job);
    OSD_TRY(osd_upload_allocate(&upload, 0, error));
    upload_faces(&upload, &job);
    osd_status status = osd_upload_finish(&upload, error);
    if (status == OSD_OK) {
        cudaError_t result = osd_enqueue_indices(&job, out, (osd_queue){.stream = stream});
        if (result == cudaSuccess) result = cudaStreamSynchronize(stream);
        status = osd_cuda_check(result, "write the index buffer", error);
    }
    cudaFree(upload.memory);
    return status;
}

osd_status osd_cuda_tables_indices(const osd_tables *tables, osd_order order, uint32_t device, uint32_t *out,
                                   size_t capacity, osd_cuda_stream stream, osd_error *error) {
    OSD_REQUIRE(tables, error);
    OSD_TRY(osd_indices_check(tables, order, out, capacity, error));
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_push_device(device, &scope, error));
    if (tables->info.face_count == 0) return osd_cuda_pop_device(scope, OSD_OK);
    const osd_index_job job = {
        tables->numberings[order], tables->visibility.runs, tables->visibility.run_count, tables->info.face_count,
        .corner_count = (uint64_t)tables->first_faces[tables->cage_face_count] * tables->info.face_size};
    if (tables->level_count != 0) return osd_cuda_pop_device(scope, osd_cuda_write_indices(job, out, stream, error));
    const size_t size = (size_t)tables->info.index_count * sizeof *out;
    return osd_cuda_pop_device(scope, osd_cuda_copy(out, tables->cage_indices, size, stream, error));
}
