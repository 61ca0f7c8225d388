/* Compresses and decodes on a GPU. */
#include "../device.h"
#include "kernels.h"
#include "texture/texture.h"

static osd_status launched(cudaError_t result, osd_error *error) {
    return osd_cuda_check(result, "launch a kernel", error);
}

static osd_status encode_array(const osd_blocks_desc *job, cudaStream_t stream, osd_error *error) {
    struct cudaChannelFormatDesc kind;
    struct cudaExtent extent;
    unsigned int flags = 0;
    OSD_TRY(osd_cuda_check(cudaArrayGetInfo(&kind, &extent, &flags, job->array), "read the array", error));
    if (kind.x != 8 || kind.w != 8 || kind.f != cudaChannelFormatKindUnsigned || extent.depth != 0 ||
        extent.width < job->source.width || extent.height < job->source.height)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the array must be flat, of uchar4, and as large as the source");
    const struct cudaResourceDesc resource = {cudaResourceTypeArray, .res.array.array = job->array};
    const struct cudaTextureDesc plain = {.addressMode = {cudaAddressModeClamp, cudaAddressModeClamp}};
    cudaTextureObject_t reader = 0;
    OSD_TRY(osd_cuda_check(cudaCreateTextureObject(&reader, &resource, &plain, NULL), "read the array", error));
    cudaError_t result = osd_enqueue_encoding(job, reader, stream);
    if (result == cudaSuccess) result = cudaStreamSynchronize(stream);
    cudaDestroyTextureObject(reader);
    return launched(result, error);
}

osd_status osd_cuda_blocks_encode(const osd_blocks_desc *desc, uint32_t device, osd_cuda_stream stream,
                                  osd_error *error) {
    osd_blocks_desc job;
    osd_cuda_scope scope;
    OSD_TRY(osd_blocks_validate(desc, &job, error));
    if (((uintptr_t)job.source.data | job.source.pitch) % 4 != 0 || (uintptr_t)job.blocks % 8 != 0)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "rows must be aligned to 4 bytes, and blocks to 8");
    OSD_TRY(osd_cuda_push_device(device, &scope, error));
    if (job.block_count == 0) return osd_cuda_pop_device(scope, OSD_OK);
    return osd_cuda_pop_device(scope, job.array != NULL ? encode_array(&job, stream, error)
                                                        : launched(osd_enqueue_encoding(&job, 0, stream), error));
}

/* Each launch takes milliseconds, and is waited for, so that the host can cancel and a display can draw. */
static osd_status encode_in_pieces(osd_progress *progress, osd_blocks_desc job, cudaStream_t stream, osd_error *error) {
    const uint32_t count = job.block_count, piece = job.encoding.quality == OSD_QUALITY_BEST ? 1 << 16 : 1 << 19;
    for (; job.first_block < count; job.first_block += piece) {
        if (!osd_progress_at(progress, (float)job.first_block / (float)count)) return OSD_CANCELLED(error);
        job.block_count = osd_min(piece, count - job.first_block);
        OSD_TRY(launched(osd_enqueue_encoding(&job, 0, stream), error));
        OSD_TRY(launched(cudaStreamSynchronize(stream), error));
    }
    return OSD_OK;
}

/* The device's `memory` holds the blocks, the image, the room for mipmaps, and any cutouts. */
static size_t bytes_before_cutouts(const osd_texture *t) {
    return t->size + osd_mipmap_bytes(t, 0) + osd_mipmap_bytes(t, 1) + osd_mipmap_bytes(t, 2);
}

static osd_status fill(osd_texture *t, const osd_pixels *host, const osd_texture_desc *desc, osd_halving *halving,
                       uint8_t *memory, osd_error *error) {
    osd_progress progress = {t->pool.context, OSD_STAGE_COMPRESSING, .to = 1};
    osd_pixels pixels = {memory + t->size, host->width, host->height, 4 * (uint64_t)host->width};
    OSD_TRY(osd_cuda_check(cudaMemcpy2DAsync(memory + t->size, pixels.pitch, host->data, host->pitch, pixels.pitch,
                                             pixels.height, cudaMemcpyHostToDevice, desc->stream),
                           "copy", error));
    if (halving->cutouts != NULL) {
        uint8_t *copy = memory + bytes_before_cutouts(t);
        OSD_TRY(osd_cuda_copy(copy, halving->cutouts, osd_cutout_bytes(t), desc->stream, error));
        halving->cutouts = copy;
    }
    for (uint32_t level = 0; level < t->level_count; ++level) {
        if (level != 0) pixels = osd_next_mipmap(t, level, pixels, memory + t->size + osd_mipmap_bytes(t, 0), halving);
        if (level != 0) OSD_TRY(launched(osd_enqueue_halving(halving, desc->stream), error));
        OSD_TRY(encode_in_pieces(&progress, osd_level_job(t, level, desc->encoding, pixels, memory, &progress),
                                 desc->stream, error));
    }
    return osd_cuda_copy(t->blocks, memory, t->size, desc->stream, error);
}

osd_status osd_cuda_fill_texture(osd_texture *t, const osd_pixels *pixels, const osd_texture_desc *desc,
                                 osd_halving *halving, osd_error *error) {
    osd_cuda_scope scope;
    void *memory = NULL;
    OSD_TRY(osd_cuda_push_device(desc->device, &scope, error));
    osd_status status = osd_cuda_check(
        cudaMalloc(&memory, bytes_before_cutouts(t) + (halving->cutouts != NULL ? osd_cutout_bytes(t) : 0)),
        "allocate memory", error);
    if (status == OSD_OK) status = fill(t, pixels, desc, halving, memory, error);
    cudaFree(memory);
    return osd_cuda_pop_device(scope, status);
}

osd_status osd_cuda_decode(osd_context *context, const osd_decoding *job, const osd_texture_desc *desc,
                           osd_error *error) {
    (void)context;
    const size_t size = 4 * (size_t)job->level.width * job->level.height;
    osd_decoding copy = *job;
    osd_cuda_scope scope;
    void *memory = NULL;
    OSD_TRY(osd_cuda_push_device(desc->device, &scope, error));
    osd_status status = osd_cuda_check(cudaMalloc(&memory, job->level.size_bytes + size), "allocate memory", error);
    if (status != OSD_OK) return osd_cuda_pop_device(scope, status);
    copy.level.blocks = memory;
    copy.out = (uint8_t *)memory + job->level.size_bytes;
    status = osd_cuda_copy(memory, job->level.blocks, job->level.size_bytes, desc->stream, error);
    if (status == OSD_OK) status = launched(osd_enqueue_decoding(&copy, desc->stream), error);
    if (status == OSD_OK) status = osd_cuda_copy(job->out, copy.out, size, desc->stream, error);
    cudaFree(memory);
    return osd_cuda_pop_device(scope, status);
}
