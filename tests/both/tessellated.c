/* A whole mesh, tessellated in one call. */
#include "support/allocator.h"
#include "support/tessellation.h"

#include <math.h>
#include <string.h>

/* A bilinear or sharp cube with one attribute of each kind, whose values follow from a position and a face. */
static osd_mesh_desc dressed_cube(const osd_mesh *plain) {
    static const char *const names[] = {"even", "odd"};
    static const uint32_t materials[] = {0, 1, 0, 1, 0, 1};
    static const float numbers[] = {0, 1, 2, 3, 4, 5};
    osd_mesh_desc cage = test_describe(plain);
    float *uvs = TEST_NEW(float, 48), *colours = TEST_NEW(float, 24);
    uint32_t *corners = TEST_NEW(uint32_t, 24);
    for (uint32_t i = 0; i < 24; ++i) {
        const uint32_t face = i / 4;
        corners[i] = i, colours[i] = (cage.positions[i] + 1) / 2;
        uvs[2 * (size_t)i] = (float)face, uvs[2 * i + 1] = cage.positions[3 * (size_t)cage.face_vertices[i]];
    }
    osd_attribute *others = TEST_NEW(osd_attribute, 2);
    others[0] = (osd_attribute){"rest", OSD_DOMAIN_VERTEX, .width = 3, 8, .values = cage.positions};
    others[1] = (osd_attribute){"number", OSD_DOMAIN_FACE, .width = 1, 6, .values = numbers};
    cage.uvs = uvs, cage.face_uvs = corners, cage.uv_count = 24, cage.colours = colours;
    cage.attributes = others, cage.attribute_count = 2, cage.materials = (osd_labels){names, materials, 2};
    return cage;
}

START_TEST(attributes_follow_with_their_seams) {
    osd_mesh *plain = test_parse(_i == 0 ? CUBE_OBJ CUBE_CREASES : CUBE_OBJ);
    const osd_mesh_desc dressed = dressed_cube(plain);
    osd_mesh *cage = test_mesh(&dressed);
    const osd_goal goal = {sizeof goal, _i == 0 ? OSD_GOAL_EDGE_LENGTH : OSD_GOAL_TOLERANCE,
                           .amount = _i == 0 ? 0.4f : 1e-3f};
    const osd_tessellate_desc desc = {sizeof desc, 1, &goal, .device = test_device(test_context),
                                      .most_triangles = 500};
    osd_tessellated *made = NULL;
    ASSERT_OK(osd_tessellate(test_context, cage, &desc, &made, &test_error));
    const osd_mesh_desc *m = made->mesh;
    ck_assert(m->face_count > 400 && m->face_count <= 500 && made->looseness > 1 && m->attribute_count == 2);
    ck_assert(m->uv_count > m->vertex_count && m->normal_count == (_i == 0 ? m->uv_count : m->vertex_count));
    ck_assert_uint_eq(test_shape_of(m->face_vertices, m->face_count, 3).open_edges, 0);
    for (size_t corner = 0; corner < 3 * (size_t)m->face_count; ++corner) {
        const size_t face = made->base_faces[corner / 3], vertex = m->face_vertices[corner];
        const float *p = m->positions + 3 * vertex, *uv = m->uvs + 2 * (size_t)m->face_uvs[corner];
        const float *n = m->normals + 3 * (size_t)m->face_normals[corner],
                    facing = n[0] * p[0] + n[1] * p[1] + n[2] * p[2];
        ck_assert(m->materials.faces[corner / 3] == face % 2 && m->attributes[1].values[corner / 3] == (float)face);
        ck_assert_float_eq_tol(uv[0], (float)face, 1e-5f);
        ck_assert_float_eq_tol(uv[1], 2 * m->colours[3 * vertex] - 1, 1e-5f); /* both are linear in the cage's x */
        ck_assert_float_eq_tol(m->attributes[0].values[3 * vertex + 1], p[1], 1e-5f);
        ck_assert(_i == 0 ? fabsf(facing - 1) < 1e-5f && fabsf(uv[1] - p[0]) < 1e-5f : facing > 0.8f);
    }
    osd_tessellated_destroy(made);
    test_device_close(desc.device);
    osd_mesh_destroy(cage), osd_mesh_destroy(plain);
}
END_TEST

static osd_status tessellate_a_cube(osd_context *context, int variant) {
    osd_mesh *plain = test_parse(CUBE_OBJ "t faceedit 4/0/1 3 0 1 2 hole\n"), *cage = NULL;
    osd_mesh_desc dressed = dressed_cube(plain);
    const osd_goal goal = {sizeof goal, .amount = 0.1f};
    osd_tessellated *made = NULL;
    osd_device *device = NULL;
    osd_tessellator *tessellator = NULL;
    dressed.colours = NULL;
    osd_status status = osd_mesh_create(test_context, &dressed, &cage, &test_error);
    if (status == OSD_OK && variant == 0)
        status = osd_tessellate(context, cage, &(osd_tessellate_desc){sizeof(osd_tessellate_desc), 1, .goal = &goal},
                                &made, &test_error);
    if (status == OSD_OK && variant == 1) status = osd_device_create(context, NULL, &device, &test_error);
    if (status == OSD_OK && variant == 1)
        status = osd_tessellator_create(device, cage,
                                        &(osd_tessellator_desc){sizeof(osd_tessellator_desc), OSD_SPLIT_BOTH, NULL},
                                        &tessellator, &test_error);
    osd_tessellator_destroy(tessellator);
    osd_device_destroy(device);
    osd_tessellated_destroy(made);
    osd_mesh_destroy(cage), osd_mesh_destroy(plain);
    return status;
}

START_TEST(every_allocation_may_fail) { test_each_allocation_failing(tessellate_a_cube, _i); }
END_TEST

START_TEST(a_frame_allocates_nothing_and_threads_change_no_bit) {
    const osd_mesh_desc torus = test_torus(9, 7, false);
    osd_mesh *cage = test_mesh(&torus);
    test_allocator allocator = {0};
    osd_context *single = NULL, *counting = test_counting_context(&allocator);
    ASSERT_OK(
        osd_context_create(&(osd_context_desc){sizeof(osd_context_desc), .thread_count = 1}, &single, &test_error));
    const osd_goal goal = {sizeof goal, .amount = 3e-4f};
    const osd_tessellate_desc desc = {sizeof desc, .goal = &goal};
    osd_tessellated *a = NULL, *b = NULL;
    ASSERT_OK(osd_tessellate(single, cage, &desc, &a, &test_error));
    ASSERT_OK(osd_tessellate(test_context, cage, &desc, &b, &test_error));
    ck_assert(a->mesh->vertex_count == b->mesh->vertex_count && a->mesh->vertex_count > 10000);
    ck_assert_mem_eq(a->positions, b->positions, 3 * sizeof(float) * a->mesh->vertex_count);
    ck_assert_mem_eq(a->mesh->face_vertices, b->mesh->face_vertices, 3 * sizeof(uint32_t) * a->mesh->face_count);
    osd_device *device = NULL;
    osd_tessellator *tessellator = NULL;
    ASSERT_OK(osd_device_create(counting, NULL, &device, &test_error));
    ASSERT_OK(osd_tessellator_create(device, cage, NULL, &tessellator, &test_error));
    const long calls = allocator.calls;
    const osd_tessellation_frame frame = {sizeof frame,
                                          0,
                                          &goal,
                                          {(uintptr_t)torus.positions, .length = 3},
                                          .vertex_capacity = a->mesh->vertex_count,
                                          .positions = {(uintptr_t)a->positions, .length = 3}};
    ASSERT_OK(osd_tessellator_run(tessellator, &frame, &test_error));
    ck_assert_int_eq(allocator.calls, calls);
    osd_tessellator_destroy(tessellator), osd_device_destroy(device);
    osd_tessellated_destroy(a), osd_tessellated_destroy(b);
    osd_context_destroy(single), osd_context_destroy(counting);
    osd_mesh_destroy(cage);
}
END_TEST

static int32_t count_down(void *user, osd_stage stage, float fraction) {
    (void)stage, (void)fraction;
    return --*(long *)user < 0;
}

START_TEST(the_host_may_cancel_at_any_report) {
    osd_mesh *plain = test_parse(CUBE_OBJ);
    const osd_mesh_desc dressed = dressed_cube(plain);
    osd_mesh *cage = test_mesh(&dressed);
    const osd_goal goal = {sizeof goal, .amount = 0.1f};
    const osd_tessellate_desc desc = {sizeof desc, 1, .goal = &goal};
    long left = 0, allowed = 0;
    osd_context *context = NULL;
    osd_tessellated *made = NULL;
    const osd_context_desc hooks = {sizeof hooks, 1, .user = &left, .progress = count_down};
    ASSERT_OK(osd_context_create(&hooks, &context, &test_error));
    const uint64_t held = osd_context_held_bytes(context);
    for (; made == NULL; left = ++allowed) {
        const osd_status status = osd_tessellate(context, cage, &desc, &made, &test_error);
        ck_assert_int_eq(status, left < 0 ? OSD_ERROR_CANCELLED : OSD_OK);
        ck_assert(made != NULL || osd_context_held_bytes(context) == held);
    }
    ck_assert_int_gt(allowed, 10);
    osd_tessellated_destroy(made);
    osd_context_destroy(context);
    osd_mesh_destroy(cage), osd_mesh_destroy(plain);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, attributes_follow_with_their_seams, 0, 2);
    if (test_on_gpu) return;
    tcase_add_test(tests, the_host_may_cancel_at_any_report);
    tcase_add_loop_test(tests, every_allocation_may_fail, 0, 2);
    tcase_add_test(tests, a_frame_allocates_nothing_and_threads_change_no_bit);
}
