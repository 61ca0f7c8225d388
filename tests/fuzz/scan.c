/* Scans in XYZ, PTS, PTX and OBJ, and aligning a few of those to themselves. */
#include "fuzz.h"

#include <math.h>
#include <osd/fit.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    osd_scan *scan = NULL;
    osd_workspace *workspace = NULL;
    osd_scan_info info = {.struct_size = sizeof info};
    osd_alignment a = {.struct_size = sizeof a};
    const double identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    if (!fuzz_succeeded(osd_scan_read(fuzz_context(), fuzz_file(data, size), &scan, &fuzz_error))) return 0;
    osd_scan_describe(scan, &info, NULL);
    for (size_t i = 0; i < 3 * (size_t)info.points.count; ++i)
        fuzz_require(isfinite(info.points.data[i]), "points are finite");
    for (size_t i = 0; i < 3 * (size_t)info.triangle_count; ++i)
        fuzz_require(info.triangles[i] < info.points.count, "triangles are in range");
    if (info.triangle_count == 0 && size % 4 == 0 &&
        fuzz_succeeded(osd_workspace_create(fuzz_context(), NULL, &workspace, &fuzz_error)) &&
        fuzz_succeeded(osd_align(workspace, scan, scan, &(osd_align_desc){sizeof(osd_align_desc), .initial = identity},
                                 &a, &fuzz_error)))
        for (size_t i = 0; i < 16; ++i) fuzz_require(isfinite(a.matrix[i]), "a pose is finite");
    osd_workspace_destroy(workspace);
    osd_scan_destroy(scan);
    return 0;
}
