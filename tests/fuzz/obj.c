/* OBJ with its tags; and amending it, after which it must read again with the new positions. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void amend(const osd_mesh *mesh, const uint8_t *data, size_t size) {
    char path[64];
    osd_mesh_desc cage = {.struct_size = sizeof cage}, again = cage;
    osd_mesh *read = NULL;
    osd_mesh_describe(mesh, &cage, NULL);
    float *moved = calloc(cage.vertex_count, 3 * sizeof(float));
    snprintf(path, sizeof path, "amended-%d.obj", (int)getpid());
    cage.positions = moved;
    if (moved != NULL &&
        fuzz_succeeded(osd_file_amend_obj(fuzz_context(), path, (const char *)data, size, &cage, &fuzz_error))) {
        fuzz_require(osd_mesh_read_obj(fuzz_context(), path, &read, &fuzz_error) == OSD_OK, "the amended file reads");
        osd_mesh_describe(read, &again, NULL);
        fuzz_require(again.vertex_count == cage.vertex_count && again.face_count == cage.face_count,
                     "it has the same mesh");
        for (size_t i = 0; i < 3 * (size_t)again.vertex_count; ++i)
            fuzz_require(again.positions[i] == 0, "it has the new positions");
        unlink(path);
    }
    osd_mesh_destroy(read);
    free(moved);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    osd_mesh *mesh = NULL;
    if (!fuzz_succeeded(osd_mesh_parse_obj(fuzz_context(), "in", (const char *)data, size, &mesh, &fuzz_error)))
        return 0;
    if (size % 8 == 0) amend(mesh, data, size);
    fuzz_use_mesh(mesh, (uint32_t)size);
    return 0;
}
