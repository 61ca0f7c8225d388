/* Binary STL, which holds triangles and nothing else. */
#include "base/vec.h"
#include "io/stl/stl.h"
#include "io/writer/polygon.h"
#include "io/writer/writer.h"

#include <inttypes.h>

/* A face has fewer facets than corners. Cutting it takes three words for each facet, and two for each corner. */
enum { WORDS_OF_WORK = 5, MORE_CORNER_BYTES = 36 };
_Static_assert(OSD_STL_FACET_BYTES + 4 * WORDS_OF_WORK <= OSD_CORNER_BYTES + MORE_CORNER_BYTES,
               "a face fits its chunk");

static char *put_facet(char *out, const float *positions, const uint32_t *vertices, const uint32_t corners[3]) {
    osd_vec p[3];
    for (uint32_t i = 0; i < 3; ++i) p[i] = osd_vec_at(positions + 3 * (size_t)vertices[corners[i]]);
    const osd_vec rows[] = {osd_unit(osd_cross(osd_unit(osd_minus(p[1], p[0])), osd_unit(osd_minus(p[2], p[0])))), p[0],
                            p[1], p[2]};
    for (uint32_t i = 0; i < 4; ++i) out = osd_put_floats(out, (const float[]){rows[i].x, rows[i].y, rows[i].z}, 3);
    out[0] = out[1] = 0;
    return out + 2;
}

static char *encode_facets(const void *source, const osd_chunk *chunk) {
    const osd_writer *w = source;
    uint32_t *end = (uint32_t *)(void *)(chunk->bytes + w->chunk_bytes);
    const uint32_t *vertices = w->mesh->face_vertices + chunk->first_corner;
    char *out = chunk->bytes;
    for (uint32_t face = chunk->begin; face < chunk->end; ++face) {
        const size_t size = osd_desc_face_size(w->mesh, face);
        uint32_t *corners = end - WORDS_OF_WORK * size;
        osd_polygon_triangulate(w->mesh->positions, vertices, (uint32_t)size, corners, corners + 3 * size);
        for (size_t i = 0; i < size - 2; ++i) out = put_facet(out, w->mesh->positions, vertices, corners + 3 * i);
        vertices += size;
    }
    return out;
}

static uint64_t facet_count(const osd_writer *w) { return w->corner_count - 2 * (uint64_t)w->mesh->face_count; }

static osd_status forecast_stl(const osd_writer *w, uint64_t *bytes) {
    *bytes = 0;
    if (facet_count(w) <= UINT32_MAX) return OSD_OK;
    return OSD_FAIL_AT(w->error, OSD_ERROR_LIMIT, w->draft.path, 0, "%" PRIu64 " triangles are too many for STL",
                       facet_count(w));
}

static void warn_of_the_rest(const osd_writer *w) {
    const osd_context *context = w->pool->context;
    const osd_mesh_desc *d = w->mesh;
    for (uint32_t i = 0; i < w->attributes.count; ++i)
        osd_attribute_warn(context, w->draft.path, &w->attributes.items[i], "STL holds only triangles");
    for (uint32_t kind = 0; kind < OSD_LABEL_KINDS; ++kind)
        if (osd_labels_of(d, kind)->name_count != 0)
            osd_warn_at(context, w->draft.path, 0, "the %ss are left out: STL holds only triangles",
                        osd_label_noun(kind));
    if (d->texture_file_count != 0 || (d->material_library_count != 0 && d->materials.name_count == 0))
        osd_warn_at(context, w->draft.path, 0, "the material and texture files are left out: STL holds only triangles");
    if (d->face_count == 0 && d->vertex_count != 0)
        osd_warn_at(context, w->draft.path, 0, "the vertices are left out: STL holds only triangles");
}

static osd_status write_stl(osd_writer *w) {
    char header[OSD_STL_HEADER_BYTES] = "Binary STL, written by Osier"; /* "solid" would pass for text */
    uint64_t corner = 0, memory_bytes = 0;
    OSD_TRY(forecast_stl(w, &memory_bytes));
    OSD_TRY(osd_writer_check_polygons(w));
    osd_put_word(header + OSD_STL_TITLE_BYTES, (uint32_t)facet_count(w));
    OSD_TRY(osd_write_bytes(w, header, sizeof header));
    OSD_TRY(osd_write_faces(w, 0, w->mesh->face_count, &corner, encode_facets, w));
    warn_of_the_rest(w);
    return OSD_OK;
}

const osd_format_writer osd_stl_writer = {write_stl, forecast_stl, MORE_CORNER_BYTES};
