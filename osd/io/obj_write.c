#include "io/decimal.h"
#include "io/writer.h"

typedef struct rows {
    const char *keyword;
    const float *values, *colours;
    uint32_t width;
} rows;

static char *print_floats(char *out, const float *values, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) {
        *out++ = ' ';
        out = osd_print_float(out, values[i]);
    }
    return out;
}

static char *encode_rows(const void *source, const osd_chunk *chunk) {
    const rows *r = source;
    char *out = chunk->bytes;
    for (size_t row = chunk->begin; row < chunk->end; ++row) {
        for (const char *letter = r->keyword; *letter != '\0'; ++letter) *out++ = *letter;
        out = print_floats(out, r->values + row * r->width, r->width);
        if (r->colours != NULL) out = print_floats(out, r->colours + 3 * row, 3);
        *out++ = '\n';
    }
    return out;
}

static char *encode_faces(const void *source, const osd_chunk *chunk) {
    const osd_mesh_desc *mesh = source;
    char *out = chunk->bytes;
    size_t corner = (size_t)chunk->first_corner;
    for (uint32_t face = chunk->begin; face < chunk->end; ++face) {
        *out++ = 'f';
        for (const size_t end = corner + osd_desc_face_size(mesh, face); corner < end; ++corner) {
            *out++ = ' ';
            out = osd_print_index(out, mesh->face_vertices[corner] + 1);
            if (mesh->face_uvs != NULL || mesh->face_normals != NULL) *out++ = '/';
            if (mesh->face_uvs != NULL) out = osd_print_index(out, mesh->face_uvs[corner] + 1);
            if (mesh->face_normals == NULL) continue;
            *out++ = '/';
            out = osd_print_index(out, mesh->face_normals[corner] + 1);
        }
        *out++ = '\n';
    }
    return out;
}

osd_status osd_write_obj(osd_writer *w) {
    static const char *const keywords[] = {"o", "g", "usemtl"};
    const osd_mesh_desc *mesh = w->mesh;
    for (uint32_t i = 0; i < mesh->material_library_count; ++i) {
        OSD_TRY(osd_write_text(w, "mtllib "));
        OSD_TRY(osd_write_name(w, mesh->material_libraries[i]));
    }
    OSD_TRY(osd_write_rows(w, mesh->vertex_count, encode_rows, &(rows){"v", mesh->positions, mesh->colours, 3}));
    if (mesh->face_uvs != NULL)
        OSD_TRY(osd_write_rows(w, mesh->uv_count, encode_rows, &(rows){"vt", mesh->uvs, NULL, 2}));
    if (mesh->face_normals != NULL)
        OSD_TRY(osd_write_rows(w, (uint32_t)mesh->normal_count, encode_rows, &(rows){"vn", mesh->normals, NULL, 3}));
    osd_face_names current = {{OSD_NONE, OSD_NONE, OSD_NONE}};
    uint64_t corner = 0;
    for (uint32_t face = 0, end = 0; face < mesh->face_count; face = end) {
        const osd_face_names names = osd_names_of_face(mesh, face);
        for (uint32_t kind = 0; kind < 3; ++kind) {
            if (names.of[kind] == current.of[kind]) continue;
            OSD_TRY(osd_write_text(w, "%s ", keywords[kind]));
            OSD_TRY(
                osd_write_name(w, names.of[kind] != OSD_NONE ? osd_labels_of(mesh, kind)->names[names.of[kind]] : ""));
        }
        current = names;
        end = osd_end_of_names(mesh, face);
        OSD_TRY(osd_write_faces(w, face, end, &corner, encode_faces, mesh));
    }
    return OSD_OK;
}
