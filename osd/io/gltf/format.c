#include "io/gltf/format.h"

#include "base/vec.h"
#include "io/writer/writer.h"

/* The transfer function of IEC 61966-2-1. In doubles, so that each system's C library rounds to the same float. */
float osd_gltf_linear(float srgb) {
    const double c = (double)osd_clamp(srgb, 0, 1);
    return (float)(c <= 0.04045 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4));
}

float osd_gltf_srgb(float linear) {
    const double c = (double)osd_clamp(linear, 0, 1);
    return (float)(c <= 0.0031308 ? c * 12.92 : 1.055 * pow(c, 1 / 2.4) - 0.055);
}

const char *osd_gltf_image_type(osd_bytes image) {
    static const struct {
        size_t offset;
        const char *mark, *type;
    } kinds[] = {{0, "\x89PNG", "image/png"}, {0, "\xFF\xD8\xFF", "image/jpeg"}, {8, "WEBP", "image/webp"},
                 {1, "KTX 20", "image/ktx2"}, {4, "ftypavif", "image/avif"},     {0, "DDS ", "image/vnd-ms.dds"}};
    for (size_t i = 0; i < OSD_COUNT_OF(kinds); ++i) {
        const size_t length = strlen(kinds[i].mark);
        if (image.size >= kinds[i].offset + length && memcmp(image.data + kinds[i].offset, kinds[i].mark, length) == 0)
            return kinds[i].type;
    }
    return NULL;
}

osd_status osd_glb_check_size(const char *path, uint64_t size, osd_error *error) {
    if (size <= UINT32_MAX) return OSD_OK;
    return OSD_FAIL_AT(error, OSD_ERROR_LIMIT, path, 0, "a .glb file holds at most 4 GiB; write .ply instead");
}

static osd_status begin_binary(osd_draft *draft, osd_bytes json, uint64_t data_bytes, osd_error *error) {
    const uint64_t json_bytes = osd_gltf_padded(json.size);
    const uint64_t size = OSD_GLB_HEADER_BYTES + OSD_GLB_CHUNK_HEADER_BYTES + json_bytes +
                          (data_bytes != 0 ? OSD_GLB_CHUNK_HEADER_BYTES + data_bytes : 0);
    OSD_TRY(osd_glb_check_size(draft->path, size, error));
    char header[] = "glTF\2\0\0\0sizesizeJSON", data_header[] = "sizeBIN";
    osd_put_word(osd_put_word(header + 8, (uint32_t)size), (uint32_t)json_bytes);
    osd_put_word(data_header, (uint32_t)data_bytes);
    OSD_TRY(osd_draft_write(draft, header, OSD_GLB_HEADER_BYTES + OSD_GLB_CHUNK_HEADER_BYTES, error));
    OSD_TRY(osd_draft_write(draft, json.data, json.size, error));
    OSD_TRY(osd_draft_write(draft, "   ", (size_t)json_bytes - json.size, error));
    return osd_draft_write(draft, data_header, data_bytes != 0 ? OSD_GLB_CHUNK_HEADER_BYTES : 0, error);
}

#define BUFFER_END "}]}" /* closes the buffer, the list of buffers, and the root */

osd_status osd_gltf_begin(osd_draft *draft, const osd_base64 *encoder, osd_bytes json, uint64_t data_bytes,
                          osd_error *error) {
    static const char uri[] = ",\"uri\":\"data:application/octet-stream;base64,";
    if (encoder == NULL) return begin_binary(draft, json, data_bytes, error);
    if (data_bytes == 0) return osd_draft_write(draft, json.data, json.size, error);
    json.size -= strlen(BUFFER_END);
    OSD_ASSERT(memcmp(json.data + json.size, BUFFER_END, strlen(BUFFER_END)) == 0);
    OSD_TRY(osd_draft_write(draft, json.data, json.size, error));
    return osd_draft_write(draft, uri, strlen(uri), error);
}

osd_status osd_gltf_end(osd_draft *draft, const osd_base64 *encoder, uint64_t data_bytes, osd_error *error) {
    static const char end[] = "\"" BUFFER_END "\n";
    if (encoder == NULL || data_bytes == 0) return OSD_OK;
    OSD_TRY(osd_base64_finish(encoder, draft, error));
    return osd_draft_write(draft, end, strlen(end), error);
}
