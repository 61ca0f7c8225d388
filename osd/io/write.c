/* Writes OBJ and binary PLY. Threads encode a batch of chunks side by side, and the chunks go out in order. */
#include "io/decimal.h"
#include "io/file.h"
#include "topology/mesh.h"

#include <stdio.h>
#include <string.h>

/* A chunk ends at the first face that brings it to CHUNK_NUMBERS indices. */
enum { CHUNK_NUMBERS = 1 << 16, CHUNK_VERTICES = CHUNK_NUMBERS / 4, MOST_CHUNKS = 16 };

typedef struct chunk {
    uint32_t begin, end; /* vertices or faces */
    uint64_t first_index;
    char *bytes;
    size_t size;
} chunk;

typedef struct writer {
    const osd_mesh_desc *mesh;
    osd_format format;
    uint32_t largest_face;
    bool at_faces;
    uint32_t chunk_count;
    chunk chunks[MOST_CHUNKS];
} writer;

static char *put_word(char *out, uint32_t word) {
    for (uint32_t i = 0; i < 4; ++i) out[i] = (char)(word >> 8 * i & 0xFF);
    return out + 4;
}

static char *encode_vertices(const writer *w, const chunk *c) {
    char *out = c->bytes;
    for (size_t i = 3 * (size_t)c->begin; i < 3 * (size_t)c->end; i += 3) {
        const float *position = w->mesh->positions + i;
        if (w->format == OSD_FORMAT_PLY) {
            uint32_t words[3];
            memcpy(words, position, sizeof words);
            out = put_word(put_word(put_word(out, words[0]), words[1]), words[2]);
            continue;
        }
        *out++ = 'v';
        for (size_t axis = 0; axis < 3; ++axis) {
            *out++ = ' ';
            out = osd_print_float(out, position[axis]);
        }
        *out++ = '\n';
    }
    return out;
}

static char *encode_faces(const writer *w, const chunk *c) {
    char *out = c->bytes;
    const uint32_t *index = w->mesh->face_vertices + c->first_index;
    for (uint32_t face = c->begin; face < c->end; ++face) {
        const uint32_t size = osd_desc_face_size(w->mesh, face);
        if (w->format == OSD_FORMAT_PLY) {
            if (w->largest_face > UINT8_MAX)
                out = put_word(out, size);
            else
                *out++ = (char)size;
            for (uint32_t i = 0; i < size; ++i) out = put_word(out, *index++);
            continue;
        }
        *out++ = 'f';
        for (uint32_t i = 0; i < size; ++i) {
            *out++ = ' ';
            out = osd_print_index(out, *index++ + 1);
        }
        *out++ = '\n';
    }
    return out;
}

static void encode_chunks(void *argument, uint32_t begin, uint32_t end) {
    writer *w = argument;
    for (chunk *c = w->chunks + begin; c < w->chunks + end; ++c)
        c->size = (size_t)((w->at_faces ? encode_faces(w, c) : encode_vertices(w, c)) - c->bytes);
}

static osd_status write_section(writer *w, osd_context *context, osd_draft *draft, osd_error *error) {
    const uint32_t total = w->at_faces ? w->mesh->face_count : w->mesh->vertex_count;
    uint64_t index = 0;
    for (uint32_t next = 0; next < total;) {
        uint32_t count = 0;
        for (; count < w->chunk_count && next < total; ++count) {
            chunk *c = &w->chunks[count];
            c->begin = next;
            c->first_index = index;
            if (!w->at_faces) next += osd_min(CHUNK_VERTICES, total - next);
            while (w->at_faces && next < total && index < c->first_index + CHUNK_NUMBERS)
                index += osd_desc_face_size(w->mesh, next++);
            c->end = next;
        }
        osd_parallel_for(context, count, 1, encode_chunks, w);
        for (uint32_t i = 0; i < count; ++i)
            OSD_TRY(osd_draft_write(draft, w->chunks[i].bytes, w->chunks[i].size, error));
    }
    return OSD_OK;
}

static osd_status write_contents(writer *w, osd_context *context, osd_draft *draft, osd_error *error) {
    char header[320];
    const int size =
        snprintf(header, sizeof header,
                 "ply\nformat binary_little_endian 1.0\n"
                 "element vertex %u\nproperty float x\nproperty float y\nproperty float z\n"
                 "element face %u\nproperty list %s int vertex_indices\nend_header\n",
                 w->mesh->vertex_count, w->mesh->face_count, w->largest_face > UINT8_MAX ? "int" : "uchar");
    if (w->format == OSD_FORMAT_PLY) OSD_TRY(osd_draft_write(draft, header, (size_t)size, error));
    OSD_TRY(write_section(w, context, draft, error));
    w->at_faces = true;
    return write_section(w, context, draft, error);
}

static osd_status write_file(writer *w, const char *path, osd_pool *pool, osd_error *error) {
    for (uint32_t face = 0; face < w->mesh->face_count; ++face)
        w->largest_face = osd_max(w->largest_face, osd_desc_face_size(w->mesh, face));
    w->chunk_count = osd_min(MOST_CHUNKS, osd_context_thread_count(pool->context));
    for (uint32_t i = 0; i < w->chunk_count; ++i) {
        /* A number's room covers its separator, and its share of the line's keyword and end. */
        w->chunks[i].bytes = OSD_NEW(pool, char, ((uint64_t)CHUNK_NUMBERS + w->largest_face) * OSD_FLOAT_CHARS);
        if (w->chunks[i].bytes == NULL) return OSD_NO_MEMORY(error);
    }
    osd_draft draft;
    OSD_TRY(osd_draft_open(&draft, path, pool, error));
    return osd_draft_close(&draft, write_contents(w, pool->context, &draft, error), error);
}

osd_status osd_file_write(osd_context *context, const char *path, osd_format format, const osd_mesh_desc *mesh,
                          osd_error *error) {
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(path, error);
    osd_mesh_desc desc;
    OSD_TRY(OSD_STRUCT_READ(osd_mesh_desc, materials, &desc, mesh, error));
    OSD_REQUIRE(desc.positions, error);
    if ((uint32_t)format > OSD_FORMAT_PLY) return OSD_FAIL(error, OSD_ERROR_INPUT, "the format is unknown");
    if (osd_max(desc.vertex_count, desc.face_count) > OSD_MAX_ELEMENTS)
        return OSD_FAIL_AT(error, OSD_ERROR_LIMIT, path, 0, "the limit is %u vertices and as many faces",
                           OSD_MAX_ELEMENTS);
    uint64_t corner_count = 0;
    OSD_TRY(osd_faces_check(&desc, &(osd_origin){.file = path}, &corner_count, error));
    for (size_t i = 0; i < 3 * (size_t)desc.vertex_count; ++i)
        if (!isfinite(desc.positions[i]))
            return OSD_FAIL_AT(error, OSD_ERROR_INPUT, path, 0,
                               "not written, since vertex %zu is NaN or too large for a float", i / 3);
    osd_pool pool = {.context = context};
    const osd_status status = write_file(&(writer){.mesh = &desc, .format = format}, path, &pool, error);
    osd_pool_free(pool);
    return status;
}
