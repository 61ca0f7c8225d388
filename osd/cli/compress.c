/* osier compress and osier decompress */
#include "commands.h"

#include <math.h>
#include <stdlib.h>

osd_status cli_make_texture(app_job *job, const osd_pixels *pixels, osd_texture_desc desc, osd_texture **out,
                            double *seconds) {
    static const double for_a_pixel[] = {
        [OSD_QUALITY_NORMAL] = 1e-7, [OSD_QUALITY_FAST] = 2e-8, [OSD_QUALITY_BEST] = 1.5e-6};
    desc.device = job->options.device;
    APP_TRY(
        cli_choose_backend(job, for_a_pixel[desc.encoding.quality] * pixels->width * pixels->height, &desc.backend));
    const double start = app_now();
    app_meter_start(&job->meter, "compressing");
    APP_TRY(osd_texture_create(job->context, pixels, &desc, out, &job->error));
    app_meter_stop(&job->meter);
    *seconds = app_now() - start;
    if (pixels->width % 4 != 0 || pixels->height % 4 != 0)
        fprintf(stderr, "warning: the size, %u by %u, is not a multiple of 4, which Direct3D and WebGL need\n",
                pixels->width, pixels->height);
    return OSD_OK;
}

/* JSON has no infinity, so an exact result is null, like one that does not apply. */
static void report(const app_job *job, const osd_texture_info *info, const osd_comparison_result *c, double seconds) {
    static const char *const keys[] = {"psnr", "alpha_psnr", "degrees"}, *const units[] = {"dB PSNR", "dB in alpha",
                                                                                           "degrees"};
    const float values[] = {c->psnr, c->alpha_psnr, c->degrees};
    double rate = 0;
    for (uint32_t i = 0; i < info->level_count; ++i)
        rate += 1e-6 * info->levels[i].width * info->levels[i].height / seconds;
    app_print_text(stderr, job->options.output);
    fprintf(stderr, ": %u by %u, %u level%s", info->levels[0].width, info->levels[0].height, info->level_count,
            info->level_count > 1 ? "s" : "");
    for (uint32_t i = 0; i < 3; ++i)
        if (!isnan(values[i])) fprintf(stderr, ", %.2f %s", (double)values[i], units[i]);
    fprintf(stderr, ", %.1f Mpixel/s\n", rate);
    if (!job->options.json) return;
    printf("{\"width\": %u, \"height\": %u, \"levels\": %u", info->levels[0].width, info->levels[0].height,
           info->level_count);
    for (uint32_t i = 0; i < 3; ++i)
        printf(isfinite(values[i]) ? ", \"%s\": %.4f" : ", \"%s\": null", keys[i], (double)values[i]);
    printf(", \"mpixels_per_second\": %.4g}\n", rate);
}

static osd_status compress(app_job *job, osd_image **image, osd_texture **texture) {
    osd_texture_info info = {.struct_size = sizeof info};
    osd_comparison_result comparison = {.struct_size = sizeof comparison};
    double seconds = 0;
    APP_TRY(osd_image_read(job->context, job->options.input, image, &job->error));
    APP_TRY(cli_make_texture(job, &(*image)->pixels, job->options.maps.texture, texture, &seconds));
    APP_TRY(osd_texture_describe(*texture, &info, &job->error));
    APP_TRY(osd_texture_compare(*texture, &(*image)->pixels, &comparison, &job->error));
    APP_TRY(osd_texture_write(*texture, job->options.output, &job->error));
    report(job, &info, &comparison, seconds);
    return OSD_OK;
}

osd_status cli_compress(app_job *job) {
    osd_image *image = NULL;
    osd_texture *texture = NULL;
    const osd_status status = compress(job, &image, &texture);
    osd_texture_destroy(texture);
    osd_image_destroy(image);
    return status;
}

static osd_status decompress(app_job *job, const osd_texture *texture) {
    const app_options *o = &job->options;
    osd_texture_info info = {.struct_size = sizeof info};
    osd_texture_desc where = {sizeof where, .device = o->device};
    APP_TRY(osd_texture_describe(texture, &info, &job->error));
    APP_TRY(cli_choose_backend(job, 0, &where.backend));
    const osd_texture_level level = info.levels[o->maps.mip < info.level_count ? o->maps.mip : info.level_count - 1];
    const size_t size = 4 * (size_t)level.width * level.height;
    uint8_t *pixels = app_allocate(job->context, size, 1);
    if (pixels == NULL) return app_fail(&job->error, OSD_ERROR_MEMORY, "%s: its pixels do not fit in memory", o->input);
    osd_status status = osd_texture_decode(texture, o->maps.mip, &where, pixels, size, &job->error);
    if (status == OSD_OK)
        status =
            osd_image_write(job->context, o->output, &(osd_pixels){pixels, level.width, level.height, 0}, &job->error);
    free(pixels);
    APP_TRY(status);
    app_print_text(stderr, o->output);
    fprintf(stderr, ": %u by %u\n", level.width, level.height);
    return OSD_OK;
}

osd_status cli_decompress(app_job *job) {
    osd_texture *texture = NULL;
    APP_TRY(osd_texture_read(job->context, job->options.input, &texture, &job->error));
    const osd_status status = decompress(job, texture);
    osd_texture_destroy(texture);
    return status;
}
