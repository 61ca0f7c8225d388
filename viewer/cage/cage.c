#include "cage.h"

#include <math.h>

static float clamped(float sharpness) { return fminf(fmaxf(sharpness, 0), OSD_SHARP); }

static void read_values(view_cage *c) {
    const osd_mesh_desc *mesh = &c->mesh;
    memcpy(c->values, mesh->positions, 3 * sizeof(float) * mesh->vertex_count);
    for (const osd_crease *crease = mesh->creases; crease < mesh->creases + mesh->crease_count; ++crease)
        view_tags(c, VIEW_EDGE)[view_edge_between(&c->topology, crease->from, crease->to)] = clamped(crease->sharpness);
    for (uint32_t i = 0; i < mesh->sharp_vertex_count; ++i)
        view_tags(c, VIEW_VERTEX)[mesh->sharp_vertices[i].vertex] = clamped(mesh->sharp_vertices[i].sharpness);
    for (uint32_t i = 0; i < mesh->hole_count; ++i) view_tags(c, VIEW_FACE)[mesh->holes[i]] = 1;
}

static osd_status fill(view_cage *c, osd_error *error) {
    APP_TRY(osd_mesh_describe(c->original, &c->mesh, error));
    if (!view_topology_make(&c->mesh, &c->topology) ||
        !view_findings_make(&c->topology, c->mesh.positions, &c->findings))
        return view_no_memory(error);
    const size_t count = c->value_count = c->history.size = view_tags_start(c, VIEW_FACE) + c->mesh.face_count;
    for (size_t kind = 0; kind < VIEW_ELEMENTS; ++kind)
        if ((c->selected[kind] = VIEW_NEW(bool, c->topology.counts[kind])) == NULL) return view_no_memory(error);
    if ((c->values = VIEW_NEW(float, 4 * count)) == NULL) return view_no_memory(error);
    read_values(c);
    c->first = memcpy(c->values + count, c->values, count * sizeof(float));
    c->saved = memcpy(c->values + 2 * count, c->values, count * sizeof(float));
    c->history.settled = memcpy(c->values + 3 * count, c->values, count * sizeof(float));
    return OSD_OK;
}

osd_status view_cage_create(osd_context *context, osd_mesh *mesh, char *text, size_t text_size, view_cage **out,
                            osd_error *error) {
    view_cage *c = *out = VIEW_NEW(view_cage, 0);
    if (c == NULL) {
        osd_mesh_destroy(mesh), free(text);
        return view_no_memory(error);
    }
    *c = (view_cage){context, mesh, {.struct_size = sizeof c->mesh}, text, .text_size = text_size};
    const osd_status status = fill(c, error);
    if (status != OSD_OK) view_cage_destroy(c), *out = NULL;
    return status;
}

void view_cage_destroy(view_cage *c) {
    while (c != NULL) {
        view_cage *later = c->later;
        view_findings_free(&c->findings);
        view_topology_free(&c->topology);
        osd_mesh_destroy(c->original);
        for (size_t kind = 0; kind < VIEW_ELEMENTS; ++kind) free(c->selected[kind]);
        free(c->history.changes), free(c->values), free(c->text), free(c);
        c = later;
    }
}

typedef struct tagged_mesh {
    osd_mesh_desc desc;
    osd_crease *creases;
    osd_sharp_vertex *corners;
    uint32_t *holes;
} tagged_mesh;

/* Lists all holes, and the sharpness that differs from that in `base`, or from 0. */
static bool list_tags(const view_cage *c, const float *values, const float *base, tagged_mesh *out) {
    const uint32_t *counts = c->topology.counts;
    *out = (tagged_mesh){c->mesh, VIEW_NEW(osd_crease, counts[VIEW_EDGE]),
                         VIEW_NEW(osd_sharp_vertex, counts[VIEW_VERTEX]), VIEW_NEW(uint32_t, counts[VIEW_FACE])};
    osd_mesh_desc *d = &out->desc;
    d->positions = values, d->creases = out->creases, d->sharp_vertices = out->corners, d->holes = out->holes;
    d->crease_count = d->sharp_vertex_count = d->hole_count = 0;
    if (out->creases == NULL || out->corners == NULL || out->holes == NULL) return false;
    size_t at = view_tags_start(c, VIEW_VERTEX);
    for (uint32_t vertex = 0; vertex < counts[VIEW_VERTEX]; ++vertex, ++at)
        if (values[at] != (base != NULL ? base[at] : 0))
            out->corners[d->sharp_vertex_count++] = (osd_sharp_vertex){vertex, values[at]};
    for (const view_edge *edge = c->topology.edges; edge < c->topology.edges + counts[VIEW_EDGE]; ++edge, ++at)
        if (values[at] != (base != NULL ? base[at] : 0))
            out->creases[d->crease_count++] = (osd_crease){edge->ends[0], edge->ends[1], values[at]};
    for (uint32_t face = 0; face < counts[VIEW_FACE]; ++face, ++at)
        if (values[at] != 0) out->holes[d->hole_count++] = face;
    return true;
}

static osd_status drop_tags(const tagged_mesh *t, osd_status status) {
    free(t->creases), free(t->corners), free(t->holes);
    return status;
}

osd_status view_cage_mesh(const view_cage *c, const float *values, const osd_prepare_desc *prepare, osd_mesh **out,
                          osd_error *error) {
    tagged_mesh t;
    if (!list_tags(c, values, NULL, &t)) return drop_tags(&t, view_no_memory(error));
    return drop_tags(&t, prepare != NULL ? osd_mesh_prepare(c->context, &t.desc, prepare, out, error)
                                         : osd_mesh_create(c->context, &t.desc, out, error));
}

osd_status view_cage_write(const view_cage *c, const float *values, const char *path, osd_error *error) {
    tagged_mesh t;
    if (!list_tags(c, values, c->text != NULL ? c->first : NULL, &t)) return drop_tags(&t, view_no_memory(error));
    if (c->text == NULL) return drop_tags(&t, osd_file_write(c->context, path, OSD_FORMAT_OBJ, &t.desc, error));
    t.desc.has_scheme = 0; /* so that the text's own tags for the rules stay */
    return drop_tags(&t, osd_file_amend_obj(c->context, path, c->text, c->text_size, &t.desc, error));
}
