/* PLY, as a cage and as a scan. */
#include "fuzz.h"

#include <osd/fit.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file(data, size);
    osd_mesh *mesh = NULL;
    osd_scan *scan = NULL;
    if (size < 3 || data[0] != 'p') return 0;
    if (fuzz_succeeded(osd_mesh_read(fuzz_context(), path, &mesh, &fuzz_error))) fuzz_use_mesh(mesh, (uint32_t)size);
    fuzz_succeeded(osd_scan_read(fuzz_context(), path, &scan, &fuzz_error));
    osd_scan_destroy(scan);
    return 0;
}
