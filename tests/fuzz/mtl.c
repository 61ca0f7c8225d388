/* The viewer's material files. */
#include "mtl.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"a", "b c"};
    view_mtl items[2] = {0};
    char *text = view_mtl_parse((const char *)data, size, &(osd_labels){names, NULL, 2}, items);
    for (size_t i = 0; i < 4; ++i) {
        const char *name = i < 2 ? items[i].texture : items[i - 2].normals;
        fuzz_require(name == NULL || strpbrk(name, "\r\n") == NULL, "a name is within its line");
    }
    free(text);
    return 0;
}
