/* Channels, splits, limits and normals, compared with the reference corner by corner. */
#include "support/trial.h"
#include "support/vectors.h"

#include <osd/drawing.h>

enum { POSITION = 0, NORMAL = 3, DU = 6, DV = 9, STRIDE = 14 };

typedef struct outcome {
    const osd_tables *tables;
    osd_order order;
    osd_tables_info info;
    uint32_t *indices;
    float *values; /* STRIDE floats a vertex */
} outcome;

typedef void comparison(const outcome *found, const osd_reference_result *exact, const osd_tables_desc *desc,
                        const osd_mesh *mesh);

static void try_all_ways(const test_backend *backend, const osd_mesh_desc *cage, osd_tables_desc desc, osd_input input,
                         comparison *compare) {
    osd_mesh *mesh = test_mesh(cage);
    osd_frame frame = {.struct_size = sizeof frame, .cage = input};
    osd_reference *reference = NULL;
    osd_reference_result exact = {.struct_size = sizeof exact};
    ASSERT_OK(osd_reference_create(test_context, mesh, &desc, &frame, &reference, &test_error));
    ASSERT_OK(osd_reference_describe(reference, &exact, &test_error));
    for (uint32_t way = 0; way < (backend->last_method == OSD_METHOD_GRIDS ? 5 : 4); ++way) {
        desc.method = (osd_method)(OSD_METHOD_LEVELS + way / 2);
        osd_tables *tables = test_tables(mesh, &desc);
        outcome o = {tables, (osd_order)(way % 2), test_info(tables), NULL, NULL};
        ck_assert_uint_eq(o.info.index_count, exact.index_count);
        o.indices = TEST_NEW(uint32_t, (size_t)exact.index_count);
        o.values = TEST_NEW(float, (size_t)STRIDE *o.info.vertex_count);
        frame.refined = (osd_output){o.values, input.length, STRIDE, POSITION, 0};
        frame.normals = frame.du = frame.dv = (osd_output){0};
        const osd_evaluator_desc widths = {sizeof widths, o.order, .vertex_width = input.length};
        if (desc.tangents != 0) { /* first alone, since normals without them have a kernel of their own */
            frame.du = (osd_output){o.values, 3, STRIDE, DU, 0};
            frame.dv = (osd_output){o.values, 3, STRIDE, DV, 0};
            backend->run(tables, &widths, &frame);
            frame.du = frame.dv = (osd_output){0};
            frame.normals = (osd_output){o.values, 3, STRIDE, NORMAL, 0};
        }
        backend->run(tables, &widths, &frame);
        backend->indices(tables, o.order, o.indices, (size_t)exact.index_count);
        for (size_t corner = 0; corner < exact.index_count; ++corner)
            for (size_t c = 0; c < input.length; ++c) {
                const double wanted = exact.values[(size_t)exact.indices[corner] * input.length + c];
                if (!(fabs((double)o.values[(size_t)o.indices[corner] * STRIDE + c] - wanted) <= 2e-6))
                    ck_abort_msg("way %u: corner %zu is not %.9g", way, corner, wanted);
            }
        if (compare != NULL) compare(&o, &exact, &desc, mesh);
        osd_tables_destroy(tables);
    }
    osd_reference_destroy(reference);
    osd_mesh_destroy(mesh);
}

void test_channel_case(const test_backend *backend, uint32_t index) {
    osd_tables_desc desc;
    const osd_mesh_desc cage = test_random_cage(index, &desc);
    desc.level_count = desc.level_count == 5 ? 4 + index % 5 / 4 : desc.level_count;
    desc.channel = test_random_channel(&cage, index);
    const uint32_t width = 1 + index % 5;
    const osd_input input = {test_noise(&(test_random){index}, (size_t)width * desc.channel.value_count), width, 0, 0,
                             0};
    try_all_ways(backend, &cage, desc, input, NULL);
}

static void check_copies_agree(const outcome *o, osd_tables_desc desc, const osd_mesh *mesh) {
    desc.split = OSD_SPLIT_NONE;
    osd_tables *whole = test_tables(mesh, &desc);
    uint32_t *originals = TEST_NEW(uint32_t, o->info.vertex_count);
    const float **firsts = TEST_NEW(const float *, test_info(whole).vertex_count);
    ASSERT_OK(
        osd_tables_match(o->tables, o->order, whole, OSD_ORDER_STABLE, originals, o->info.vertex_count, &test_error));
    for (size_t corner = 0; corner < o->info.index_count; ++corner) {
        const float *own = o->values + (size_t)o->indices[corner] * STRIDE,
                    **first = &firsts[originals[o->indices[corner]]];
        if (*first == NULL) *first = own;
        if (own[0] != (*first)[0] || own[1] != (*first)[1] || own[2] != (*first)[2])
            ck_abort_msg("a crack at corner %zu", corner);
    }
    osd_tables_destroy(whole);
}

/* Where tangents are short or nearly parallel, rounding may turn the normal. */
static void compare_normals(const outcome *o, const osd_reference_result *exact, const osd_tables_desc *desc,
                            const osd_mesh *mesh) {
    size_t judged = 0;
    if (desc->split != OSD_SPLIT_NONE) check_copies_agree(o, *desc, mesh);
    if (desc->split == OSD_SPLIT_BOTH) ck_assert_uint_eq(o->info.vertex_count, exact->vertex_count);
    for (size_t corner = 0; desc->tangents != 0 && corner < exact->index_count; ++corner) {
        const float *own = o->values + (size_t)o->indices[corner] * STRIDE;
        const double *n = exact->normals + 3 * (size_t)exact->indices[corner];
        const test_vector normal = test_load(own + NORMAL), du = test_load(own + DU), dv = test_load(own + DV);
        const double area = test_length(test_cross(du, dv));
        const double allowed = 1e-4 + 4e-7 * (1 << desc->level_count) * (test_length(du) + test_length(dv)) / area;
        if (!(fabs(test_length(normal) - 1) < 1e-6)) ck_abort_msg("the normal of corner %zu is no unit", corner);
        const double error = test_distance(normal, (test_vector){n[0], n[1], n[2]});
        if (area > 0 && error > allowed) ck_abort_msg("the normal of corner %zu is off by %g", corner, error);
        if (area > 1e-4 && test_distance(normal, test_unit(test_cross(du, dv))) > 1e-3)
            ck_abort_msg("du x dv is no normal");
        judged += allowed < 1e-2;
    }
    if (desc->tangents != 0) ck_assert_uint_ge(judged, exact->index_count / 2);
}

void test_shading_case(const test_backend *backend, uint32_t index) {
    osd_tables_desc desc;
    osd_mesh_desc cage = test_random_cage(index, &desc);
    if (index % 42 == 2) cage = test_cone(200); /* which takes the detour */
    desc.level_count = desc.level_count == 5 ? 4 + index % 5 / 4 : desc.level_count;
    const osd_channel uvs = test_random_channel(&cage, index);
    cage.face_uvs = uvs.face_values;
    cage.uv_count = uvs.value_count;
    cage.uvs = TEST_NEW(float, 2 * (size_t)uvs.value_count);
    desc.limit = index % 5 != 0;
    desc.split = (osd_split)(index / 5 % 4);
    desc.tangents = (desc.split & OSD_SPLIT_CREASES) != 0; /* elsewhere a sheet's normal is its owner's */
    for (uint32_t face = 0; face < cage.face_count && desc.scheme == OSD_SCHEME_BILINEAR; ++face)
        if (cage.face_sizes[face] != 4 || cage.edit_count != 0) desc.tangents = 0; /* also on a fold within a face */
    try_all_ways(backend, &cage, desc, (osd_input){.data = cage.positions, .length = 3}, compare_normals);
}
