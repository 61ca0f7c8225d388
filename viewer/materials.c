#include "materials.h"

#include <GL/glew.h>
#include <ctype.h>
#include <stb_image.h>
#include <string.h>

enum { MOST_LIBRARY_BYTES = 1 << 24, MOST_IMAGE_BYTES = 1 << 28, MOST_SIDE = 8192 };

/* A name is relative to the file that gave it. Windows exporters write backslashes. */
static void resolve(const char *from, const char *name, char out[VIEW_PATH]) {
    const char *slash = strrchr(from, '/');
    const int folder = name[0] != '/' && slash != NULL ? (int)(slash + 1 - from) : 0;
    if (snprintf(out, VIEW_PATH, "%.*s%s", folder, from, name) >= VIEW_PATH) out[0] = '\0';
    for (char *at = strchr(out, '\\'); at != NULL; at = strchr(at, '\\')) *at = '/';
}

static GLuint load_texture(const char *path) {
    size_t size = 0;
    int width = 0, height = 0, channels = 0;
    stbi_uc *bytes = (stbi_uc *)cli_read_file(path, MOST_IMAGE_BYTES, &size), *pixels = NULL;
    if (bytes != NULL && stbi_info_from_memory(bytes, (int)size, &width, &height, &channels) && width <= MOST_SIDE &&
        height <= MOST_SIDE)
        pixels = stbi_load_from_memory(bytes, (int)size, &width, &height, &channels, 4);
    free(bytes);
    if (pixels == NULL) return 0;
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    stbi_image_free(pixels);
    return texture;
}

/* The rest of the line if it starts with the keyword, and otherwise NULL. */
static char *after(char *line, const char *keyword) {
    line += strspn(line, " \t\xEF\xBB\xBF");
    if (strncmp(line, keyword, strlen(keyword)) != 0 || !isspace((unsigned char)line[strlen(keyword)])) return NULL;
    for (char *end = line + strlen(line); end > line && isspace((unsigned char)end[-1]);) *--end = '\0';
    line += strlen(keyword);
    return line + strspn(line, " \t");
}

static void read_line(char *line, const char *library, view_material *material) {
    char *rest = after(line, "Kd"), path[VIEW_PATH];
    for (uint32_t i = 0; rest != NULL && i < 3; ++i) material->colour[i] = strtof(rest, &rest);
    rest = after(line, "map_Kd");
    if (rest == NULL || material->texture != 0) return;
    resolve(library, rest[0] == '-' && strrchr(rest, ' ') != NULL ? strrchr(rest, ' ') + 1 : rest, path);
    material->texture = load_texture(path);
}

static void read_library(const osd_labels *names, const char *path, view_material *items) {
    size_t size = 0;
    char *text = cli_read_file(path, MOST_LIBRARY_BYTES, &size), *next = NULL;
    view_material *current = NULL;
    for (char *line = text != NULL ? strtok_r(text, "\r\n", &next) : NULL; line != NULL;
         line = strtok_r(NULL, "\r\n", &next)) {
        const char *name = after(line, "newmtl");
        if (name != NULL) current = NULL;
        for (size_t i = 0; name != NULL && i < names->name_count; ++i)
            if (strcmp(names->names[i], name) == 0) current = &items[i];
        if (current != NULL) read_line(line, path, current);
    }
    free(text);
}

view_materials view_materials_load(const view_document *d) {
    static const view_material defaults[] = {{{0.80f, 0.76f, 0.70f}, 0},
                                             {{0.45f, 0.62f, 0.75f}, 0},
                                             {{0.80f, 0.52f, 0.42f}, 0},
                                             {{0.56f, 0.70f, 0.50f}, 0},
                                             {{0.85f, 0.74f, 0.42f}, 0}};
    const size_t named = (size_t)d->cage.materials.name_count;
    const view_materials m = {VIEW_NEW(view_material, named), named + 1};
    for (size_t i = 0; m.items != NULL && i <= named; ++i) m.items[i] = defaults[i < named ? i % 5 : 0];
    for (uint32_t i = 0; m.items != NULL && i < d->cage.material_library_count; ++i) {
        char path[VIEW_PATH];
        resolve(d->path, d->cage.material_libraries[i], path);
        read_library(&d->cage.materials, path, m.items);
    }
    return m;
}

void view_materials_free(view_materials *m) {
    for (size_t i = 0; m->items != NULL && i < m->count; ++i) glDeleteTextures(1, &m->items[i].texture);
    free(m->items);
    *m = (view_materials){0};
}
