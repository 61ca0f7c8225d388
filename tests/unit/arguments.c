/* Bad arguments from a host, and structs from other releases. */
#include "support/trial.h"

#include <math.h>
#include <osd/cuda.h>

static void assert_refused(osd_mesh_desc desc, osd_status status, const char *cause) {
    osd_mesh *mesh = NULL;
    ASSERT_FAILS(osd_mesh_create(test_context, &desc, &mesh, &test_error), status, cause);
    ck_assert_ptr_null(mesh);
    ck_assert_int_eq(osd_mesh_create(test_context, &desc, &mesh, NULL), status);
}

#define ASSERT_REFUSED(changes, status, cause)                                                                         \
    do {                                                                                                               \
        osd_mesh_desc d = good;                                                                                        \
        changes;                                                                                                       \
        assert_refused(d, status, cause);                                                                              \
    } while (0)

START_TEST(bad_arrays_are_named) {
    const osd_mesh_desc good = test_torus(3, 3, false);
    const float not_finite[27] = {[7] = INFINITY};
    const osd_crease diagonal = {0, 4, 1}, no_number = {0, 1, NAN};
    const osd_edit past_the_values = {.width = 3};
    ASSERT_REFUSED(d.vertex_count = 8, OSD_ERROR_INPUT, "face 4: the face uses vertex 8");
    ASSERT_REFUSED(d.face_vertices = NULL, OSD_ERROR_INPUT, "face_vertices is NULL");
    ASSERT_REFUSED(d.positions = not_finite, OSD_ERROR_INPUT, "position 2 is not finite");
    ASSERT_REFUSED(d.crease_count = 1, OSD_ERROR_INPUT, "creases is NULL");
    ASSERT_REFUSED((d.crease_count = 1, d.creases = &diagonal), OSD_ERROR_INPUT, "crease 0: ");
    ASSERT_REFUSED((d.crease_count = 1, d.creases = &no_number), OSD_ERROR_INPUT, "NaN");
    ASSERT_REFUSED((d.edit_count = 1, d.edits = &past_the_values), OSD_ERROR_INPUT, "edit 0: ");
    ASSERT_REFUSED(d.face_uvs = d.face_vertices, OSD_ERROR_INPUT, "uses UV 0");
    ASSERT_REFUSED(d.boundary = (osd_boundary)9, OSD_ERROR_INPUT, "unknown");
    ASSERT_REFUSED(d.face_count = UINT32_MAX, OSD_ERROR_LIMIT, "past the limit");
    ASSERT_REFUSED(d.struct_size = 0, OSD_ERROR_INPUT, "struct_size");
}
END_TEST

START_TEST(bad_frames_are_refused_and_write_nothing) {
    osd_mesh *mesh = test_parse(CUBE_OBJ);
    osd_tables *tables =
        test_tables(mesh, &(osd_tables_desc){.struct_size = sizeof(osd_tables_desc), .level_count = 1});
    osd_evaluator_desc desc = {.struct_size = sizeof desc, .vertex_width = 3, .varying_width = 1};
    osd_evaluator *evaluator = NULL;
    ASSERT_FAILS(osd_evaluator_create(tables, &desc, &evaluator, &test_error), OSD_ERROR_INPUT, "`varying`");
    desc.varying_width = 0;
    ASSERT_OK(osd_evaluator_create(tables, &desc, &evaluator, &test_error));
    float out[78] = {0};
    const float *in = test_describe(mesh).positions;
    const struct {
        osd_input cage;
        osd_output refined;
        const char *cause;
    } frames[] = {{{in, 4, 0, 0, 0}, {out, 4, 0, 0, 0}, "was made for 3"},
                  {{in, 3, 0, 0, 0}, {out, 2, 0, 0, 0}, "its output has 2"},
                  {{in, 3, 2, 0, 0}, {out, 3, 0, 0, 0}, "less than its length"},
                  {{in, 3, 0, 0, 23}, {out, 3, 0, 0, 0}, "input needs 24 floats"},
                  {{in, 3, 0, 0, 0}, {out, 3, 0, 1, 78}, "output needs 78 floats after offset 1"},
                  {{in, 3, 0, 0, 0}, {NULL, 3, 0, 0, 0}, "output is NULL"}};
    for (int i = 0; i < COUNT_OF(frames); ++i) {
        const osd_frame frame = {.struct_size = sizeof frame, .cage = frames[i].cage, .refined = frames[i].refined};
        ASSERT_FAILS(osd_evaluator_run(evaluator, &frame, &test_error), OSD_ERROR_INPUT, frames[i].cause);
    }
    for (int i = 0; i < COUNT_OF(out); ++i) ck_assert_float_eq(out[i], 0);
    uint32_t indices[95];
    ASSERT_FAILS(osd_tables_indices(tables, OSD_ORDER_STABLE, indices, 95, &test_error), OSD_ERROR_INPUT, "needs 96");
    osd_evaluator_destroy(evaluator);
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(a_later_releases_struct_is_taken_if_its_new_fields_are_zero) {
    osd_mesh *mesh = test_parse(CUBE_OBJ);
    osd_tables *tables = NULL;
    struct {
        osd_tables_desc desc;
        uint64_t future;
    } larger = {{.struct_size = sizeof larger, .level_count = 1}, 1};
    ASSERT_FAILS(osd_tables_create(test_context, mesh, &larger.desc, &tables, &test_error), OSD_ERROR_INPUT, "");
    larger.future = 0;
    ASSERT_OK(osd_tables_create(test_context, mesh, &larger.desc, &tables, &test_error));
    ck_assert_uint_eq(test_info(tables).vertex_count, 26);
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(a_missing_gpu_is_an_error_and_nulls_are_harmless) {
    osd_cuda_device_info info = {.struct_size = sizeof info};
    osd_tables *tables = NULL;
    ASSERT_FAILS(osd_cuda_device_describe(999, &info, &test_error), OSD_ERROR_UNAVAILABLE, "GPU");
    ASSERT_FAILS(osd_tables_create(test_context, NULL, NULL, &tables, &test_error), OSD_ERROR_INPUT, "mesh is NULL");
    osd_tables_destroy(NULL);
    osd_cuda_evaluator_destroy(NULL);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_test(tests, bad_arrays_are_named);
    tcase_add_test(tests, bad_frames_are_refused_and_write_nothing);
    tcase_add_test(tests, a_later_releases_struct_is_taken_if_its_new_fields_are_zero);
    tcase_add_test(tests, a_missing_gpu_is_an_error_and_nulls_are_harmless);
}
