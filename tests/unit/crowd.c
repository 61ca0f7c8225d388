/* A crowd against its members alone. */
#include "support/allocator.h"
#include "support/trial.h"

#include <math.h>

enum { MEMBERS = 5 };

typedef struct result {
    osd_tables *tables;
    osd_tables_info info;
    float *positions;
    uint32_t *indices;
} result;

static result refine(const osd_mesh *mesh, const osd_tables_desc *desc) {
    result r = {.tables = test_tables(mesh, desc), .positions = test_refine(mesh, desc)};
    r.info = test_info(r.tables);
    r.indices = TEST_NEW(uint32_t, (size_t)r.info.index_count);
    test_cpu.indices(r.tables, OSD_ORDER_STABLE, r.indices, (size_t)r.info.index_count);
    return r;
}

START_TEST(each_member_comes_out_as_it_would_alone) {
    const osd_tables_desc desc = {.struct_size = sizeof desc,
                                  .level_count = 1 + (uint32_t)_i / 3 % 4,
                                  .scheme = (osd_scheme)(_i % 3),
                                  .method = (osd_method)(1 + _i / 12 % 2),
                                  .boundary = (osd_boundary)(1 + _i % 5 % 3),
                                  .creasing = (osd_creasing)(1 + _i % 2),
                                  .triangles = OSD_TRIANGLES_CATMARK,
                                  .split = (osd_split)(_i / 24)};
    osd_mesh *members[MEMBERS], *crowd = NULL;
    for (uint32_t seed = 40 * (uint32_t)_i, count = 0; count < MEMBERS; ++seed) {
        osd_tables_desc suits;
        const osd_mesh_desc cage = test_random_cage(seed, &suits);
        if (suits.scheme == desc.scheme) members[count++] = test_mesh(&cage);
    }
    ASSERT_OK(osd_mesh_join(test_context, (const osd_mesh *const *)members, MEMBERS, &crowd, &test_error));
    const result all = refine(crowd, &desc);
    osd_member m = {0};
    for (uint32_t i = 0; i < MEMBERS; ++i) {
        const result alone = refine(members[i], &desc);
        ASSERT_OK(osd_tables_member(all.tables, i, &m, &test_error));
        ck_assert_uint_eq(m.vertex_count, alone.info.vertex_count);
        ck_assert_uint_eq(m.face_count, alone.info.face_count);
        bool same = true;
        for (size_t k = 0; k < 3 * (size_t)m.vertex_count; ++k)
            same = same && fabsf(all.positions[3 * (size_t)m.first_vertex + k] - alone.positions[k]) < 1e-5f;
        for (size_t k = 0; k < alone.info.index_count; ++k)
            same =
                same && all.indices[(size_t)m.first_face * all.info.face_size + k] == m.first_vertex + alone.indices[k];
        ck_assert(same);
        osd_tables_destroy(alone.tables);
        osd_mesh_destroy(members[i]);
    }
    ck_assert_uint_eq(m.first_vertex + m.vertex_count, all.info.vertex_count);
    ASSERT_FAILS(osd_tables_member(all.tables, MEMBERS, &m, &test_error), OSD_ERROR_INPUT, "no member 5");
    osd_tables_destroy(all.tables);
    osd_mesh_destroy(crowd);
}
END_TEST

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 1\n"

static osd_status join_two(osd_context *context, osd_mesh **out) {
    osd_mesh *a = test_parse(TRIANGLE "usemtl wood\nf 1/1 2/2 3/1\nt interpolateboundary 1/0/0 1\n");
    osd_mesh *b = test_parse(TRIANGLE "usemtl felt\nf 1/2 2/2 3/1\nusemtl wood\nf 3/1 2/1 1/1\nt hole 1/0/0 1\n");
    const osd_status status = osd_mesh_join(context, (const osd_mesh *const[]){a, b}, 2, out, &test_error);
    osd_mesh_destroy(a);
    osd_mesh_destroy(b);
    return status;
}

START_TEST(names_merge_and_rules_that_differ_must_be_chosen) {
    osd_mesh *crowd = NULL;
    osd_tables *tables = NULL;
    ASSERT_OK(join_two(test_context, &crowd));
    const osd_mesh_desc cage = test_describe(crowd);
    ck_assert_uint_eq(cage.materials.name_count, 2);
    ck_assert_mem_eq(cage.materials.faces, ((const uint32_t[]){0, 1, 0}), 3 * sizeof(uint32_t));
    ck_assert_mem_eq(cage.face_uvs, ((const uint32_t[]){0, 1, 0, 3, 3, 2}), 6 * sizeof(uint32_t));
    ASSERT_FAILS(osd_tables_create(test_context, crowd, &(osd_tables_desc){.struct_size = sizeof(osd_tables_desc)},
                                   &tables, &test_error),
                 OSD_ERROR_INPUT, "differ in their boundary rule");
    osd_mesh_destroy(crowd);
}
END_TEST

static osd_status join_and_drop(osd_context *context, int variant) {
    osd_mesh *crowd = NULL;
    const osd_status status = join_two(context, &crowd);
    (void)variant;
    osd_mesh_destroy(crowd);
    return status;
}

START_TEST(any_allocation_may_fail) { test_each_allocation_failing(join_and_drop, 0); }
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, each_member_comes_out_as_it_would_alone, 0, 48);
    tcase_add_test(tests, names_merge_and_rules_that_differ_must_be_chosen);
    tcase_add_test(tests, any_allocation_may_fail);
}
