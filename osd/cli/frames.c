#include "frames.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

typedef struct slot {
    const char *begin, *end;
    int width;
} slot;

bool cli_frame_path(const char *path, uint32_t number, char out[CLI_PATH]) {
    slot marked = {0}, plain = {0};
    for (const char *at = path, *end = NULL; *at != '\0'; at = end) {
        const size_t hashes = strspn(at, "#"), digits = strspn(at + (*at == '%'), DIGITS);
        end = at + 1;
        if (*at == '%' && digits <= 2 && at[1 + digits] == 'd')
            marked = (slot){at, end = at + 2 + digits, (int)strtol(at + 1, NULL, 10)};
        else if (hashes != 0)
            marked = (slot){at, end = at + hashes, (int)hashes};
        else if (*at != '%' && digits != 0)
            plain = (slot){at, end = at + digits, *at == '0' ? (int)digits : 0};
        else if (*at == '/')
            plain = (slot){0};
    }
    const slot s = marked.begin != NULL ? marked : plain;
    return s.begin != NULL &&
           snprintf(out, CLI_PATH, "%.*s%0*u%s", (int)(s.begin - path), path, s.width, number, s.end) < CLI_PATH;
}

static bool same_items(const void *a, const void *b, size_t count, size_t size) {
    return count == 0 || ((a == NULL) == (b == NULL) && (a == NULL || memcmp(a, b, count * size) == 0));
}

#define SAME(list, count) (a->count == b->count && same_items(a->list, b->list, a->count, sizeof *a->list))

static bool same_corners(const osd_mesh_desc *cage, const uint32_t *a, const uint32_t *b) {
    size_t count = 0;
    for (uint32_t face = 0; face < cage->face_count; ++face) count += cage->face_sizes[face];
    return same_items(a, b, count, sizeof *a);
}

bool cli_same_faces(const osd_mesh_desc *a, const osd_mesh_desc *b) {
    return a->vertex_count == b->vertex_count && SAME(face_sizes, face_count) &&
           same_corners(a, a->face_vertices, b->face_vertices);
}

static bool has_names(const osd_mesh_desc *d) {
    return (d->objects.name_count | d->groups.name_count | d->materials.name_count) != 0;
}

bool cli_same_tables(const osd_mesh_desc *a, const osd_mesh_desc *b) {
    return cli_same_faces(a, b) && a->uv_count == b->uv_count && same_corners(a, a->face_uvs, b->face_uvs) &&
           SAME(creases, crease_count) && SAME(sharp_vertices, sharp_vertex_count) && SAME(holes, hole_count) &&
           SAME(edits, edit_count) && SAME(edit_children, edit_child_count) && SAME(edit_values, edit_value_count) &&
           a->boundary == b->boundary && a->creasing == b->creasing && a->triangles == b->triangles &&
           a->uv_interpolation == b->uv_interpolation && (a->colours == NULL) == (b->colours == NULL) &&
           has_names(a) == has_names(b);
}
