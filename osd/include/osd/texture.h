/* Images, block compression and DDS files. Link libosier-texture beside libosier. Rows run from the top. */
#ifndef OSD_TEXTURE_H
#define OSD_TEXTURE_H

#include <osd/cuda.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OSD_MAX_IMAGE_SIDE 16384u

/* ---- Images ---- */

typedef struct osd_pixels { /* four bytes each, RGBA; this layout never changes */
    const uint8_t *data;
    uint32_t width, height;
    uint64_t pitch; /* bytes from row to row; 0: packed */
} osd_pixels;

typedef struct osd_image { /* allocated by the library, and so may grow */
    osd_pixels pixels;     /* packed; from osd_heights_read it has only the size */
    const float *heights;  /* only from osd_heights_read */
} osd_image;

/** Reads PNG, JPEG, TGA or binary PPM, whichever the contents are. */
OSD_API osd_status osd_image_read(osd_context *context, const char *path, osd_image **out, osd_error *error);
/** The same from memory. `name` stands for the file in messages. */
OSD_API osd_status osd_image_parse(osd_context *context, const char *name, const void *bytes, size_t size,
                                   osd_image **out, osd_error *error);
/** Reads the first channel, with all its bits. Black is range[0] and white range[1]; NULL takes the file's own. */
OSD_API osd_status osd_heights_read(osd_context *context, const char *path, const float *range, osd_image **out,
                                    osd_error *error);
OSD_API void osd_image_destroy(osd_image *image);
/** Writes PNG, whole or not at all, and without alpha if all is opaque. */
OSD_API osd_status osd_image_write(osd_context *context, const char *path, const osd_pixels *pixels, osd_error *error);
/** Writes 16-bit grey PNG that records the range of the heights. */
OSD_API osd_status osd_heights_write(osd_context *context, const char *path, const float *heights, uint32_t width,
                                     uint32_t height, osd_error *error);
/** The same, with a recorded range that takes in `range` too, so that several images can share one. */
OSD_API osd_status osd_heights_write_in_range(osd_context *context, const char *path, const float *heights,
                                              uint32_t width, uint32_t height, const float range[2], osd_error *error);

/* ---- Blocks of 4 by 4 texels, numbered along each row in turn ---- */

typedef enum osd_block_format {
    OSD_BC1 = 0,  /* RGB; never transparent */
    OSD_BC1A = 1, /* transparent where alpha is under 128 */
    OSD_BC1N = 2, /* a normal, to be scaled to unit length */
    OSD_BC2 = 3,
    OSD_BC3 = 4,
    OSD_BC3N = 5, /* a normal's x in alpha, and its y in green */
    OSD_BC4 = 6,  /* red */
    OSD_BC5 = 7,  /* red and green */
    OSD_CTX1 = 8  /* a normal's x and y */
} osd_block_format;

typedef enum osd_quality { OSD_QUALITY_NORMAL = 0, OSD_QUALITY_FAST = 1, OSD_QUALITY_BEST = 2 } osd_quality;

typedef struct osd_encoding { /* this layout never changes */
    osd_block_format format;
    osd_quality quality;
    float weights[3];        /* of the squared errors in red, green and blue; all 0: equal */
    uint32_t weigh_by_alpha; /* not 0: a colour counts as much as it is opaque */
} osd_encoding;

typedef struct osd_blocks_desc {
    uint32_t struct_size;
    uint32_t first_block, block_count;
    osd_encoding encoding;
    uint32_t reserved; /* 0 */
    osd_pixels source;
    struct cudaArray *array; /* on a GPU, an array of uchar4 may stand in for `source.data` */
    uint8_t *blocks;         /* of the whole image; only the range is written */
    uint64_t size_bytes;
} osd_blocks_desc;

/** 8 or 16; 0 for an unknown format. */
OSD_API uint32_t osd_block_bytes(osd_block_format format);
/** On the context's threads. Their count, the instruction set and the ranges do not change the result. */
OSD_API osd_status osd_blocks_encode(osd_context *context, const osd_blocks_desc *desc, osd_error *error);
/** Takes device pointers: rows aligned to 4 bytes, and blocks to 8. It only enqueues, but for an array it waits. */
OSD_API osd_status osd_cuda_blocks_encode(const osd_blocks_desc *desc, uint32_t device, osd_cuda_stream stream,
                                          osd_error *error);

/* ---- Textures: blocks with their mipmaps, on the host ---- */

typedef struct osd_texture osd_texture; /* immutable */

/* How mipmaps are filtered. */
typedef enum osd_content {
    OSD_CONTENT_AUTO = 0,   /* by the format; for BC5, normals if the texels have unit length */
    OSD_CONTENT_COLOUR = 1, /* sRGB: in linear light, and weighted by any alpha that the format keeps */
    OSD_CONTENT_DATA = 2,
    OSD_CONTENT_NORMALS = 3 /* scaled back to unit length */
} osd_content;

typedef struct osd_texture_desc {
    uint32_t struct_size;
    osd_encoding encoding;
    osd_content content;
    uint32_t no_mipmaps;
    osd_backend backend;
    uint32_t device;
    uint32_t reserved; /* 0 */
    osd_cuda_stream stream;
    uint64_t srgb; /* not 0: a DDS file marks the colours as sRGB; for BC1, BC1a, BC2 and BC3 */
} osd_texture_desc;

typedef struct osd_texture_level { /* this layout never changes */
    uint32_t width, height;
    const uint8_t *blocks;
    uint64_t size_bytes;
} osd_texture_level;

typedef struct osd_texture_info { /* points into the texture */
    uint32_t struct_size;
    osd_block_format format;
    uint32_t level_count;
    uint32_t holds_normals;
    const osd_texture_level *levels;
    uint64_t srgb;
} osd_texture_info;

typedef struct osd_comparison_result {
    uint32_t struct_size;
    float psnr;       /* in dB, over the colour channels that the format keeps; infinite if they are exact */
    float alpha_psnr; /* NaN if it keeps no alpha */
    float degrees;    /* the mean angle between normals; NaN if it holds none */
} osd_comparison_result;

/** Compresses the host's pixels, and waits. On a GPU it takes many short launches. */
OSD_API osd_status osd_texture_create(osd_context *context, const osd_pixels *pixels, const osd_texture_desc *desc,
                                      osd_texture **out, osd_error *error);
/** Reads one two-dimensional texture from DDS. */
OSD_API osd_status osd_texture_read(osd_context *context, const char *path, osd_texture **out, osd_error *error);
OSD_API void osd_texture_destroy(osd_texture *texture);
OSD_API osd_status osd_texture_describe(const osd_texture *texture, osd_texture_info *out, osd_error *error);
/** Writes DDS, whole or not at all. */
OSD_API osd_status osd_texture_write(const osd_texture *texture, const char *path, osd_error *error);
/** Writes a level as packed RGBA. BC4 gives grey, BC5 no blue, and BC3n and CTX1 give xyz. Of `desc`, which may be
 *  NULL, it reads the backend, the device and the stream. */
OSD_API osd_status osd_texture_decode(const osd_texture *texture, uint32_t level, const osd_texture_desc *desc,
                                      uint8_t *out, size_t capacity, osd_error *error);
/** Compares level 0 with an image of its size. */
OSD_API osd_status osd_texture_compare(const osd_texture *texture, const osd_pixels *pixels, osd_comparison_result *out,
                                       osd_error *error);

#ifdef __cplusplus
}
#endif
#endif
