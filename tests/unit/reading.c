/* Reading STL and OFF, PLY as tools really write it, and scans in their own formats. */
#include "support/allocator.h"
#include "support/cages.h"

#include <math.h>
#include <osd/fit.h>
#include <osd/prepare.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct file {
    const char *bytes;
    size_t size;
    const char *message; /* part of its warning or its error; "" for none */
} file;

#define FILE_OF(text, message)                                                                                         \
    { text, sizeof(text) - 1, message }

#define PLY "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
#define FACES(count) "element face " #count "\nproperty list uchar int vertex_indices\n"
#define POINTS "0 0 0\n1 0 0\n0 1 0\n1 1 0\n"
#define TRIANGLES "3 0 1 2\n3 2 1 3\n"
#define FACET(a, b, c) "facet normal 0 0 1\nouter loop\nvertex " a "\nvertex " b "\nvertex " c "\nendloop\nendfacet\n"
#define FIRST FACET("0 0 0", "1 0 0", "0 1 0")
#define SECOND FACET("0 1 0", "1 1e-9 0", "1 1 0")
#define O "\0\0\0\0"
#define I "\0\0\x80\x3F"
#define TITLE "solid, as some binary files are titled: facet normal 0 0 0 and so on, for eighty"
#define BINARY(count, colour) TITLE count "\0\0\0" O O O O O O I O O O I O "\0\0" O O O O I O I O O I I O colour

static osd_status parse(osd_context *context, const char *name, file f, osd_mesh **mesh) {
    return osd_mesh_parse(context, name, f.bytes, f.size, NULL, mesh, &test_error);
}

static osd_status read_scan(file f, osd_scan **scan) {
    char path[32];
    snprintf(path, sizeof path, "scan-%ld.stl", (long)getpid());
    ASSERT_OK(osd_file_write_bytes(test_context, path, f.bytes, f.size, &test_error));
    const osd_status status = osd_scan_read(test_context, path, scan, &test_error);
    unlink(path);
    return status;
}

/* Each is the unit square, as the triangles 0 1 2 and 2 1 3. */
static const file squares[] = {
    FILE_OF("solid a square\n" FIRST SECOND "endsolid a square\n", ""),
    FILE_OF("SOLID a\n" FIRST "endsolid\nsolid b\n" SECOND "ENDSOLID", ""),
    FILE_OF("solid\n" FIRST SECOND, "no 'endsolid'"),
    FILE_OF(
        "solid s facet normal nan nan nan outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet " SECOND
        "endsolid",
        ""),
    FILE_OF(BINARY("\2", "\0\0"), ""),
    FILE_OF(BINARY("\0", "\x1F\x80"), ""),
    FILE_OF(BINARY("\2", "\0\0") TITLE, "follows the 2 facets"),
    FILE_OF("# made by hand\nOFF\n\n4 2 5\n" POINTS TRIANGLES, ""),
    FILE_OF("OFF4 3 0\r\n" POINTS "2 0 1\n3 0 1 2 7\n3 2 1 3 255 0 0", ":6: face 0, counted from 0, has fewer than 3"),
    FILE_OF("STC4OFF 4 2\n0 0 0 2 9 9 9 0 0\n2 0 0 2 9 9 9 9 0 0\n0 2 0 2 9 9 9 0 0\n2 2 0 2 9 9 9 0 0\n" TRIANGLES,
            ""),
    FILE_OF("nOFF 3\n4 2 0\n0 0 0 5\n1 0 0 5\n0 1 0\n1 1 0\n" TRIANGLES,
            ":3: values that the keyword does not name are left out, here and in 1 more"),
    FILE_OF(PLY FACES(2) "end_header\n" POINTS "3 0 1 2 3\n3 2 1 3 3\n", ":14: values that the header does not name"),
    FILE_OF(PLY FACES(2) "end_header\n0 0 0 1 0 0 0 1 0 1 1 0 3 0 1 2 3 2 1 3", ""),
    FILE_OF(PLY FACES(2) "end_header\n" POINTS "3\n0 1 2\n3\n2 1 3\n", ""),
    FILE_OF(PLY FACES(2) "end_header\n" POINTS TRIANGLES "3 0 1 3\n", ":16: what follows the rows"),
    FILE_OF(PLY "Made by hand\n" FACES(2) "end_header\n" POINTS TRIANGLES, ":7: a line that PLY headers do not have"),
    FILE_OF(PLY "property list uchar int ring\n" FACES(2) "end_header\n" POINTS TRIANGLES, "'ring' is left out"),
    FILE_OF(PLY FACES(2) "element edge 1\nproperty int a\nend_header\n" POINTS TRIANGLES "1\n", "'edge' is left out"),
    FILE_OF(PLY "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" POINTS
                "9 0 1 2 3 -1 1 1 2 -1\n",
            ""),
};

START_TEST(every_spelling_gives_the_same_cage_and_scan) {
    static const float positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0};
    static const uint32_t corners[] = {0, 1, 2, 2, 1, 3};
    osd_mesh *mesh = NULL;
    ASSERT_OK(parse(test_context, "in.stl", squares[_i], &mesh));
    const osd_mesh_desc d = test_describe(mesh);
    ck_assert(d.vertex_count == 4 && d.face_count == 2 && memcmp(d.face_vertices, corners, sizeof corners) == 0);
    for (uint32_t i = 0; i < 12; ++i) ck_assert(d.positions[i] == positions[i]);
    ck_assert_msg(*squares[_i].message != '\0' ? strstr(test_warnings, squares[_i].message) != NULL
                                               : *test_warnings == '\0',
                  "%s", test_warnings);
    osd_mesh_destroy(mesh);
    osd_scan *scan = NULL;
    osd_scan_info info = {.struct_size = sizeof info};
    ASSERT_OK(read_scan(squares[_i], &scan));
    ASSERT_OK(osd_scan_describe(scan, &info, &test_error));
    ck_assert_uint_eq(info.triangle_count, 2);
    for (uint32_t i = 0; i < 18; ++i)
        ck_assert_float_eq_tol(info.points.data[3 * info.triangles[i / 3] + i % 3],
                               positions[3 * corners[i / 3] + i % 3], 1e-6f);
    osd_scan_destroy(scan);
}
END_TEST

static const file faults[] = {
    FILE_OF(BINARY("\3", "\0\0"), "in.stl: the binary STL file ends in facet 2, but its header claims 3"),
    FILE_OF("solid\n" FIRST "facet normal 0 0 1\nouter loop\nvertex 0 0 0\n", "ends inside a facet"),
    FILE_OF("solid\n" FACET("0 0 0", "1 0", "0 1 0"), "in.stl:5: 2 coordinates are too few"),
    FILE_OF("solid\n" FACET("0 0 0", "1 0 nan", "0 1 0"), "in.stl:5: vertex 1 is not finite"),
    FILE_OF("solid\n" FIRST "face\n", "in.stl:9: 'face' is not a word of STL"),
    FILE_OF("OFF\n4000000000 2 0\n" POINTS, ":2: the file is too short for the 4000000000 vertices"),
    FILE_OF("OFF\n4 2 0\n" POINTS "3 0 1 2\n3 2 1 4\n", ":8: the face uses vertex 4"),
    FILE_OF("OFF\n4 2 0\n" POINTS "3 0 1 2\n3 2 1", ":8: the file ends where a vertex's index should be"),
    FILE_OF("COFF\n4 2 0\n" POINTS TRIANGLES, ":3: 3 values are too few; a vertex needs 6"),
    FILE_OF("OFF BINARY\n\0\0\0\4", "binary OFF cannot be read"),
    FILE_OF(PLY FACES(2) "end_header\n0 0 0\n1 0\n0 1 0\n1 1 0\n" TRIANGLES, ":11: vertex 1: the row has fewer values"),
    FILE_OF(PLY FACES(2) "end_header\n0 0 0 1 1 1\n1 0 0 1 1 1\n0 1 0 0 0 0\n1 1 0 0 0 0\n3 0 1 2\n",
            ":10: the line has more values"),
    FILE_OF("Kaydara FBX Binary  \0\x1A\0", "FBX files cannot be read here; export"),
    FILE_OF("BLENDER-v306", "Blender add-on"),
    FILE_OF("PXR-USDC", "python -m osier.usd"),
};

START_TEST(a_fault_names_its_place_and_cause) {
    osd_mesh *mesh = NULL;
    ASSERT_FAILS(parse(test_context, "in.stl", faults[_i], &mesh), OSD_ERROR_INPUT, faults[_i].message);
}
END_TEST

static const file painted = FILE_OF(
    PLY
    "property float Red\nproperty float Green\nproperty float Blue\nproperty uchar alpha\nproperty int quality\n"
    "comment TextureFile my #1.png \ncomment material 0 paint\n" FACES(
        3) "property float quality\n"
           "property list uchar float texcoord\nproperty int material_index\nproperty uchar r\nproperty uchar g\n"
           "property uchar b\nend_header\n0 0 0 127.5 0 0 51 7\n1 0 0 0 0 0 0 0\n0 1 0 0 0 0 0 0\n1 1 0 0 0 0 0 16777217\n"
           "3 0 1 2 0.5 0 0 0 0 0\n1 0 9 2 9 9 0 9 9 9\n3 2 1 3 nan 6 1 2 3 4 5 6 1 0 255 0\n",
    "");

START_TEST(all_that_a_ply_holds_is_kept_or_named) {
    osd_mesh *mesh = NULL;
    ASSERT_OK(parse(test_context, "in", painted, &mesh));
    const osd_mesh_desc d = test_describe(mesh);
    static const char *const names[] = {OSD_ALPHA, OSD_FACE_COLOUR, "quality", "face:quality"};
    ck_assert(d.face_count == 2 && d.colours[0] == 0.5f && d.attribute_count == 4);
    for (uint32_t i = 0; i < 4; ++i) ck_assert_str_eq(d.attributes[i].name, names[i]);
    ck_assert(d.attributes[0].values[0] == 0.2f && d.attributes[1].values[4] == 1 && d.attributes[2].values[0] == 7);
    ck_assert(d.attributes[3].values[0] == 0.5f && d.attributes[3].values[1] == 0);
    ck_assert(d.uvs[2 * (size_t)d.face_uvs[2]] == 0 && d.uvs[2 * (size_t)d.face_uvs[5]] == 5);
    ck_assert_str_eq(d.texture_files[0], "my #1.png");
    ck_assert_str_eq(d.materials.names[d.materials.faces[0]], "paint");
    ck_assert_str_eq(d.materials.names[d.materials.faces[1]], "material_1");
    ck_assert(strstr(test_warnings, "'quality' has integers too long") != NULL &&
              strstr(test_warnings, "not finite are left out") != NULL);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(stl_keeps_its_solids_and_colours) {
    osd_mesh *mesh = NULL;
    ASSERT_OK(parse(test_context, "in", squares[1], &mesh));
    osd_mesh_desc d = test_describe(mesh);
    ck_assert_str_eq(d.objects.names[d.objects.faces[1]], "b");
    osd_mesh_destroy(mesh);
    ASSERT_OK(parse(test_context, "in.stl", squares[5], &mesh));
    d = test_describe(mesh);
    for (uint32_t i = 0; i < 6; ++i) ck_assert(d.attributes[0].values[i] == (float)(i < 3 || i == 5)); /* white, blue */
    osd_mesh_destroy(mesh);
}
END_TEST

#define PTX_HEADER "0 0 0\n1 0 0\n0 1 0\n0 0 1\n"

/* Each has the points (1, 2, 3) and (4, 5, 6). The second grid is turned about z, and moved. */
static const file clouds[] = {
    FILE_OF("1\n1 2 3 -900 10 20 30\n0\n1\n4 5 6 -800 10 20 30\n", ""),
    FILE_OF("2\n1\n" PTX_HEADER "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n0 0 0 0.5\n1 2 3 0.5 9 9 9\n"
            "1\n1\n" PTX_HEADER "0 1 0 0\n-1 0 0 0\n0 0 1 0\n4 4 4 1\n1 0 2 0.5\n",
            ""),
    FILE_OF("OFF\n2 0 0\n1 2 3\n4 5 6\n", ""),
};

START_TEST(a_scan_s_counts_and_headers_are_not_points) {
    osd_scan *scan = NULL;
    osd_scan_info info = {.struct_size = sizeof info};
    ASSERT_OK(read_scan(clouds[_i], &scan));
    ASSERT_OK(osd_scan_describe(scan, &info, &test_error));
    ck_assert(info.points.count == 2 && info.dropped_count == 0);
    for (uint32_t i = 0; i < 6; ++i) ck_assert(info.points.data[i] == (float)(i + 1));
    osd_scan_destroy(scan);
    const size_t cuts[] = {19, 10, 6}; /* into the last point */
    ASSERT_FAILS(read_scan((file){clouds[_i].bytes, clouds[_i].size - cuts[_i] + 3, ""}, &scan), OSD_ERROR_INPUT,
                 ".stl:");
}
END_TEST

static osd_status read_one(osd_context *context, int which) {
    const file files[] = {squares[1], squares[5], squares[8], squares[9], squares[COUNT_OF(squares) - 1], painted};
    osd_mesh *mesh = NULL;
    const osd_status status = parse(context, "in.stl", files[which], &mesh);
    osd_mesh_destroy(mesh);
    return status;
}

START_TEST(each_allocation_may_fail) { test_each_allocation_failing(read_one, _i); }
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, every_spelling_gives_the_same_cage_and_scan, 0, COUNT_OF(squares));
    tcase_add_loop_test(tests, a_fault_names_its_place_and_cause, 0, COUNT_OF(faults));
    tcase_add_test(tests, all_that_a_ply_holds_is_kept_or_named);
    tcase_add_test(tests, stl_keeps_its_solids_and_colours);
    tcase_add_loop_test(tests, a_scan_s_counts_and_headers_are_not_points, 0, COUNT_OF(clouds));
    tcase_add_loop_test(tests, each_allocation_may_fail, 0, 6);
}
