/* Reading OBJ text: what it holds, how people spell it, and what is wrong with it. */
#include "support/cages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define QUAD "v 0 0 0\nv 1.5 0 0\nv 1.5 1 0\nv 0 1 -0.25\nf 1 2 3 4\n"

static const char *const spellings[] = {
    "v 0 0 0\r\nv 1.5 0 0\r\nv 1.5 1 0\r\nv 0 1 -0.25\r\nf 1 2 3 4",
    "v 0 0 0\rv 1.5 0 0\rv 1.5 1 0\rv 0 1 -0.25\rf 1 2 3 4\r",
    ("\xEF\xBB\xBF" QUAD),
    "  v\t0 0 0 # origin\n\nv +1.5 -0 .0\nv 15e-1 1. 0\nv 0 1E0 -.25\nf 1 2 \\\n 3 4\n",
    "v 0 0 0\nv 1,5 0 0\nv 1,5 1 0\nv 0 1 -0,25\nf 1 2 3 4\n",
    "v 0 0 0 1\nv 1.5 0 0 1\nv 1.5 1 0 1\nv 0 1 -0.25 1\nvn 0 0 1\ns off\nl 1 2\np 1\nf -4//1 -3//1 -2//1 -1//1\n",
    "f 1 2 3 4\nv 0 0 0\nv 1.5 0 0\nv 1.5 1 0\nv 0 1 -0.25\nt unknown 1/0/0 3\n",
};

static void assert_is_the_quad(osd_mesh *mesh) {
    static const float positions[] = {0, 0, 0, 1.5f, 0, 0, 1.5f, 1, 0, 0, 1, -0.25f};
    const osd_mesh_desc desc = test_describe(mesh);
    ck_assert_uint_eq(desc.vertex_count, 4);
    ck_assert_uint_eq(desc.face_count, 1);
    ck_assert_ptr_null(desc.face_uvs);
    for (uint32_t i = 0; i < 12; ++i) ck_assert_float_eq(desc.positions[i], positions[i]);
    for (uint32_t i = 0; i < 4; ++i) ck_assert_uint_eq(desc.face_vertices[i], i);
    osd_mesh_destroy(mesh);
}

START_TEST(other_spellings_give_the_same_mesh) { assert_is_the_quad(test_parse(spellings[_i])); }
END_TEST

START_TEST(utf16_gives_the_same_mesh) {
    char text[2 * sizeof QUAD] = {0};
    text[_i] = '\xFF';
    text[1 - _i] = '\xFE';
    for (size_t i = 0; i < strlen(QUAD); ++i) text[2 + 2 * i + (size_t)_i] = QUAD[i];
    osd_mesh *mesh = NULL;
    ASSERT_OK(osd_mesh_parse_obj(test_context, "cage.obj", text, sizeof text, &mesh, &test_error));
    assert_is_the_quad(mesh);
}
END_TEST

START_TEST(uvs_names_and_settings_are_kept) {
    osd_mesh *mesh = test_parse("mtllib my paints.mtl\no thing\n" QUAD "vt 0.5 0.25\ng left arm\nusemtl Material #25\n"
                                "f 1 2 3\nt interpolateboundary 1/0/0 0\nt creasemethod 0/0/1 chaikin\n"
                                "t facevaryinginterpolateboundary 1/0/0 2\nt facevaryingpropagatecorners 1/0/0 1\n"
                                "t smoothtriangles 1/0/0 2\n");
    osd_mesh_desc desc = test_describe(mesh);
    ck_assert_ptr_null(desc.face_uvs); /* no corner has one */
    ck_assert_str_eq(desc.material_libraries[0], "my paints.mtl");
    ck_assert_str_eq(desc.objects.names[desc.objects.faces[1]], "thing");
    ck_assert_str_eq(desc.groups.names[desc.groups.faces[1]], "left arm");
    ck_assert_str_eq(desc.materials.names[desc.materials.faces[1]], "Material #25");
    ck_assert_uint_eq(desc.materials.faces[0], OSD_NONE);
    ck_assert(desc.boundary == OSD_BOUNDARY_NONE && desc.creasing == OSD_CREASING_CHAIKIN);
    ck_assert(desc.uv_interpolation == OSD_UV_CORNERS_PLUS2 && desc.triangles == OSD_TRIANGLES_SMOOTH);
    osd_mesh_destroy(mesh);

    mesh = test_parse("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5\nvt 0.25 0.75 0\nf 1/2 2/1/1 3/-1\n");
    desc = test_describe(mesh);
    ck_assert(desc.face_uvs[0] == 1 && desc.face_uvs[1] == 0 && desc.face_uvs[2] == 1);
    ck_assert(desc.uvs[0] == 0.5f && desc.uvs[1] == 0 && desc.uvs[2] == 0.25f && desc.uvs[3] == 0.75f);
    osd_mesh_destroy(mesh);
}
END_TEST

static const struct {
    const char *line, *warning;
} losses[] = {
    {"f", ":6: face 1, counted from 0, has fewer than 3 corners and is left out"},
    {"l 1 2\nl 2 3", ":6: a line ('l') is left out, here and in 1 more"},
    {"curv 0 1 1 2", ":6: 'curv' is not read, and is left out"},
    {"t fur 1/0/0 2", ":6: 'fur' is not read"},
    {"vt 0 0", "the UVs are left out"},
    {"vt 0 0 0.5", ":6: a third texture coordinate is left out"},
    {"vn 0 0 1", "the normals are left out"},
    {"#MRGB ff00000000000000", ":6: ZBrush's mask is left out"},
};

START_TEST(what_is_not_kept_is_named) {
    char text[200];
    snprintf(text, sizeof text, QUAD "%s\n", losses[_i].line);
    assert_is_the_quad(test_parse(text));
    ck_assert_msg(strstr(test_warnings, losses[_i].warning) != NULL, "%s", test_warnings);
}
END_TEST

START_TEST(flawed_faces_cost_only_themselves) {
    osd_mesh *mesh = test_parse(QUAD "vt 0.5 0.25\nf 1 2\nusemtl red\nf 1/1 3/1 2/1\nt hole 1/0/0 2\n");
    const osd_mesh_desc d = test_describe(mesh);
    ck_assert(d.face_count == 2 && d.holes[0] == 1 && d.materials.faces[1] == 0);
    ck_assert(d.uvs[2 * (size_t)d.face_uvs[3]] == 0 && d.uvs[2 * (size_t)d.face_uvs[4]] == 0.5f);
    ck_assert_ptr_nonnull(strstr(test_warnings, ":5: a face without UVs gets 0,0"));
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(each_part_of_a_sculpt_has_its_own_colours) {
    static const char text[] =
        QUAD "v 0 0 1\nv 1 0 1\nv 0 1 1\n#MRGB ff33FF00ff000000\n#MRGB ff0000ff\nf 5 6 7\n\0\r\n";
    osd_mesh *mesh = NULL;
    ASSERT_OK(osd_mesh_parse_obj(test_context, "cage.obj", text, sizeof text - 1, &mesh, &test_error));
    const float *colours = test_describe(mesh).colours;
    ck_assert(colours[0] == 1 && colours[12] == 0.2f && colours[13] == 1 && colours[14] == 0 && colours[20] == 1);
    osd_mesh_destroy(mesh);
}
END_TEST

static const struct {
    const char *tag;
    float first, second;
} crease_forms[] = {{"4/1/0 0 1 2 3 2", 2, 2}, {"4/2/0 0 1 2 3 2 3", 2, 3}, {"5/4/0 0 1 2 3 0 2 9 3 9", 2, 3}};

START_TEST(a_crease_tag_lists_pairs) {
    char text[200];
    snprintf(text, sizeof text, QUAD "t crease %s\n", crease_forms[_i].tag);
    osd_mesh *mesh = test_parse(text);
    const osd_crease wanted[] = {{0, 1, crease_forms[_i].first}, {2, 3, crease_forms[_i].second}};
    ck_assert_uint_eq(test_describe(mesh).crease_count, 2);
    ck_assert_mem_eq(test_describe(mesh).creases, wanted, sizeof wanted);
    osd_mesh_destroy(mesh);
}
END_TEST

/* Each goes on line 6, after the quad. */
static const struct {
    const char *line, *cause;
} faults[] = {
    {"f 1 2 90", "vertex 90, but the file has 4"},
    {"f 1 2 0", "count from 1"},
    {"f 1 2 -5", "4 come before it"},
    {"f 1 2 99999999999999999999", "99999999999999999999"},
    {"f 1 2 x", "'x' is not a vertex index"},
    {"t hole 1/0/0 1\nf 1 2", "fewer than 3 corners"},
    {"f 1/2 2/2 3/2\nvt 0 0", "UV 2, but the file has 1"},
    {"v 1 nan 3", "'nan' is not a finite number"},
    {"v 1 1e39 3", "'1e39' is not a finite number"},
    {"v 1 2", "too few"},
    {"v 1 2 \x1B[0m", "'?[0m'"},
    {"t crease 2/1/0 0 2 1", "share no edge"},
    {"t crease 2/1/0 0 4 1", "vertex 4, but the mesh has 4"},
    {"t crease 2/1/0 0 1", "fewer than its counts say"},
    {"t crease 0 1 1", "like 2/1/0"},
    {"t corner 1/1/0 -1 1", "out of range"},
    {"t hole 1/0/0 1", "face 1, but the mesh has 1"},
    {"t interpolateboundary 1/0/0 3", "one of: 0 1 2"},
    {"t vertexedit 4/3/3 3 7 0 0 0 0 1 add P value", "starts at face 7"},
    {"t vertexedit 4/3/3 3 0 4 0 0 0 1 add P value", "takes child 4 at level 1"},
    {"t vertexedit 4/3/3 3 0 0 4 0 0 1 add P value", "ends at corner 4"},
    {"t vertexedit 4/3/3 9 0 0 0 0 0 1 add P value", "has length 9"},
    {"t vertexedit 4/3/3 3 0 0 0 0 0 1 scale P value", "not of the form"},
    {"t vertexedit 4/2/3 3 0 0 0 0 1 add P value", "too few"},
};

static osd_status read_and_build(const char *text, size_t size, osd_scheme scheme) {
    osd_mesh *mesh = NULL;
    osd_tables *tables = NULL;
    const osd_tables_desc desc = {.struct_size = sizeof desc, .level_count = 2, .scheme = scheme};
    osd_status status = osd_mesh_parse_obj(test_context, "cage.obj", text, size, &mesh, &test_error);
    if (status == OSD_OK) status = osd_tables_create(test_context, mesh, &desc, &tables, &test_error);
    ck_assert((tables != NULL) == (status == OSD_OK));
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
    return status;
}

START_TEST(a_fault_names_the_file_the_line_and_the_cause) {
    char text[200];
    const int size = snprintf(text, sizeof text, QUAD "%s\n", faults[_i].line);
    ASSERT_FAILS(read_and_build(text, (size_t)size, OSD_SCHEME_CATMARK), OSD_ERROR_INPUT, faults[_i].cause);
    ck_assert_uint_eq(test_error.line, 6);
    ck_assert_mem_eq(test_error.message, "cage.obj:6: ", 12);
}
END_TEST

START_TEST(whole_file_faults_are_named) {
    ASSERT_FAILS(read_and_build(QUAD, strlen(QUAD), OSD_SCHEME_LOOP), OSD_ERROR_INPUT, "cage.obj:5: the Loop scheme");
    ASSERT_FAILS(read_and_build("", 0, OSD_SCHEME_CATMARK), OSD_ERROR_INPUT, "cage.obj: the mesh has no faces");
    ASSERT_FAILS(read_and_build("\nv\0 1", 5, OSD_SCHEME_CATMARK), OSD_ERROR_INPUT, "cage.obj:2: a zero byte");
    osd_mesh *mesh = NULL;
    ASSERT_FAILS(osd_mesh_read_obj(test_context, "no such.obj", &mesh, &test_error), OSD_ERROR_FILE, "no such.obj: ");
    ASSERT_FAILS(osd_mesh_read_obj(test_context, ".", &mesh, &test_error), OSD_ERROR_FILE, "folder");
}
END_TEST

/* Each piece sits in an allocation of its own size, where a sanitizer sees any read past its end. */
START_TEST(every_truncation_is_read_or_refused) {
    static const char whole[] = CUBE_OBJ "vt 0 1e-1\ng a\\\nb\nf 1/1 2/1/1 \\\n3/1\nt crease 2/1/0 0 1 2.5\n"
                                         "t vertexedit 4/3/3 3 0 0 2 1 2 3 add P value\nt faceedit 3/0/1 2 0 1 hole";
    uint32_t refused = 0;
    for (size_t size = 1; size < sizeof whole; ++size) {
        char *piece = malloc(size);
        ck_assert_ptr_nonnull(piece);
        const osd_status status = read_and_build(memcpy(piece, whole, size), size, OSD_SCHEME_CATMARK);
        free(piece);
        ck_assert(status == OSD_OK || (status == OSD_ERROR_INPUT && size != sizeof whole - 1));
        refused += status != OSD_OK;
    }
    ck_assert_uint_gt(refused, 100);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, what_is_not_kept_is_named, 0, COUNT_OF(losses));
    tcase_add_test(tests, flawed_faces_cost_only_themselves);
    tcase_add_test(tests, each_part_of_a_sculpt_has_its_own_colours);
    tcase_add_loop_test(tests, other_spellings_give_the_same_mesh, 0, COUNT_OF(spellings));
    tcase_add_loop_test(tests, utf16_gives_the_same_mesh, 0, 2);
    tcase_add_test(tests, uvs_names_and_settings_are_kept);
    tcase_add_loop_test(tests, a_crease_tag_lists_pairs, 0, COUNT_OF(crease_forms));
    tcase_add_loop_test(tests, a_fault_names_the_file_the_line_and_the_cause, 0, COUNT_OF(faults));
    tcase_add_test(tests, whole_file_faults_are_named);
    tcase_add_test(tests, every_truncation_is_read_or_refused);
}
