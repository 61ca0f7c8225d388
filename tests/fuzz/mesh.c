/* Any format as a cage, welded and creased in turn, and as a scan. It is the target for STL and OFF. */
#include "fuzz.h"

#include <osd/fit.h>
#include <osd/prepare.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const osd_prepare_desc options = {sizeof options, (osd_weld)(size % 3), (float)(size / 3 % 2 * 30),
                                      .hard_edges = size / 6 % 2, .quads = size % 5 == 0};
    osd_mesh *mesh = NULL;
    osd_scan *scan = NULL;
    if (fuzz_succeeded(
            osd_mesh_parse(fuzz_context(), "in.stl", (const char *)data, size, &options, &mesh, &fuzz_error)))
        fuzz_use_mesh(mesh, (uint32_t)(size / 12));
    fuzz_succeeded(osd_scan_read(fuzz_context(), fuzz_file(data, size), &scan, &fuzz_error));
    osd_scan_destroy(scan);
    return 0;
}
