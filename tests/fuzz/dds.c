/* DDS, and decoding it. */
#include "fuzz.h"

#include <osd/texture.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static uint8_t pixels[1 << 20];
    osd_texture *texture = NULL;
    if (!fuzz_succeeded(osd_texture_read(fuzz_context(), fuzz_file(data, size), &texture, &fuzz_error))) return 0;
    for (uint32_t level = 0;
         fuzz_succeeded(osd_texture_decode(texture, level, NULL, pixels, sizeof pixels, &fuzz_error));)
        ++level;
    osd_texture_destroy(texture);
    return 0;
}
