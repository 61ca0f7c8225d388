/* Block compression and mipmaps. */
#include "support/allocator.h"
#include "support/cages.h"

#include <math.h>
#include <osd/texture.h>
#include <stdlib.h>

enum { FORMATS = OSD_CTX1 + 1, WIDTH = 61, HEIGHT = 35, PITCH = 256 };

/* Smooth waves with some grain, as colours with alpha or as normals. */
static osd_pixels picture(bool normals) {
    uint8_t *data = TEST_NEW(uint8_t, (size_t)PITCH * HEIGHT);
    test_random random = {1};
    for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; ++i) {
        const size_t column = i % WIDTH, row = i / WIDTH;
        const float x = (float)column, y = (float)row;
        float v[4] = {0.6f * sinf(0.2f * x + 0.1f * y), 0.6f * cosf(0.15f * y), 0.5f * sinf(0.1f * x),
                      0.9f * sinf(0.3f * (x - y))};
        for (size_t c = 0; c < 4; ++c) v[c] += test_between(&random, -0.03f, 0.03f);
        if (normals) v[2] = sqrtf(1 - v[0] * v[0] - v[1] * v[1]);
        for (size_t c = 0; c < 4; ++c) data[row * PITCH + 4 * column + c] = (uint8_t)(127.5f * v[c] + 128);
    }
    return (osd_pixels){data, WIDTH, HEIGHT, PITCH};
}

static osd_texture_desc desc_of(osd_encoding encoding) {
    return (osd_texture_desc){sizeof(osd_texture_desc), encoding,
                              .backend = test_on_gpu ? OSD_BACKEND_CUDA : OSD_BACKEND_CPU};
}

/* Compresses, and decodes a level. `comparison` may be NULL. */
static const uint8_t *round_trip(osd_pixels pixels, osd_texture_desc desc, uint32_t level,
                                 osd_comparison_result *comparison) {
    const size_t size = 4 * (size_t)pixels.width * pixels.height;
    uint8_t *out = TEST_NEW(uint8_t, size);
    osd_texture *texture = NULL;
    ASSERT_OK(osd_texture_create(test_context, &pixels, &desc, &texture, &test_error));
    ASSERT_OK(osd_texture_decode(texture, level, &desc, out, size, &test_error));
    if (comparison != NULL) comparison->struct_size = sizeof *comparison;
    if (comparison != NULL) ASSERT_OK(osd_texture_compare(texture, &pixels, comparison, &test_error));
    osd_texture_destroy(texture);
    return out;
}

START_TEST(each_format_has_a_floor_that_rises_with_quality) {
    static const float floors[FORMATS] = {31, 31, 31, 31, 31, 39, 42, 43, 30};
    static const osd_quality qualities[] = {OSD_QUALITY_FAST, OSD_QUALITY_NORMAL, OSD_QUALITY_BEST};
    const osd_block_format format = (osd_block_format)_i;
    const osd_pixels pixels = picture(format == OSD_BC1N || format == OSD_BC3N || format == OSD_CTX1);
    float before = -INFINITY;
    for (int q = 0; q < 3; ++q) {
        osd_comparison_result own, cpu;
        osd_texture_desc desc = desc_of((osd_encoding){format, .quality = qualities[q]});
        const uint8_t *out = round_trip(pixels, desc, 0, &own);
        desc.backend = OSD_BACKEND_CPU;
        round_trip(pixels, desc, 0, &cpu);
        ck_assert_float_eq_tol(own.psnr, cpu.psnr, 0.02f);
        ck_assert_float_gt(own.psnr, floors[format]);
        ck_assert_float_ge(isnan(own.degrees) ? own.psnr : -own.degrees, before - 0.01f);
        before = isnan(own.degrees) ? own.psnr : -own.degrees;
        for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; ++i) {
            const int wanted = pixels.data[i / WIDTH * PITCH + i % WIDTH * 4 + 3], found = out[4 * i + 3];
            ck_assert(format == OSD_BC2 || format == OSD_BC3 ? abs(found - wanted) <= (format == OSD_BC2 ? 8 : 18)
                                                             : found == (format == OSD_BC1A && wanted < 128 ? 0 : 255));
        }
    }
}
END_TEST

START_TEST(formats_for_normals_have_less_angular_error_than_bc1) {
    static const osd_block_format formats[] = {OSD_BC1N, OSD_BC3N, OSD_CTX1, OSD_BC5};
    osd_comparison_result plain, own;
    osd_texture_desc desc = desc_of((osd_encoding){OSD_BC1, .quality = (osd_quality)(_i % 3)});
    desc.content = OSD_CONTENT_NORMALS;
    round_trip(picture(true), desc, 0, &plain);
    desc.encoding.format = formats[_i / 3];
    round_trip(picture(true), desc, 0, &own);
    ck_assert_float_lt(own.degrees, plain.degrees);
}
END_TEST

static double weighted_error(osd_pixels pixels, osd_encoding used, osd_encoding measure) {
    const uint8_t *out = round_trip(pixels, desc_of(used), 0, NULL);
    double sum = 0;
    for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; ++i) {
        const uint8_t *p = pixels.data + i / WIDTH * PITCH + i % WIDTH * 4;
        for (size_t c = 0; c < 3; ++c)
            sum += measure.weights[c] * (measure.weigh_by_alpha != 0 ? p[3] : 1) * pow(p[c] - out[4 * i + c], 2);
    }
    return sum;
}

START_TEST(weights_lower_the_weighted_error) {
    static const osd_block_format formats[] = {OSD_BC1, OSD_BC2, OSD_BC3};
    const osd_encoding plain = {formats[_i / 3], .quality = (osd_quality)(_i % 3)};
    const osd_encoding by_channel = {plain.format, plain.quality, {1, 8, 0.5f}, 0},
                       by_alpha = {plain.format, plain.quality, {1, 1, 1}, 1};
    const osd_pixels pixels = picture(false);
    ck_assert_double_lt(weighted_error(pixels, by_channel, by_channel),
                        0.9 * weighted_error(pixels, plain, by_channel));
    ck_assert_double_lt(weighted_error(pixels, by_alpha, by_alpha), 0.99 * weighted_error(pixels, plain, by_alpha));
}
END_TEST

/* The least squared error that any pair of ends gives for a value. */
static int least_error(int value, int bits, bool three) {
    int least = 255;
    for (int i = 0; i < 1 << 2 * bits; ++i) {
        const int p = i >> bits, q = i % (1 << bits), a = p << (8 - bits) | p >> (2 * bits - 8),
                  b = q << (8 - bits) | q >> (2 * bits - 8);
        const int error = abs((three ? (a + b) / 2 : (2 * a + b) / 3) - value);
        if (error < least) least = error;
    }
    return least * least;
}

START_TEST(a_block_of_one_colour_is_as_near_as_it_can_be) {
    uint8_t *data = TEST_NEW(uint8_t, (size_t)4 * 16 * 256);
    for (size_t i = 0; i < (size_t)4 * 16 * 256; ++i) data[i] = (uint8_t)(i / 64 * (1 + 36 * (i % 4)));
    const osd_pixels pixels = {data, 4, 4 * 256, 0};
    const uint8_t *out = round_trip(pixels, desc_of((osd_encoding){OSD_BC1, .quality = (osd_quality)_i}), 0, NULL);
    const uint8_t *red = round_trip(pixels, desc_of((osd_encoding){OSD_BC4, .quality = (osd_quality)_i}), 0, NULL);
    for (size_t at = 0; at < (size_t)64 * 256; at += 64) {
        int found = 0, four = 0, three = 0;
        for (size_t c = 0; c < 3; ++c) {
            found += (out[at + c] - data[at + c]) * (out[at + c] - data[at + c]);
            four += least_error(data[at + c], c == 1 ? 6 : 5, false),
                three += least_error(data[at + c], c == 1 ? 6 : 5, true);
        }
        ck_assert_int_eq(found, _i != OSD_QUALITY_FAST && three < four ? three : four);
        ck_assert_int_eq(red[at], data[at]);
    }
}
END_TEST

START_TEST(mipmaps_follow_the_content) {
    const uint8_t stripes[] = {0, 0, 0, 255, 255, 255, 255, 255}, cut_out[] = {255, 0, 0, 255, 0, 255, 0, 0};
    const uint8_t slopes[] = {204, 128, 230, 255, 51, 128, 230, 255}, odd[] = {0, 0, 0, 0, 0, 0, 0, 0, 255, 0, 0, 0};
    const osd_texture_desc bc1 = desc_of((osd_encoding){.format = OSD_BC1}),
                           bc4 = desc_of((osd_encoding){.format = OSD_BC4});
    osd_texture_desc normals = bc1;
    normals.content = OSD_CONTENT_NORMALS;
    ck_assert_int_le(abs(round_trip((osd_pixels){stripes, 2, 1, 0}, bc1, 1, NULL)[1] - 188), 1);
    ck_assert_int_eq(round_trip((osd_pixels){stripes, 1, 2, 0}, bc4, 1, NULL)[0], 128);
    ck_assert_int_eq(round_trip((osd_pixels){odd, 3, 1, 0}, bc4, 1, NULL)[0], 85);
    ck_assert_int_eq(round_trip((osd_pixels){slopes, 2, 1, 0}, normals, 1, NULL)[2], 255);
    ck_assert_mem_eq(round_trip((osd_pixels){cut_out, 2, 1, 0}, desc_of((osd_encoding){.format = OSD_BC3}), 1, NULL),
                     "\xFF\0\0\x80", 4);
}
END_TEST

START_TEST(ranges_and_instruction_sets_give_the_same_blocks) {
    enum { BLOCKS = 16 * 9, SIZE = 16 * BLOCKS };
    osd_context *plain = NULL;
    uint8_t whole[SIZE] = {0}, parts[SIZE] = {0};
    osd_blocks_desc desc = {sizeof desc,
                            0,
                            BLOCKS,
                            {(osd_block_format)(_i / 3), .quality = (osd_quality)(_i % 3)},
                            .source = picture(false),
                            .blocks = whole,
                            SIZE};
    ASSERT_OK(osd_context_create(&(osd_context_desc){sizeof(osd_context_desc), 1, .simd = OSD_SIMD_BASELINE}, &plain,
                                 &test_error));
    ASSERT_OK(osd_blocks_encode(test_context, &desc, &test_error));
    desc.blocks = parts;
    for (desc.block_count = 9; desc.first_block < BLOCKS; desc.first_block += 9)
        ASSERT_OK(osd_blocks_encode(plain, &desc, &test_error));
    ck_assert_mem_eq(whole, parts, SIZE);
    ASSERT_FAILS(osd_blocks_encode(plain, &desc, &test_error), OSD_ERROR_INPUT, "past the image");
    desc.source.width = OSD_MAX_IMAGE_SIDE + 1;
    ASSERT_FAILS(osd_blocks_encode(plain, &desc, &test_error), OSD_ERROR_LIMIT, "16384");
    osd_context_destroy(plain);
}
END_TEST

static osd_status compress_and_compare(osd_context *context, int format) {
    const osd_pixels pixels = picture(false);
    const osd_texture_desc desc = desc_of((osd_encoding){.format = (osd_block_format)format});
    osd_comparison_result result = {.struct_size = sizeof result};
    osd_texture *texture = NULL;
    osd_status status = osd_texture_create(context, &pixels, &desc, &texture, &test_error);
    if (status == OSD_OK) status = osd_texture_compare(texture, &pixels, &result, &test_error);
    osd_texture_destroy(texture);
    return status;
}

START_TEST(any_allocation_may_fail) { test_each_allocation_failing(compress_and_compare, OSD_BC3); }
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, each_format_has_a_floor_that_rises_with_quality, 0, FORMATS);
    tcase_add_loop_test(tests, formats_for_normals_have_less_angular_error_than_bc1, 0, 12);
    tcase_add_loop_test(tests, weights_lower_the_weighted_error, 0, 9);
    tcase_add_loop_test(tests, a_block_of_one_colour_is_as_near_as_it_can_be, 0, 3);
    tcase_add_test(tests, mipmaps_follow_the_content);
    if (!test_on_gpu) tcase_add_loop_test(tests, ranges_and_instruction_sets_give_the_same_blocks, 0, 3 * FORMATS);
    tcase_add_test(tests, any_allocation_may_fail);
}
