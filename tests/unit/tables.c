/* The level tables as a host reads them, and the facts that tables report. */
#include "support/trial.h"

#include <math.h>
#include <osd/inspect.h>
#include <string.h>

static osd_level_tables level_of(const osd_tables *tables, uint32_t level) {
    osd_level_tables t = {.struct_size = sizeof t};
    ASSERT_OK(osd_tables_level(tables, level, &t, &test_error));
    return t;
}

static double smooth_vertex(const osd_level_tables *t, osd_vertex_row row, const double *parent, const double *child) {
    const double n = row.valence, own = parent[row.parent];
    const bool loop = t->scheme == OSD_SCHEME_LOOP;
    double sum = 0;
    for (uint32_t i = 0; i < (loop ? 1 : 2) * row.valence; ++i)
        sum += (loop || i % 2 == 0 ? parent : child)[t->V_IT[row.offset + i]] - own;
    if (row.valence == 0) return own;
    return own + sum * (loop ? (0.625 - pow(0.375 + cos(2 * acos(-1) / n) / 4, 2)) / n : 1 / (n * n));
}

/* Follows <osd/inspect.h> alone, for one component. */
static double *apply_level(const osd_level_tables *t, const double *parent) {
    double *child = TEST_NEW(double, (size_t)t->face_rows + t->edge_rows + t->vertex_rows), *out = child;
    for (uint32_t row = 0; row < t->face_rows; ++row, ++out) {
        osd_face_row face = t->face_layout == OSD_FACES_GENERAL ? t->F_ITa[row] : (osd_face_row){4 * row, 4};
        face.size -= t->F_IT[face.offset + face.size - 1] == OSD_NONE;
        for (uint32_t i = 0; i < face.size; ++i) *out += parent[t->F_IT[face.offset + i]] / face.size;
    }
    const double *sides = t->scheme == OSD_SCHEME_LOOP ? parent : child;
    for (uint32_t row = 0; row < t->edge_rows; ++row, ++out)
        for (uint32_t i = 0; i < 2; ++i)
            *out += (double)t->E_W[row].end * parent[t->E_IT[row].ends[i]] +
                    (double)t->E_W[row].side * sides[t->E_IT[row].sides[i]];
    for (uint32_t i = 0; i < t->vertex_rows; ++i, ++out) {
        const osd_vertex_row row = t->V_ITa[i];
        const double crease = 0.75 * parent[row.parent] + (parent[row.crease[0]] + parent[row.crease[1]]) / 8;
        *out = (double)t->V_W[i] * crease + (1 - (double)t->V_W[i]) * smooth_vertex(t, row, parent, child);
        ck_assert(i >= t->smooth_vertex_rows || (t->V_W[i] == 0 && row.valence != 0));
    }
    return child;
}

static void apply_edits(const osd_level_tables *t, double *values) {
    for (const osd_edit_row *edit = t->edits; edit < t->edits + t->edit_rows; ++edit) {
        const double value = (double)t->edit_values[edit->first_value];
        if (edit->offset != 0) continue;
        if (edit->op == OSD_EDIT_SET) values[edit->vertex] = 0;
        values[edit->vertex] += edit->op == OSD_EDIT_SUBTRACT ? -value : value;
    }
}

START_TEST(tables_read_as_documented_give_the_reference) {
    osd_tables_desc desc;
    const osd_mesh_desc cage = test_random_cage((uint32_t)_i, &desc);
    desc.method = OSD_METHOD_LEVELS;
    desc.level_count %= 4;
    osd_mesh *mesh = test_mesh(&cage);
    osd_tables *tables = test_tables(mesh, &desc);
    double *values = TEST_NEW(double, cage.vertex_count);
    for (size_t i = 0; i < cage.vertex_count; ++i) values[i] = (double)cage.positions[3 * i];
    for (uint32_t level = 0; level <= desc.level_count; ++level) {
        const osd_level_tables t = level_of(tables, level);
        if (level != 0) values = apply_level(&t, values);
        apply_edits(&t, values);
    }
    const osd_frame frame = {.struct_size = sizeof frame, .cage = {.data = cage.positions, .length = 1, .stride = 3}};
    osd_reference *reference = NULL;
    osd_reference_result exact = {.struct_size = sizeof exact};
    ASSERT_OK(osd_reference_create(test_context, mesh, &desc, &frame, &reference, &test_error));
    ASSERT_OK(osd_reference_describe(reference, &exact, &test_error));
    uint32_t *stable = TEST_NEW(uint32_t, exact.vertex_count);
    ASSERT_OK(osd_tables_stable_numbers(tables, stable, exact.vertex_count, &test_error));
    for (uint32_t i = 0; i < exact.vertex_count; ++i) ck_assert_double_eq_tol(values[i], exact.values[stable[i]], 2e-7);
    osd_reference_destroy(reference);
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(face_layout_follows_the_cage) {
    static const char *const cages[] = {[OSD_FACES_GENERAL] = CUBE_OBJ "f 1 2 4 8 7\n",
                                        [OSD_FACES_QUADS] = CUBE_OBJ,
                                        [OSD_FACES_TRI_QUADS] = OCTAHEDRON_OBJ};
    osd_mesh *mesh = test_parse(cages[_i]);
    const osd_tables_desc desc = {.struct_size = sizeof desc, .level_count = 2, .method = OSD_METHOD_LEVELS};
    osd_tables *tables = test_tables(mesh, &desc);
    ck_assert_int_eq(level_of(tables, 1).face_layout, _i);
    ck_assert((level_of(tables, 1).F_ITa != NULL) == (_i == OSD_FACES_GENERAL));
    ck_assert_int_eq(level_of(tables, 2).face_layout, OSD_FACES_QUADS);
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
}
END_TEST

static const uint32_t *stable_indices(const char *obj, osd_method method, size_t count) {
    osd_mesh *mesh = test_parse(obj);
    osd_tables *tables = test_tables(
        mesh, &(osd_tables_desc){.struct_size = sizeof(osd_tables_desc), .level_count = 5, .method = method});
    uint32_t *indices = TEST_NEW(uint32_t, count);
    test_cpu.indices(tables, OSD_ORDER_STABLE, indices, count);
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
    return indices;
}

START_TEST(creases_and_methods_renumber_nothing) {
    const size_t count = (size_t)6 * 1024 * 4;
    const uint32_t *plain = stable_indices(CUBE_OBJ, OSD_METHOD_LEVELS, count);
    const uint32_t *creased = stable_indices(CUBE_OBJ "t crease 4/1/0 0 1 1 3 2.5\n", (osd_method)_i, count);
    ck_assert(memcmp(plain, creased, count * sizeof *plain) == 0);
}
END_TEST

START_TEST(holes_and_edits_show_in_the_facts) {
    osd_mesh *mesh = test_parse(CUBE_OBJ "t hole 1/0/0 2\nt faceedit 3/0/1 2 0 1 hole\n"
                                         "t vertexedit 6/3/3 5 0 0 0 0 2 0 0 1 add P value\n");
    osd_tables_desc desc = {.struct_size = sizeof desc, .level_count = 5};
    osd_tables *tables = test_tables(mesh, &desc);
    const osd_tables_info info = test_info(tables);
    osd_forecast forecast = {.struct_size = sizeof forecast};
    ASSERT_OK(osd_tables_forecast(mesh, &desc, &forecast, &test_error));
    ck_assert_uint_eq(info.vertex_count, 6 * 1024 + 2);
    ck_assert_uint_eq(forecast.vertex_count, info.vertex_count);
    ck_assert_uint_eq(info.face_count, 5 * 1024 - 256);
    ck_assert_uint_eq(info.leap_levels, 2); /* the edit is at level 3 */
    osd_level_tables level = {.struct_size = sizeof level};
    ASSERT_FAILS(osd_tables_level(tables, 1, &level, &test_error), OSD_ERROR_INPUT, "OSD_METHOD_LEVELS");
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(inspection_counts_defects) {
    osd_mesh *mesh =
        test_parse(CUBE_OBJ "v 0 0 5\nv 9 9 9\nf 1 2 9\nt crease 4/2/0 2 3 4 5 1.5 10\nt corner 1/1/0 7 2\n");
    osd_mesh_info info = {.struct_size = sizeof info};
    ASSERT_OK(osd_mesh_inspect(mesh, &info, &test_error));
    const uint32_t found[] = {
        info.edge_count,         info.boundary_edge_count, info.non_manifold_edge_count, info.non_manifold_vertex_count,
        info.loose_vertex_count, info.crease_count,        info.infinite_crease_count,   info.sharp_vertex_count,
        info.valences[0]};
    const uint32_t wanted[] = {14, 2, 1, 2, 1, 2, 1, 1, 4};
    ck_assert_mem_eq(found, wanted, sizeof wanted);
    osd_mesh_destroy(mesh);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, tables_read_as_documented_give_the_reference, 0, 168);
    tcase_add_loop_test(tests, face_layout_follows_the_cage, 0, 3);
    TEST_EACH_METHOD(tests, creases_and_methods_renumber_nothing);
    tcase_add_test(tests, holes_and_edits_show_in_the_facts);
    tcase_add_test(tests, inspection_counts_defects);
}
