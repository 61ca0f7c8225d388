#include "document.h"

#include <math.h>
#include <string.h>

static const char cube[] = "v -1 -1 -1\nv 1 -1 -1\nv -1 1 -1\nv 1 1 -1\nv -1 -1 1\nv 1 -1 1\nv -1 1 1\nv 1 1 1\n"
                           "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 2 4 8 6\nf 4 3 7 8\nf 3 1 5 7\n";

static osd_status read_mesh(view_document *d, osd_error *error) {
    if (d->path[0] == '\0') {
        d->text = strdup(cube);
        d->text_size = strlen(cube);
    } else {
        view_document_changed_on_disk(d);
        d->text = app_read_file(d->context, d->path, (size_t)osd_context_limit_bytes(d->context), &d->text_size);
    }
    if (d->path[0] == '\0' || app_can_amend(d->text, d->text_size, d->prepare))
        return osd_mesh_parse(d->context, d->path, d->text, d->text_size, d->prepare, &d->original, error);
    free(d->text);
    d->text = NULL;
    return osd_mesh_read_prepared(d->context, d->path, d->prepare, &d->original, error);
}

static float clamped(float sharpness) { return fminf(fmaxf(sharpness, 0), OSD_SHARP); }

static osd_status load(view_document *d, osd_error *error) {
    const osd_mesh_desc *cage = &d->cage;
    APP_TRY(read_mesh(d, error));
    APP_TRY(osd_mesh_describe(d->original, &d->cage, error));
    if (!view_edges_make(cage, &d->edges)) return view_no_memory(error);
    const size_t size = d->history.size = 4 * (size_t)cage->vertex_count + d->edges.count;
    d->values = VIEW_NEW(float, 4 * size);
    d->selected = VIEW_NEW(bool, cage->vertex_count);
    if (d->values == NULL || d->selected == NULL) return view_no_memory(error);
    memcpy(d->values, cage->positions, 3 * sizeof(float) * cage->vertex_count);
    for (uint32_t i = 0; i < cage->crease_count; ++i)
        view_edge_sharpness(d)[view_edge_between(&d->edges, cage->creases[i].from, cage->creases[i].to)] =
            clamped(cage->creases[i].sharpness);
    for (uint32_t i = 0; i < cage->sharp_vertex_count; ++i)
        view_corner_sharpness(d)[cage->sharp_vertices[i].vertex] = clamped(cage->sharp_vertices[i].sharpness);
    d->first = memcpy(d->values + size, d->values, size * sizeof(float));
    d->saved = memcpy(d->values + 2 * size, d->values, size * sizeof(float));
    d->history.settled = memcpy(d->values + 3 * size, d->values, size * sizeof(float));
    return OSD_OK;
}

osd_status view_document_open(osd_context *context, const char *path, const osd_prepare_desc *prepare,
                              view_document **out, osd_error *error) {
    view_document *d = *out = VIEW_NEW(view_document, 0);
    if (d == NULL) return view_no_memory(error);
    d->context = context, d->prepare = prepare;
    d->cage.struct_size = sizeof d->cage;
    snprintf(d->path, sizeof d->path, "%s", path != NULL ? path : "");
    const osd_status status = load(d, error);
    if (status == OSD_OK) return OSD_OK;
    view_document_close(d);
    *out = NULL;
    return status;
}

void view_document_close(view_document *d) {
    if (d == NULL) return;
    view_edges_free(&d->edges);
    osd_mesh_destroy(d->original);
    free(d->history.changes), free(d->selected), free(d->values), free(d->text), free(d);
}

bool view_document_is_edited(const view_document *d) {
    for (size_t i = 0; i < d->history.size; ++i)
        if (d->values[i] != d->saved[i]) return true;
    return false;
}

bool view_document_changed_on_disk(view_document *d) {
    const struct stat old = d->stamp;
    struct stat now;
    if (d->path[0] == '\0' || stat(d->path, &now) != 0) return false;
    d->stamp = now;
    return now.st_mtim.tv_sec != old.st_mtim.tv_sec || now.st_mtim.tv_nsec != old.st_mtim.tv_nsec ||
           now.st_size != old.st_size || now.st_ino != old.st_ino;
}

typedef struct tags {
    osd_mesh_desc desc;
    osd_crease *creases;
    osd_sharp_vertex *corners;
} tags;

/* Lists the sharpness that differs from that in `base`, or from 0. */
static bool list_tags(const view_document *d, const float *base, tags *out) {
    *out = (tags){d->cage, VIEW_NEW(osd_crease, d->edges.count), VIEW_NEW(osd_sharp_vertex, d->cage.vertex_count)};
    out->desc.positions = d->values;
    out->desc.creases = out->creases;
    out->desc.sharp_vertices = out->corners;
    out->desc.crease_count = out->desc.sharp_vertex_count = 0;
    out->desc.has_scheme = 0; /* so that saving leaves its tag as it is */
    if (out->creases == NULL || out->corners == NULL) return false;
    for (size_t i = 0, at = 3 * (size_t)d->cage.vertex_count; at < d->history.size; ++i, ++at) {
        if (d->values[at] == (base != NULL ? base[at] : 0)) continue;
        if (i < d->edges.count)
            out->creases[out->desc.crease_count++] =
                (osd_crease){d->edges.items[i].ends[0], d->edges.items[i].ends[1], d->values[at]};
        else
            out->corners[out->desc.sharp_vertex_count++] =
                (osd_sharp_vertex){(uint32_t)(i - d->edges.count), d->values[at]};
    }
    return true;
}

static osd_status drop_tags(const tags *t, osd_status status) {
    free(t->creases);
    free(t->corners);
    return status;
}

osd_status view_document_mesh(const view_document *d, const float *positions, osd_mesh **out, osd_error *error) {
    tags t;
    const bool listed = list_tags(d, NULL, &t);
    t.desc.positions = positions;
    return drop_tags(&t, listed ? osd_mesh_create(d->context, &t.desc, out, error) : view_no_memory(error));
}

void view_document_new_name(const view_document *d, const char *ending, char out[VIEW_PATH]) {
    const char *path = d->path[0] != '\0' ? d->path : "cube", *dot = strrchr(path, '.');
    const int stem = dot != NULL && strchr(dot, '/') == NULL ? (int)(dot - path) : (int)strlen(path);
    struct stat facts;
    snprintf(out, VIEW_PATH, "%.*s%s", stem, path, ending);
    for (uint32_t number = 2; lstat(out, &facts) == 0; ++number)
        snprintf(out, VIEW_PATH, "%.*s-%u%s", stem, path, number, ending);
}

osd_status view_document_save(view_document *d, osd_error *error) {
    char path[VIEW_PATH];
    memcpy(path, d->path, sizeof path);
    if (d->text == NULL || path[0] == '\0') view_document_new_name(d, ".obj", path);
    if (d->text == NULL) {
        APP_TRY(osd_file_write(d->context, path, OSD_FORMAT_OBJ, &d->cage, error));
        d->text = app_read_file(d->context, path, SIZE_MAX, &d->text_size);
        if (d->text == NULL) return view_no_memory(error);
        memcpy(d->path, path, sizeof path);
    }
    tags t;
    APP_TRY(drop_tags(&t, list_tags(d, d->first, &t)
                              ? osd_file_amend_obj(d->context, path, d->text, d->text_size, &t.desc, error)
                              : view_no_memory(error)));
    memcpy(d->path, path, sizeof path);
    memcpy(d->saved, d->values, d->history.size * sizeof(float));
    view_document_changed_on_disk(d);
    return OSD_OK;
}
