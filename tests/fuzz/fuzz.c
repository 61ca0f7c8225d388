#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

osd_error fuzz_error;

void fuzz_require(bool holds, const char *claim) {
    if (holds) return;
    fprintf(stderr, "not so: %s (the last error: %s)\n", claim, fuzz_error.message);
    abort();
}

bool fuzz_succeeded(osd_status status) {
    if (status == OSD_OK) return true;
    fuzz_require(fuzz_error.status == status && fuzz_error.message[0] != '\0', "a failure has a cause");
    for (const char *c = fuzz_error.message; *c != '\0'; ++c)
        fuzz_require((unsigned char)*c >= ' ', "a message is text");
    return false;
}

osd_context *fuzz_context(void) {
    static osd_context *context;
    const osd_context_desc desc = {sizeof desc, 1, .limit_bytes = 64 << 20};
    if (context == NULL) fuzz_require(osd_context_create(&desc, &context, &fuzz_error) == OSD_OK, "there is a context");
    return context;
}

const char *fuzz_file(const uint8_t *data, size_t size) {
    static char path[32];
    static int file = -1;
    if (file < 0) snprintf(path, sizeof path, "/dev/fd/%d", file = memfd_create("input", 0));
    fuzz_require(ftruncate(file, (off_t)size) == 0 && pwrite(file, data, size, 0) == (ssize_t)size,
                 "the input is written");
    return path;
}

void fuzz_use_mesh(osd_mesh *mesh, uint32_t choice) {
    const osd_tables_desc rules = {sizeof rules, 1 + choice % 2, .scheme = (osd_scheme)(choice % 3)};
    osd_mesh_desc cage = {.struct_size = sizeof cage};
    osd_refined *refined = NULL;
    fuzz_require(osd_mesh_describe(mesh, &cage, &fuzz_error) == OSD_OK, "a mesh describes itself");
    if (fuzz_succeeded(osd_subdivide(fuzz_context(), &cage, &rules, &refined, &fuzz_error)))
        for (size_t i = 0; i < refined->index_count; ++i)
            fuzz_require(refined->indices[i] < refined->vertex_count, "indices are in range");
    osd_refined_destroy(refined);
    osd_mesh_destroy(mesh);
}
