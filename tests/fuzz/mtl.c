/* Material libraries. */
#include "io/mtl/mtl.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"a", "b c"};
    osd_mtl items[2] = {0};
    osd_pool pool = {.context = fuzz_context()};
    fuzz_succeeded(
        osd_mtl_parse("in.mtl", (const char *)data, size, &(osd_labels){names, NULL, 2}, &pool, items, &fuzz_error));
    for (size_t i = 0; i < OSD_COUNT_OF(items); ++i)
        for (size_t kind = 0; kind < OSD_MAP_KINDS; ++kind) {
            const char *name = items[i].maps[kind].file;
            fuzz_require(name == NULL || strpbrk(name, "\r\n") == NULL, "a name is within its line");
        }
    osd_pool_free(pool);
    return 0;
}
