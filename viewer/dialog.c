#include "dialog.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define MESH_FILES "Meshes | *.obj *.ply *.stl *.off *.glb *.gltf *.OBJ *.PLY *.STL *.OFF *.GLB"
#define EXPORT_FILES "Meshes | *.glb *.gltf *.obj *.ply *.stl"

static const struct {
    const char *title, *filter;
} wordings[] = {[VIEW_TO_OPEN] = {"Open", MESH_FILES},
                [VIEW_TO_OPEN_SCAN] = {"Open a scan", MESH_FILES " *.xyz *.ptx"},
                [VIEW_TO_SAVE] = {"Save the cage as", "OBJ | *.obj"},
                [VIEW_TO_EXPORT_LEVEL] = {"Export at the level", EXPORT_FILES},
                [VIEW_TO_EXPORT_ADAPTIVE] = {"Export adaptively", EXPORT_FILES},
                [VIEW_TO_BAKE_NORMALS] = {"Bake a normal map", "PNG | *.png"},
                [VIEW_TO_BAKE_HEIGHTS] = {"Bake a displacement map", "PNG | *.png"}};

osd_status view_dialog_open(view_dialog *d, view_purpose purpose, const char *suggestion, osd_error *error) {
    char title[64], filter[128], start[2 * VIEW_PATH], folder[VIEW_PATH] = "";
    if (suggestion[0] != '/' && getcwd(folder, sizeof folder) == NULL) folder[0] = '\0';
    snprintf(title, sizeof title, "--title=%s", wordings[purpose].title);
    snprintf(filter, sizeof filter, "--file-filter=%s", wordings[purpose].filter);
    snprintf(start, sizeof start, "--filename=%s%s%s", folder, folder[0] != '\0' ? "/" : "", suggestion);
    const char *const arguments[] = {"zenity",
                                     "--file-selection",
                                     title,
                                     start,
                                     filter,
                                     "--file-filter=All files | *",
                                     purpose >= VIEW_TO_SAVE ? "--save" : NULL,
                                     "--confirm-overwrite",
                                     NULL};
    char *command[VIEW_COUNT_OF(arguments)]; /* posix_spawnp changes none of them, but its type does not say so */
    memcpy(command, arguments, sizeof command);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return app_fail(error, OSD_ERROR_FILE, "cannot show the file dialog: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    *d = (view_dialog){0, ends[0], purpose};
    const int failure = posix_spawnp(&d->process, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failure == 0) return OSD_OK;
    close(ends[0]), *d = (view_dialog){0};
    return app_fail(error, OSD_ERROR_UNAVAILABLE, "cannot start zenity, the file dialog (%s); install it",
                    strerror(failure));
}

/* Its answer is one line, which the pipe holds until it has ended. */
bool view_dialog_poll(view_dialog *d, char path[VIEW_PATH]) {
    int status = 0;
    if (d->process == 0 || waitpid(d->process, &status, WNOHANG) == 0) return false;
    const ssize_t size = status == 0 ? read(d->output, path, VIEW_PATH) : 0;
    path[size > 0 && path[size - 1] == '\n' ? size - 1 : 0] = '\0';
    close(d->output), d->process = 0;
    return true;
}

void view_dialog_close(view_dialog *d) {
    if (d->process == 0) return;
    kill(d->process, SIGTERM), waitpid(d->process, NULL, 0), close(d->output);
    d->process = 0;
}
