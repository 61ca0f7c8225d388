// A thread encodes a block, with the same source as the CPU.
#include "base/common.h"

// Only when all is inlined do a block's texels stay in registers, and a kernel's format and quality become constants.
#undef OSD_RULE
#define OSD_RULE static __forceinline__ __host__ __device__

#include "../warp.cuh"
#include "kernels.h"
#include "texture/encode.h"

namespace {

constexpr uint32_t item_threads = 256;

// The thread blocks that a processor should hold, which caps the registers. On an H100, 2, 3 and 4 give 8.1, 8.0 and
// 8.4 Gpixel/s at the normal quality, and are within 3% at the best.
constexpr uint32_t bc1_blocks(osd_quality quality) { return quality == OSD_QUALITY_NORMAL ? 4 : 3; }

// BC1 has a kernel for each quality, without the other formats' code and registers. In those that search, every texel
// has a weight of 1, which frees 16 more registers.
template <bool Bc1, osd_quality Quality>
__global__ __launch_bounds__(OSD_ENCODING_THREADS,
                             Bc1 ? bc1_blocks(Quality) : 1) void encode(const __grid_constant__ osd_blocks_desc job,
                                                                        cudaTextureObject_t reader) {
    constexpr bool unweighted = Bc1 && Quality != OSD_QUALITY_FAST;
    if (thread_number() >= job.block_count) return;
    const uint32_t block = job.first_block + static_cast<uint32_t>(thread_number()),
                   across = osd_blocks_across(job.source.width);
    osd_texels texels;
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
        const osd_texel_address address = osd_texel_address_of(&job.source, block % across, block / across, i);
        uint32_t texel = 0;
        if (job.array != nullptr) {
            const uchar4 read = tex2D<uchar4>(reader, address.x + 0.5f, address.y + 0.5f);
            texel = osd_texel_of(read.x, read.y, read.z, read.w);
        } else {
            texel = osd_texel_at(&job.source, address.x, address.y);
        }
        osd_texels_set(&texels, i, static_cast<int32_t>(texel), unweighted || address.inside);
    }
    osd_encoding encoding = job.encoding;
    if (Bc1) encoding.format = OSD_BC1, encoding.quality = Quality;
    if (unweighted) encoding.weigh_by_alpha = 0;
    osd_half halves[2] = {};
    osd_encode(&encoding, &texels, halves);
    osd_store_block(&job, block, halves, 0);
}

__global__ void halve(const __grid_constant__ osd_halving job) {
    if (thread_number() < job.width * job.height) osd_halve_texel(&job, static_cast<uint32_t>(thread_number()));
}

__global__ void decode(const __grid_constant__ osd_decoding job) {
    if (thread_number() < osd_blocks_in(job.level.width, job.level.height))
        osd_decode_block(&job, static_cast<uint32_t>(thread_number()));
}

} // namespace

extern "C" cudaError_t osd_enqueue_encoding(const osd_blocks_desc *job, cudaTextureObject_t reader,
                                            cudaStream_t stream) {
    const osd_quality quality = job->encoding.quality;
    const bool unweighted =
        job->source.width % 4 == 0 && job->source.height % 4 == 0 && job->encoding.weigh_by_alpha == 0;
    const auto kernel = job->encoding.format != OSD_BC1 ? encode<false, OSD_QUALITY_NORMAL>
                        : quality == OSD_QUALITY_FAST   ? encode<true, OSD_QUALITY_FAST>
                        : !unweighted                   ? encode<false, OSD_QUALITY_NORMAL>
                        : quality == OSD_QUALITY_BEST   ? encode<true, OSD_QUALITY_BEST>
                                                        : encode<true, OSD_QUALITY_NORMAL>;
    if (job->block_count == 0) return cudaSuccess; // CUDA rejects an empty grid
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(osd_divide_up(job->block_count, OSD_ENCODING_THREADS));
    config.blockDim = dim3(OSD_ENCODING_THREADS);
    config.dynamicSmemBytes = quality == OSD_QUALITY_FAST ? 0 : sizeof(float) * OSD_SUM_ITEMS * OSD_ENCODING_THREADS;
    config.stream = stream;
    return cudaLaunchKernelEx(&config, kernel, *job, reader);
}

extern "C" cudaError_t osd_enqueue_halving(const osd_halving *job, cudaStream_t stream) {
    return launch(halve, job->width * job->height, item_threads, stream, *job);
}

extern "C" cudaError_t osd_enqueue_decoding(const osd_decoding *job, cudaStream_t stream) {
    return launch(decode, osd_blocks_in(job->level.width, job->level.height), item_threads, stream, *job);
}
