#include "maps.h"

#include "app/paths.h"

#include <osd/services.h>
#include <stdlib.h>

static osd_status add_heights(app_job *job, const char *path, uint32_t tile, cli_heights *h) {
    const app_map_options *maps = &job->options.maps;
    APP_TRY(
        osd_heights_read(job->context, path, maps->has_range ? maps->range : NULL, &h->images[h->count], &job->error));
    const osd_image *image = h->images[h->count];
    h->size_bytes += sizeof(float) * image->pixels.width * image->pixels.height;
    h->maps[h->count] = (osd_height_map){image->heights, image->pixels.width, image->pixels.height};
    h->tiles[h->count++] = tile;
    return OSD_OK;
}

/* It reads every tile that exists, since the cages of a shot or a scene may each use others. */
osd_status cli_read_heights(app_job *job, cli_heights **out) {
    const char *name = job->options.maps.displacement;
    *out = NULL;
    if (name == NULL) return OSD_OK;
    cli_heights *h = *out = calloc(1, sizeof *h);
    if (h == NULL) return app_fail(&job->error, OSD_ERROR_MEMORY, "out of memory");
    h->has_tiles = app_has_tiles(name);
    if (!h->has_tiles) return add_heights(job, name, 0, h);
    for (uint32_t tile = OSD_FIRST_TILE; tile < OSD_FIRST_TILE + OSD_MAX_TILES; ++tile) {
        char buffer[APP_PATH];
        const char *path = app_tile_path(name, tile, buffer);
        if (app_is_written(job->context, path)) APP_TRY(add_heights(job, path, tile, h));
    }
    if (h->count != 0) return OSD_OK;
    return app_fail(&job->error, OSD_ERROR_FILE, "%.400s: there is no such file for any tile", name);
}

void cli_heights_destroy(cli_heights *heights) {
    for (uint32_t i = 0; heights != NULL && i < heights->count; ++i) osd_image_destroy(heights->images[i]);
    free(heights);
}

osd_status cli_check_map_applies(app_job *job) {
    if (job->cage.face_uvs != NULL) return OSD_OK;
    return app_fail(&job->error, OSD_ERROR_INPUT, "%s: the cage has no UVs, so no map applies to it",
                    job->options.input);
}

osd_status cli_displace(app_job *job, osd_backend backend, const cli_heights *heights, float *positions, float *normals,
                        osd_mesh_desc *mesh) {
    const osd_workspace_desc desc = {sizeof desc, backend, .device = job->options.device};
    osd_workspace *workspace = NULL;
    APP_TRY(osd_workspace_create(job->context, &desc, &workspace, &job->error));
    if (!job->options.normals) normals = NULL;
    const osd_status status = heights->has_tiles
                                  ? osd_displace_tiles(workspace, mesh, heights->maps, heights->tiles, heights->count,
                                                       positions, normals, &job->error)
                                  : osd_displace(workspace, mesh, heights->maps, positions, normals, &job->error);
    osd_workspace_destroy(workspace);
    if (!job->options.normals) mesh->normals = NULL, mesh->face_normals = NULL, mesh->normal_count = 0;
    if (job->options.no_uvs) mesh->uvs = NULL, mesh->face_uvs = NULL, mesh->uv_count = 0;
    return status;
}

osd_status cli_write_mesh(app_job *job, const osd_mesh_desc *mesh) {
    const app_options *o = &job->options;
    osd_tangents *tangents = NULL;
    if (app_adds_maps(o)) APP_TRY(cli_check_map_applies(job));
    if (o->maps.tangents && mesh->face_count != 0)
        APP_TRY(osd_tangents_create(job->context, mesh, &tangents, &job->error));
    osd_mesh_desc whole = tangents != NULL ? *tangents->mesh : *mesh;
    whole.colour_image = o->maps.colour, whole.normal_image = o->maps.normal;
    const osd_status status = osd_file_write(job->context, o->output, o->format, &whole, &job->error);
    osd_tangents_destroy(tangents);
    if (status == OSD_OK && o->maps.normal != NULL && o->maps.displacement != NULL)
        osd_context_warn(
            job->context,
            "the displaced mesh has normals of its own, so a normal map of the same bake shades its detail twice");
    return status;
}
