#include "scene.h"

#include "maps.h"

#include <stdlib.h>

osd_status cli_scene_open(app_job *job, cli_scene *s) {
    *s = (cli_scene){.wants_normals = job->options.normals};
    APP_TRY(osd_scene_read(job->context, job->options.input, &job->options.prepare, &s->scene, &job->error));
    const uint32_t count = osd_scene_mesh_count(s->scene);
    s->cages = calloc(count + 1, sizeof(osd_mesh *));
    if (s->cages == NULL) return app_fail(&job->error, OSD_ERROR_MEMORY, "out of memory");
    bool has_cage = false;
    for (; s->count < count; ++s->count) {
        APP_TRY(osd_scene_cage(s->scene, s->count, &s->cages[s->count], &job->error));
        has_cage = has_cage || s->cages[s->count] != NULL;
    }
    return has_cage ? OSD_OK
                    : app_fail(&job->error, OSD_ERROR_INPUT, "%.400s: the scene has no triangles", job->options.input);
}

void cli_scene_close(app_job *job, cli_scene *s) {
    for (uint32_t i = 0; i < s->count; ++i) osd_mesh_destroy(s->cages[i]);
    free((void *)s->cages);
    osd_scene_destroy(s->scene);
    job->mesh = NULL, job->options.normals = s->wants_normals;
    *s = (cli_scene){0};
}

osd_status cli_scene_choose(app_job *job, cli_scene *s, uint32_t index, osd_scene_mesh_info *info) {
    *info = (osd_scene_mesh_info){.struct_size = sizeof *info};
    APP_TRY(osd_scene_describe_mesh(s->scene, index, info, &job->error));
    s->current = index, job->mesh = s->cages[index];
    job->options.normals = s->wants_normals || info->has_normals != 0;
    return osd_mesh_describe(job->mesh, &job->cage, &job->error);
}

osd_status cli_deliver(app_job *job, cli_scene *s, const osd_mesh_desc *result) {
    s->vertex_total += result->vertex_count, s->face_total += result->face_count;
    if (s->scene != NULL) return osd_scene_replace(s->scene, s->current, result, &job->error);
    return cli_write_mesh(job, result);
}
