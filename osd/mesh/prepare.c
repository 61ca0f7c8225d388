#include "mesh/prepare.h"

osd_status osd_prepare_desc_read(const osd_prepare_desc *given, osd_prepare_desc *out, osd_error *error) {
    *out = (osd_prepare_desc){0};
    if (given != NULL) OSD_TRY(OSD_STRUCT_READ(osd_prepare_desc, smoothing_groups, out, given, error));
    out->struct_size = sizeof *out;
    if ((uint32_t)out->weld > OSD_WELD_OFF) return OSD_FAIL(error, OSD_ERROR_INPUT, "weld is unknown");
    if (!(out->crease_angle_degrees >= 0 && out->crease_angle_degrees <= 180))
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the crease angle must be from 0 to 180 degrees");
    return OSD_OK;
}

static bool creases(const osd_prepare_desc *o) { return o->crease_angle_degrees != 0 || o->hard_edges != 0; }

/* Welding and creasing read arrays that osd_mesh_build checks later or, for normals, never. */
static osd_status check(osd_raw_mesh *raw, osd_pool *pool, osd_error *error) {
    uint32_t corner_count = 0;
    OSD_TRY(osd_mesh_check(&raw->desc, &raw->origin, pool->progress, &corner_count, error));
    if (raw->desc.positions == NULL)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "welding, pairing and creasing need the mesh's positions");
    OSD_TRY(osd_attributes_gather(&raw->desc, pool, &raw->attributes, error));
    osd_attributes_spread(raw->attributes, &raw->desc);
    return osd_attributes_check_indices(raw->attributes, corner_count, error);
}

static bool has_several_groups(const osd_mesh_desc *desc, const uint32_t *groups) {
    for (uint32_t face = 1; groups != NULL && face < desc->face_count; ++face)
        if (groups[face] != groups[0]) return true;
    return false;
}

void osd_warn_of_normals(const osd_context *context, const char *file, const osd_prepare_desc *options) {
    if (options->hard_edges == 0 && options->ignore_normals == 0)
        osd_warn_at(context, file, 0,
                    "the normals are left out; --normals gives the surface's own, and --hard-edges keeps hard edges");
}

static void warn_of_shading(const osd_context *context, const osd_mesh_desc *desc, const char *file,
                            const osd_prepare_desc *o) {
    const bool has_normals = desc->face_normals != NULL;
    if (o->hard_edges != 0 && !has_normals && o->smoothing_groups == NULL)
        osd_warn_at(context, file, 0, "no edge is hard, since the mesh has neither normals nor smoothing groups");
    if (has_normals) osd_warn_of_normals(context, file, o);
    if (o->hard_edges == 0 && o->ignore_normals == 0 && has_several_groups(desc, o->smoothing_groups))
        osd_warn_at(context, file, 0, "the smoothing groups are left out; --hard-edges keeps their borders sharp");
}

static osd_status prepare(osd_raw_mesh *raw, const osd_prepare_desc *o, osd_pool *pool, osd_mesh **out,
                          osd_error *error) {
    if (o->hard_edges == 0) raw->desc.face_normals = NULL;
    const bool welds = o->weld == OSD_WELD_ON || (o->weld == OSD_WELD_DEFAULT && o->weld_groups != NULL);
    if (welds || creases(o) || o->quads != 0) OSD_TRY(check(raw, pool, error));
    if (welds && !osd_raw_mesh_weld(raw, o->weld_groups, pool)) return OSD_NO_MEMORY(error);
    if (o->quads != 0 && !osd_raw_mesh_pair(raw, o, pool)) return OSD_NO_MEMORY(error);
    OSD_TRY(osd_mesh_build(pool->context, &raw->desc, &raw->origin, out, error));
    if (creases(o) && !osd_mesh_crease(*out, raw, o, pool)) return OSD_NO_MEMORY(error);
    return o->weld != OSD_WELD_DEFAULT || osd_mesh_warn_if_split(*out, pool) ? OSD_OK : OSD_NO_MEMORY(error);
}

osd_status osd_mesh_build_prepared(osd_context *context, const osd_mesh_desc *desc, const osd_origin *origin,
                                   const osd_prepare_desc *options, osd_mesh **out, osd_error *error) {
    osd_progress progress = osd_mesh_progress(context, origin);
    osd_pool pool = {.context = context, .progress = &progress};
    osd_raw_mesh raw = {.desc = *desc, .origin = *origin, .smoothing_groups = options->smoothing_groups};
    osd_mesh *mesh = NULL;
    osd_status status = prepare(&raw, options, &pool, &mesh, error);
    osd_pool_free(pool);
    if (progress.cancelled) status = OSD_CANCELLED(error);
    if (status == OSD_OK)
        warn_of_shading(context, desc, origin->file, options);
    else
        osd_mesh_destroy(mesh);
    *out = status == OSD_OK ? mesh : NULL;
    return status;
}

osd_status osd_mesh_prepare(osd_context *context, const osd_mesh_desc *mesh, const osd_prepare_desc *desc,
                            osd_mesh **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    osd_mesh_desc local;
    osd_prepare_desc options;
    OSD_TRY(OSD_STRUCT_READ(osd_mesh_desc, materials, &local, mesh, error));
    OSD_TRY(osd_prepare_desc_read(desc, &options, error));
    return osd_mesh_build_prepared(context, &local, &(osd_origin){0}, &options, out, error);
}
