/* DDS files. They are written without the DX10 extension of the header, since most tools then read them; only sRGB
 * needs it. The fields
 * and flags are those of DDS_HEADER in Microsoft's Direct3D documentation. */
#include "io/file/file.h"
#include "texture/texture.h"

#include <string.h>

/* Of 32-bit little-endian fields, in bytes from the start of the file. From AT_DXGI on they are the extension's. */
enum {
    AT_SIZE = 4,
    AT_FLAGS = 8,
    AT_HEIGHT = 12,
    AT_WIDTH = 16,
    AT_LINEAR_SIZE = 20,
    AT_MIPMAPS = 28,
    AT_FORMAT_SIZE = 76,
    AT_FORMAT_FLAGS = 80,
    AT_CODE = 84,
    AT_SWIZZLE = 88, /* the count of bits, which a compressed format has no use for */
    AT_CAPS = 108,
    AT_CAPS2 = 112,
    AT_DXGI = 128,
    AT_DIMENSION = 132,
    AT_MISC = 136,
    AT_ARRAY_SIZE = 140,
    LONG_HEADER_BYTES = 148
};
enum {
    USUAL_FLAGS = 0x81007,     /* DDSD_CAPS, HEIGHT, WIDTH, PIXELFORMAT and LINEARSIZE */
    HAS_MIPMAPS = 0x20000,     /* DDSD_MIPMAPCOUNT */
    HAS_ALPHA = 1,             /* DDPF_ALPHAPIXELS */
    HAS_CODE = 4,              /* DDPF_FOURCC */
    CAPS_TEXTURE = 0x1000,     /* DDSCAPS_TEXTURE */
    CAPS_MIPMAPS = 0x400008,   /* DDSCAPS_MIPMAP and COMPLEX */
    CUBE_OR_VOLUME = 0x200200, /* DDSCAPS2_CUBEMAP and VOLUME */
    MISC_CUBE = 4,
    TWO_DIMENSIONS = 3
};
#define HOLDS_NORMALS 0x80000000u /* NVIDIA's flag */

typedef struct kind {
    char code[5];
    osd_block_format format;
    uint32_t first_dxgi, last_dxgi;
} kind;

/* Indexed by osd_block_format, for writing; then other names. Reading takes the first whose FourCC matches, or whose
 * range holds the DXGI format. The range from 1 to 0 is empty, and those of BC1 to BC3 end with sRGB. */
static const kind kinds[] = {{"DXT1", OSD_BC1, 70, 72}, {"DXT1", OSD_BC1, 70, 72}, {"DXT1", OSD_BC1, 1, 0},
                             {"DXT3", OSD_BC2, 73, 75}, {"DXT5", OSD_BC3, 76, 78}, {"DXT5", OSD_BC3, 1, 0},
                             {"ATI1", OSD_BC4, 79, 80}, {"ATI2", OSD_BC5, 82, 83}, {"CTX1", OSD_CTX1, 1, 0},
                             {"BC4U", OSD_BC4, 1, 0},   {"BC5U", OSD_BC5, 1, 0}};

osd_status osd_texture_write(const osd_texture *texture, const char *path, osd_error *error) {
    OSD_REQUIRE(texture, error);
    OSD_REQUIRE(path, error);
    OSD_ASSERT((uint32_t)texture->format <= OSD_CTX1);
    const bool mipmapped = texture->level_count > 1;
    /* The flag would turn BC3 into BC3n. */
    const bool flagged = texture->holds_normals && !osd_keeps_alpha(texture->format);
    const uint32_t words[][2] = {
        {AT_SIZE, OSD_DDS_HEADER_BYTES - AT_SIZE},
        {AT_FLAGS, USUAL_FLAGS | (mipmapped ? HAS_MIPMAPS : 0)},
        {AT_HEIGHT, texture->levels[0].height},
        {AT_WIDTH, texture->levels[0].width},
        {AT_LINEAR_SIZE, (uint32_t)texture->levels[0].size_bytes},
        {AT_MIPMAPS, texture->level_count},
        {AT_FORMAT_SIZE, AT_CAPS - AT_FORMAT_SIZE},
        {AT_FORMAT_FLAGS, HAS_CODE | (texture->format == OSD_BC1A ? HAS_ALPHA : 0) | (flagged ? HOLDS_NORMALS : 0)},
        {AT_CAPS, CAPS_TEXTURE | (mipmapped ? CAPS_MIPMAPS : 0)},
        {AT_DXGI, kinds[texture->format].last_dxgi},
        {AT_DIMENSION, TWO_DIMENSIONS},
        {AT_ARRAY_SIZE, 1}};
    uint8_t header[LONG_HEADER_BYTES] = "DDS ";
    for (uint32_t i = 0; i < OSD_COUNT_OF(words); ++i) osd_set_word(header + words[i][0], words[i][1]);
    const char *code = texture->srgb ? "DX10" : kinds[texture->format].code;
    memcpy(header + AT_CODE, code, 4);
    /* ATI's own ATI2 had y before x. Without NVIDIA's mark for the other order, ffmpeg and NVTT swap the two. */
    static const char x_then_y[4] = {'A', '2', 'X', 'Y'};
    if (texture->format == OSD_BC5) memcpy(header + AT_SWIZZLE, x_then_y, sizeof x_then_y);
    osd_pool pool = {.context = texture->pool.context};
    osd_draft draft;
    osd_status status = osd_draft_open(&draft, path, &pool, error);
    if (status == OSD_OK) {
        status = osd_draft_write(&draft, (const char *)header, texture->srgb ? LONG_HEADER_BYTES : OSD_DDS_HEADER_BYTES,
                                 error);
        if (status == OSD_OK) status = osd_draft_write(&draft, (const char *)texture->blocks, texture->size, error);
        status = osd_draft_close(&draft, status, error);
    }
    osd_pool_free(pool);
    return status;
}

#define FAIL(...) OSD_FAIL_AT(error, OSD_ERROR_INPUT, path, 0, __VA_ARGS__)

static osd_status read_format(const char *path, const uint8_t *header, bool is_long, osd_texture *plan,
                              osd_error *error) {
    const uint32_t flags = osd_word_at(header + AT_FORMAT_FLAGS), dxgi = is_long ? osd_word_at(header + AT_DXGI) : 0;
    if ((osd_word_at(header + AT_CAPS2) & CUBE_OR_VOLUME) != 0 ||
        (is_long && (osd_word_at(header + AT_DIMENSION) != TWO_DIMENSIONS ||
                     (osd_word_at(header + AT_MISC) & MISC_CUBE) != 0 || osd_word_at(header + AT_ARRAY_SIZE) > 1)))
        return FAIL("it is a cube map, a volume or an array; only one flat texture is read");
    if ((flags & HAS_CODE) == 0) return FAIL("it is not block-compressed");
    for (const kind *k = kinds; k < kinds + OSD_COUNT_OF(kinds); ++k) {
        if (memcmp(header + AT_CODE, k->code, 4) != 0 && (dxgi < k->first_dxgi || dxgi > k->last_dxgi)) continue;
        plan->holds_normals = (flags & HOLDS_NORMALS) != 0 || k->format == OSD_CTX1;
        plan->format = k->format;
        plan->srgb = k->format <= OSD_BC3 && dxgi == k->last_dxgi && !plan->holds_normals;
        if (k->format == OSD_BC1)
            plan->format = plan->holds_normals ? OSD_BC1N : (flags & HAS_ALPHA) != 0 ? OSD_BC1A : OSD_BC1;
        if (k->format == OSD_BC3 && plan->holds_normals) plan->format = OSD_BC3N;
        return OSD_OK;
    }
    if (is_long) return FAIL("DXGI format %u is not one of BC1 to BC5, unsigned", dxgi);
    return FAIL("the format '%.4s' is not one of BC1 to BC5, unsigned, or CTX1", (const char *)header + AT_CODE);
}

static osd_status parse(osd_context *context, const char *path, const uint8_t *bytes, size_t size, osd_texture **out,
                        osd_error *error) {
    if (size < 4 || memcmp(bytes, "DDS ", 4) != 0) return FAIL("it is not a DDS file");
    const bool is_long = size >= OSD_DDS_HEADER_BYTES && memcmp(bytes + AT_CODE, "DX10", 4) == 0;
    const size_t start = is_long ? LONG_HEADER_BYTES : OSD_DDS_HEADER_BYTES;
    if (size < start) return FAIL("the file is truncated in its header");
    osd_texture plan = {.pool = {.context = context}};
    const uint32_t width = osd_word_at(bytes + AT_WIDTH), height = osd_word_at(bytes + AT_HEIGHT);
    OSD_TRY(read_format(path, bytes, is_long, &plan, error));
    OSD_TRY(osd_size_check(path, width, height, error));
    osd_texture_lay_out(&plan, width, height,
                        osd_word_at(bytes + AT_MIPMAPS)); /* many writers leave out the count's flag */
    if (size - start < plan.size)
        return FAIL("the file is truncated: it has %zu bytes, and needs %zu", size, start + plan.size);
    OSD_TRY(osd_texture_allocate(&plan, out, error));
    memcpy((*out)->blocks, bytes + start, plan.size);
    return OSD_OK;
}

osd_status osd_texture_read(osd_context *context, const char *path, osd_texture **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(path, error);
    osd_pool pool = {.context = context};
    const char *bytes = NULL;
    size_t size = 0;
    osd_status status = osd_file_read(path, &pool, &bytes, &size, error);
    if (status == OSD_OK) status = parse(context, path, (const uint8_t *)bytes, size, out, error);
    osd_pool_free(pool);
    return status;
}
