#include "io/text/decimal.h"
#include "io/writer/writer.h"

typedef struct rows {
    const char *keyword;
    const float *values, *colours;
    uint32_t width;
    const double *doubles; /* in place of the values, or NULL */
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
        if (r->doubles == NULL) out = print_floats(out, r->values + row * r->width, r->width);
        for (size_t c = 0; r->doubles != NULL && c < r->width; ++c) {
            *out++ = ' ';
            out = osd_print_coordinate(out, r->doubles[row * r->width + c], r->values[row * r->width + c]);
        }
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

osd_status osd_write_float(osd_writer *w, float value) {
    char digits[OSD_FLOAT_CHARS];
    if (!isfinite(value))
        return OSD_FAIL_AT(w->error, OSD_ERROR_INPUT, w->draft.path, 0, "not written, since a number is not finite");
    return osd_write_bytes(w, digits, (size_t)(osd_print_float(digits, value) - digits));
}

osd_status osd_write_sharpness(osd_writer *w, const osd_mesh_desc *d, const char *line_end) {
    for (uint32_t i = 0; i < d->crease_count; ++i) {
        OSD_TRY(osd_write_text(w, "t crease 2/1/0 %u %u ", d->creases[i].from, d->creases[i].to));
        OSD_TRY(osd_write_float(w, fminf(d->creases[i].sharpness, OSD_SHARP)));
        OSD_TRY(osd_write_text(w, "%s", line_end));
    }
    for (uint32_t i = 0; i < d->sharp_vertex_count; ++i) {
        OSD_TRY(osd_write_text(w, "t corner 1/1/0 %u ", d->sharp_vertices[i].vertex));
        OSD_TRY(osd_write_float(w, fminf(d->sharp_vertices[i].sharpness, OSD_SHARP)));
        OSD_TRY(osd_write_text(w, "%s", line_end));
    }
    return OSD_OK;
}

osd_status osd_write_rules(osd_writer *w, const osd_mesh_desc *d, bool defaults, const char *line_end) {
    static const char *const schemes[] = {"catmark", "loop", "bilinear"};
    const bool corner = d->boundary == OSD_BOUNDARY_CORNER, chaikin = d->creasing == OSD_CREASING_CHAIKIN,
               smooth = d->triangles == OSD_TRIANGLES_SMOOTH;
    if (d->has_scheme != 0 && (uint32_t)d->scheme < OSD_COUNT_OF(schemes))
        OSD_TRY(osd_write_text(w, "t scheme 0/0/1 %s%s", schemes[d->scheme], line_end));
    if (d->boundary == OSD_BOUNDARY_NONE || corner || (defaults && d->boundary == OSD_BOUNDARY_EDGE))
        OSD_TRY(osd_write_text(w, "t interpolateboundary 1/0/0 %d%s", d->boundary == OSD_BOUNDARY_EDGE ? 2 : corner,
                               line_end));
    if (chaikin || (defaults && d->creasing == OSD_CREASING_UNIFORM))
        OSD_TRY(osd_write_text(w, "t creasemethod 0/0/1 %s%s", chaikin ? "chaikin" : "normal", line_end));
    if (smooth || (defaults && d->triangles == OSD_TRIANGLES_CATMARK))
        OSD_TRY(osd_write_text(w, "t smoothtriangles 0/0/1 %s%s", smooth ? "smooth" : "catmark", line_end));
    return OSD_OK;
}

static osd_status write_tags(osd_writer *w) {
    const osd_mesh_desc *d = w->mesh;
    OSD_TRY(osd_write_rules(w, d, false, "\n"));
    if (d->uv_interpolation >= OSD_UV_NONE && d->uv_interpolation < OSD_UV_ALL)
        OSD_TRY(
            osd_write_text(w, "t facevaryinginterpolateboundary 1/0/0 %d\n", (int)d->uv_interpolation - OSD_UV_NONE));
    for (uint32_t i = 0; i < d->hole_count; ++i) OSD_TRY(osd_write_text(w, "t hole 1/0/0 %u\n", d->holes[i]));
    return osd_write_sharpness(w, d, "\n");
}

/* Each vertex takes the colour of its last corner. One in no face is black. */
static const float *colours_of_vertices(const osd_writer *w, const osd_attribute *a) {
    float *colours = OSD_NEW_ZEROED(w->pool, float, 3 * (uint64_t)w->mesh->vertex_count);
    for (size_t corner = 0; colours != NULL && corner < w->corner_count; ++corner)
        memcpy(colours + 3 * (size_t)w->mesh->face_vertices[corner], a->values + (size_t)a->indices[corner] * a->width,
               3 * sizeof(float));
    return colours;
}

static void warn_of_the_rest(const osd_writer *w, const osd_attribute *seamed) {
    const osd_mesh_desc *mesh = w->mesh;
    for (const osd_attribute *a = mesh->attributes; a != NULL && a < mesh->attributes + mesh->attribute_count; ++a)
        if (a == seamed)
            osd_warn_at(w->pool->context, w->draft.path, 0,
                        "the seams in the colours are left out: OBJ has one for each vertex; write .ply or .glb");
        else
            osd_attribute_warn(w->pool->context, w->draft.path, a,
                               a->domain == OSD_DOMAIN_FACE ? "OBJ has no place for it; write .ply"
                                                            : "OBJ has no place for it; write .ply or .glb");
    for (uint64_t i = 0; i < mesh->texture_file_count; ++i)
        osd_warn_at(w->pool->context, w->draft.path, 0,
                    "the texture '%.200s' is left out: OBJ would need a material file; write .ply or .glb",
                    mesh->texture_files[i]);
}

static osd_status write_obj(osd_writer *w) {
    static const char *const keywords[] = {"o", "g", "usemtl"};
    const osd_mesh_desc *mesh = w->mesh;
    const float *colours = mesh->colours;
    const osd_attribute *seamed = colours == NULL ? osd_attributes_find(w->attributes, OSD_CORNER_COLOUR) : NULL;
    if (seamed != NULL && (seamed->role != OSD_ROLE_COLOUR || seamed->domain != OSD_DOMAIN_CORNER)) seamed = NULL;
    if (seamed != NULL && (colours = colours_of_vertices(w, seamed)) == NULL) return OSD_NO_MEMORY(w->error);
    OSD_TRY(osd_write_links(w, "mtllib", mesh->material_libraries, mesh->material_library_count));
    OSD_TRY(osd_write_rows(w, mesh->vertex_count, encode_rows,
                           &(rows){"v", mesh->positions, colours, 3, mesh->double_positions}));
    if (mesh->face_uvs != NULL)
        OSD_TRY(osd_write_rows(w, mesh->uv_count, encode_rows, &(rows){"vt", mesh->uvs, NULL, 2, NULL}));
    if (mesh->face_normals != NULL)
        OSD_TRY(
            osd_write_rows(w, (uint32_t)mesh->normal_count, encode_rows, &(rows){"vn", mesh->normals, NULL, 3, NULL}));
    /* Without a group, Blender takes the faces for flat, and gives each its own tangents. The normals still hold. */
    if (mesh->face_normals != NULL) OSD_TRY(osd_write_text(w, "s 1\n"));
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
    warn_of_the_rest(w, seamed);
    return write_tags(w);
}

static osd_status forecast_obj(const osd_writer *w, uint64_t *bytes) {
    const bool has_seams = osd_attributes_find(w->attributes, OSD_CORNER_COLOUR) != NULL;
    *bytes = has_seams ? 3 * sizeof(float) * (uint64_t)w->mesh->vertex_count : 0;
    return OSD_OK;
}

const osd_format_writer osd_obj_writer = {write_obj, .forecast = forecast_obj};
