#include "crowd.h"

#include "app/output.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int is_obj(const struct dirent *entry) {
    const char *dot = strrchr(entry->d_name, '.');
    return dot != NULL && strcasecmp(dot, ".obj") == 0;
}

static osd_status read_and_join(app_job *job, struct dirent **files, uint32_t file_count, osd_mesh **meshes) {
    for (uint32_t i = 0; i < job->options.crowd; ++i) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%s", job->options.input, files[i % file_count]->d_name);
        APP_TRY(osd_mesh_read_prepared(job->context, path, &job->options.prepare, &meshes[i], &job->error));
    }
    APP_TRY(osd_mesh_join(job->context, (const osd_mesh *const *)meshes, job->options.crowd, &job->mesh, &job->error));
    return osd_mesh_describe(job->mesh, &job->cage, &job->error);
}

osd_status bench_crowd_read(app_job *job) {
    struct dirent **files = NULL;
    const int count = scandir(job->options.input, &files, is_obj, alphasort);
    osd_mesh **meshes = calloc(job->options.crowd, sizeof(osd_mesh *));
    const osd_status status =
        count > 0 && meshes != NULL
            ? read_and_join(job, files, (uint32_t)count, meshes)
            : app_fail(&job->error, OSD_ERROR_FILE, "%s: not a folder with OBJ files", job->options.input);
    for (uint32_t i = 0; meshes != NULL && i < job->options.crowd; ++i) osd_mesh_destroy(meshes[i]);
    for (int i = 0; i < count; ++i) free(files[i]);
    free(files);
    free(meshes);
    return status;
}
