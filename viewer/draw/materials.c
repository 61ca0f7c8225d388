#include "materials.h"

#include "io/mtl/mtl.h"

#include <osd/scene.h>

enum { MOST_IMAGE_BYTES = 1 << 28 };

/* A name is relative to the file that gave it. Windows exporters write backslashes. */
static void resolve(const char *from, const char *name, char out[VIEW_PATH]) {
    const char *slash = strrchr(from, '/');
    const int folder = name[0] != '/' && slash != NULL ? (int)(slash + 1 - from) : 0;
    if (snprintf(out, VIEW_PATH, "%.*s%s", folder, from, name) >= VIEW_PATH) out[0] = '\0';
    for (char *at = strchr(out, '\\'); at != NULL; at = strchr(at, '\\')) *at = '/';
}

static void load_map(osd_context *context, const char *library, const char *name, bool holds_normals,
                     view_texture *out) {
    char path[VIEW_PATH];
    struct stat facts;
    osd_error ignored;
    if (name == NULL || out->name != 0) return;
    resolve(library, name, path);
    if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size <= MOST_IMAGE_BYTES)
        view_texture_load(context, path, holds_normals, out, &ignored);
}

static void read_library(const view_document *d, const char *path, view_material *items) {
    size_t size = 0;
    osd_pool pool = {.context = d->cage->context};
    osd_mtl *found = OSD_NEW_ZEROED(&pool, osd_mtl, d->cage->mesh.materials.name_count);
    char *bytes = app_read_file(d->cage->context, path, OSD_MOST_MTL_BYTES, &size);
    const bool is_read = bytes != NULL && found != NULL &&
                         osd_mtl_parse(path, bytes, size, &d->cage->mesh.materials, &pool, found, NULL) == OSD_OK;
    for (size_t i = 0; is_read && i < d->cage->mesh.materials.name_count; ++i) {
        if (found[i].has_colour) memcpy(items[i].colour, found[i].colour, sizeof items[i].colour);
        load_map(d->cage->context, path, found[i].maps[OSD_MAP_COLOUR].file, false, &items[i].texture);
        load_map(d->cage->context, path, found[i].maps[OSD_MAP_NORMALS].file, true, &items[i].normals);
    }
    free(bytes);
    osd_pool_free(pool);
}

static void read_scene(const view_document *d, view_material *items) {
    osd_scene *scene = NULL;
    osd_error ignored;
    if (osd_scene_read(d->cage->context, d->scene_path, NULL, &scene, &ignored) != OSD_OK) return;
    for (uint32_t i = 0; i < d->cage->mesh.materials.name_count; ++i) {
        osd_scene_material_info m = {.struct_size = sizeof m};
        if (osd_scene_describe_material(scene, i, &m, &ignored) != OSD_OK) continue;
        memcpy(items[i].colour, m.colour, sizeof m.colour);
        items[i].tints = true, items[i].alpha_cutoff = m.alpha_cutoff;
        view_texture_parse(d->cage->context, m.texture, (size_t)m.texture_bytes, false, &items[i].texture, &ignored);
        view_texture_parse(d->cage->context, m.normal_texture, (size_t)m.normal_texture_bytes, true, &items[i].normals,
                           &ignored);
    }
    osd_scene_destroy(scene);
}

view_materials view_materials_load(const view_document *d) {
    static const view_material defaults[] = {{.colour = {0.80f, 0.76f, 0.70f}},
                                             {.colour = {0.45f, 0.62f, 0.75f}},
                                             {.colour = {0.80f, 0.52f, 0.42f}},
                                             {.colour = {0.56f, 0.70f, 0.50f}},
                                             {.colour = {0.85f, 0.74f, 0.42f}}};
    const size_t named = (size_t)d->cage->mesh.materials.name_count;
    view_materials m = {VIEW_NEW(view_material, named), .count = named + 1};
    for (size_t i = 0; m.items != NULL && i <= named; ++i) m.items[i] = defaults[i < named ? i % 5 : 0];
    for (uint32_t i = 0; m.items != NULL && i < d->cage->mesh.material_library_count; ++i) {
        char path[VIEW_PATH];
        resolve(d->path, d->cage->mesh.material_libraries[i], path);
        read_library(d, path, m.items);
    }
    if (m.items != NULL && d->scene_path[0] != '\0') read_scene(d, m.items);
    for (size_t i = 0; m.items != NULL && i < named; ++i) m.are_textured |= m.items[i].texture.name != 0;
    return m;
}

void view_materials_free(view_materials *m) {
    for (size_t i = 0; m->items != NULL && i < m->count; ++i)
        view_texture_free(&m->items[i].texture), view_texture_free(&m->items[i].normals);
    free(m->items);
    *m = (view_materials){0};
}
