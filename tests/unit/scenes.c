/* <osd/scene.h>, on a small file that has some of everything. tests/programs/test_scenes.py judges the results. */
#include "support/allocator.h"

#include <osd/refine.h>
#include <osd/rig.h>
#include <osd/scene.h>
#include <stdio.h>
#include <string.h>

static const char input[] = TESTS_FOLDER "/support/rigged.gltf", output[] = "unit_scenes.glb";

START_TEST(a_cage_has_the_promised_attributes) {
    static const char *const names[] = {OSD_UV, OSD_TANGENT, "COLOR_0", "morph 0 POSITION", "joint 0", "joint 1"};
    osd_scene *scene = NULL;
    osd_mesh *cage = NULL;
    osd_mesh_desc desc = {.struct_size = sizeof desc};
    ASSERT_OK(osd_scene_read(test_context, input, &(osd_prepare_desc){sizeof(osd_prepare_desc), .quads = 1}, &scene,
                             &test_error));
    ASSERT_FAILS(osd_scene_cage(scene, 1, &cage, &test_error), OSD_ERROR_INPUT, "index 1");
    ASSERT_OK(osd_scene_cage(scene, 0, &cage, &test_error));
    ASSERT_OK(osd_mesh_describe(cage, &desc, &test_error));
    ck_assert(desc.vertex_count == 5 && desc.face_count == 2 && desc.face_sizes[0] == 4 && desc.groups.faces[1] == 1);
    for (uint32_t i = 0; i < COUNT_OF(names); ++i) ck_assert_str_eq(osd_mesh_attribute(cage, i)->name, names[i]);
    ck_assert_float_eq_tol(osd_mesh_attribute(cage, 5)->values[1], 127.0f / 255, 1e-7f);
    desc.groups = (osd_labels){0};
    ASSERT_FAILS(osd_scene_replace(scene, 0, &desc, &test_error), OSD_ERROR_INPUT, "a group for each primitive");
    osd_mesh_destroy(cage);
    osd_scene_destroy(scene);
}
END_TEST

START_TEST(instances_and_materials_are_described) {
    osd_scene *scene = NULL;
    osd_scene_mesh_info mesh = {.struct_size = sizeof mesh};
    osd_scene_material_info material = {.struct_size = sizeof material};
    ASSERT_OK(osd_scene_read(test_context, input, NULL, &scene, &test_error));
    ASSERT_OK(osd_scene_describe_mesh(scene, 0, &mesh, &test_error));
    ASSERT_OK(osd_scene_describe_material(scene, 0, &material, &test_error));
    ck_assert(mesh.has_normals != 0 && mesh.transform_count == 2);
    ck_assert_double_eq_tol(mesh.transforms[16 + 2], 0.96, 1e-6); /* -x, turned about y by twice asin(0.6) */
    ck_assert_float_eq_tol(material.colour[1], 0.735357f, 1e-5f);
    ck_assert(material.texture_bytes == 8 && memcmp(material.texture, "\x89PNG", 4) == 0 &&
              material.normal_texture == NULL);
    osd_scene_destroy(scene);
}
END_TEST

static osd_status refine_scene(osd_context *context, int as_one_mesh) {
    const osd_prepare_desc options = {sizeof options, .quads = 1};
    const osd_tables_desc rules = {sizeof rules, .level_count = 1};
    const osd_refiner_desc how = {sizeof how, .normals = 1, .tables = &rules};
    osd_refiner_result refined = {.struct_size = sizeof refined};
    osd_scene *scene = NULL;
    osd_mesh *cage = NULL;
    osd_refiner *refiner = NULL;
    osd_status status = as_one_mesh ? osd_mesh_read_prepared(context, input, &options, &cage, &test_error)
                                    : osd_scene_read(context, input, &options, &scene, &test_error);
    if (scene != NULL) {
        status = osd_scene_cage(scene, 0, &cage, &test_error);
        if (status == OSD_OK) status = osd_refiner_create(test_context, &how, &refiner, &test_error);
        if (status == OSD_OK) status = osd_refiner_run(refiner, cage, &refined, &test_error);
        if (status == OSD_OK) status = osd_scene_replace(scene, 0, refined.mesh, &test_error);
        if (status == OSD_OK) status = osd_scene_write(scene, output, &test_error);
        ck_assert_int_eq(remove(output) == 0, status == OSD_OK);
    }
    osd_refiner_destroy(refiner);
    osd_mesh_destroy(cage);
    osd_scene_destroy(scene);
    return status;
}

START_TEST(each_allocation_may_fail) { test_each_allocation_failing(refine_scene, _i); }
END_TEST

static osd_status play(osd_context *context, int weld) {
    osd_mesh_desc desc = {.struct_size = sizeof desc};
    osd_mesh *cage = NULL;
    osd_rig *rig = NULL;
    float posed[3 * 14];
    const osd_status status =
        osd_rig_read(context, input, &(osd_prepare_desc){sizeof(osd_prepare_desc), .weld = (osd_weld)weld}, &cage, &rig,
                     &test_error);
    ck_assert((cage != NULL) == (status == OSD_OK) && osd_rig_animation_count(rig) == (status == OSD_OK));
    if (status != OSD_OK) return status;
    ASSERT_OK(osd_mesh_describe(cage, &desc, &test_error));
    ASSERT_FAILS(osd_rig_pose(rig, 0, 0, desc.positions, posed, 3, &test_error), OSD_ERROR_INPUT, "3");
    ASSERT_OK(osd_rig_pose(rig, 0, 0.5, desc.positions, posed, COUNT_OF(posed), &test_error));
    osd_rig_destroy(rig), osd_mesh_destroy(cage);
    return OSD_OK;
}

START_TEST(each_allocation_of_a_rig_may_fail) { test_each_allocation_failing(play, _i); }
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, each_allocation_of_a_rig_may_fail, OSD_WELD_ON, OSD_WELD_OFF + 1);
    tcase_add_test(tests, a_cage_has_the_promised_attributes);
    tcase_add_test(tests, instances_and_materials_are_described);
    tcase_add_loop_test(tests, each_allocation_may_fail, 0, 2);
}
