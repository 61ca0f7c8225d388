/* Evaluation anywhere, on the GPU. */
#include "device.h"
#include "kernels.h"
#include "surface/batch.h"

struct osd_cuda_sampler {
    osd_pool pool;
    uint32_t device;
    osd_sampling state;
    osd_cuda_evaluator *evaluator;
    char *memory; /* the pieces, the values, any gradient, the room, and the first bad position */
    osd_sample_room room;
};

static void upload_pieces(osd_upload *upload, osd_pieces *p) {
    OSD_UPLOAD(upload, p->places, p->place_count);
    OSD_UPLOAD(upload, p->pieces, p->piece_count);
    OSD_UPLOAD(upload, p->neighbours, p->neighbour_count);
    OSD_UPLOAD(upload, p->kinds, p->kind_count);
    OSD_UPLOAD(upload, p->links, p->link_terms);
}

static osd_status move_to_device(osd_cuda_sampler *sampler, osd_error *error) {
    osd_sampling *s = &sampler->state;
    const size_t level = osd_sampling_floats(s), levels = s->evaluation.gradients != 0 ? 2 * level : level;
    const size_t floats = levels + osd_sample_room_floats(&s->pieces);
    osd_upload upload = {0};
    upload_pieces(&upload, &s->pieces);
    OSD_TRY(osd_upload_allocate(&upload, floats * sizeof(float) + sizeof(uint32_t), error));
    sampler->memory = upload.memory;
    upload_pieces(&upload, &s->pieces);
    s->values = (void *)(upload.memory + upload.size);
    s->gradient = levels != level ? s->values + level : NULL;
    sampler->room = (osd_sample_room){s->values + levels, (void *)(s->values + floats)};
    if (upload.result == cudaSuccess)
        upload.result = cudaMemsetAsync(s->values, 0, level * sizeof(float), upload.stream);
    if (upload.result == cudaSuccess)
        upload.result = cudaMemsetAsync(sampler->room.first_bad, 0xFF, sizeof(uint32_t), upload.stream);
    return osd_upload_finish(&upload, error);
}

static osd_status set_up(osd_cuda_sampler *sampler, osd_error *error) {
    const osd_sampling *s = &sampler->state;
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_evaluator_create(s->surface->tables, &s->evaluation, sampler->device, &sampler->evaluator, error));
    OSD_TRY(osd_cuda_push_device(sampler->device, &scope, error));
    return osd_cuda_pop_device(scope, move_to_device(sampler, error));
}

osd_status osd_cuda_sampler_create(const osd_surface *surface, const osd_sampler_desc *desc, uint32_t device,
                                   osd_cuda_sampler **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    osd_sampling state;
    OSD_TRY(osd_sampling_start(surface, desc, &state, error));
    osd_pool pool = {.context = surface->pool.context};
    osd_cuda_sampler *sampler = OSD_NEW(&pool, osd_cuda_sampler, 1);
    if (sampler == NULL) return OSD_NO_MEMORY(error);
    *sampler = (osd_cuda_sampler){.pool = pool, .device = device, .state = state};
    const osd_status status = set_up(sampler, error);
    if (status != OSD_OK) osd_cuda_sampler_destroy(sampler);
    *out = status == OSD_OK ? sampler : NULL;
    return status;
}

void osd_cuda_sampler_destroy(osd_cuda_sampler *sampler) {
    if (sampler == NULL) return;
    osd_cuda_free(sampler->device, sampler->memory);
    osd_cuda_evaluator_destroy(sampler->evaluator);
    osd_pool_free(sampler->pool);
}

osd_status osd_cuda_sampler_load(osd_cuda_sampler *sampler, const osd_frame *frame, osd_cuda_stream stream,
                                 osd_error *error) {
    OSD_REQUIRE(sampler, error);
    osd_frame inner;
    OSD_TRY(osd_sampling_frame(&sampler->state, frame, &inner, error));
    OSD_TRY(osd_cuda_evaluator_run(sampler->evaluator, &inner, stream, error));
    sampler->state.loaded = true;
    return OSD_OK;
}

static osd_status enqueue_job(const osd_cuda_sampler *sampler, const osd_sample_job *job, bool spread,
                              cudaStream_t stream, osd_error *error) {
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_push_device(sampler->device, &scope, error));
    cudaError_t result = cudaSuccess;
    if (spread) result = cudaMemsetAsync(job->level, 0, osd_sampling_floats(&sampler->state) * sizeof(float), stream);
    if (result == cudaSuccess && job->count != 0)
        result = osd_enqueue_samples(job, spread, sampler->room, (osd_queue){.stream = stream});
    return osd_cuda_pop_device(scope, osd_cuda_check(result, "launch a kernel", error));
}

osd_status osd_cuda_sampler_run(osd_cuda_sampler *sampler, const osd_batch *batch, osd_cuda_stream stream,
                                osd_error *error) {
    OSD_REQUIRE(sampler, error);
    osd_sample_job job;
    OSD_TRY(osd_sampling_job(&sampler->state, batch, &job, NULL, error));
    return enqueue_job(sampler, &job, false, stream, error);
}

osd_status osd_cuda_sampler_transpose(osd_cuda_sampler *sampler, const osd_batch_gradient *gradient,
                                      osd_cuda_stream stream, osd_error *error) {
    OSD_REQUIRE(sampler, error);
    osd_sample_job job;
    osd_gradient rest;
    OSD_TRY(osd_sampling_gradient_job(&sampler->state, gradient, &job, &rest, error));
    OSD_TRY(enqueue_job(sampler, &job, true, stream, error));
    return osd_cuda_evaluator_transpose(sampler->evaluator, &rest, stream, error);
}

osd_status osd_cuda_sampler_check(osd_cuda_sampler *sampler, osd_cuda_stream stream, osd_error *error) {
    OSD_REQUIRE(sampler, error);
    const uint32_t none = OSD_NONE;
    uint32_t first = OSD_NONE;
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_push_device(sampler->device, &scope, error));
    osd_status status = osd_cuda_copy(&first, sampler->room.first_bad, sizeof first, stream, error);
    if (status == OSD_OK && first != OSD_NONE)
        status = osd_cuda_copy(sampler->room.first_bad, &none, sizeof none, stream, error);
    OSD_TRY(osd_cuda_pop_device(scope, status));
    if (first == OSD_NONE) return OSD_OK;
    return OSD_FAIL(error, OSD_ERROR_INPUT,
                    "location %u of the batch is outside its face, or on none of the surface's %u", first,
                    sampler->state.pieces.place_count);
}
