/* A texture's life: compressing an image with its mipmaps, and decoding it. */
#include "texture/texture.h"

void osd_texture_lay_out(osd_texture *texture, uint32_t width, uint32_t height, uint32_t most) {
    for (bool more = true; more; width = osd_half_side(width), height = osd_half_side(height)) {
        const size_t size = (size_t)osd_blocks_in(width, height) * osd_block_bytes(texture->format);
        OSD_ASSERT(texture->level_count < OSD_MOST_MIPMAPS);
        texture->levels[texture->level_count++] = (osd_texture_level){width, height, NULL, size};
        texture->size += size;
        more = texture->level_count < most && width * height > 1;
    }
}

osd_status osd_texture_allocate(const osd_texture *plan, osd_texture **out, osd_error *error) {
    osd_texture t = *plan;
    uint8_t *blocks = t.blocks = OSD_NEW(&t.pool, uint8_t, t.size);
    *out = blocks != NULL ? OSD_NEW(&t.pool, osd_texture, 1) : NULL;
    if (*out == NULL) {
        osd_pool_free(t.pool);
        return OSD_NO_MEMORY(error);
    }
    for (uint32_t i = 0; i < t.level_count; blocks += t.levels[i++].size_bytes) t.levels[i].blocks = blocks;
    **out = t;
    return OSD_OK;
}

void osd_texture_destroy(osd_texture *texture) {
    if (texture != NULL) osd_pool_free(texture->pool);
}

/* Whether nine tenths of some texels are about unit vectors that face outward. Their rows are evenly spaced, and
 * their columns take golden-ratio steps: 40503 is 2^16 over that ratio. */
static bool looks_like_normals(const osd_pixels *p) {
    enum { SAMPLES = 256 };
    uint32_t count = 0;
    for (uint32_t i = 0; i < SAMPLES; ++i) {
        const uint32_t texel = osd_texel_at(p, (i * 40503 & 0xFFFF) * p->width >> 16, i * p->height / SAMPLES);
        float v[3];
        for (uint32_t c = 0; c < 3; ++c) v[c] = osd_linear_of(OSD_CONTENT_NORMALS, osd_channel_of(texel, c));
        count += fabsf(osd_length(osd_vec_at(v)) - 1) < 0.08f && v[2] > -0.01f;
    }
    return count > SAMPLES * 9 / 10;
}

static void halve(void *job, uint32_t begin, uint32_t end) {
    for (uint32_t i = begin; i < end; ++i) osd_halve_texel(job, i);
}

static osd_status fill_on_cpu(osd_texture *t, const osd_pixels *top, const osd_texture_desc *desc, osd_halving *halving,
                              osd_error *error) {
    osd_pixels pixels = *top;
    osd_progress progress = {t->pool.context, OSD_STAGE_COMPRESSING, .to = 1};
    uint8_t *room = OSD_NEW(&t->pool, uint8_t, osd_mipmap_bytes(t, 1) + osd_mipmap_bytes(t, 2));
    if (room == NULL) return OSD_NO_MEMORY(error);
    for (uint32_t level = 0; level < t->level_count; ++level) {
        if (level != 0) pixels = osd_next_mipmap(t, level, pixels, room, halving);
        progress.from = progress.to;
        if (level != 0) osd_parallel_for_watched(&progress, pixels.width * pixels.height, 4096, halve, halving);
        OSD_TRY(
            osd_cpu_encode(&progress, osd_level_job(t, level, desc->encoding, pixels, t->blocks, &progress), error));
    }
    osd_pool_give_back(&t->pool, room);
    return OSD_OK;
}

static void decode(void *job, uint32_t begin, uint32_t end) {
    for (uint32_t i = begin; i < end; ++i) osd_decode_block(job, i);
}

static osd_status decode_on_cpu(osd_context *context, const osd_decoding *given, const osd_texture_desc *desc,
                                osd_error *error) {
    (void)desc;
    osd_decoding job = *given;
    osd_progress progress = {context, OSD_STAGE_COMPRESSING, .to = 1};
    osd_parallel_for_watched(&progress, osd_blocks_in(job.level.width, job.level.height), 1024, decode, &job);
    return progress.cancelled ? OSD_CANCELLED(error) : OSD_OK;
}

static const struct {
    osd_status (*fill)(osd_texture *t, const osd_pixels *pixels, const osd_texture_desc *desc, osd_halving *halving,
                       osd_error *error);
    osd_status (*decode)(osd_context *context, const osd_decoding *job, const osd_texture_desc *desc, osd_error *error);
} backends[] = {
    [OSD_BACKEND_CPU] = {fill_on_cpu, decode_on_cpu}, [OSD_BACKEND_CUDA] = {osd_cuda_fill_texture, osd_cuda_decode}};

static osd_status read_desc(const osd_texture_desc *given, osd_texture_desc *out, osd_error *error) {
    *out = (osd_texture_desc){0};
    if (given != NULL) OSD_TRY(OSD_STRUCT_READ(osd_texture_desc, stream, out, given, error));
    if ((uint32_t)out->content > OSD_CONTENT_NORMALS || osd_backend_name(out->backend) == NULL || out->reserved != 0)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the content, the backend or reserved is unknown");
    if ((uint32_t)out->backend >= OSD_COUNT_OF(backends))
        return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "the %s backend has no kernels for textures",
                        osd_backend_name(out->backend));
    return osd_encoding_validate(&out->encoding, error);
}

osd_status osd_texture_create(osd_context *context, const osd_pixels *pixels, const osd_texture_desc *desc,
                              osd_texture **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    osd_pixels p;
    osd_texture_desc d;
    OSD_TRY(osd_pixels_validate(pixels, &p, error));
    OSD_TRY(read_desc(desc, &d, error));
    const osd_block_format format = d.encoding.format;
    if (d.content == OSD_CONTENT_AUTO)
        d.content = osd_is_for_normals(format) || (format == OSD_BC5 && looks_like_normals(&p)) ? OSD_CONTENT_NORMALS
                    : osd_colour_channels(format) == 3                                          ? OSD_CONTENT_COLOUR
                                                                                                : OSD_CONTENT_DATA;
    if (d.srgb != 0 && (d.content != OSD_CONTENT_COLOUR || format > OSD_BC3 || format == OSD_BC1N))
        return OSD_FAIL(error, OSD_ERROR_INPUT, "only colours in BC1, BC1a, BC2 or BC3 can be marked as sRGB");
    osd_halving halving = {.content = d.content,
                           .by_alpha = d.content == OSD_CONTENT_COLOUR && osd_keeps_alpha(format)};
    for (uint32_t i = 0; i < 256; ++i) halving.linear[i] = osd_linear_of(d.content, i);
    osd_texture plan = {{.context = context},
                        format,
                        .holds_normals = d.content == OSD_CONTENT_NORMALS || osd_is_for_normals(format),
                        .srgb = d.srgb != 0};
    osd_texture_lay_out(&plan, p.width, p.height, d.no_mipmaps != 0 ? 1 : OSD_MOST_MIPMAPS);
    OSD_TRY(osd_texture_allocate(&plan, out, error));
    osd_pool scratch = {.context = context};
    const bool cuts_out = format == OSD_BC1A && plan.level_count > 1;
    if (cuts_out) halving.cutouts = osd_cutouts_make(&plan, &p, &scratch);
    osd_status status = cuts_out && halving.cutouts == NULL ? OSD_NO_MEMORY(error) : OSD_OK;
    if (status == OSD_OK) status = backends[d.backend].fill(*out, &p, &d, &halving, error);
    osd_pool_free(scratch);
    if (status != OSD_OK) osd_texture_destroy(*out), *out = NULL;
    return status;
}

osd_status osd_texture_describe(const osd_texture *texture, osd_texture_info *out, osd_error *error) {
    OSD_REQUIRE(texture, error);
    const osd_texture_info info = {
        0, texture->format, texture->level_count, texture->holds_normals, texture->levels, texture->srgb};
    return OSD_STRUCT_WRITE(osd_texture_info, levels, &info, out, error);
}

osd_status osd_texture_decode(const osd_texture *texture, uint32_t level, const osd_texture_desc *desc, uint8_t *out,
                              size_t capacity, osd_error *error) {
    OSD_REQUIRE(texture, error);
    OSD_REQUIRE(out, error);
    osd_texture_desc d;
    OSD_TRY(read_desc(desc, &d, error));
    if (level >= texture->level_count)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "there is no mipmap %u; the last is %u", level,
                        texture->level_count - 1);
    if (capacity < osd_mipmap_bytes(texture, level))
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the pixels do not fit in %zu bytes", capacity);
    osd_decoding job = {texture->format, texture->levels[level], NULL};
    job.out = out;
    return backends[d.backend].decode(texture->pool.context, &job, &d, error);
}
