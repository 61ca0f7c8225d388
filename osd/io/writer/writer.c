#include "io/writer/writer.h"

#include "io/writer/polygon.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A chunk is filled to about CHUNK_BYTES at most; it ends at the first face that brings it to `chunk_corners`. */
enum { CHUNK_BYTES = OSD_CORNER_BYTES << 15, PENDING_BYTES = 1 << 16 };
enum {
    MOST_FULL_CHUNKS = 4
}; /* more threads share that much memory, so that a job's peak hardly depends on the machine */

osd_status osd_writer_flush(osd_writer *w) {
    const size_t size = w->pending_size;
    w->pending_size = 0;
    return osd_base64_write(w->base64, &w->draft, w->pending, size, w->error);
}

osd_status osd_write_bytes(osd_writer *w, const char *bytes, size_t size) {
    if (size > PENDING_BYTES - w->pending_size) OSD_TRY(osd_writer_flush(w));
    if (size >= PENDING_BYTES) return osd_base64_write(w->base64, &w->draft, bytes, size, w->error);
    memcpy(w->pending + w->pending_size, bytes, size);
    w->pending_size += size;
    return OSD_OK;
}

osd_status osd_write_text(osd_writer *w, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return osd_write_bytes(w, text, strlen(text));
}

osd_status osd_write_text_of_name(osd_writer *w, const char *name) {
    for (; *name != '\0'; ++name) {
        const bool joins = *name == '\\' && (name[1 + strspn(name + 1, " ")] == '\0');
        OSD_TRY(osd_write_bytes(w, (unsigned char)*name < ' ' || *name == 0x7F || joins ? "_" : name, 1));
    }
    return OSD_OK;
}

osd_status osd_write_name(osd_writer *w, const char *name) {
    OSD_TRY(osd_write_text_of_name(w, name));
    return osd_write_bytes(w, "\n", 1);
}

char *osd_put_floats(char *out, const float *values, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) {
        uint32_t word = 0;
        memcpy(&word, &values[i], sizeof word);
        out = osd_put_word(out, word);
    }
    return out;
}

typedef struct section {
    osd_writer *writer;
    osd_encoder *encode;
    const void *source;
} section;

static void encode_chunks(void *argument, uint32_t begin, uint32_t end) {
    const section *s = argument;
    for (osd_chunk *c = s->writer->chunks + begin; c < s->writer->chunks + end; ++c) {
        c->size = (size_t)(s->encode(s->source, c) - c->bytes);
        OSD_ASSERT(c->size <= s->writer->chunk_bytes);
    }
}

/* Without `corner`, the items are rows. */
static osd_status write_section(section s, uint32_t next, uint32_t end, uint64_t *corner) {
    osd_writer *w = s.writer;
    uint64_t expected = (uint64_t)w->mesh->vertex_count + w->mesh->face_count;
    for (uint32_t i = 0; i < w->attributes.count; ++i)
        if (w->attributes.items[i].domain == OSD_DOMAIN_CORNER) expected += w->attributes.items[i].value_count;
    while (next < end) {
        if (!osd_progress_at(w->pool->progress, fminf(1, (float)w->items_done / (float)(expected + 1))))
            return OSD_CANCELLED(w->error);
        uint32_t count = 0;
        for (; count < w->chunk_count && next < end; ++count) {
            osd_chunk *c = &w->chunks[count];
            c->begin = next;
            c->first_corner = corner != NULL ? *corner : 0;
            if (corner == NULL) next += osd_min(w->chunk_rows, end - next);
            while (corner != NULL && next < end && *corner < c->first_corner + w->chunk_corners)
                *corner += osd_desc_face_size(w->mesh, next++);
            c->end = next;
            w->items_done += c->end - c->begin;
        }
        osd_parallel_for(w->pool->context, count, 1, encode_chunks, &s);
        for (uint32_t i = 0; i < count; ++i) OSD_TRY(osd_write_bytes(w, w->chunks[i].bytes, w->chunks[i].size));
    }
    return OSD_OK;
}

osd_status osd_write_rows(osd_writer *w, uint32_t count, osd_encoder *encode, const void *source) {
    return write_section((section){w, encode, source}, 0, count, NULL);
}

osd_status osd_write_faces(osd_writer *w, uint32_t begin, uint32_t end, uint64_t *corner, osd_encoder *encode,
                           const void *source) {
    return write_section((section){w, encode, source}, begin, end, corner);
}

uint64_t osd_writer_size_chunks(osd_writer *w, const osd_context *context) {
    uint32_t more = w->more_corner_bytes;
    for (uint32_t i = 0; i < w->attributes.count; ++i)
        if (!osd_attribute_has_fields(&w->attributes.items[i])) more += 4 * (w->attributes.items[i].width + 1);
    w->chunk_count = osd_min(OSD_MOST_CHUNKS, osd_context_thread_count(context));
    w->chunk_corners = osd_divide_up(CHUNK_BYTES * osd_min(w->chunk_count, MOST_FULL_CHUNKS) / w->chunk_count,
                                     OSD_CORNER_BYTES + more);
    w->chunk_bytes = ((uint64_t)w->chunk_corners + osd_max(w->largest_face, 4)) * (OSD_CORNER_BYTES + more);
    w->chunk_rows = (uint32_t)(w->chunk_bytes / (OSD_ROW_BYTES + more));
    return w->chunk_count * w->chunk_bytes + PENDING_BYTES;
}

osd_status osd_writer_run(osd_writer *w, const char *path, osd_status (*contents)(osd_writer *writer)) {
    for (uint32_t face = 0; face < w->mesh->face_count; ++face)
        w->largest_face = osd_max(w->largest_face, osd_desc_face_size(w->mesh, face));
    osd_writer_size_chunks(w, w->pool->context);
    for (uint32_t i = 0; i < w->chunk_count; ++i) {
        w->chunks[i].bytes = OSD_NEW(w->pool, char, w->chunk_bytes);
        if (w->chunks[i].bytes == NULL) return OSD_NO_MEMORY(w->error);
    }
    w->pending = OSD_NEW(w->pool, char, PENDING_BYTES);
    if (w->pending == NULL) return OSD_NO_MEMORY(w->error);
    OSD_TRY(osd_draft_open(&w->draft, path, w->pool, w->error));
    osd_progress progress = {w->pool->context, OSD_STAGE_WRITING, .to = 1};
    w->pool->progress = &progress;
    osd_status status = contents(w);
    if (progress.cancelled) status = OSD_CANCELLED(w->error);
    w->pool->progress = NULL;
    return osd_draft_close(&w->draft, status == OSD_OK ? osd_writer_flush(w) : status, w->error);
}

osd_status osd_writer_check_polygons(const osd_writer *w) {
    const uint32_t *vertices = w->mesh->face_vertices;
    for (uint32_t face = 0; w->largest_face > OSD_MOST_CONCAVE_CORNERS && face < w->mesh->face_count; ++face) {
        const uint32_t size = osd_desc_face_size(w->mesh, face);
        if (size > OSD_MOST_CONCAVE_CORNERS && !osd_polygon_is_fan(w->mesh->positions, vertices, size))
            return OSD_FAIL_AT(w->error, OSD_ERROR_LIMIT, w->draft.path, 0,
                               "face %u is concave, and its %u corners are past the limit of %d; write .ply instead",
                               face, size, OSD_MOST_CONCAVE_CORNERS);
        vertices += size;
    }
    return OSD_OK;
}

osd_face_names osd_names_of_face(const osd_mesh_desc *mesh, uint32_t face) {
    osd_face_names names;
    for (uint32_t kind = 0; kind < 3; ++kind) {
        const osd_labels *labels = osd_labels_of(mesh, kind);
        names.of[kind] = labels->name_count != 0 ? labels->faces[face] : OSD_NONE;
    }
    return names;
}

uint32_t osd_end_of_names(const osd_mesh_desc *mesh, uint32_t face) {
    const osd_face_names first = osd_names_of_face(mesh, face);
    while (++face < mesh->face_count) {
        const osd_face_names next = osd_names_of_face(mesh, face);
        if (next.of[0] != first.of[0] || next.of[1] != first.of[1] || next.of[2] != first.of[2]) break;
    }
    return face;
}
