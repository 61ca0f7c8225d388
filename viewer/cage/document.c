#include "document.h"

#include <osd/services.h>

static const char cube[] = "v -1 -1 -1\nv 1 -1 -1\nv -1 1 -1\nv 1 1 -1\nv -1 -1 1\nv 1 -1 1\nv -1 1 1\nv 1 1 1\n"
                           "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 2 4 8 6\nf 4 3 7 8\nf 3 1 5 7\n";

/* A scene whose motion is faulty still shows its meshes. */
static osd_status read_scene(osd_context *context, view_document *d, const osd_prepare_desc *prepare, osd_mesh **mesh,
                             osd_error *error) {
    osd_error fault;
    memcpy(d->scene_path, d->path, sizeof d->path);
    if (osd_rig_read(context, d->path, prepare, mesh, &d->rig, &fault) == OSD_OK) return OSD_OK;
    APP_TRY(osd_mesh_read_prepared(context, d->path, prepare, mesh, error));
    osd_context_warn(context, fault.message);
    return OSD_OK;
}

static osd_status read_cage(osd_context *context, view_document *d, const osd_prepare_desc *prepare, osd_error *error) {
    const bool is_cube = d->path[0] == '\0';
    size_t size = strlen(cube);
    osd_mesh *mesh = NULL;
    view_document_changed_on_disk(d);
    if (app_is_gltf(d->path)) {
        APP_TRY(read_scene(context, d, prepare, &mesh, error));
        return view_cage_create(context, mesh, NULL, 0, &d->cage, error);
    }
    char *text =
        is_cube ? strdup(cube) : app_read_file(context, d->path, (size_t)osd_context_limit_bytes(context), &size);
    if (!is_cube && !app_can_amend(text, size, prepare)) free(text), text = NULL;
    /* This reads the file again, so that the mesh knows its folder. */
    const osd_status status = is_cube ? osd_mesh_parse(context, d->path, cube, size, prepare, &mesh, error)
                                      : osd_mesh_read_prepared(context, d->path, prepare, &mesh, error);
    if (status != OSD_OK) free(text);
    return status != OSD_OK ? status : view_cage_create(context, mesh, text, size, &d->cage, error);
}

osd_status view_document_open(osd_context *context, const char *path, const osd_prepare_desc *prepare,
                              view_document **out, osd_error *error) {
    view_document *d = *out = VIEW_NEW(view_document, 0);
    if (d == NULL) return view_no_memory(error);
    snprintf(d->path, sizeof d->path, "%s", path != NULL ? path : "");
    const osd_status status = read_cage(context, d, prepare, error);
    if (status == OSD_OK)
        d->cage->is_in_file = true, d->rig_vertex_count = d->cage->mesh.vertex_count;
    else
        view_document_close(d), *out = NULL;
    return status;
}

static view_cage *earliest_cage(const view_document *d) {
    view_cage *cage = d->cage;
    while (cage != NULL && cage->earlier != NULL) cage = cage->earlier;
    return cage;
}

void view_document_close(view_document *d) {
    if (d == NULL) return;
    view_cage_destroy(earliest_cage(d));
    osd_rig_destroy(d->rig);
    free(d);
}

bool view_document_is_edited(const view_document *d) {
    const view_cage *c = d->cage;
    bool differs = !c->is_in_file;
    for (size_t i = 0; i < c->value_count; ++i) differs |= c->values[i] != c->saved[i];
    return differs;
}

bool view_document_changed_on_disk(view_document *d) {
    const struct stat old = d->stamp;
    struct stat now;
    if (d->path[0] == '\0' || stat(d->path, &now) != 0) return false;
    d->stamp = now;
    return now.st_mtim.tv_sec != old.st_mtim.tv_sec || now.st_mtim.tv_nsec != old.st_mtim.tv_nsec ||
           now.st_size != old.st_size || now.st_ino != old.st_ino;
}

void view_document_note_saved(view_document *d, view_cage *cage, const float *values, const char *path) {
    for (view_cage *other = earliest_cage(d); other != NULL; other = other->later) other->is_in_file = other == cage;
    memcpy(cage->saved, values, cage->value_count * sizeof *values);
    d->is_own_file = d->is_own_file || cage->text == NULL || strcmp(d->path, path) != 0;
    snprintf(d->path, sizeof d->path, "%s", path);
    view_document_changed_on_disk(d);
}

void view_document_new_name(const view_document *d, const char *ending, char out[VIEW_PATH]) {
    const char *path = d->path[0] != '\0' ? d->path : "cube", *dot = strrchr(view_file_name(path), '.');
    const int stem = dot != NULL ? (int)(dot - path) : (int)strlen(path);
    const char *extension = strrchr(ending, '.');
    struct stat facts;
    snprintf(out, VIEW_PATH, "%.*s%s", stem, path, ending);
    for (uint32_t number = 2; lstat(out, &facts) == 0; ++number)
        snprintf(out, VIEW_PATH, "%.*s%.*s-%u%s", stem, path, (int)(extension - ending), ending, number, extension);
}
