/* Draw-ready buffers. */
#include "support/trial.h"
#include "support/vectors.h"

#include <osd/drawing.h>
#include <string.h>

enum { NORMAL = 3, UV = 6, STRIDE = 8 };

typedef struct drawn {
    osd_drawing_info info;
    osd_draw_range ranges[4];
    float *vertices;
    uint32_t *indices;
} drawn;

static drawn draw(const osd_mesh *mesh, const osd_tables_desc *desc) {
    drawn d = {.info = {.struct_size = sizeof d.info}};
    osd_drawing *drawing = NULL;
    ASSERT_OK(osd_drawing_create(test_context, mesh, desc, &drawing, &test_error));
    ASSERT_OK(osd_drawing_describe(drawing, &d.info, &test_error));
    d.vertices = TEST_NEW(float, (size_t)STRIDE *d.info.vertex_count);
    d.indices = TEST_NEW(uint32_t, (size_t)d.info.index_count);
    ck_assert_uint_le(d.info.range_count, 4);
    memcpy(d.ranges, d.info.ranges, d.info.range_count * sizeof *d.ranges);
    const osd_frame frame = {.struct_size = sizeof frame,
                             .cage = {.data = test_describe(mesh).positions, .length = 3},
                             .refined = {d.vertices, 3, STRIDE, 0, 0},
                             .normals = {d.vertices, 3, STRIDE, NORMAL, 0}};
    ASSERT_OK(osd_drawing_uvs(drawing, &(osd_output){d.vertices, 2, STRIDE, UV, 0}, &test_error));
    ASSERT_OK(osd_drawing_indices(drawing, d.indices, (size_t)d.info.index_count, &test_error));
    test_cpu.run(d.info.tables, &(osd_evaluator_desc){.struct_size = sizeof(osd_evaluator_desc), .vertex_width = 3},
                 &frame);
    osd_drawing_destroy(drawing);
    return d;
}

static const float *corner_of(const drawn *d, size_t index) { return d->vertices + (size_t)STRIDE * d->indices[index]; }

START_TEST(a_creased_cube_has_exactly_six_normals) {
    osd_mesh *mesh = test_parse(CUBE_OBJ CUBE_CREASES);
    const uint32_t level = (uint32_t)_i / 2, side = 1u << level;
    const drawn d = draw(mesh, &(osd_tables_desc){.struct_size = sizeof(osd_tables_desc),
                                                  .level_count = level,
                                                  .limit = 1,
                                                  .method = (osd_method)(1 + _i % 2)});
    ck_assert_uint_eq(d.info.vertex_count, 6 * (size_t)(side + 1) * (side + 1));
    ck_assert_uint_eq(d.info.index_count, 36 * (size_t)side * side);
    for (size_t i = 0; i < d.info.index_count; ++i) {
        const size_t first = i - i % 3;
        const test_vector a = test_load(corner_of(&d, first)), b = test_load(corner_of(&d, first + 1));
        const test_vector flat =
            test_unit(test_cross(test_mix(1, b, -1, a), test_mix(1, test_load(corner_of(&d, first + 2)), -1, a)));
        const test_vector normal = test_load(corner_of(&d, i) + NORMAL);
        if (test_distance(normal, flat) > 2e-7 || (normal.x != 0) + (normal.y != 0) + (normal.z != 0) != 1)
            ck_abort_msg("corner %zu has another normal than its face", i);
    }
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(normals_are_unit_where_the_surface_has_none) {
    static const float scales[] = {0, 1e-30f, 1e18f, 1};
    osd_mesh_desc cage = test_cone(5);
    float *positions = TEST_NEW(float, 18);
    for (size_t i = 0; i < 18; ++i) positions[i] = _i == 3 && i % 3 != 0 ? 0 : scales[_i] * cage.positions[i];
    cage.positions = positions;
    osd_mesh *mesh = test_mesh(&cage);
    const drawn d = draw(mesh, &(osd_tables_desc){.struct_size = sizeof(osd_tables_desc), .level_count = 3});
    double highest = -1;
    for (size_t i = 0; i < d.info.index_count; ++i) {
        if (!(fabs(test_length(test_load(corner_of(&d, i) + NORMAL)) - 1) < 1e-6)) ck_abort_msg("corner %zu", i);
        highest = fmax(highest, -(double)corner_of(&d, i)[NORMAL + 2]);
    }
    if (_i == 1 || _i == 2) ck_assert_double_gt(highest, 0.9999); /* the base still faces down */
    osd_mesh_destroy(mesh);
}
END_TEST

static void assert_range(const drawn *d, const osd_draw_range *range, const osd_mesh_desc *cage,
                         const osd_reference_result exact[2]) {
    size_t index = (size_t)range->first_index, first = 0;
    for (uint32_t face = 0; face < exact->face_count; ++face) {
        const uint32_t base = exact->base_faces[face],
                       size = exact->face_size != 0 ? exact->face_size : cage->face_sizes[base];
        for (uint32_t k = 0; cage->materials.faces[base] == range->material && k < 3 * (size - 2); ++k) {
            const size_t corner = first + (k % 3 == 0 ? 0 : k / 3 + k % 3);
            const float *found = corner_of(d, index++);
            for (size_t c = 0; c < 5; ++c) {
                const double wanted = c < 3 ? exact[0].values[3 * (size_t)exact[0].indices[corner] + c]
                                            : exact[1].values[2 * (size_t)exact[1].indices[corner] + c - 3];
                if (!(fabs((double)found[c < 3 ? c : UV + c - 3] - wanted) < 2e-6)) ck_abort_msg("corner %zu", corner);
            }
        }
        first += size;
    }
    ck_assert_uint_eq(index, range->first_index + range->index_count);
}

START_TEST(each_materials_triangles_have_the_references_positions_and_uvs) {
    osd_tables_desc desc;
    osd_mesh_desc cage = test_random_cage((uint32_t)_i, &desc);
    const osd_channel uvs = test_random_channel(&cage, 7 * (uint32_t)_i);
    uint32_t *materials = TEST_NEW(uint32_t, cage.face_count);
    for (uint32_t face = 0; face < cage.face_count; ++face)
        materials[face] = (const uint32_t[]){2, OSD_NONE, 0}[face / 2 % 3];
    cage.materials = (osd_labels){(const char *const[]){"a", "unused", "c"}, materials, 3};
    cage.face_uvs = uvs.face_values;
    cage.uv_count = uvs.value_count;
    cage.uvs = test_noise(&(test_random){1}, 2 * (size_t)uvs.value_count);
    desc.channel.interpolation = uvs.interpolation;
    desc.level_count %= 5;
    osd_mesh *mesh = test_mesh(&cage);
    const drawn d = draw(mesh, &desc);
    osd_reference *references[2];
    osd_reference_result exact[2] = {{.struct_size = sizeof *exact}, {.struct_size = sizeof *exact}};
    for (uint32_t i = 0; i < 2; ++i, desc.channel = uvs) {
        const osd_frame frame = {.struct_size = sizeof frame,
                                 .cage = {.data = i == 0 ? cage.positions : cage.uvs, .length = 3 - i}};
        ASSERT_OK(osd_reference_create(test_context, mesh, &desc, &frame, &references[i], &test_error));
        ASSERT_OK(osd_reference_describe(references[i], &exact[i], &test_error));
    }
    ck_assert_uint_eq(d.info.index_count, 3 * (exact->index_count - 2 * (uint64_t)exact->face_count));
    uint64_t covered = 0;
    for (uint32_t i = 0; i < d.info.range_count; covered += d.ranges[i++].index_count) {
        ck_assert(d.ranges[i].first_index == covered && d.ranges[i].index_count != 0);
        assert_range(&d, &d.ranges[i], &cage, exact);
    }
    ck_assert_uint_eq(covered, d.info.index_count);
    osd_reference_destroy(references[0]);
    osd_reference_destroy(references[1]);
    osd_mesh_destroy(mesh);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, a_creased_cube_has_exactly_six_normals, 0, 12);
    tcase_add_loop_test(tests, normals_are_unit_where_the_surface_has_none, 0, 4);
    tcase_add_loop_test(tests, each_materials_triangles_have_the_references_positions_and_uvs, 0, 42);
}
