#include "io/link/link.h"

#include <stdio.h>
#include <string.h>

static bool is_slash(char c) { return c == '/' || c == '\\'; }

/* One letter before a colon is a drive, and more are a URL's scheme. */
static size_t scheme_length(const char *name) {
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+.-");
    return name[length] == ':' && is_slash(name[length + 1]) ? length : 0;
}

/* Windows also takes \??\UNC\host for a share. */
bool osd_link_is_remote(const char *name) {
    return scheme_length(name) > 1 || (is_slash(name[0]) && (is_slash(name[1]) || name[1] == '?'));
}

static bool is_absolute(const char *name) { return is_slash(name[0]) || scheme_length(name) == 1; }

static size_t folder_length(const char *name) {
    size_t length = strlen(name);
    while (length != 0 && !is_slash(name[length - 1])) --length;
    return length;
}

/* NULL when out of memory. */
static char *path_of(osd_link link, osd_pool *pool) {
    const char *beside = link.beside != NULL && !is_absolute(link.name) ? link.beside : "";
    const char *folder = is_absolute(link.name) || is_absolute(beside) ? "" : link.folder;
    const size_t size = strlen(folder) + strlen(beside) + strlen(link.name) + 2;
    char *path = OSD_NEW(pool, char, size);
    if (path == NULL) return NULL;
    snprintf(path, size, "%s%s%.*s%s", folder, folder_length(folder) != strlen(folder) ? "/" : "",
             (int)folder_length(beside), beside, link.name);
    for (char *at = path + strlen(folder); (at = strchr(at, '\\')) != NULL;) *at = '/';
    return path;
}

/* Sets `*is_inside` if it is, and otherwise leaves it. */
static osd_status look_inside(const char *folder, const char *real_path, osd_pool *pool, bool *is_inside,
                              osd_error *error) {
    const char *real = NULL;
    if (folder != NULL) OSD_TRY(osd_file_real_path(folder, pool, &real, error));
    const size_t length = real != NULL ? strlen(real) : 0;
    if (length != 0 && strncmp(real_path, real, length) == 0 &&
        (is_slash(real[length - 1]) || is_slash(real_path[length])))
        *is_inside = true;
    return OSD_OK;
}

static osd_status refuse(osd_link link, const char *cause, osd_error *error) {
    return OSD_FAIL(error, OSD_ERROR_FILE, "'%.120s' %s", link.name, cause);
}

/* Symbolic links and ".." are resolved before the folders are compared. */
static osd_status find(osd_link link, osd_pool *scratch, const char **real, osd_error *error) {
    if (osd_link_is_remote(link.name))
        return refuse(link, "is a URL or a share, and Osier never uses the network", error);
    if (link.folder == NULL) return refuse(link, "is not looked for, since the mesh has no folder", error);
    const char *path = path_of(link, scratch);
    if (path == NULL) return OSD_NO_MEMORY(error);
    OSD_TRY(osd_file_real_path(path, scratch, real, error));
    if (*real == NULL) return refuse(link, "is not found", error);
    bool is_inside = false;
    OSD_TRY(look_inside(link.folder, *real, scratch, &is_inside, error));
    OSD_TRY(look_inside(osd_context_asset_root(scratch->context), *real, scratch, &is_inside, error));
    if (!is_inside)
        return refuse(link, "is outside the asset's folder; --asset-root can name a folder that holds it", error);
    osd_file_info facts;
    OSD_TRY(osd_file_look_up(*real, scratch, &facts, error));
    if (facts.is_regular == 0) return refuse(link, "is a folder, a pipe or a device", error);
    return facts.size_bytes > link.most_bytes ? refuse(link, "is too large", error) : OSD_OK;
}

osd_status osd_link_read(osd_link link, osd_pool *pool, osd_bytes *out, osd_error *error) {
    osd_pool scratch = osd_pool_beside(pool);
    const char *real = NULL;
    osd_status status = find(link, &scratch, &real, error);
    /* Exporters often write a path on the artist's machine, and the file is then shipped beside the asset. */
    if (status == OSD_ERROR_FILE && real == NULL && is_absolute(link.name)) {
        osd_link nearby = link;
        nearby.name += folder_length(link.name);
        const osd_status second = find(nearby, &scratch, &real, NULL);
        if (second != OSD_ERROR_FILE) status = second == OSD_OK ? OSD_OK : OSD_NO_MEMORY(error);
    }
    if (status == OSD_OK) status = osd_file_read(real, pool, &out->data, &out->size, error);
    osd_pool_free(scratch);
    return status;
}
