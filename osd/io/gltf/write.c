/* glTF 2.0. Vertices and triangles are made as they are written, so the file is never in memory. */
#include "base/vec.h"
#include "io/gltf/layout.h"
#include "io/writer/polygon.h"

enum { LONGEST_STRIDE = 252, TRIANGLE_BYTES = 12 }; /* from the specification */

enum { BYTES_FOR_A_NAME = 2048 }; /* about 600 of JSON for its primitive, in a list that doubles */

/* glTF counts v from the top of the image. Its colours are linear, and stay within 0 and 1, as their alpha does. */
static char *put_value(const osd_gltf_layout *g, char *out, const osd_attribute *a, const float *value) {
    if (a->role == OSD_ROLE_UV) return osd_put_floats(out, (const float[]){value[0], 1 - value[1]}, 2);
    if (a->role != OSD_ROLE_COLOUR && a != g->alpha) return osd_put_floats(out, value, a->width);
    for (uint32_t c = 0; c < a->width; ++c) {
        const float part = c == 3 || a == g->alpha ? osd_clamp(value[c], 0, 1) : osd_gltf_linear(value[c]);
        out = osd_put_floats(out, &part, 1);
    }
    return out;
}

static char *encode_vertices(const void *source, const osd_chunk *chunk) {
    const osd_gltf_layout *g = source;
    const osd_vertex_table *t = &g->table;
    char *out = chunk->bytes;
    for (uint32_t place = chunk->begin; place < chunk->end; ++place) {
        const uint32_t vertex = osd_gltf_whole_vertex(g, place);
        out = osd_put_floats(out, g->writer->mesh->positions + 3 * (size_t)osd_whole_position(&t->whole, vertex), 3);
        for (const osd_vertex_column *column = t->columns; column < t->columns + t->column_count; ++column)
            out = put_value(g, out, column->attribute, osd_column_value(t, column, vertex));
    }
    return out;
}

typedef struct triangle_source {
    const osd_gltf_layout *layout;
    uint32_t first_vertex; /* of the primitive, from which its indices count */
} triangle_source;

/* Triangles take a third of a chunk at most, so its end has room for one face's work: three words for each of its
 * triangles, and two for each corner. */
static char *encode_triangles(const void *source, const osd_chunk *chunk) {
    const triangle_source *s = source;
    const osd_gltf_layout *g = s->layout;
    const osd_mesh_desc *mesh = g->writer->mesh;
    uint32_t *end = (uint32_t *)(void *)(chunk->bytes + g->writer->chunk_bytes);
    char *out = chunk->bytes;
    size_t first = (size_t)chunk->first_corner;
    for (uint32_t face = chunk->begin; face < chunk->end; ++face) {
        const size_t size = osd_desc_face_size(mesh, face);
        uint32_t *corners = end - 5 * size, *scratch = end - 2 * size;
        osd_polygon_triangulate(mesh->positions, mesh->face_vertices + first, (uint32_t)size, corners, scratch);
        for (size_t i = 0; i < size; ++i) {
            const uint32_t vertex = osd_whole_vertex_at(&g->table.whole, first++);
            scratch[i] = g->places != NULL ? g->places[vertex] - s->first_vertex : vertex;
        }
        for (size_t i = 0; i < 3 * (size - 2); ++i) out = osd_put_word(out, scratch[corners[i]]);
    }
    return out;
}

static osd_status write_vertices(osd_gltf_layout *g, osd_gltf_primitive *p, uint32_t count) {
    (void)p;
    return osd_write_rows(g->writer, count, encode_vertices, g);
}

static osd_status write_triangles(osd_gltf_layout *g, osd_gltf_primitive *p) {
    OSD_TRY(osd_gltf_place(g, p, NULL));
    const triangle_source source = {g, p->first_vertex};
    for (const osd_gltf_run *run = g->runs.items + p->first_run; run < g->runs.items + p->first_run + p->run_count;
         ++run) {
        uint64_t corner = run->first_corner;
        OSD_TRY(osd_write_faces(g->writer, run->begin, run->end, &corner, encode_triangles, &source));
    }
    return OSD_OK;
}

static uint64_t stride_of(const osd_writer *w) {
    uint64_t floats = 3;
    for (uint32_t i = 0; i < w->attributes.count; ++i)
        if (w->attributes.items[i].domain != OSD_DOMAIN_FACE) floats += w->attributes.items[i].width;
    return sizeof(float) * floats;
}

static uint64_t triangle_count(const osd_writer *w) { return w->corner_count - 2 * (uint64_t)w->mesh->face_count; }

/* With several names there may be several primitives, which leave out the vertices that no face uses. A closed mesh has
 * half as many vertices as triangles, and an open one more. */
static osd_status forecast_glb(const osd_writer *w, uint64_t *bytes) {
    const osd_mesh_desc *d = w->mesh;
    const bool several = d->objects.name_count > 1 || d->groups.name_count > 1 || d->materials.name_count > 1;
    const uint64_t least = several && triangle_count(w) / 2 < d->vertex_count ? triangle_count(w) / 2 : d->vertex_count;
    uint64_t most = 0;
    *bytes = osd_vertex_table_bytes(w, &most);
    if (several)
        *bytes += sizeof(uint32_t) * (most + OSD_GLTF_BATCH) +
                  BYTES_FOR_A_NAME * (d->objects.name_count + d->groups.name_count + d->materials.name_count);
    if (stride_of(w) > LONGEST_STRIDE)
        return OSD_FAIL_AT(w->error, OSD_ERROR_LIMIT, w->draft.path, 0,
                           "a vertex of a .glb file holds at most %d floats; write .ply instead", LONGEST_STRIDE / 4);
    return osd_glb_check_size(w->draft.path, least * stride_of(w) + TRIANGLE_BYTES * triangle_count(w), w->error);
}

/* Moves OSD_ALPHA's column to just after the first colour's, of which glTF wants it as a part. */
static void join_alpha(osd_gltf_layout *g) {
    osd_vertex_column *columns = g->table.columns;
    const uint32_t count = g->table.column_count;
    uint32_t colour = 0, alpha = 0;
    while (colour < count && columns[colour].attribute->role != OSD_ROLE_COLOUR) ++colour;
    while (alpha < count && !osd_attribute_is(columns[alpha].attribute, OSD_ALPHA)) ++alpha;
    if (colour == count || alpha == count || columns[colour].attribute->width != 3 ||
        columns[alpha].attribute->width != 1)
        return;
    const osd_vertex_column moved = columns[alpha];
    for (; alpha < colour; ++alpha) columns[alpha] = columns[alpha + 1];
    for (; alpha > colour + 1; --alpha) columns[alpha] = columns[alpha - 1];
    columns[alpha] = moved, g->alpha = moved.attribute;
}

static osd_status write_chunks(osd_gltf_layout *g) {
    osd_writer *w = g->writer;
    const uint64_t vertex_bytes = (uint64_t)g->vertex_count * g->stride,
                   index_bytes = TRIANGLE_BYTES * triangle_count(w);
    uint64_t data_bytes = vertex_bytes + index_bytes;
    for (uint32_t i = 0; i < g->materials.images.count; ++i)
        data_bytes += osd_gltf_padded(g->materials.images.items[i].size);
    osd_json json = {.pool = w->pool};
    osd_gltf_describe(g, vertex_bytes, index_bytes, &json);
    if (json.failed) return OSD_NO_MEMORY(w->error);
    OSD_TRY(osd_gltf_begin(&w->draft, w->base64, (osd_bytes){json.text.items, json.text.count}, data_bytes, w->error));
    for (uint32_t i = 0; i < g->primitives.count; ++i)
        OSD_TRY(osd_gltf_place(g, &g->primitives.items[i], write_vertices));
    for (uint32_t i = 0; i < g->primitives.count; ++i) OSD_TRY(write_triangles(g, &g->primitives.items[i]));
    for (uint32_t i = 0; i < g->materials.images.count; ++i) {
        const osd_bytes image = g->materials.images.items[i];
        OSD_TRY(osd_write_bytes(w, image.data, image.size));
        OSD_TRY(osd_write_bytes(w, "\0\0\0", (size_t)osd_gltf_padded(image.size) - image.size));
    }
    OSD_TRY(osd_writer_flush(w));
    return osd_gltf_end(&w->draft, w->base64, data_bytes, w->error);
}

static osd_status write_glb(osd_writer *w) {
    uint64_t memory_bytes = 0;
    OSD_TRY(forecast_glb(w, &memory_bytes));
    OSD_TRY(osd_writer_check_polygons(w));
    osd_gltf_layout g = {.writer = w, .stride = (uint32_t)stride_of(w)};
    OSD_TRY(osd_vertex_table_make(w, true, &g.table));
    join_alpha(&g);
    if (!osd_gltf_lay_out(&g)) return OSD_NO_MEMORY(w->error);
    /* glTF's own default material is a metal, so faces with no material get a plain one. */
    bool has_unnamed = false;
    for (uint32_t i = 0; i < g.primitives.count; ++i)
        has_unnamed = has_unnamed || g.primitives.items[i].names.of[OSD_LABEL_MATERIAL] == OSD_NONE;
    if (g.primitives.count != 0) OSD_TRY(osd_gltf_materials_make(w, has_unnamed, &g.materials));
    OSD_TRY(write_chunks(&g));
    for (const osd_attribute *a = w->attributes.items; a < w->attributes.items + w->attributes.count; ++a)
        if (a->domain == OSD_DOMAIN_FACE)
            osd_attribute_warn(w->pool->context, w->draft.path, a, "glTF has no values for faces; write .ply");
    return OSD_OK;
}

static osd_status write_text(osd_writer *w) {
    osd_base64 encoder = {0};
    w->base64 = &encoder;
    const osd_status status = write_glb(w);
    w->base64 = NULL;
    return status;
}

const osd_format_writer osd_glb_writer = {write_glb, .forecast = forecast_glb};
const osd_format_writer osd_gltf_writer = {write_text, .forecast = forecast_glb};
