#include "recent.h"

#include <limits.h>
#include <sys/stat.h>

static bool find_list(char out[VIEW_PATH]) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state != NULL && state[0] == '/') return snprintf(out, VIEW_PATH, "%s/osier/recent", state) < VIEW_PATH;
    return home != NULL && snprintf(out, VIEW_PATH, "%s/.local/state/osier/recent", home) < VIEW_PATH;
}

static void add(view_recent *recent, const char *path) {
    for (uint32_t i = 0; i < recent->count; ++i)
        if (strcmp(recent->paths[i], path) == 0) return;
    if (recent->count < VIEW_MOST_RECENT) snprintf(recent->paths[recent->count++], VIEW_PATH, "%s", path);
}

static void store(osd_context *context, char *list, const view_recent *recent) {
    char text[sizeof recent->paths + 1];
    size_t size = 0;
    for (char *slash = strchr(list + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/'))
        *slash = '\0', mkdir(list, S_IRWXU), *slash = '/';
    for (uint32_t i = 0; i < recent->count; ++i)
        size += (size_t)snprintf(text + size, sizeof text - size, "%s\n", recent->paths[i]);
    osd_file_write_bytes(context, list, text, size, NULL);
}

void view_recent_add(osd_context *context, const char *path, view_recent *out) {
    char list[VIEW_PATH], whole[PATH_MAX], *rest = NULL;
    size_t size = 0;
    out->count = 0;
    if (!find_list(list)) return;
    const bool adds = path[0] != '\0' && realpath(path, whole) != NULL && strchr(whole, '\n') == NULL;
    if (adds) add(out, whole);
    char *text = app_read_file(context, list, sizeof out->paths, &size);
    for (char *line = text != NULL ? strtok_r(text, "\n", &rest) : NULL; line != NULL;
         line = strtok_r(NULL, "\n", &rest))
        add(out, line);
    free(text);
    if (adds) store(context, list, out);
}
