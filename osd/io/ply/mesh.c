/* Makes a cage of a PLY file's contents. */
#include "base/interner.h"
#include "io/ply/ply.h"
#include "io/reader/reader.h"

/* Faces list UVs by value. Those that agree at a vertex become one, so that only real seams remain. */
static bool share_uvs(const osd_ply_contents *ply, osd_pool *pool, osd_mesh_desc *desc) {
    uint32_t *corners = OSD_NEW(pool, uint32_t, ply->face_vertices.count);
    float *uvs = OSD_NEW(pool, float, ply->corner_uvs.count);
    osd_interner seen = {0};
    for (size_t i = 0; corners != NULL && uvs != NULL && i < ply->face_vertices.count; ++i) {
        const struct {
            uint32_t vertex;
            float uv[2];
        } key = {ply->face_vertices.items[i],
                 {ply->corner_uvs.items[2 * i] + 0.0f, ply->corner_uvs.items[2 * i + 1] + 0.0f}};
        corners[i] = osd_intern(&seen, pool, &key, sizeof key);
        if (corners[i] == OSD_NONE) return false;
        memcpy(uvs + 2 * (size_t)corners[i], key.uv, sizeof key.uv);
    }
    desc->face_uvs = corners;
    desc->uvs = uvs;
    desc->uv_count = seen.entries.count;
    return corners != NULL && uvs != NULL;
}

static osd_status read_ply(const osd_reading *reading, osd_mesh **out) {
    const char *path = reading->path;
    osd_pool *pool = reading->pool;
    osd_error *error = reading->error;
    osd_ply_contents ply;
    OSD_TRY(osd_ply_read(path, reading->bytes, reading->size, pool, &ply, error));
    for (uint32_t i = 0; i < ply.positions.count; ++i)
        if (!isfinite(ply.positions.items[i]))
            return OSD_FAIL_AT(error, OSD_ERROR_INPUT, path,
                               ply.vertex_lines.count != 0 ? ply.vertex_lines.items[i / 3] : 0,
                               "vertex %u is not finite, or too large for a float", i / 3);
    osd_mesh_desc desc = {.vertex_count = ply.positions.count / 3,
                          .positions = ply.positions.items,
                          .colours = ply.colours.items,
                          .face_count = ply.face_sizes.count,
                          .face_sizes = ply.face_sizes.items,
                          .face_vertices = ply.face_vertices.items};
    if (ply.corner_uvs.count != 0 && ply.corner_uvs.count == 2 * ply.face_vertices.count) {
        if (!share_uvs(&ply, pool, &desc)) return OSD_NO_MEMORY(error);
    } else if (ply.vertex_uvs.count != 0) {
        desc.uvs = ply.vertex_uvs.items;
        desc.uv_count = desc.vertex_count;
        desc.face_uvs = desc.face_vertices;
    }
    const osd_origin origin = {.file = path, .lines = {[OSD_ITEM_FACE] = ply.face_lines.items}};
    return osd_reading_finish(reading, &desc, &origin, out);
}

const osd_format_reader osd_ply_reader = {osd_is_ply, read_ply, .welds = false};
