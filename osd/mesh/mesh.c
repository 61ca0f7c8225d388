#include "mesh/mesh.h"

#include <osd/inspect.h>
#include <string.h>

bool osd_names_keep(osd_pool *pool, const char *const **names, uint64_t count) {
    const char **copies = OSD_COPY(pool, const char *, *names, count);
    if (copies == NULL) return false;
    *names = copies;
    for (uint64_t i = 0; i < count; ++i)
        if (!OSD_KEEP(pool, copies[i], strlen(copies[i]) + 1)) return false;
    return true;
}

static bool keep_labels(osd_pool *pool, osd_labels *labels, uint32_t face_count) {
    if (labels->name_count != 0)
        return osd_names_keep(pool, &labels->names, labels->name_count) && OSD_KEEP(pool, labels->faces, face_count);
    *labels = (osd_labels){0};
    return true;
}

static bool keep_face_sizes(osd_pool *pool, osd_mesh_desc *desc) {
    uint32_t *sizes = OSD_NEW(pool, uint32_t, desc->face_count);
    if (sizes == NULL) return false;
    uint32_t common = osd_desc_face_size(desc, 0);
    for (uint32_t face = 0; face < desc->face_count; ++face) {
        sizes[face] = osd_desc_face_size(desc, face);
        if (sizes[face] != common) common = 0;
    }
    desc->face_sizes = sizes;
    desc->face_size = common;
    return true;
}

/* UVs that no face uses make no attribute, but a host that gave them gets them back. */
static bool keep_attributes(osd_mesh *mesh, uint32_t corner_count) {
    osd_mesh_desc *d = &mesh->desc;
    const float *unused = d->face_uvs == NULL ? d->uvs : NULL;
    const uint32_t unused_count = d->uv_count;
    if (!osd_attributes_keep(mesh->attributes, corner_count, &mesh->pool)) return false;
    osd_attributes_spread(mesh->attributes, d);
    if (unused == NULL || d->uvs != NULL) return true;
    d->uvs = unused, d->uv_count = unused_count;
    return OSD_KEEP(&mesh->pool, d->uvs, 2 * (uint64_t)d->uv_count);
}

static osd_status check_attributes(osd_mesh *mesh, uint32_t corner_count, osd_error *error) {
    mesh->desc.face_normals = NULL;
    OSD_TRY(osd_attributes_gather(&mesh->desc, &mesh->pool, &mesh->attributes, error));
    if (osd_attributes_find(mesh->attributes, OSD_NORMAL) != NULL)
        return OSD_FAIL(error, OSD_ERROR_INPUT,
                        "a mesh keeps no normals, since its surface has its own; rename them to keep them");
    OSD_TRY(osd_attributes_check_indices(mesh->attributes, corner_count, error));
    for (const osd_attribute *a = mesh->attributes.items; a < mesh->attributes.items + mesh->attributes.count; ++a)
        OSD_TRY(osd_finite_check(a->values, (uint32_t)a->value_count, a->width, osd_attribute_noun(a), &mesh->origin,
                                 error));
    return OSD_OK;
}

static bool keep_arrays(osd_mesh *mesh, uint32_t corner_count) {
    osd_pool *pool = &mesh->pool;
    osd_mesh_desc *d = &mesh->desc;
    osd_origin *origin = &mesh->origin;
    const uint32_t item_counts[OSD_ITEM_KINDS] = {d->face_count, d->crease_count, d->sharp_vertex_count, d->hole_count,
                                                  d->edit_count};
    for (uint32_t item = 0; item < OSD_ITEM_KINDS; ++item)
        if (!OSD_KEEP(pool, origin->lines[item], item_counts[item])) return false;
    return OSD_KEEP(pool, origin->file, strlen(origin->file) + 1) && keep_face_sizes(pool, d) &&
           OSD_KEEP(pool, d->positions, 3 * (uint64_t)d->vertex_count) &&
           OSD_KEEP(pool, d->face_vertices, corner_count) && keep_attributes(mesh, corner_count) &&
           OSD_KEEP(pool, d->creases, d->crease_count) && OSD_KEEP(pool, d->sharp_vertices, d->sharp_vertex_count) &&
           OSD_KEEP(pool, d->holes, d->hole_count) && OSD_KEEP(pool, d->edits, d->edit_count) &&
           OSD_KEEP(pool, d->edit_children, d->edit_child_count) &&
           OSD_KEEP(pool, d->edit_values, d->edit_value_count) &&
           osd_names_keep(pool, &d->material_libraries, d->material_library_count) &&
           osd_names_keep(pool, &d->texture_files, d->texture_file_count) &&
           OSD_KEEP(pool, d->folder, strlen(d->folder) + 1) && keep_labels(pool, &d->objects, d->face_count) &&
           keep_labels(pool, &d->groups, d->face_count) && keep_labels(pool, &d->materials, d->face_count);
}

static osd_status fill(osd_mesh *mesh, uint32_t corner_count, osd_error *error) {
    osd_mesh_desc *desc = &mesh->desc;
    if (desc->boundary == OSD_BOUNDARY_DEFAULT) desc->boundary = OSD_BOUNDARY_EDGE;
    if (desc->creasing == OSD_CREASING_DEFAULT) desc->creasing = OSD_CREASING_UNIFORM;
    if (desc->triangles == OSD_TRIANGLES_DEFAULT) desc->triangles = OSD_TRIANGLES_CATMARK;
    if (desc->uv_interpolation == OSD_UV_DEFAULT) desc->uv_interpolation = OSD_UV_ALL;
    if (desc->has_scheme != 0 && (uint32_t)desc->scheme > OSD_SCHEME_BILINEAR)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the scheme is unknown");
    desc->double_positions = NULL, desc->colour_image = desc->normal_image = NULL;
    OSD_TRY(check_attributes(mesh, corner_count, error));
    const osd_part whole[] = {{0, 0}, {desc->vertex_count, desc->face_count}};
    mesh->parts = OSD_COPY(&mesh->pool, osd_part, whole, 2);
    mesh->part_count = 1;
    uint32_t stray = OSD_NONE;
    if (mesh->parts == NULL || !keep_arrays(mesh, corner_count) ||
        !osd_cage_build(&mesh->cage, &mesh->pool, desc, corner_count, &stray))
        return OSD_NO_MEMORY(error);
    if (stray == OSD_NONE) return OSD_OK;
    return OSD_BLAME(error, &mesh->origin, OSD_ITEM_CREASE, stray,
                     "the crease joins vertices %u and %u, counted from 0, which share no edge",
                     desc->creases[stray].from, desc->creases[stray].to);
}

osd_status osd_mesh_build(osd_context *context, const osd_mesh_desc *desc, const osd_origin *origin, osd_mesh **out,
                          osd_error *error) {
    osd_progress progress = osd_mesh_progress(context, origin);
    uint32_t corner_count = 0;
    OSD_TRY(osd_mesh_check(desc, origin, &progress, &corner_count, error));
    osd_pool pool = {.context = context};
    osd_mesh *mesh = OSD_NEW(&pool, osd_mesh, 1);
    if (mesh == NULL) return OSD_NO_MEMORY(error);
    *mesh = (osd_mesh){.pool = pool, .desc = *desc, .origin = *origin};
    mesh->pool.progress = &progress;
    osd_status status = fill(mesh, corner_count, error);
    mesh->pool.progress = NULL;
    if (progress.cancelled) status = OSD_CANCELLED(error);
    if (status == OSD_OK)
        *out = mesh;
    else
        osd_mesh_destroy(mesh);
    return status;
}

osd_status osd_mesh_create(osd_context *context, const osd_mesh_desc *desc, osd_mesh **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    osd_mesh_desc local;
    OSD_TRY(OSD_STRUCT_READ(osd_mesh_desc, materials, &local, desc, error));
    return osd_mesh_build(context, &local, &(osd_origin){0}, out, error);
}

void osd_mesh_destroy(osd_mesh *mesh) {
    if (mesh != NULL) osd_pool_free(mesh->pool);
}

osd_status osd_mesh_describe(const osd_mesh *mesh, osd_mesh_desc *out, osd_error *error) {
    OSD_REQUIRE(mesh, error);
    return OSD_STRUCT_WRITE(osd_mesh_desc, materials, &mesh->desc, out, error);
}

const osd_attribute *osd_mesh_attribute(const osd_mesh *mesh, uint32_t index) {
    return mesh != NULL && index < mesh->attributes.count ? &mesh->attributes.items[index] : NULL;
}

osd_status osd_mesh_inspect(const osd_mesh *mesh, osd_mesh_info *out, osd_error *error) {
    OSD_REQUIRE(mesh, error);
    const osd_cage *cage = &mesh->cage;
    const osd_topology *t = &cage->topology;
    osd_mesh_info info = {.edge_count = t->edge_count, .valences = cage->valences};
    for (uint32_t edge = 0; edge < t->edge_count; ++edge) {
        info.boundary_edge_count += (cage->edge_flags[edge] & OSD_FLAG_BOUNDARY) != 0;
        info.non_manifold_edge_count += (cage->edge_flags[edge] & OSD_FLAG_NON_MANIFOLD) != 0;
        info.crease_count += t->edge_sharpness[edge] > 0;
        info.infinite_crease_count += t->edge_sharpness[edge] >= OSD_SHARP;
    }
    for (uint32_t vertex = 0; vertex < t->vertex_count; ++vertex) {
        info.non_manifold_vertex_count += (cage->vertex_flags[vertex] & OSD_FLAG_NON_MANIFOLD) != 0;
        info.loose_vertex_count += cage->valences[vertex] == 0;
        info.sharp_vertex_count += t->vertex_sharpness[vertex] > 0;
    }
    for (uint32_t face = 0; face < t->face_count; ++face) info.hole_count += cage->holes[face];
    return OSD_STRUCT_WRITE(osd_mesh_info, valences, &info, out, error);
}
