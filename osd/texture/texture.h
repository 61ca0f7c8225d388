/* What the texture library's files share. */
#ifndef OSD_TEXTURE_TEXTURE_H
#define OSD_TEXTURE_TEXTURE_H

#include "base/error.h"
#include "base/pool.h"
#include "texture/decode.h"
#include "texture/mipmap.h"

/* A side of OSD_MAX_IMAGE_SIDE, 2^14, has 15 levels. */
enum { OSD_MOST_MIPMAPS = 15, OSD_DDS_HEADER_BYTES = 128 };

struct osd_texture {
    osd_pool pool;
    osd_block_format format;
    bool holds_normals, srgb;
    uint32_t level_count;
    osd_texture_level levels[OSD_MOST_MIPMAPS];
    uint8_t *blocks; /* of all the levels in turn */
    size_t size;
};

/* Sizes the levels, of which there are at most `most`. */
void osd_texture_lay_out(osd_texture *texture, uint32_t width, uint32_t height, uint32_t most);
/* Moves a texture that is laid out into its own pool, with room for its blocks. */
osd_status osd_texture_allocate(const osd_texture *plan, osd_texture **out, osd_error *error);

/* `path` may be NULL. */
osd_status osd_size_check(const char *path, uint32_t width, uint32_t height, osd_error *error);
/* These check, and fill in the defaults. */
osd_status osd_pixels_validate(const osd_pixels *given, osd_pixels *out, osd_error *error);
osd_status osd_encoding_validate(osd_encoding *encoding, osd_error *error);
osd_status osd_blocks_validate(const osd_blocks_desc *given, osd_blocks_desc *out, osd_error *error);

/* Tasks over an osd_blocks_desc that has been validated. */
void osd_encode_baseline(void *job, uint32_t begin, uint32_t end);
void osd_encode_avx2(void *job, uint32_t begin, uint32_t end);
osd_status osd_cpu_encode(osd_progress *progress, osd_blocks_desc job, osd_error *error);

/* The work of one level, all of it, with its progress. */
static inline osd_blocks_desc osd_level_job(const osd_texture *t, uint32_t level, osd_encoding encoding,
                                            osd_pixels source, uint8_t *all_blocks, osd_progress *progress) {
    const osd_texture_level *l = &t->levels[level];
    const size_t offset = (size_t)(l->blocks - t->blocks);
    OSD_ASSERT(offset + l->size_bytes <= t->size);
    progress->from = (float)offset / (float)t->size;
    progress->to = (float)(offset + l->size_bytes) / (float)t->size;
    return (osd_blocks_desc){sizeof(osd_blocks_desc),
                             0,
                             osd_blocks_in(l->width, l->height),
                             encoding,
                             .source = source,
                             .blocks = all_blocks + offset,
                             .size_bytes = l->size_bytes};
}

/* The bytes of a level's pixels, or 0 if there is no such level. */
static inline size_t osd_mipmap_bytes(const osd_texture *t, uint32_t level) {
    return level < t->level_count ? 4 * (size_t)t->levels[level].width * t->levels[level].height : 0;
}

/* Sets `job` to make a level from the one before, in `room`, and returns the level's pixels. Levels alternate between
 * two parts of it, of the sizes of levels 1 and 2. */
static inline osd_pixels osd_next_mipmap(const osd_texture *t, uint32_t level, osd_pixels from, uint8_t *room,
                                         osd_halving *job) {
    OSD_ASSERT(level != 0 && level < t->level_count);
    if (job->cutouts != NULL && level > 1) job->cutouts += (size_t)job->width * job->height;
    job->from = from;
    job->out = room + (level % 2 == 0 ? osd_mipmap_bytes(t, 1) : 0);
    job->width = t->levels[level].width;
    job->height = t->levels[level].height;
    return (osd_pixels){job->out, job->width, job->height, 4 * (uint64_t)job->width};
}

/* Decides which texels of BC1a's mipmaps are opaque: a byte for each, from level 1 on. NULL without memory. */
uint8_t *osd_cutouts_make(const osd_texture *t, const osd_pixels *top, osd_pool *pool);

static inline size_t osd_cutout_bytes(const osd_texture *t) {
    size_t size = 0;
    for (uint32_t level = 1; level < t->level_count; ++level) size += osd_mipmap_bytes(t, level) / 4;
    return size;
}

/* `halving` has its content set, and any cutouts on the host. These fail in a build without CUDA. */
osd_status osd_cuda_fill_texture(osd_texture *t, const osd_pixels *pixels, const osd_texture_desc *desc,
                                 osd_halving *halving, osd_error *error);
osd_status osd_cuda_decode(osd_context *context, const osd_decoding *job, const osd_texture_desc *desc,
                           osd_error *error);

#endif
