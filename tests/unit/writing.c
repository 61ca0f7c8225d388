/* Writing files: exact numbers, and nothing lost on failure. */
#include "support/cages.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[32], path[64];

static void make_folder(void) {
    snprintf(folder, sizeof folder, "written-%ld", (long)getpid());
#ifdef _WIN32
    ck_assert_int_eq(mkdir(folder), 0);
#else
    ck_assert_int_eq(mkdir(folder, 0777), 0);
#endif
    snprintf(path, sizeof path, "%s/mesh", folder);
}

/* Fails if anything but the one file was left. */
static void remove_folder(void) {
    unlink(path);
    ck_assert_int_eq(rmdir(folder), 0);
}

static char *read_file(size_t most, size_t *size) {
    FILE *file = fopen(path, "rb");
    ck_assert_ptr_nonnull(file);
    char *bytes = TEST_NEW(char, most);
    *size = fread(bytes, 1, most, file);
    fclose(file);
    return bytes;
}

static const uint32_t triangle[] = {0, 1, 2};

static osd_mesh_desc one_triangle(const float *positions, uint32_t vertex_count) {
    return (osd_mesh_desc){.struct_size = sizeof(osd_mesh_desc),
                           .vertex_count = vertex_count,
                           .positions = positions,
                           .face_count = 1,
                           .face_size = 3,
                           .face_vertices = triangle};
}

/* The C library's reader is the judge; ours must agree with it. */
START_TEST(every_kind_of_float_reads_back_exactly) {
    enum { COUNT = 300000 };
    static const float edges[] = {0, 1, 0.1f, 1e9f, 999999999.0f, 1e-5f, FLT_MAX, -FLT_MAX, FLT_MIN, FLT_TRUE_MIN};
    test_random random = {7};
    float *values = test_noise(&random, COUNT);
    for (size_t i = 0; i < COUNT; i += 2) {
        const uint32_t bits = test_below(&random, 0x7F800000) | test_below(&random, 2) << 31;
        memcpy(&values[i], &bits, sizeof bits);
    }
    memcpy(values, edges, sizeof edges);
    const osd_mesh_desc desc = one_triangle(values, COUNT / 3);
    osd_mesh *mesh = NULL;
    size_t size = 0;
    ASSERT_OK(osd_file_write(test_context, path, OSD_FORMAT_OBJ, &desc, &test_error));
    ASSERT_OK(osd_mesh_read_obj(test_context, path, &mesh, &test_error));
    const float *ours = test_describe(mesh).positions;
    char *at = read_file((size_t)20 * COUNT, &size);
    for (size_t i = 0; i < COUNT; ++i) {
        const float theirs = strtof(at + strspn(at, "\nv"), &at);
        if (theirs != values[i] || ours[i] != values[i]) ck_abort_msg("%a did not read back", (double)values[i]);
    }
    ck_assert_str_eq(at, "\nf 1 2 3\n");
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(ply_is_little_endian_binary) {
    static const char wanted[] = "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty float x\n"
                                 "property float y\nproperty float z\nelement face 1\n"
                                 "property list uchar int vertex_indices\nend_header\n"
                                 "\0\0\x80\x3F\0\0\0\0\0\0\0\0"
                                 "\0\0\0\0\0\0\0\xC0\0\0\0\0"
                                 "\0\0\0\0\0\0\0\0\0\0\0\x3F"
                                 "\3\0\0\0\0\1\0\0\0\2\0\0\0";
    const osd_mesh_desc desc = one_triangle((const float[]){1, 0, 0, 0, -2, 0, 0, 0, 0.5f}, 3);
    size_t size = 0;
    ASSERT_OK(osd_file_write(test_context, path, OSD_FORMAT_PLY, &desc, &test_error));
    ck_assert_mem_eq(read_file(1000, &size), wanted, sizeof wanted - 1);
    ck_assert_uint_eq(size, sizeof wanted - 1);
}
END_TEST

START_TEST(a_large_mesh_keeps_its_faces_in_order) {
    const osd_mesh_desc desc = test_cone(100000);
    osd_mesh *mesh = NULL;
    ASSERT_OK(osd_file_write(test_context, path, OSD_FORMAT_OBJ, &desc, &test_error));
    ASSERT_OK(osd_mesh_read_obj(test_context, path, &mesh, &test_error));
    const osd_mesh_desc read = test_describe(mesh);
    ck_assert_uint_eq(read.face_count, desc.face_count);
    ck_assert(memcmp(read.face_sizes, desc.face_sizes, desc.face_count * sizeof(uint32_t)) == 0);
    ck_assert(memcmp(read.face_vertices, desc.face_vertices, 400000 * sizeof(uint32_t)) == 0);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(a_failure_leaves_the_earlier_file) {
    float positions[9] = {1, 2, 3};
    osd_mesh_desc desc = one_triangle(positions, 3);
    size_t size = 0;
    ASSERT_OK(osd_file_write(test_context, path, OSD_FORMAT_OBJ, &desc, &test_error));
    positions[4] = NAN;
    ASSERT_FAILS(osd_file_write(test_context, path, OSD_FORMAT_OBJ, &desc, &test_error), OSD_ERROR_INPUT, "vertex 1");
    desc.vertex_count = 1;
    ASSERT_FAILS(osd_file_write(test_context, path, OSD_FORMAT_PLY, &desc, &test_error), OSD_ERROR_INPUT, "vertex 1");
    ck_assert_str_eq(read_file(1000, &size), "v 1 2 3\nv 0 0 0\nv 0 0 0\nf 1 2 3\n");
    desc = one_triangle((const float[9]){0}, 3);
    ASSERT_FAILS(osd_file_write(test_context, folder, OSD_FORMAT_OBJ, &desc, &test_error), OSD_ERROR_FILE, "folder");
    ASSERT_FAILS(osd_file_write(test_context, "no/such", OSD_FORMAT_OBJ, &desc, &test_error), OSD_ERROR_FILE,
                 "no/such");
}
END_TEST

START_TEST(amending_touches_only_what_changed) {
    static const char before[] = "# note\r\nv 0.0 0 0 1 0 0\r\nv\t1.50 0 0\r\nv 0 1 0\r\nf 1 2 3\r\n"
                                 "t crease 2/1/0 1 0 4\r\nt crease 2/1/0 1 2 4\r\nl 1 2";
    static const char after[] = "# note\r\nv 0.0 0 0 1 0 0\r\nv\t1.50 0.25 0\r\nv 0 1 0\r\nf 1 2 3\r\n"
                                "t crease 2/1/0 1 2 4\r\nl 1 2\r\nt crease 2/1/0 0 1 2.5\r\n";
    osd_mesh_desc changes = one_triangle((const float[]){0, 0, 0, 1.5f, 0.25f, 0, 0, 1, 0}, 3);
    changes.creases = &(const osd_crease){0, 1, 2.5f};
    changes.crease_count = 1;
    ASSERT_OK(osd_file_amend_obj(test_context, path, before, strlen(before), &changes, &test_error));
    changes.vertex_count = 2;
    ASSERT_FAILS(osd_file_amend_obj(test_context, path, before, strlen(before), &changes, &test_error), OSD_ERROR_INPUT,
                 "the text has 3 vertices");
    size_t size = 0;
    ck_assert_str_eq(read_file(1000, &size), after);
}
END_TEST

/* The face of two corners is not the mesh's, but the tags count it. */
START_TEST(amending_replaces_holes) {
#define FACES "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2\nf 1 2 3\nf 1 2 3\nf 1 2 3\n"
    static const char before[] = FACES "t hole 1/0/0 0\nt hole 2/0/0 2 3\n# end";
    osd_mesh_desc changes = one_triangle((const float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 3);
    size_t size = 0;
    ASSERT_OK(osd_file_amend_obj(test_context, path, before, strlen(before), &changes, &test_error));
    ck_assert_str_eq(read_file(1000, &size), before);
    changes.holes = (const uint32_t[]){3, 1, 0, 4}, changes.hole_count = 3;
    ASSERT_OK(osd_file_amend_obj(test_context, path, before, strlen(before), &changes, &test_error));
    ck_assert_str_eq(read_file(1000, &size), FACES "t hole 1/0/0 0\n# end\nt hole 1/0/0 2\nt hole 1/0/0 4\n");
    changes.hole_count = 4;
    ASSERT_FAILS(osd_file_amend_obj(test_context, path, before, strlen(before), &changes, &test_error), OSD_ERROR_INPUT,
                 "the text has 4 faces");
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_checked_fixture(tests, make_folder, remove_folder);
    tcase_add_test(tests, every_kind_of_float_reads_back_exactly);
    tcase_add_test(tests, ply_is_little_endian_binary);
    tcase_add_test(tests, a_large_mesh_keeps_its_faces_in_order);
    tcase_add_test(tests, amending_touches_only_what_changed);
    tcase_add_test(tests, amending_replaces_holes);
    tcase_add_test(tests, a_failure_leaves_the_earlier_file);
}
