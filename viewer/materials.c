#include "materials.h"

#include <ctype.h>
#include <string.h>

enum { MOST_LIBRARY_BYTES = 1 << 24, MOST_IMAGE_BYTES = 1 << 28 };

/* A name is relative to the file that gave it. Windows exporters write backslashes. */
static void resolve(const char *from, const char *name, char out[VIEW_PATH]) {
    const char *slash = strrchr(from, '/');
    const int folder = name[0] != '/' && slash != NULL ? (int)(slash + 1 - from) : 0;
    if (snprintf(out, VIEW_PATH, "%.*s%s", folder, from, name) >= VIEW_PATH) out[0] = '\0';
    for (char *at = strchr(out, '\\'); at != NULL; at = strchr(at, '\\')) *at = '/';
}

static void load_map(osd_context *context, const char *library, const char *words, bool holds_normals,
                     view_texture *out) {
    char path[VIEW_PATH];
    struct stat facts;
    osd_error ignored;
    if (words == NULL || out->name != 0) return;
    resolve(library, words[0] == '-' && strrchr(words, ' ') != NULL ? strrchr(words, ' ') + 1 : words, path);
    if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size <= MOST_IMAGE_BYTES)
        view_texture_load(context, path, holds_normals, out, &ignored);
}

/* The rest of the line if it starts with the keyword, and otherwise NULL. */
static char *after(char *line, const char *keyword) {
    line += strspn(line, " \t\xEF\xBB\xBF");
    if (strncmp(line, keyword, strlen(keyword)) != 0 || !isspace((unsigned char)line[strlen(keyword)])) return NULL;
    for (char *end = line + strlen(line); end > line && isspace((unsigned char)end[-1]);) *--end = '\0';
    line += strlen(keyword);
    return line + strspn(line, " \t");
}

static void read_line(osd_context *context, char *line, const char *library, view_material *material) {
    char *rest = after(line, "Kd");
    for (char *comma = rest != NULL ? strchr(rest, ',') : NULL; comma != NULL; comma = strchr(comma, ',')) *comma = '.';
    for (uint32_t i = 0; rest != NULL && i < 3; ++i) material->colour[i] = strtof(rest, &rest);
    load_map(context, library, after(line, "map_Kd"), false, &material->texture);
    load_map(context, library, after(line, "norm"), true, &material->normals);
}

static void read_library(const view_document *d, const char *path, view_material *items) {
    const osd_labels *names = &d->cage.materials;
    size_t size = 0;
    char *text = cli_read_file(path, MOST_LIBRARY_BYTES, &size), *next = NULL;
    view_material *current = NULL;
    for (char *line = text != NULL ? strtok_r(text, "\r\n", &next) : NULL; line != NULL;
         line = strtok_r(NULL, "\r\n", &next)) {
        const char *name = after(line, "newmtl");
        if (name != NULL) current = NULL;
        for (size_t i = 0; name != NULL && i < names->name_count; ++i)
            if (strcmp(names->names[i], name) == 0) current = &items[i];
        if (current != NULL) read_line(d->context, line, path, current);
    }
    free(text);
}

view_materials view_materials_load(const view_document *d) {
    static const view_material defaults[] = {{.colour = {0.80f, 0.76f, 0.70f}},
                                             {.colour = {0.45f, 0.62f, 0.75f}},
                                             {.colour = {0.80f, 0.52f, 0.42f}},
                                             {.colour = {0.56f, 0.70f, 0.50f}},
                                             {.colour = {0.85f, 0.74f, 0.42f}}};
    const size_t named = (size_t)d->cage.materials.name_count;
    const view_materials m = {VIEW_NEW(view_material, named), named + 1};
    for (size_t i = 0; m.items != NULL && i <= named; ++i) m.items[i] = defaults[i < named ? i % 5 : 0];
    for (uint32_t i = 0; m.items != NULL && i < d->cage.material_library_count; ++i) {
        char path[VIEW_PATH];
        resolve(d->path, d->cage.material_libraries[i], path);
        read_library(d, path, m.items);
    }
    return m;
}

void view_materials_free(view_materials *m) {
    for (size_t i = 0; m->items != NULL && i < m->count; ++i)
        view_texture_free(&m->items[i].texture), view_texture_free(&m->items[i].normals);
    free(m->items);
    *m = (view_materials){0};
}
