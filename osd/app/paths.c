#include "app/paths.h"

#include "app/output.h"

#include <osd/files.h>
#include <stdlib.h>
#include <string.h>

/* A file on the command line. */
typedef struct argument {
    const char *path; /* NULL if it was not given */
    const char *role; /* of an input; NULL for an output */
    bool numbered;    /* it stands for a file in each frame */
} argument;

/* One file that an argument stands for. */
typedef struct use {
    osd_file_identity identity;
    const argument *argument;
    uint32_t frame;
} use;

static const char *path_of(const argument *a, uint32_t frame, char buffer[APP_PATH]) {
    return a->numbered && app_frame_path(a->path, frame, buffer) ? buffer : a->path;
}

static const char udim[] = "<UDIM>";

bool app_has_tiles(const char *path) { return path != NULL && strstr(path, udim) != NULL; }

/* A number is shorter than the mark, so the result fits if the name does. */
const char *app_tile_path(const char *path, uint32_t tile, char buffer[APP_PATH]) {
    if (!app_has_tiles(path) || strlen(path) >= APP_PATH) return path;
    size_t length = 0;
    for (const char *mark = NULL; (mark = strstr(path, udim)) != NULL; path = mark + strlen(udim))
        length += (size_t)snprintf(buffer + length, APP_PATH - length, "%.*s%u", (int)(mark - path), path, tile);
    snprintf(buffer + length, APP_PATH - length, "%s", path);
    return buffer;
}

/* By file, and then inputs first, as they are listed. */
static int compare_uses(const void *left, const void *right) {
    const use *a = left, *b = right;
    const int order = memcmp(&a->identity, &b->identity, sizeof a->identity);
    return order != 0 ? order : (a->argument->role == NULL) - (b->argument->role == NULL);
}

static bool is_written(const osd_file_info *facts) { return facts->is_regular != 0 && facts->size_bytes != 0; }

bool app_is_written(osd_context *context, const char *path) {
    osd_file_info facts = {.struct_size = sizeof facts};
    return osd_file_inspect(context, path, &facts, NULL) == OSD_OK && is_written(&facts);
}

/* New files in a row share a folder, which is tried once. */
static osd_status check_output(app_job *job, const argument *a, const char *path, const osd_file_info *facts,
                               osd_file_identity *last_checked) {
    const osd_file_identity *id = &facts->identity;
    char suggestion[APP_PATH];
    if (job->options.skip_existing && is_written(facts)) return OSD_OK;
    if (a->numbered && facts->is_regular != 0 && app_frame_number_is_in_a_word(a->path, suggestion))
        return app_fail(
            &job->error, OSD_ERROR_FILE,
            "%.150s would be replaced, as the number in %.100s would be taken for the frame's; mark the frame's place with ####, as in %.100s",
            path, a->path, suggestion);
    if (id->name_hash != 0 && last_checked->name_hash != 0 && id->volume == last_checked->volume &&
        id->number == last_checked->number)
        return OSD_OK;
    *last_checked = *id;
    return osd_file_check(job->context, path, &job->error);
}

/* A file that cannot be found is left for its reader, or for check_output, to explain. */
static osd_status add_uses(app_job *job, const argument *a, use *uses, size_t *count) {
    const uint32_t *frames = job->options.frames;
    for (uint64_t frame = frames[0]; a->path != NULL && frame <= frames[a->numbered]; ++frame) {
        char buffer[APP_PATH];
        osd_file_info facts = {.struct_size = sizeof facts};
        const osd_status status =
            osd_file_inspect(job->context, path_of(a, (uint32_t)frame, buffer), &facts, &job->error);
        if (status == OSD_ERROR_MEMORY) return status;
        if (status == OSD_OK) uses[(*count)++] = (use){facts.identity, a, (uint32_t)frame};
    }
    return OSD_OK;
}

static osd_status check_clashes(app_job *job, use *uses, size_t count) {
    qsort(uses, count, sizeof *uses, compare_uses);
    for (size_t i = 1; i < count; ++i) {
        const use *first = &uses[i - 1], *second = &uses[i];
        if (second->argument->role != NULL || memcmp(&first->identity, &second->identity, sizeof first->identity) != 0)
            continue;
        char buffers[2][APP_PATH];
        const char *path = path_of(second->argument, second->frame, buffers[0]),
                   *other = path_of(first->argument, first->frame, buffers[1]);
        if (first->argument->role == NULL)
            return app_fail(&job->error, OSD_ERROR_FILE,
                            "%.200s and %.200s are one file; the outputs need different names", other, path);
        return app_fail(&job->error, OSD_ERROR_FILE,
                        "%.200s: the output would replace the %s %.200s; choose another name", path,
                        first->argument->role, other);
    }
    return OSD_OK;
}

static osd_status check_outputs(app_job *job, const argument *a) {
    osd_file_identity last_checked = {0};
    for (uint64_t frame = job->options.frames[0]; a->path != NULL && frame <= job->options.frames[a->numbered];
         ++frame) {
        char buffer[APP_PATH];
        const char *path = path_of(a, (uint32_t)frame, buffer);
        osd_file_info facts = {.struct_size = sizeof facts};
        osd_file_inspect(job->context, path, &facts, NULL);
        APP_TRY(check_output(job, a, path, &facts, &last_checked));
    }
    return OSD_OK;
}

osd_status app_check_paths(const app_command *command, app_job *job) {
    const app_options *o = &job->options;
    const bool bakes = app_takes(command, APP_NORMAL_OUTPUT);
    const argument arguments[] = {{o->input, command->roles[0], o->has_frames},
                                  {o->second_input, command->roles[1], false},
                                  {o->initial, "pose", false},
                                  {o->view.scan, "scan", false},
                                  {o->maps.colour, bakes ? NULL : "map", false},
                                  {o->maps.normal, bakes ? NULL : "map", false},
                                  {o->maps.displacement, bakes ? NULL : "map", false},
                                  {o->view.screenshot, NULL, false},
                                  {o->output, NULL, o->has_frames}};
    const size_t argument_count = sizeof arguments / sizeof *arguments;
    use *uses = calloc(argument_count + 2 * (size_t)(o->frames[1] - o->frames[0]), sizeof *uses);
    if (uses == NULL) return app_fail(&job->error, OSD_ERROR_MEMORY, "out of memory");
    size_t count = 0;
    osd_status status = OSD_OK;
    for (size_t i = 0; status == OSD_OK && i < argument_count; ++i) status = add_uses(job, &arguments[i], uses, &count);
    if (status == OSD_OK) status = check_clashes(job, uses, count);
    free(uses);
    for (size_t i = 0; status == OSD_OK && i < argument_count; ++i) /* a bake checks its tiles once it knows them */
        if (arguments[i].role == NULL && !(bakes && app_has_tiles(arguments[i].path)))
            status = check_outputs(job, &arguments[i]);
    return status;
}
