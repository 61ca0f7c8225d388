/* The block launcher, with a host's own memory and stream. */
#include "support/cages.h"

#include <cuda_runtime_api.h>
#include <osd/texture.h>

enum { WIDTH = 50, HEIGHT = 22, ROW = 4 * WIDTH, BLOCKS = 13 * 6, SIZE = 16 * BLOCKS };

#define ASSERT_CUDA(call) ck_assert_int_eq(call, cudaSuccess)

START_TEST(pitched_memory_and_an_array_give_the_textures_blocks_in_any_ranges) {
    uint8_t pixels[HEIGHT * ROW], found[SIZE];
    test_random random = {2};
    for (size_t i = 0; i < sizeof pixels; ++i) pixels[i] = (uint8_t)test_below(&random, 256);
    const osd_texture_desc whole = {sizeof whole, {.format = OSD_BC3}, .backend = OSD_BACKEND_CUDA};
    const struct cudaChannelFormatDesc kind = {8, 8, 8, 8, cudaChannelFormatKindUnsigned};
    osd_texture_info info = {.struct_size = sizeof info};
    osd_texture *texture = NULL;
    ASSERT_OK(osd_texture_create(test_context, &(osd_pixels){pixels, WIDTH, HEIGHT, 0}, &whole, &texture, &test_error));
    ASSERT_OK(osd_texture_describe(texture, &info, &test_error));
    void *rows = NULL, *blocks = NULL;
    size_t pitch = 0;
    cudaArray_t array = NULL;
    cudaStream_t stream = NULL;
    ASSERT_CUDA(cudaStreamCreate(&stream));
    ASSERT_CUDA(cudaMallocPitch(&rows, &pitch, ROW, HEIGHT));
    ASSERT_CUDA(cudaMallocArray(&array, &kind, WIDTH, HEIGHT, 0));
    ASSERT_CUDA(cudaMalloc(&blocks, SIZE));
    ASSERT_CUDA(cudaMemcpy2D(rows, pitch, pixels, ROW, ROW, HEIGHT, cudaMemcpyHostToDevice));
    ASSERT_CUDA(cudaMemcpy2DToArray(array, 0, 0, pixels, ROW, ROW, HEIGHT, cudaMemcpyHostToDevice));
    ASSERT_CUDA(cudaMemset(blocks, 0, SIZE));
    osd_blocks_desc desc = {
        sizeof desc, 0,   26, whole.encoding, 0, {_i == 0 ? rows : NULL, WIDTH, HEIGHT, pitch}, _i == 0 ? NULL : array,
        blocks,      SIZE};
    for (; desc.first_block < BLOCKS; desc.first_block += desc.block_count) {
        ASSERT_OK(osd_cuda_blocks_encode(&desc, 0, stream, &test_error));
        ASSERT_CUDA(cudaMemcpy(found, blocks, SIZE, cudaMemcpyDeviceToHost));
        for (size_t i = 0; i < SIZE; ++i)
            ck_assert(found[i] == (i / 16 < desc.first_block + desc.block_count ? info.levels[0].blocks[i] : 0));
    }
    desc.first_block = 0, ++desc.blocks;
    ASSERT_FAILS(osd_cuda_blocks_encode(&desc, 0, stream, &test_error), OSD_ERROR_INPUT, "aligned");
    cudaFree(blocks), cudaFree(rows), cudaFreeArray(array), cudaStreamDestroy(stream);
    osd_texture_destroy(texture);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, pitched_memory_and_an_array_give_the_textures_blocks_in_any_ranges, 0, 2);
}
