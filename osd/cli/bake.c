/* osier bake */
#include "app/files.h"
#include "app/paths.h"
#include "commands.h"

#include <math.h>
#include <osd/files.h>
#include <stdlib.h>
#include <string.h>

/* For a texel: of the tile in hand, more for a tangent level, and of each map of each tile. */
enum { WORKING_BYTES = 42, TANGENT_LEVEL_BYTES = 20, MAP_BYTES = 4 };
enum { MAP_KINDS = 3 };

typedef struct work {
    osd_workspace *workspace;
    osd_scan *scan;
    osd_scan_info info;
    cli_origin origin;
    osd_bake_desc desc;
    const char *names[MAP_KINDS]; /* each may be NULL */
    uint32_t tiles[OSD_MAX_TILES];
    uint32_t map_count;      /* of each kind: the tiles, or 1 */
    osd_image **images;      /* the scan's textures */
    osd_colour_map *decoded; /* and the bake's view of them */
} work;

static osd_status no_memory(app_job *job) {
    return app_fail(&job->error, OSD_ERROR_MEMORY, "out of memory, or past the memory limit");
}

static osd_status check_size(app_job *job, const work *w) {
    const osd_bake_desc *d = &w->desc;
    uint64_t bytes = WORKING_BYTES + (d->has_tangent_level != 0 ? TANGENT_LEVEL_BYTES : 0);
    for (size_t kind = 0; kind < MAP_KINDS; ++kind) bytes += w->names[kind] != NULL ? MAP_BYTES * w->map_count : 0;
    if (d->width <= OSD_MAX_MAP_SIDE && d->height <= OSD_MAX_MAP_SIDE &&
        bytes * d->width * d->height <= osd_context_limit_bytes(job->context))
        return OSD_OK;
    return app_fail(&job->error, OSD_ERROR_LIMIT,
                    "%u by %u texels is past the limit of %u a side, or of memory, at %u bytes each", d->width,
                    d->height, OSD_MAX_MAP_SIDE, (uint32_t)bytes);
}

static osd_status admit(app_job *job, work *w) {
    const char *path = job->options.second_input;
    APP_TRY(check_size(job, w));
    APP_TRY(cli_read_local_cage(job, path, &w->origin));
    if (job->cage.face_uvs == NULL)
        return app_fail(&job->error, OSD_ERROR_INPUT, "%s: the cage has no UVs, so there is nowhere to bake to", path);
    if (!app_has_tiles(w->names[0]) && !app_has_tiles(w->names[1]) && !app_has_tiles(w->names[2])) return OSD_OK;
    osd_error cause;
    if (osd_udim_tiles(job->mesh, w->tiles, &w->map_count, &cause) != OSD_OK)
        return app_fail(&job->error, cause.status, "%.200s: %.280s", path, cause.message);
    w->desc.tiles = w->tiles, w->desc.tile_count = w->map_count;
    for (uint32_t i = 0; i < MAP_KINDS * w->map_count; ++i) {
        char buffer[APP_PATH];
        const char *name = app_tile_path(w->names[i % MAP_KINDS], w->tiles[i / MAP_KINDS], buffer);
        if (name != NULL) APP_TRY(osd_file_check(job->context, name, &job->error));
    }
    return check_size(job, w);
}

/* The scan's textures are inputs too, but no flag names them. A file that holds one is known by its bytes. */
static osd_status spare_texture(app_job *job, const work *w, const osd_scan_image *texture) {
    for (uint32_t i = 0; i < MAP_KINDS * w->map_count; ++i) {
        char buffer[APP_PATH];
        const char *name = app_tile_path(w->names[i % MAP_KINDS], w->tiles[i / MAP_KINDS], buffer);
        size_t size = 0;
        char *bytes = name != NULL ? app_read_file(job->context, name, (size_t)texture->size, &size) : NULL;
        const bool is_same = bytes != NULL && size == texture->size && memcmp(bytes, texture->bytes, size) == 0;
        free(bytes);
        if (is_same)
            return app_fail(&job->error, OSD_ERROR_FILE, "%.400s is a texture of the scan; choose another name", name);
    }
    return OSD_OK;
}

static osd_status decode_textures(app_job *job, work *w) {
    w->images = app_allocate(job->context, (size_t)w->info.image_count, sizeof(osd_image *));
    w->desc.scan_images = w->decoded = app_allocate(job->context, (size_t)w->info.image_count, sizeof *w->decoded);
    if (w->images == NULL || w->decoded == NULL) return no_memory(job);
    for (uint32_t i = 0; i < w->info.image_count; w->desc.scan_image_count = ++i) {
        const osd_scan_image *file = &w->info.images[i];
        APP_TRY(spare_texture(job, w, file));
        APP_TRY(osd_image_parse(job->context, file->name, file->bytes, (size_t)file->size, &w->images[i], &job->error));
        const osd_pixels *pixels = &w->images[i]->pixels;
        w->decoded[i] = (osd_colour_map){pixels->data, pixels->width, pixels->height};
    }
    return OSD_OK;
}

static osd_status write_pixels(app_job *job, const char *path, const osd_pixels *pixels, osd_texture_desc desc) {
    if (!app_has_ending(path, ".dds")) return osd_image_write(job->context, path, pixels, &job->error);
    osd_texture *texture = NULL;
    double seconds = 0;
    APP_TRY(cli_make_texture(job, pixels, desc, &texture, &seconds));
    const osd_status status = osd_texture_write(texture, path, &job->error);
    osd_texture_destroy(texture);
    return status;
}

/* All tiles record one range of heights, since other programs take one for the whole map. */
static osd_status write_maps(app_job *job, const work *w) {
    const app_map_options *maps = &job->options.maps;
    const osd_bake_desc *d = &w->desc;
    const size_t count = (size_t)d->width * d->height;
    osd_texture_desc normals = maps->texture, colours = maps->texture;
    normals.content = OSD_CONTENT_NORMALS, normals.srgb = 0;
    if (!maps->has_format) normals.encoding.format = OSD_BC5;
    colours.encoding.format = OSD_BC1;
    float range[2] = {INFINITY, -INFINITY};
    for (size_t i = 0; d->displacements != NULL && i < count * w->map_count; ++i)
        range[0] = fminf(range[0], d->displacements[i]), range[1] = fmaxf(range[1], d->displacements[i]);
    for (size_t i = 0; i < w->map_count; ++i) {
        char path[APP_PATH];
        if (d->normals != NULL)
            APP_TRY(write_pixels(job, app_tile_path(maps->normal, w->tiles[i], path),
                                 &(osd_pixels){d->normals + 4 * count * i, d->width, d->height, 0}, normals));
        if (d->colours != NULL)
            APP_TRY(write_pixels(job, app_tile_path(maps->colour, w->tiles[i], path),
                                 &(osd_pixels){d->colours + 4 * count * i, d->width, d->height, 0}, colours));
        if (d->displacements != NULL)
            APP_TRY(osd_heights_write_in_range(job->context, app_tile_path(maps->displacement, w->tiles[i], path),
                                               d->displacements + count * i, d->width, d->height, range, &job->error));
    }
    return OSD_OK;
}

static void report(const app_job *job, const work *w, const osd_bake_result *r) {
    fprintf(stderr, "%u texels are under the UVs, with heights from %.4g to %.4g; %u missed the scan\n",
            r->covered_count, (double)r->low, (double)r->high, r->missed_count);
    for (uint32_t i = 0; i < w->desc.tile_count; ++i)
        fprintf(stderr, "%s %u%s", i == 0 ? "tiles:" : "", w->tiles[i], i + 1 == w->desc.tile_count ? "\n" : "");
    if (r->overlapping_count != 0)
        fprintf(stderr, "warning: UVs overlap on %u texels, which show the first face's detail\n",
                r->overlapping_count);
    if (!job->options.json) return;
    printf("{\"covered\": %u, \"missed\": %u, \"overlapping\": %u, \"low\": %.7g, \"high\": %.7g", r->covered_count,
           r->missed_count, r->overlapping_count, (double)r->low, (double)r->high);
    for (uint32_t i = 0; i < w->desc.tile_count; ++i)
        printf("%s%u%s", i == 0 ? ", \"tiles\": [" : ", ", w->tiles[i], i + 1 == w->desc.tile_count ? "]" : "");
    printf("}\n");
}

static osd_status bake(app_job *job, work *w) {
    const app_options *o = &job->options;
    osd_bake_desc *d = &w->desc;
    osd_bake_result result = {.struct_size = sizeof result};
    APP_TRY(admit(job, w));
    APP_TRY(cli_read_scan(job, o->input, &w->scan, &w->info));
    APP_TRY(decode_textures(job, w));
    APP_TRY(cli_place_scan(job, &w->origin, &w->scan));
    const size_t count = (size_t)d->width * d->height * w->map_count;
    if ((o->maps.normal != NULL && (d->normals = app_allocate(job->context, count, MAP_BYTES)) == NULL) ||
        (o->maps.colour != NULL && (d->colours = app_allocate(job->context, count, MAP_BYTES)) == NULL) ||
        (o->maps.displacement != NULL && (d->displacements = app_allocate(job->context, count, sizeof(float))) == NULL))
        return no_memory(job);
    APP_TRY(cli_open_workspace(job, (w->info.triangle_count != 0 ? 3e-7 : 2e-6) * (double)count, &w->workspace));
    osd_tables_desc rules = o->tables;
    rules.channel.interpolation = o->uv_interpolation;
    app_meter_start(&job->meter, "baking");
    APP_TRY(osd_bake(w->workspace, w->scan, job->mesh, &rules, d, &result, &job->error));
    app_meter_stop(&job->meter);
    APP_TRY(write_maps(job, w));
    report(job, w, &result);
    return OSD_OK;
}

osd_status cli_bake(app_job *job) {
    const app_map_options *maps = &job->options.maps;
    work w = {.desc = maps->bake, .names = {maps->normal, maps->displacement, maps->colour}, .map_count = 1};
    const osd_status status = bake(job, &w);
    osd_workspace_destroy(w.workspace);
    osd_scan_destroy(w.scan);
    for (uint32_t i = 0; w.images != NULL && i < w.desc.scan_image_count; ++i) osd_image_destroy(w.images[i]);
    free((void *)w.images), free(w.decoded);
    free(w.desc.normals), free(w.desc.colours), free(w.desc.displacements);
    return status;
}
