#include "whole.h"

#include "app/budget.h"

static osd_status displace(osd_context *context, const view_whole_desc *d, const osd_mesh_desc *mesh, float *positions,
                           float *normals, osd_error *error) {
    if (d->heights == NULL || mesh->face_count == 0) return OSD_OK;
    if (mesh->face_uvs == NULL) return app_fail(error, OSD_ERROR_INPUT, "the cage has no UVs, so no map applies to it");
    const osd_height_map map = {d->heights->heights, d->heights->pixels.width, d->heights->pixels.height};
    osd_workspace *workspace = NULL;
    APP_TRY(osd_workspace_create(context, NULL, &workspace, error));
    const osd_status status = osd_displace(workspace, mesh, &map, positions, d->keeps_normals ? NULL : normals, error);
    osd_workspace_destroy(workspace);
    return status;
}

/* A map's heights are measured from the limit surface. */
static osd_status refine(osd_context *context, const osd_mesh *cage, const view_whole_desc *d, view_whole *out,
                         osd_error *error) {
    osd_tables_desc tables = *d->tables;
    tables.limit |= d->heights != NULL;
    const osd_refiner_desc desc = {sizeof desc, .normals = 1, .limit_corners = d->heights != NULL, .tables = &tables};
    osd_refiner_result refined = {.struct_size = sizeof refined};
    APP_TRY(osd_refiner_create(context, &desc, &out->refiner, error));
    if (d->path != NULL)
        APP_TRY(app_export_admit(&(app_export){context, out->refiner, .cage = cage}, d->cage_path, d->path, d->format,
                                 error));
    APP_TRY(osd_refiner_run(out->refiner, cage, &refined, error));
    out->mesh = refined.mesh;
    return displace(context, d, out->mesh, refined.positions, refined.normals, error);
}

osd_status view_whole_make(osd_context *context, const osd_mesh *cage, const view_whole_desc *d, view_whole *out,
                           osd_error *error) {
    *out = (view_whole){0};
    if (d->goal == NULL) return refine(context, cage, d, out, error);
    const osd_tessellate_desc desc = {sizeof desc, .normals = 1, .goal = d->goal, .rules = d->tables,
                                      .most_triangles = d->most_triangles};
    APP_TRY(osd_tessellate(context, cage, &desc, &out->tessellated, error));
    out->mesh = out->tessellated->mesh;
    return displace(context, d, out->mesh, out->tessellated->positions, out->tessellated->normals, error);
}

void view_whole_free(view_whole *w) {
    osd_refiner_destroy(w->refiner);
    osd_tessellated_destroy(w->tessellated);
    *w = (view_whole){0};
}
