/* Draw-ready buffers. */
#include "support/tessellation.h"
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

/* Where a frame puts its vertices. Each suits other stores: whole vertices; shaded ones, with the UVs left to the host;
 * and whole ones that are not aligned. */
typedef struct layout {
    uint32_t stride, offset;
    bool copies_uvs;
} layout;

static const layout layouts[] = {{8, 0, true}, {6, 0, false}, {9, 1, true}};

static osd_buffer upload(osd_device *device, const void *host, size_t words) {
    osd_buffer buffer;
    ASSERT_OK(osd_buffer_create(device, 4 * words, &buffer, &test_error));
    ASSERT_OK(
        osd_buffer_write(device, &buffer, 0, host != NULL ? host : TEST_NEW(float, words), 4 * words, &test_error));
    return buffer;
}

static void *take_back(osd_device *device, osd_buffer *buffer) {
    void *host = TEST_NEW(char, buffer->size_bytes);
    ASSERT_OK(osd_buffer_read(device, buffer, 0, host, buffer->size_bytes, &test_error));
    osd_buffer_destroy(device, buffer);
    return host;
}

static void run_frame(osd_device *device, const osd_tables *tables, const osd_device_frame *frame) {
    osd_device_evaluator *evaluator = NULL;
    ASSERT_OK(osd_device_evaluator_create(
        device, tables, &(osd_evaluator_desc){sizeof(osd_evaluator_desc), .vertex_width = 3}, &evaluator, &test_error));
    ASSERT_OK(osd_device_evaluator_run(evaluator, frame, &test_error));
    ASSERT_OK(osd_device_wait(device, &test_error));
    osd_device_evaluator_destroy(evaluator);
}

/* On the suite's own device, whose indices must be the host's. It destroys the drawing. */
static drawn fill(osd_drawing *drawing, const osd_mesh *mesh, layout l) {
    drawn d = {.info = {.struct_size = sizeof d.info}};
    ASSERT_OK(osd_drawing_describe(drawing, &d.info, &test_error));
    ck_assert_uint_le(d.info.range_count, 4);
    memcpy(d.ranges, d.info.ranges, d.info.range_count * sizeof *d.ranges);
    const size_t count = d.info.vertex_count, index_count = (size_t)d.info.index_count;
    osd_device *device = test_device(test_context);
    osd_buffer cage = upload(device, test_describe(mesh).positions, 3 * (size_t)test_describe(mesh).vertex_count);
    osd_buffer indices = upload(device, NULL, index_count), uvs = upload(device, NULL, 2 * count);
    osd_buffer out = upload(device, NULL, l.offset + l.stride * count);
    ASSERT_OK(osd_drawing_write(drawing, device, &indices, &uvs, &test_error));
    run_frame(
        device, d.info.tables,
        &(osd_device_frame){sizeof(osd_device_frame), .cage = {cage.handle, .length = 3},
                            .refined = {out.handle, 3, l.stride, .offset = l.offset},
                            .normals = {out.handle, 3, l.stride, .offset = l.offset + NORMAL},
                            .fixed = {uvs.handle, .length = l.copies_uvs ? 2 : 0},
                            .refined_fixed = {out.handle, l.copies_uvs ? 2 : 0, l.stride, .offset = l.offset + UV}});
    const float *found = (const float *)take_back(device, &out) + l.offset;
    d.vertices = TEST_NEW(float, STRIDE *count), d.indices = TEST_NEW(uint32_t, index_count);
    for (size_t i = 0; i < count; ++i)
        memcpy(d.vertices + STRIDE * i, found + l.stride * i, (l.copies_uvs ? STRIDE : UV) * sizeof(float));
    if (!l.copies_uvs) ASSERT_OK(osd_drawing_uvs(drawing, &(osd_output){d.vertices, 2, STRIDE, UV, 0}, &test_error));
    ASSERT_OK(osd_drawing_indices(drawing, d.indices, index_count, &test_error));
    ck_assert(memcmp(take_back(device, &indices), d.indices, index_count * sizeof *d.indices) == 0);
    osd_buffer_destroy(device, &cage), osd_buffer_destroy(device, &uvs);
    osd_device_destroy(device);
    osd_drawing_destroy(drawing);
    return d;
}

static osd_drawing *drawing_of(const osd_mesh *mesh, const osd_tables_desc *desc) {
    osd_drawing *drawing = NULL;
    ASSERT_OK(osd_drawing_create(test_context, mesh, desc, &drawing, &test_error));
    return drawing;
}

static drawn draw(const osd_mesh *mesh, const osd_tables_desc *desc) {
    return fill(drawing_of(mesh, desc), mesh, layouts[0]);
}

static const float *corner_of(const drawn *d, size_t index) { return d->vertices + (size_t)STRIDE * d->indices[index]; }

START_TEST(a_creased_cube_has_exactly_six_normals) {
    osd_mesh *mesh = test_parse(CUBE_OBJ CUBE_CREASES);
    const uint32_t level = (uint32_t)_i / 3, side = 1u << level;
    const drawn d = draw(mesh, &(osd_tables_desc){.struct_size = sizeof(osd_tables_desc),
                                                  .level_count = level,
                                                  .limit = 1,
                                                  .method = (osd_method)(1 + _i % 3)});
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
    desc.method = _i < 42 ? OSD_METHOD_AUTO : OSD_METHOD_GRIDS;
    osd_mesh *mesh = test_mesh(&cage);
    const drawn d = fill(drawing_of(mesh, &desc), mesh, layouts[_i / 5 % COUNT_OF(layouts)]);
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

static void assert_alike(const drawn *a, const drawn *b) {
    ck_assert(a->info.index_count == b->info.index_count && a->info.vertex_count == b->info.vertex_count);
    for (size_t i = 0; i < a->info.index_count; ++i)
        for (size_t c = 0; c < STRIDE; ++c)
            if (!(fabsf(corner_of(a, i)[c] - corner_of(b, i)[c]) < (c >= NORMAL && c < UV ? 2e-3f : 2e-6f)))
                ck_abort_msg("float %zu of corner %zu is %g, and %g", c, i, corner_of(a, i)[c], corner_of(b, i)[c]);
}

/* Each depth has kernels of its own, and the deepest takes a face in bands. The cone has triangles, and a quad to
 * merge. The longer torus has patches, away from its creases. */
START_TEST(grids_of_any_depth_draw_what_a_leap_does) {
    const bool loop = _i % 3 == 1;
    osd_mesh_desc cage = _i % 3 == 2 ? test_cone(4) : test_torus(_i % 3 == 0 && _i < 18 ? 8 : 4, 3, loop);
    test_crease_all(&cage, 3);
    cage.crease_count /= 3;
    const osd_channel uvs = test_random_channel(&cage, (uint32_t)_i);
    cage.face_uvs = uvs.face_values, cage.uv_count = uvs.value_count;
    cage.uvs = test_noise(&(test_random){1}, 2 * (size_t)uvs.value_count);
    osd_mesh *mesh = test_mesh(&cage);
    osd_tables_desc desc = {sizeof desc,     1 + (uint32_t)_i / 3, loop ? OSD_SCHEME_LOOP : OSD_SCHEME_CATMARK,
                            OSD_METHOD_LEAP, .limit = _i % 4 != 0, .channel = {.interpolation = uvs.interpolation}};
    const drawn leap = draw(mesh, &desc);
    for (int i = 1; i < 2 * COUNT_OF(layouts); ++i) {
        desc.method = i < COUNT_OF(layouts) ? OSD_METHOD_LEAP : OSD_METHOD_GRIDS;
        const drawn other = fill(drawing_of(mesh, &desc), mesh, layouts[i % COUNT_OF(layouts)]);
        assert_alike(&other, &leap);
    }
    osd_mesh_destroy(mesh);
}
END_TEST

#define CUBE_WITH_UVS(tags)                                                                                                \
    "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nv -1 -1 -1\nv 1 -1 -1\nv -1 1 -1\nv 1 1 -1\nv -1 -1 1\nv 1 -1 1\nv -1 1 1\nv 1 1 1\n" \
    "f 1/1 3/2 4/3 2/4\nf 5/1 6/2 8/3 7/4\nf 1/1 2/4 6/3 5/2\nf 2/1 4/2 8/3 6/4\nf 4/1 3/2 7/3 8/4\nf 3/1 1/2 5/3 7/4\n" tags

/* The edge from vertex 0 to vertex 1 is no seam. */
START_TEST(an_update_says_which_buffers_still_hold) {
    static const struct {
        const char *obj;
        osd_method method;
        osd_uv_interpolation rule;
        bool indices, uvs;
    } cases[] = {{CUBE_WITH_UVS("t crease 2/1/0 0 1 2.5\n"), OSD_METHOD_GRIDS, OSD_UV_ALL, true, true},
                 {CUBE_WITH_UVS("t crease 2/1/0 0 1 2.5\n"), OSD_METHOD_GRIDS, OSD_UV_NONE, true, false},
                 {"vt 5 5\n" CUBE_WITH_UVS(""), OSD_METHOD_GRIDS, OSD_UV_ALL, true, false},
                 {CUBE_WITH_UVS("t crease 2/1/0 0 1 10\n"), OSD_METHOD_GRIDS, OSD_UV_ALL, false, false},
                 {CUBE_WITH_UVS("t hole 1/0/0 3\n"), OSD_METHOD_GRIDS, OSD_UV_ALL, false, false},
                 {CUBE_WITH_UVS("t crease 2/1/0 0 1 2.5\n"), OSD_METHOD_LEAP, OSD_UV_ALL, false, false}};
    const osd_tables_desc desc = {sizeof desc, 3, .method = cases[_i].method,
                                  .channel = {.interpolation = cases[_i].rule}};
    osd_mesh *before = test_parse(CUBE_WITH_UVS("")), *after = test_parse(cases[_i].obj);
    osd_drawing *first = drawing_of(before, &desc), *second = NULL;
    ASSERT_OK(osd_drawing_update(first, after, &second, &test_error));
    const drawn old = fill(first, before, layouts[0]), updated = fill(second, after, layouts[0]),
                fresh = draw(after, &desc);
    assert_alike(&updated, &fresh);
    ck_assert((updated.info.keeps_indices != 0) == cases[_i].indices && (updated.info.keeps_uvs != 0) == cases[_i].uvs);
    if (cases[_i].indices) ck_assert_mem_eq(old.indices, updated.indices, old.info.index_count * sizeof *old.indices);
    for (size_t i = 0; cases[_i].uvs && i < old.info.vertex_count; ++i)
        ck_assert_mem_eq(old.vertices + STRIDE * i + UV, updated.vertices + STRIDE * i + UV, 2 * sizeof(float));
    osd_mesh_destroy(before), osd_mesh_destroy(after);
}
END_TEST

START_TEST(too_small_a_buffer_is_refused_and_so_is_a_transpose_of_grids) {
    osd_mesh *mesh = test_parse(CUBE_OBJ);
    osd_drawing *drawing = drawing_of(mesh, &(osd_tables_desc){sizeof(osd_tables_desc), 1, .method = OSD_METHOD_GRIDS});
    osd_drawing_info info = {.struct_size = sizeof info};
    osd_device *device = test_device(test_context);
    osd_device_evaluator *evaluator = NULL;
    osd_buffer small = upload(device, NULL, 51);
    ASSERT_OK(osd_drawing_describe(drawing, &info, &test_error));
    ASSERT_FAILS(osd_drawing_write(drawing, device, &small, NULL, &test_error), OSD_ERROR_INPUT, "needs 576");
    ASSERT_FAILS(osd_drawing_write(drawing, device, NULL, &small, &test_error), OSD_ERROR_INPUT, "needs 208");
    ASSERT_FAILS(osd_device_evaluator_create(
                     device, info.tables,
                     &(osd_evaluator_desc){sizeof(osd_evaluator_desc), .vertex_width = 3, .gradients = 1}, &evaluator,
                     &test_error),
                 OSD_ERROR_INPUT, "no transpose");
    osd_buffer_destroy(device, &small);
    osd_device_destroy(device), osd_drawing_destroy(drawing), osd_mesh_destroy(mesh);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, a_creased_cube_has_exactly_six_normals, 0, 18);
    tcase_add_loop_test(tests, normals_are_unit_where_the_surface_has_none, 0, 4);
    test_add_seeded(tests, each_materials_triangles_have_the_references_positions_and_uvs, 126);
    tcase_add_loop_test(tests, grids_of_any_depth_draw_what_a_leap_does, 0, 21);
    tcase_add_loop_test(tests, an_update_says_which_buffers_still_hold, 0, 6);
    tcase_add_test(tests, too_small_a_buffer_is_refused_and_so_is_a_transpose_of_grids);
}
