/* Baking and displacing, on shapes whose maps are known. */
#include "support/allocator.h"
#include "support/scans.h"

#include <math.h>
#include <osd/bake.h>
#include <stdlib.h>

#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
enum { SIDE = 32, TEXELS = SIDE * SIDE, GRID = 40 };

static const osd_tables_desc bilinear = {sizeof bilinear, .scheme = OSD_SCHEME_BILINEAR};
static uint8_t normals[4 * TEXELS], colours[4 * TEXELS];
static float heights[TEXELS];
static const osd_bake_desc usual = {sizeof usual, SIDE, SIDE, 2, 1, 0, normals, heights, .colours = NULL};

static float slope_at(float x, float y) { return 0.1f + 0.3f * x - 0.2f * y; }

/* A tilted plane over the square, as far as x = `end`: as points, or as a face that is wound either way.
 * Its red grows with x, and its green with y. */
static osd_scan *slope(int kind, float end) {
    static const uint32_t corners[2][4] = {{0, GRID - 1, GRID * GRID - 1, GRID * GRID - GRID},
                                           {0, GRID * GRID - GRID, GRID * GRID - 1, GRID - 1}},
                          four = 4;
    float *points = TEST_NEW(float, (size_t)3 * GRID * GRID), *p = points;
    for (uint32_t j = 0; j < GRID; ++j)
        for (uint32_t i = 0; i < GRID; ++i, p += 3)
            p[0] = (end + 0.1f) * (float)i / (GRID - 1) - 0.1f, p[1] = 1.2f * (float)j / (GRID - 1) - 0.1f,
            p[2] = slope_at(p[0], p[1]);
    float *paint = TEST_NEW(float, (size_t)3 * GRID * GRID);
    for (size_t i = 0; i < (size_t)3 * GRID * GRID; ++i) paint[i] = i % 3 == 2 ? 1 : 0.25f + 0.5f * points[i];
    osd_scan *scan = NULL;
    ASSERT_OK(osd_scan_create(
        test_context,
        &(osd_scan_desc){
            sizeof(osd_scan_desc), kind != 0, {points, GRID * GRID, 3}, &four, corners[kind % 2], .colours = paint},
        &scan, &test_error));
    return scan;
}

static osd_status bake(const char *obj, const osd_tables_desc *rules, osd_scan *scan, osd_bake_desc desc,
                       osd_bake_result *out) {
    osd_workspace *workspace = test_workspace();
    osd_mesh *cage = test_parse(obj);
    out->struct_size = sizeof *out;
    const osd_status status = osd_bake(workspace, scan, cage, rules, &desc, out, &test_error);
    osd_mesh_destroy(cage);
    osd_scan_destroy(scan);
    osd_workspace_destroy(workspace);
    return status;
}

#ifdef TESTS_HAVE_EMBREE
enum { SCAN_KINDS = 3 };
#else
enum { SCAN_KINDS = 1 };
#endif

/* The UVs are plain, mirrored in u, shifted by whole tiles with green down, or on Loop triangles. */
START_TEST(a_slope_bakes_to_its_heights_and_its_normal) {
    static const char *const cages[] = {
        SQUARE "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n",
        SQUARE "vt 1 0\nvt 0 0\nvt 0 1\nvt 1 1\nf 1/1 2/2 3/3 4/4\n",
        SQUARE "vt -2 3\nvt -1 3\nvt -1 4\nvt -2 4\nf 2/2 3/3 4/4 1/1\n",
        SQUARE
        "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3\nf 1/1 3/3 4/4\nt crease 2/1/0 0 2 10\nt corner 4/1/0 0 1 2 3 10\n"};
    const int layout = _i % 4;
    const osd_tables_desc rules = {sizeof rules, .scheme = layout == 3 ? OSD_SCHEME_LOOP : OSD_SCHEME_BILINEAR};
    osd_bake_desc desc = usual;
    osd_bake_result r;
    desc.green_down = layout == 2;
    ASSERT_OK(bake(cages[layout], &rules, slope(_i / 4, 1.1f), desc, &r));
    ck_assert(r.covered_count == TEXELS && r.missed_count == 0 && r.overlapping_count == 0);
    const float length = sqrtf(1.13f),
                wanted[] = {(layout == 1 ? 0.3f : -0.3f) / length, (layout == 2 ? -0.2f : 0.2f) / length, 1 / length};
    for (uint32_t i = 0; i < TEXELS; ++i) {
        const uint32_t row = i / SIDE;
        const float u = ((float)(i % SIDE) + 0.5f) / SIDE, v = 1 - ((float)row + 0.5f) / SIDE;
        ck_assert_float_eq_tol(heights[i], slope_at(layout == 1 ? 1 - u : u, v), layout == 3 ? 0.02f : 1e-4f);
        ck_assert(heights[i] >= r.low && heights[i] <= r.high);
        for (uint32_t c = 0; c < 3; ++c)
            ck_assert_float_eq_tol(normals[4 * i + c], 127.5f * wanted[c] + 127.5f, layout == 3 ? 8 : 0.6f);
    }
}
END_TEST

START_TEST(misses_and_overlaps_are_counted_and_islands_padded) {
    static const char half[] = SQUARE
        "vt 0 0.5\nvt 1 0.5\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\nv 0 0 5\nv 1 0 5\nv 1 1 5\nv 0 1 5\nvt 0.25 0.5\nvt 0.25 1\nf 5/1 6/5 7/6 8/4\n";
    osd_bake_result r;
    ASSERT_OK(bake(half, &bilinear, slope(_i, 0.5f), usual, &r));
    ck_assert(r.covered_count == TEXELS / 2 && r.overlapping_count == TEXELS / 8);
    ck_assert_int_le(abs((int)r.missed_count - TEXELS / 4), _i == 0 ? 2 * SIDE : 0);
    ck_assert_float_eq_tol(heights[SIDE * (SIDE / 2 + 1) + 5], heights[SIDE * (SIDE / 2 - 1) + 5], 1e-4f);
    ck_assert(heights[SIDE * (SIDE / 2 + 2) + 5] == 0 && normals[4 * TEXELS - 2] == 255);
    osd_bake_desc near = usual;
    near.reach = 1e-6f;
    ASSERT_FAILS(bake(half, &bilinear, slope(_i, 0.2f), near, &r), OSD_ERROR_INPUT, "align it first");
    ASSERT_FAILS(bake(SQUARE "f 1 2 3 4\n", &bilinear, slope(_i, 1), usual, &r), OSD_ERROR_INPUT, "no UVs");
    ASSERT_FAILS(bake(SQUARE "vt 0 0\nvt 1e9 0\nvt 0 1e9\nf 1/1 2/2 3/3\n", &bilinear, slope(_i, 1), usual, &r),
                 OSD_ERROR_LIMIT, "too many times");
}
END_TEST

/* The square lies across two tiles, each of half the usual height. On a plane, any level has the limit's frame. */
static const char across_tiles[] = SQUARE "vt 1 1\nvt 3 1\nvt 3 2\nvt 1 2\nf 1/1 2/2 3/3 4/4\n";
static const uint32_t two_tiles[] = {1012, 1013};
static const osd_bake_desc tiled = {sizeof tiled, SIDE,    SIDE / 2,        2,         1, 0, normals,
                                    heights,      colours, .tile_count = 2, two_tiles, 1, 1};

START_TEST(each_tile_gets_its_own_heights_normals_and_colours) {
    osd_bake_result r;
    ASSERT_OK(bake(across_tiles, &bilinear, slope(_i, 1.1f), tiled, &r));
    ck_assert(r.covered_count == TEXELS && r.missed_count == 0 && r.overlapping_count == 0);
    const float length = sqrtf(1.13f), wanted[] = {-0.3f / length, 0.2f / length, 1 / length};
    for (size_t i = 0; i < TEXELS; ++i) {
        const size_t tile = i / (TEXELS / 2), row = i / SIDE % (SIDE / 2);
        const float x = ((float)(tile * SIDE + i % SIDE) + 0.5f) / (2 * SIDE), y = 1 - (2 * (float)row + 1) / SIDE;
        const float colour[] = {0.25f + 0.5f * x, 0.25f + 0.5f * y, 1, 1};
        ck_assert_float_eq_tol(heights[i], slope_at(x, y), 1e-4f);
        for (size_t c = 0; c < 3; ++c) ck_assert_float_eq_tol(normals[4 * i + c], 127.5f * wanted[c] + 127.5f, 0.6f);
        for (size_t c = 0; c < 4; ++c) ck_assert_float_eq_tol(colours[4 * i + c], 255 * colour[c], _i == 0 ? 2 : 0.6f);
    }
}
END_TEST

/* Two triangles meet on the edge between two tiles, with a seam there. */
static osd_status displace_two_tiles(osd_context *context, int variant) {
    static const float positions[] = {0, 0, 0, 0, 1, 0, -1, 0, 0, 1, 0, 0}, up[] = {0, 0, 1}, low[] = {1},
                       high[] = {3, 3}, uvs[] = {2, 1, 2, 2, 1, 1, 2, 2, 2, 1, 3, 1}, wanted[] = {2, 2, 1, 3};
    static const uint32_t faces[] = {0, 1, 2, 1, 0, 3}, own[] = {0, 1, 2, 3, 4, 5}, zeros[6] = {0};
    const osd_mesh_desc mesh = {
        sizeof mesh, 4, 2, 3, positions, NULL, faces, uvs, own, .uv_count = 6, .normals = up, .face_normals = zeros, 1};
    const osd_height_map maps[] = {{low, 1, 1}, {high, 2, 1}};
    float moved[12] = {0};
    osd_workspace *workspace = NULL;
    osd_status status = test_open_workspace(context, &workspace);
    if (status == OSD_OK)
        status = osd_displace_tiles(workspace, &mesh, maps, two_tiles, (uint32_t)variant, moved, NULL, &test_error);
    osd_workspace_destroy(workspace);
    for (size_t i = 0; status == OSD_OK && i < 4; ++i) ck_assert_float_eq_tol(moved[3 * i + 2], wanted[i], 1e-5f);
    return status;
}

START_TEST(a_uv_on_an_edge_reads_its_own_tile) {
    test_each_allocation_failing(displace_two_tiles, 2);
    ASSERT_FAILS(displace_two_tiles(test_context, 1), OSD_ERROR_INPUT, "tile 1013");
}
END_TEST

/* Two faces at a right angle, with a seam between them and another height on each side. */
static osd_status displace_a_fold(osd_context *context, int variant) {
    static const float positions[] = {0, 0, 0, 0, 1, 0, -1, 0, 0, 0, 0, -1}, uvs[] = {0, 0.5f, 1, 0.5f},
                       sides[] = {0, 0, 1, 1, 0, 0}, map[] = {1, 3};
    static const uint32_t faces[] = {0, 1, 2, 1, 0, 3}, own[] = {0, 0, 0, 1, 1, 1};
    const osd_mesh_desc mesh = {
        sizeof mesh,         4, 2, 3, positions, NULL, faces, uvs, own, .uv_count = 2, .normals = sides,
        .face_normals = own, 2};
    const float wanted[] = {2, 0, 2, 2, 1, 2, -1, 0, 1, 3, 0, -1};
    float moved[12] = {0}, new_normals[6] = {0};
    osd_workspace *workspace = NULL;
    osd_status status = test_open_workspace(context, &workspace);
    if (status == OSD_OK)
        status = osd_displace(workspace, &mesh, &(osd_height_map){map, (uint32_t)variant, 1}, moved, new_normals,
                              &test_error);
    osd_workspace_destroy(workspace);
    for (uint32_t i = 0; status == OSD_OK && i < 12; ++i) ck_assert_float_eq_tol(moved[i], wanted[i], 1e-5f);
    if (status == OSD_OK) ck_assert_float_eq_tol(new_normals[0], -1 / sqrtf(10), 1e-5f);
    return status;
}

START_TEST(a_seam_moves_as_one) { test_each_allocation_failing(displace_a_fold, 2); }
END_TEST

static osd_mesh *square;
static osd_scan *points;

static osd_status bake_in(osd_context *context, int variant) {
    osd_workspace *workspace = NULL;
    osd_bake_result r = {.struct_size = sizeof r};
    osd_status status = test_open_workspace(context, &workspace);
    if (status == OSD_OK)
        status = osd_bake(workspace, points, square, &bilinear, variant != 0 ? &tiled : &usual, &r, &test_error);
    osd_workspace_destroy(workspace);
    return status;
}

START_TEST(any_allocation_may_fail) {
    square = test_parse(across_tiles);
    points = slope(0, 1);
    test_each_allocation_failing(bake_in, 1);
    osd_scan_destroy(points);
    osd_mesh_destroy(square);
}
END_TEST

typedef struct patience {
    uint32_t reports, cancel_at;
    bool baking, left_baking;
} patience;

static int32_t report(void *user, osd_stage stage, float fraction) {
    patience *p = user;
    p->left_baking = p->left_baking || (p->baking && stage != OSD_STAGE_BAKING);
    p->baking = stage == OSD_STAGE_BAKING && fraction > 0;
    return ++p->reports == p->cancel_at;
}

START_TEST(any_report_may_cancel_a_bake_and_its_stage_holds) {
    square = test_parse(SQUARE "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n");
    points = slope(0, 1);
    patience p = {0};
    const osd_context_desc desc = {.struct_size = sizeof desc, .thread_count = 1, .user = &p, .progress = report};
    osd_context *context = NULL;
    ASSERT_OK(osd_context_create(&desc, &context, &test_error));
    ASSERT_OK(bake_in(context, 0));
    ck_assert(p.baking && !p.left_baking);
    for (uint32_t at = p.reports; at != 0; --at) {
        p = (patience){.cancel_at = at};
        ASSERT_FAILS(bake_in(context, 0), OSD_ERROR_CANCELLED, "cancelled");
        ck_assert_uint_eq(p.reports, at);
    }
    osd_context_destroy(context);
    osd_scan_destroy(points);
    osd_mesh_destroy(square);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, a_slope_bakes_to_its_heights_and_its_normal, 0, 4 * SCAN_KINDS);
    tcase_add_loop_test(tests, misses_and_overlaps_are_counted_and_islands_padded, 0, SCAN_KINDS);
    tcase_add_loop_test(tests, each_tile_gets_its_own_heights_normals_and_colours, 0, SCAN_KINDS);
    tcase_add_test(tests, a_uv_on_an_edge_reads_its_own_tile);
    tcase_add_test(tests, a_seam_moves_as_one);
    tcase_add_test(tests, any_allocation_may_fail);
    if (!test_on_gpu) tcase_add_test(tests, any_report_may_cancel_a_bake_and_its_stage_holds);
}
