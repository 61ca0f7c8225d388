/* Names of other files, such as material libraries, written so that they still lead there from the output's folder. */
#include "io/text/words.h"
#include "io/writer/writer.h"

#include <stdio.h>

/* From the root, a drive or a server; or a URL. */
static bool is_absolute(const char *name) {
    return name[0] == '/' || name[0] == '\\' || (name[0] != '\0' && name[1] == ':') || strstr(name, "://") != NULL;
}

/* Both are absolute, and end in a slash. The way is relative even through the root, since Blender follows no other.
 * Between two drives or servers there is none such. NULL when out of memory. */
static char *way_between(const char *from, const char *to, osd_pool *pool) {
    size_t shared = 0, steps_up = 0, shared_slashes = 0;
    for (size_t i = 0; from[i] != '\0' && from[i] == to[i]; ++i)
        if (from[i] == '/') shared = i + 1, ++shared_slashes;
    const bool is_remote = strncmp(from, "//", 2) == 0 || strncmp(to, "//", 2) == 0;
    if (shared_slashes < (is_remote ? 4u : 1u)) /* as in "//server/share/" and "C:/" */
        return OSD_COPY(pool, char, to, strlen(to) + 1);
    for (const char *at = from + shared; *at != '\0'; ++at) steps_up += *at == '/';
    const size_t rest = strlen(to + shared) + 1;
    char *way = OSD_NEW(pool, char, 3 * steps_up + rest);
    for (size_t i = 0; way != NULL && i < 3 * steps_up; ++i) way[i] = "../"[i % 3];
    if (way != NULL) memcpy(way + 3 * steps_up, to + shared, rest);
    return way;
}

osd_status osd_writer_way_to(osd_writer *w, const char *folder, const char **way) {
    const char *own = NULL;
    *way = "";
    if (folder == NULL) return OSD_OK;
    const size_t size = strlen(folder) + 3;
    char *inside = OSD_NEW(w->pool, char, size);
    if (inside == NULL) return OSD_NO_MEMORY(w->error);
    snprintf(inside, size, "%s/x", folder); /* any name but ".", which Windows drops */
    OSD_TRY(osd_file_folder(*folder != '\0' ? inside : ".", w->pool, &folder, w->error));
    OSD_TRY(osd_file_folder(w->draft.path, w->pool, &own, w->error));
    if (folder == NULL || own == NULL) return OSD_OK; /* it has gone, so no name leads anywhere */
    *way = way_between(own, folder, w->pool);
    return *way != NULL ? OSD_OK : OSD_NO_MEMORY(w->error);
}

/* One `mtllib` may list several libraries, and yet one name may hold spaces. So a name ends at ".mtl" and a space. */
static size_t first_name_length(const char *names) {
    for (const char *space = names; (space = strpbrk(space, " \t")) != NULL; ++space)
        if (space - names >= 4 && osd_word_is_any_case((osd_word){space - 4, space}, ".mtl"))
            return (size_t)(space - names);
    return strlen(names);
}

osd_status osd_write_link(osd_writer *w, const char *way, const char *names) {
    if (*way == '\0') return osd_write_text_of_name(w, names);
    char *copy = OSD_COPY(w->pool, char, names, strlen(names) + 1);
    if (copy == NULL) return OSD_NO_MEMORY(w->error);
    for (char *name = copy, *next = NULL; *name != '\0'; name = next) {
        const size_t length = first_name_length(name);
        next = name + length + strspn(name + length, " \t");
        name[length] = '\0';
        if (name != copy) OSD_TRY(osd_write_bytes(w, " ", 1));
        if (!is_absolute(name)) {
            for (char *slash = name; (slash = strchr(slash, '\\')) != NULL;) *slash = '/';
            OSD_TRY(osd_write_text_of_name(w, way));
        }
        OSD_TRY(osd_write_text_of_name(w, name));
    }
    osd_pool_give_back(w->pool, copy);
    return OSD_OK;
}

osd_status osd_write_links(osd_writer *w, const char *keyword, const char *const *names, uint64_t count) {
    const char *way = "";
    if (count != 0) OSD_TRY(osd_writer_way_to(w, w->mesh->folder, &way));
    for (uint64_t i = 0; i < count; ++i) {
        OSD_TRY(osd_write_text(w, "%s ", keyword));
        OSD_TRY(osd_write_link(w, way, names[i]));
        OSD_TRY(osd_write_bytes(w, "\n", 1));
    }
    return OSD_OK;
}
