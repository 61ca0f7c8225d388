/* What the specification of glTF 2.0 fixes, for the reader and both writers. */
#ifndef OSD_IO_GLTF_FORMAT_H
#define OSD_IO_GLTF_FORMAT_H

#include "io/file/base64.h"
#include "io/link/link.h"

typedef enum osd_gltf_component {
    OSD_GLTF_BYTE = 5120,
    OSD_GLTF_UNSIGNED_BYTE = 5121,
    OSD_GLTF_SHORT = 5122,
    OSD_GLTF_UNSIGNED_SHORT = 5123,
    OSD_GLTF_UNSIGNED_INT = 5125,
    OSD_GLTF_FLOAT = 5126
} osd_gltf_component;

enum { OSD_GLTF_VERTEX_BUFFER = 34962, OSD_GLTF_INDEX_BUFFER = 34963 }; /* a buffer view's target */
enum { OSD_GLTF_WIDEST_VECTOR = 4 };
enum { OSD_GLB_HEADER_BYTES = 12, OSD_GLB_CHUNK_HEADER_BYTES = 8 };

static inline const char *osd_gltf_type_name(uint32_t width) {
    return width == 1 ? "SCALAR" : width == 2 ? "VEC2" : width == 3 ? "VEC3" : "VEC4";
}

/* A mesh's colours are sRGB, and glTF's are linear; both stay within 0 and 1. */
float osd_gltf_linear(float srgb);
float osd_gltf_srgb(float linear);

/* Little-endian, of 1 to 4 bytes. */
static inline uint32_t osd_gltf_unsigned_at(const char *bytes, uint32_t size) {
    uint32_t word = 0;
    for (uint32_t i = 0; i < size; ++i) word |= (uint32_t)(unsigned char)bytes[i] << 8 * i;
    return word;
}

/* Chunks and buffer views start at multiples of 4 bytes. */
static inline uint64_t osd_gltf_padded(uint64_t size) { return (size + 3) / 4 * 4; }

/* "image/png" or "image/jpeg", which every reader takes; a type that needs an extension; or NULL. */
const char *osd_gltf_image_type(osd_bytes image);

/* Fails for a file that is too large for the format. */
osd_status osd_glb_check_size(const char *path, uint64_t size, osd_error *error);
/* These write all that comes before and after the buffer's data, of which there is a multiple of 4 bytes. If there is
 * any, the JSON ends with that buffer. With an encoder the file is a .gltf, and without one a .glb. */
osd_status osd_gltf_begin(osd_draft *draft, const osd_base64 *encoder, osd_bytes json, uint64_t data_bytes,
                          osd_error *error);
osd_status osd_gltf_end(osd_draft *draft, const osd_base64 *encoder, uint64_t data_bytes, osd_error *error);

#endif
