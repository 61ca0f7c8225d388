#include "mesh/request.h"

#include "topology/channel.h"

#include <inttypes.h>

static osd_status check_triangles(const osd_mesh *mesh, osd_error *error) {
    for (uint32_t face = 0; face < mesh->desc.face_count; ++face)
        if (mesh->desc.face_sizes[face] != 3)
            return OSD_BLAME(error, &mesh->origin, OSD_ITEM_FACE, face,
                             "the Loop scheme needs triangles, but this face has %u corners",
                             mesh->desc.face_sizes[face]);
    return OSD_OK;
}

static osd_status check_path(const osd_mesh *mesh, osd_scheme scheme, uint32_t index, osd_error *error) {
    const osd_edit *edit = &mesh->desc.edits[index];
    uint32_t size = mesh->desc.face_sizes[edit->face];
    for (uint32_t step = 0; step < edit->level; ++step) {
        const uint32_t child = mesh->desc.edit_children[edit->first_child + step];
        const uint32_t children = scheme == OSD_SCHEME_LOOP ? 4 : size;
        if (child >= children)
            return OSD_BLAME(error, &mesh->origin, OSD_ITEM_EDIT, index,
                             "the edit's path takes child %u at level %u, where the children are 0 to %u", child,
                             step + 1, children - 1);
        size = osd_scheme_face_size(scheme);
    }
    if (edit->target != OSD_EDIT_FACE_HOLE && edit->element >= size)
        return OSD_BLAME(error, &mesh->origin, OSD_ITEM_EDIT, index,
                         "the edit's path ends at corner %u of a face whose corners are 0 to %u", edit->element,
                         size - 1);
    return OSD_OK;
}

/* Each vertex and edge gives a vertex, as does each face but for Loop. Each edge splits in two, and each corner adds an
 * edge inside its face. A cage has under 2^30 corners, so 15 levels stay below 2^61. */
static osd_counts next_counts(osd_counts now, osd_scheme scheme) {
    const bool loop = scheme == OSD_SCHEME_LOOP;
    return (osd_counts){.vertices = now.vertices + now.edges + (loop ? 0 : now.faces),
                        .edges = 2 * now.edges + now.corners,
                        .faces = loop ? 4 * now.faces : now.corners,
                        .corners = 4 * now.corners};
}

void osd_request_count(osd_request *request) {
    const osd_topology *cage = osd_request_cage(request);
    request->counts[0] = (osd_counts){cage->vertex_count, cage->edge_count, cage->face_count, cage->corner_count};
    for (uint32_t level = 0; level < request->level_count; ++level)
        request->counts[level + 1] = next_counts(request->counts[level], request->rules.scheme);
}

static osd_status check_channel(const osd_mesh *mesh, const osd_tables_desc *d, osd_error *error) {
    if ((uint32_t)d->split > OSD_SPLIT_BOTH || (uint32_t)d->channel.interpolation > OSD_UV_ALL || d->reserved != 0)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "split, the channel's interpolation or reserved is unknown");
    if (d->channel.face_values == NULL)
        return d->channel.value_count == 0 ? OSD_OK : OSD_FAIL(error, OSD_ERROR_INPUT, "face_values is NULL");
    if (d->split != OSD_SPLIT_NONE) return OSD_FAIL(error, OSD_ERROR_INPUT, "a channel cannot be split further");
    for (uint32_t corner = 0; corner < mesh->cage.topology.corner_count; ++corner)
        if (d->channel.face_values[corner] >= d->channel.value_count)
            return OSD_FAIL(error, OSD_ERROR_INPUT, "corner %u uses value %u, but the channel has %u", corner,
                            d->channel.face_values[corner], d->channel.value_count);
    return OSD_OK;
}

static const char *disputed_rule(osd_disputes disputes, const osd_tables_desc *d) {
    if (disputes.boundary && d->boundary == OSD_BOUNDARY_DEFAULT) return "boundary";
    if (disputes.creasing && d->creasing == OSD_CREASING_DEFAULT) return "creasing";
    if (disputes.triangles && d->triangles == OSD_TRIANGLES_DEFAULT) return "triangles";
    const bool open = d->channel.face_values != NULL && d->channel.interpolation == OSD_UV_DEFAULT;
    return disputes.uv_interpolation && open ? "UV interpolation" : NULL;
}

osd_status osd_request_read(const osd_mesh *mesh, const osd_tables_desc *desc, osd_request *out, osd_error *error) {
    osd_tables_desc d;
    OSD_TRY(OSD_STRUCT_READ(osd_tables_desc, varying, &d, desc, error));
    if ((uint32_t)d.scheme > OSD_SCHEME_BILINEAR || (uint32_t)d.method > OSD_METHOD_GRIDS ||
        (uint32_t)d.boundary > OSD_BOUNDARY_CORNER || (uint32_t)d.creasing > OSD_CREASING_CHAIKIN ||
        (uint32_t)d.triangles > OSD_TRIANGLES_SMOOTH)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "scheme, method, boundary, creasing or triangles is unknown");
    if (d.level_count > OSD_MAX_LEVEL)
        return OSD_FAIL_AT(error, OSD_ERROR_LIMIT, mesh->origin.file, 0, "level %u is past the limit of %u",
                           d.level_count, OSD_MAX_LEVEL);
    if (d.scheme == OSD_SCHEME_LOOP) OSD_TRY(check_triangles(mesh, error));
    for (uint32_t i = 0; i < mesh->desc.edit_count; ++i) OSD_TRY(check_path(mesh, d.scheme, i, error));
    OSD_TRY(check_channel(mesh, &d, error));
    const char *disputed = disputed_rule(mesh->disputes, &d);
    if (disputed != NULL)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the crowd's meshes differ in their %s rule; choose one for all",
                        disputed);
    if (d.channel.interpolation == OSD_UV_DEFAULT) d.channel.interpolation = mesh->desc.uv_interpolation;

    *out =
        (osd_request){.mesh = mesh,
                      .rules = {.scheme = d.scheme,
                                .boundary = d.boundary != OSD_BOUNDARY_DEFAULT ? d.boundary : mesh->desc.boundary,
                                .creasing = d.creasing != OSD_CREASING_DEFAULT ? d.creasing : mesh->desc.creasing,
                                .triangles = d.triangles != OSD_TRIANGLES_DEFAULT ? d.triangles : mesh->desc.triangles},
                      .method = d.method,
                      .level_count = d.level_count,
                      .varying = d.varying != 0,
                      .limit = d.limit != 0,
                      .tangents = d.tangents != 0,
                      .whole_last_level = d.limit != 0 || d.tangents != 0,
                      .split = d.split,
                      .channel = d.channel};
    osd_request_count(out);
    return OSD_OK;
}

bool osd_request_cut(osd_request *request, osd_pool *pool) {
    const osd_cage *cage = &request->mesh->cage;
    const uint32_t *channel = request->channel.face_values;
    const uint32_t *values = (request->split & OSD_SPLIT_UVS) != 0 ? request->mesh->desc.face_uvs : channel;
    const bool creases = (request->split & OSD_SPLIT_CREASES) != 0;
    if (values == NULL && !creases) return true;
    osd_cut cut = {.edges = OSD_NEW_ZEROED(pool, bool, cage->topology.edge_count)};
    if (cut.edges == NULL) return false;
    if (values != NULL) osd_mark_seams(&cage->topology, values, cut.edges);
    if (creases) osd_mark_creases(cage, request->rules.scheme, cut.edges);
    if (!osd_cut_make(cage, creases ? NULL : values, pool, &cut)) return false;
    request->cut = cut;
    osd_request_count(request);
    return channel == NULL || osd_channel_lock(cage, &request->channel, pool, &cut);
}

bool osd_request_within_limits(const osd_request *request) {
    const osd_counts *last = &request->counts[request->level_count];
    return last->vertices <= OSD_MAX_ELEMENTS && last->faces <= OSD_MAX_ELEMENTS;
}

uint64_t osd_request_reference_bytes(const osd_request *request, uint32_t width) {
    const uint64_t vertices = request->counts[request->level_count].vertices;
    const uint64_t faces = request->counts[request->level_count].faces;
    const bool channel = request->channel.face_values != NULL;
    const bool more = channel || request->whole_last_level || request->split != OSD_SPLIT_NONE;
    const uint64_t elements = vertices > faces ? vertices : faces;
    return (elements < OSD_MAX_ELEMENTS ? elements : OSD_MAX_ELEMENTS) *
           (250 + (channel ? 8 : 2) * sizeof(double) * width + (more ? 200 : 0));
}

osd_status osd_request_admit(const osd_request *request, const osd_context *context, uint64_t bytes, osd_error *error) {
    const osd_counts *last = &request->counts[request->level_count];
    const char *file = request->mesh->origin.file;
    if (!osd_request_within_limits(request))
        return OSD_FAIL_AT(error, OSD_ERROR_LIMIT, file, 0,
                           "level %u would have %" PRIu64 " vertices and %" PRIu64 " faces; the limit is %u of each",
                           request->level_count, last->vertices, last->faces, OSD_MAX_ELEMENTS);
    const uint64_t limit = osd_context_limit_bytes(context);
    if (bytes > limit)
        return OSD_FAIL_AT(error, OSD_ERROR_LIMIT, file, 0,
                           "level %u needs about %" PRIu64 " MiB of memory; the limit is %" PRIu64 " MiB",
                           request->level_count, (bytes >> 20) + 1, limit >> 20);
    return OSD_OK;
}
