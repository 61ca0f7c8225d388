/* Images, as pixels and as heights, and compressing the small ones. */
#include "fuzz.h"

#include <osd/texture.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file(data, size);
    const osd_texture_desc desc = {
        sizeof desc, {(osd_block_format)(size % 9), .quality = (osd_quality)(size % 2)}, .no_mipmaps = 0};
    osd_image *image = NULL, *heights = NULL;
    osd_texture *texture = NULL;
    if (fuzz_succeeded(osd_image_read(fuzz_context(), path, &image, &fuzz_error)) &&
        image->pixels.width * image->pixels.height < 100)
        fuzz_require(osd_texture_create(fuzz_context(), &image->pixels, &desc, &texture, &fuzz_error) == OSD_OK,
                     "it compresses");
    fuzz_succeeded(osd_heights_read(fuzz_context(), path, NULL, &heights, &fuzz_error));
    osd_texture_destroy(texture);
    osd_image_destroy(image), osd_image_destroy(heights);
    return 0;
}
