/* A device with the least shared memory and threads that Vulkan allows, and far too few workgroups and bytes. The watch
 * holds each call to those limits. */
#include "support/tessellation.h"
#include "support/vulkan.h"

#include <math.h>

static void lower_limits(void) { test_vulkan_watch = (test_watch){.has_low_limits = true}; }

/* Each method and order, with the most shared memory and with more blocks of columns than may be dispatched at once. */
START_TEST(dispatches_are_split) {
    const osd_mesh_desc cage = test_cone(7);
    test_against_reference(&test_vulkan, &cage,
                           (osd_tables_desc){sizeof(osd_tables_desc), .level_count = _i == 0 ? 4 : 1},
                           (test_layout){_i == 0 ? 4 : 68, 0, 1});
    ck_assert_int_gt(test_vulkan_watch.split_dispatches, 0);
}
END_TEST

START_TEST(normals_fit_the_least_shared_memory) { test_shading_case(&test_vulkan, (uint32_t)_i); }
END_TEST

START_TEST(tables_are_split_between_allocations) {
    const osd_mesh_desc cage = test_torus(120, 100, false);
    osd_mesh *mesh = test_mesh(&cage);
    const osd_tables_desc rules = {sizeof rules, 2, .method = OSD_METHOD_LEVELS};
    const osd_evaluator_desc desc = {sizeof desc, OSD_ORDER_STABLE, .vertex_width = 1};
    osd_tables *tables = test_tables(mesh, &rules);
    const size_t count = test_info(tables).vertex_count;
    float *values = TEST_NEW(float, 3 * (size_t)cage.vertex_count), *found = TEST_NEW(float, count);
    for (size_t i = 0; i < cage.vertex_count; ++i) values[i] = cage.positions[3 * i];
    test_vulkan_device();
    test_vulkan_watch.allocations = 0;
    test_vulkan.run(tables, &desc,
                    &(osd_frame){sizeof(osd_frame), .cage = {values, .length = 1}, {found, .length = 1}});
    ck_assert_int_ge(test_vulkan_watch.allocations, 2 + 4); /* the frame's buffers, and the tables' */
    const float *wanted = test_refine(mesh, &rules);
    for (size_t i = 0; i < count; ++i)
        if (!(fabsf(found[i] - wanted[3 * i]) < 2e-6f)) ck_abort_msg("vertex %zu differs from the CPU's", i);
    osd_buffer buffer;
    ASSERT_FAILS(osd_buffer_create(test_vulkan_device(), TEST_LOW_ALLOCATION + 1, &buffer, &test_error),
                 OSD_ERROR_LIMIT, "its limit is 2097152");
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
}
END_TEST

/* The probe no longer fits in shared memory, and the room has too little for all the patches at once. */
START_TEST(tessellation_gives_the_same_mesh) {
    const osd_mesh_desc cage = test_cone(12);
    osd_mesh *mesh = test_mesh(&cage);
    const osd_goal goal = {sizeof goal, .amount = 0.01f};
    test_triangles made[2];
    for (int i = 0; i < 2; ++i) {
        test_vulkan_watch.has_low_limits = i == 0;
        test_tessellator t = test_tessellator_open(mesh, NULL, OSD_SPLIT_NONE);
        made[i] = test_tessellate(&t, &goal, 2000, 4000);
        test_tessellator_close(&t);
    }
    ck_assert(made[0].count > 200 && made[0].count == made[1].count && made[0].counts.coarsened == 0);
    ck_assert_mem_eq(made[0].indices, made[1].indices, sizeof(uint32_t[3]) * made[0].count);
    ck_assert_mem_eq(made[0].positions, made[1].positions, sizeof(float[3]) * made[0].vertex_count);
    osd_mesh_destroy(mesh);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_checked_fixture(tests, lower_limits, NULL);
    tcase_add_loop_test(tests, dispatches_are_split, 0, 2);
    tcase_add_loop_test(tests, normals_fit_the_least_shared_memory, 0, 6);
    tcase_add_test(tests, tables_are_split_between_allocations);
    tcase_add_test(tests, tessellation_gives_the_same_mesh);
}
