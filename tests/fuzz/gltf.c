/* glTF, as one mesh and as a scene that is refined and written. What is written must read again. */
#include "fuzz.h"

#include <osd/refine.h>
#include <osd/rig.h>
#include <osd/scene.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool refine(osd_scene *scene, uint32_t index, uint32_t normals, bool drops_uvs) {
    static const char *const uv[] = {OSD_UV};
    const osd_tables_desc rules = {sizeof rules, .level_count = 1};
    const osd_refiner_desc how = {sizeof how, normals, .tables = &rules, .left_out = uv, .left_out_count = drops_uvs};
    osd_refiner_result refined = {.struct_size = sizeof refined};
    osd_refiner *refiner = NULL;
    osd_mesh *cage = NULL;
    const bool is_refined = fuzz_succeeded(osd_scene_cage(scene, index, &cage, &fuzz_error)) && cage != NULL &&
                            fuzz_succeeded(osd_refiner_create(fuzz_context(), &how, &refiner, &fuzz_error)) &&
                            fuzz_succeeded(osd_refiner_run(refiner, cage, &refined, &fuzz_error)) &&
                            fuzz_succeeded(osd_scene_replace(scene, index, refined.mesh, &fuzz_error));
    osd_refiner_destroy(refiner);
    osd_mesh_destroy(cage);
    return is_refined;
}

static void write_and_read(osd_scene *scene, const char *ending) {
    char path[64];
    osd_scene *again = NULL;
    snprintf(path, sizeof path, "fuzz-gltf-%ld.%s", (long)getpid(), ending);
    if (!fuzz_succeeded(osd_scene_write(scene, path, &fuzz_error))) return;
    const osd_status status = osd_scene_read(fuzz_context(), path, NULL, &again, &fuzz_error);
    remove(path);
    fuzz_require(status == OSD_OK || status == OSD_ERROR_MEMORY, "what we write can be read");
    osd_scene_destroy(again);
}

static void play(const char *path, const osd_prepare_desc *options, double seconds) {
    osd_mesh_desc desc = {.struct_size = sizeof desc};
    osd_mesh *cage = NULL;
    osd_rig *rig = NULL;
    if (!fuzz_succeeded(osd_rig_read(fuzz_context(), path, options, &cage, &rig, &fuzz_error))) return;
    osd_mesh_describe(cage, &desc, NULL);
    float *posed = calloc(desc.vertex_count, 3 * sizeof *posed);
    fuzz_succeeded(osd_rig_pose(rig, 0, seconds, desc.positions, posed, 3 * (size_t)desc.vertex_count, &fuzz_error));
    free(posed), osd_rig_destroy(rig), osd_mesh_destroy(cage);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const osd_prepare_desc options = {sizeof options, (osd_weld)(size % 3), .hard_edges = size / 3 % 2,
                                      .quads = size / 6 % 2};
    const char *path = fuzz_file(data, size);
    osd_scene_material_info material = {.struct_size = sizeof material};
    osd_scene *scene = NULL;
    osd_mesh *mesh = NULL;
    if (!fuzz_succeeded(osd_scene_read(fuzz_context(), path, &options, &scene, &fuzz_error))) return 0;
    if (fuzz_succeeded(osd_mesh_read_prepared(fuzz_context(), path, &options, &mesh, &fuzz_error)))
        fuzz_use_mesh(mesh, (uint32_t)size);
    fuzz_succeeded(osd_scene_describe_material(scene, 0, &material, &fuzz_error));
    play(path, &options, (double)(size % 16) / 8);
    bool is_changed = false;
    for (uint32_t i = 0; i < osd_scene_mesh_count(scene); ++i)
        is_changed = refine(scene, i, size / 12 % 2, size % 7 == 0) || is_changed;
    if (is_changed || size % 5 == 0) write_and_read(scene, size / 24 % 2 != 0 ? "gltf" : "glb");
    osd_scene_destroy(scene);
    return 0;
}
