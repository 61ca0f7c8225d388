#include "io/file/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME_ROOM = PATH_MAX + 64,
    NAME_ATTEMPTS = 1000,
    MOST_LINKS = 40, /* in a row, as in Linux */
    READ_BYTES = 1 << 24
};

static osd_status system_error(const char *path, const char *action, osd_error *error) {
    return OSD_FAIL_AT(error, OSD_ERROR_FILE, path, 0, "cannot %s: %s", action, strerror(errno));
}

/* A pipe has no size, so the buffer grows as needed. */
static osd_status read_all(int descriptor, const char *path, osd_pool *pool, const char **bytes, size_t *size,
                           osd_error *error) {
    struct stat facts;
    if (fstat(descriptor, &facts) != 0) return system_error(path, "read", error);
    if (!S_ISREG(facts.st_mode) && !S_ISFIFO(facts.st_mode))
        return OSD_FAIL_AT(error, OSD_ERROR_FILE, path, 0, "cannot read: it is a folder or a device");
    char *buffer = NULL;
    size_t used = 0, room = 0;
    for (ssize_t got = 1; got != 0;) {
        if (used == room) {
            room = room == 0 ? (size_t)facts.st_size + 4096 : 2 * room;
            char *larger = OSD_NEW(pool, char, room);
            if (larger == NULL)
                return OSD_FAIL_AT(error, OSD_ERROR_MEMORY, path, 0,
                                   "it does not fit in memory, or in the memory limit");
            if (used != 0) memcpy(larger, buffer, used);
            osd_pool_give_back(pool, buffer);
            buffer = larger;
        }
        if (used >= READ_BYTES && !osd_progress_at(&(osd_progress){pool->context, .stage = OSD_STAGE_READING}, 0))
            return OSD_CANCELLED(error);
        got = read(descriptor, buffer + used, room - used < READ_BYTES ? room - used : READ_BYTES);
        if (got < 0 && errno != EINTR) return system_error(path, "read", error);
        if (got > 0) used += (size_t)got;
    }
    *bytes = buffer;
    *size = used;
    return OSD_OK;
}

osd_status osd_file_read(const char *path, osd_pool *pool, const char **bytes, size_t *size, osd_error *error) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return system_error(path, "open", error);
    const osd_status status = read_all(descriptor, path, pool, bytes, size, error);
    close(descriptor);
    return status;
}

osd_status osd_file_real_path(const char *path, osd_pool *pool, const char **out, osd_error *error) {
    char *real = OSD_NEW(pool, char, NAME_ROOM);
    if (real == NULL) return OSD_NO_MEMORY(error);
    *out = realpath(path, real);
    return OSD_OK;
}

/* The length of a path's folder, with its slash. */
static size_t folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash != NULL ? (size_t)(slash + 1 - path) : 0;
}

/* Returns the length of what it wrote, which is never empty and ends in a slash. */
static size_t copy_folder(const char *path, char out[NAME_ROOM]) {
    const int length = (int)folder_length(path);
    return (size_t)snprintf(out, NAME_ROOM, "%.*s", length != 0 ? length : 2, length != 0 ? path : "./");
}

/* Writes the name at the end of a chain of symbolic links, which need not exist. Sets errno if it fails. */
static bool follow_links(const char *path, char out[NAME_ROOM], char scratch[NAME_ROOM]) {
    errno = *path == '\0' ? ENOENT : ENAMETOOLONG;
    if (*path == '\0' || snprintf(out, NAME_ROOM, "%s", path) >= PATH_MAX) return false;
    for (uint32_t links = 0; links < MOST_LINKS; ++links) {
        const ssize_t size = readlink(out, scratch, PATH_MAX);
        if (size < 0) return errno == EINVAL || errno == ENOENT;        /* it is no link, or is not there */
        const size_t kept = scratch[0] == '/' ? 0 : folder_length(out); /* a target is relative to its link */
        errno = ENAMETOOLONG;
        if (kept + (size_t)size >= PATH_MAX) return false;
        memcpy(out + kept, scratch, (size_t)size);
        out[kept + (size_t)size] = '\0';
    }
    errno = ELOOP;
    return false;
}

osd_status osd_file_look_up(const char *path, osd_pool *pool, osd_file_info *out, osd_error *error) {
    struct stat facts;
    *out = (osd_file_info){0};
    if (stat(path, &facts) == 0) {
        out->is_regular = S_ISREG(facts.st_mode);
        out->size_bytes = (uint64_t)facts.st_size;
    } else {
        char *name = OSD_NEW(pool, char, NAME_ROOM), *folder = OSD_NEW(pool, char, NAME_ROOM);
        if (name == NULL || folder == NULL) return OSD_NO_MEMORY(error);
        if (!follow_links(path, name, folder)) return system_error(path, "find", error);
        copy_folder(name, folder);
        if (stat(folder, &facts) != 0) return system_error(path, "find its folder", error);
        out->identity.name_hash = OSD_NAME_HASH;
        for (const char *at = name + folder_length(name); *at != '\0'; ++at)
            out->identity.name_hash = osd_name_hash(out->identity.name_hash, (unsigned char)*at);
    }
    out->identity.volume = (uint64_t)facts.st_dev;
    out->identity.number = (uint64_t)facts.st_ino;
    return OSD_OK;
}

osd_status osd_file_folder(const char *path, osd_pool *pool, const char **out, osd_error *error) {
    char *given = OSD_NEW(pool, char, NAME_ROOM), *folder = OSD_NEW_ZEROED(pool, char, NAME_ROOM);
    if (given == NULL || folder == NULL) return OSD_NO_MEMORY(error);
    copy_folder(path, given);
    *out = realpath(given, folder);
    if (*out != NULL && strcmp(folder, "/") != 0) memcpy(folder + strlen(folder), "/", 2);
    return OSD_OK;
}

/* No more people may read a draft than the file that it replaces, whose group it does not have yet. */
static mode_t draft_mode(const osd_draft *draft) { return draft->replaces ? 0600 : 0666; }

/* Creates the draft under an unused name, or gives that name to the open one. */
static bool name_draft(osd_draft *draft) {
    const size_t folder = copy_folder(draft->destination, draft->temporary);
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", draft->descriptor);
    for (uint32_t attempt = 0; attempt < NAME_ATTEMPTS && !draft->named; ++attempt) {
        snprintf(draft->temporary + folder, NAME_ROOM - folder, ".osier-%ld-%u.tmp", (long)getpid(), attempt);
        if (draft->descriptor >= 0) {
            draft->named = linkat(AT_FDCWD, self, AT_FDCWD, draft->temporary, AT_SYMLINK_FOLLOW) == 0;
        } else {
            draft->descriptor = open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, draft_mode(draft));
            draft->named = draft->descriptor >= 0;
        }
        if (!draft->named && errno != EEXIST) break;
    }
    return draft->named;
}

/* In a sticky folder, such as /tmp, only the owners of the file and of the folder may replace it. */
static bool may_replace(const osd_draft *draft) {
    struct stat folder;
    if (access(draft->destination, W_OK) != 0 || stat(draft->temporary, &folder) != 0) return false;
    errno = EPERM;
    const uid_t user = geteuid();
    return (folder.st_mode & S_ISVTX) == 0 || user == 0 || user == draft->owner || user == folder.st_uid;
}

osd_status osd_draft_open(osd_draft *draft, const char *path, osd_pool *pool, osd_error *error) {
    *draft = (osd_draft){path, pool->context, OSD_NEW(pool, char, NAME_ROOM), OSD_NEW(pool, char, NAME_ROOM),
                         .descriptor = -1};
    if (draft->destination == NULL || draft->temporary == NULL) return OSD_NO_MEMORY(error);
    if (!osd_draft_report(draft, 0)) return OSD_CANCELLED(error);
    struct stat earlier;
    draft->replaces = stat(path, &earlier) == 0;
    /* Any other failure includes a link that the system forbids following, as a stranger's in /tmp. */
    if (!draft->replaces && errno != ENOENT) return system_error(path, "write", error);
    if (draft->replaces && !S_ISREG(earlier.st_mode))
        return OSD_FAIL_AT(error, OSD_ERROR_FILE, path, 0, "cannot write: it is a folder, a pipe or a device");
    if (draft->replaces)
        draft->mode = earlier.st_mode & 07777, draft->owner = earlier.st_uid, draft->group = earlier.st_gid;
    if (!follow_links(path, draft->destination, draft->temporary)) return system_error(path, "write", error);
    copy_folder(draft->destination, draft->temporary);
    if (draft->replaces && !may_replace(draft)) return system_error(path, "write", error);
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0) /* through which alone such a file can be given a name */
        draft->descriptor = open(draft->temporary, O_TMPFILE | O_WRONLY | O_CLOEXEC, draft_mode(draft));
#endif
    return draft->descriptor >= 0 || name_draft(draft) ? OSD_OK : system_error(path, "write", error);
}

osd_status osd_draft_write(osd_draft *draft, const char *bytes, size_t size, osd_error *error) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(draft->descriptor, bytes + done, size - done);
        if (written < 0 && errno != EINTR) return system_error(draft->path, "write", error);
        if (written > 0) done += (size_t)written;
    }
    return OSD_OK;
}

/* Only root may give a file away, and others only to a group of their own. Some file systems have neither owners nor
 * modes. So none of this is a failure. A set-ID bit stays only with the ID that it was set for. */
static void inherit_permissions(const osd_draft *draft) {
    const bool has_group = fchown(draft->descriptor, (uid_t)-1, draft->group) == 0;
    const bool has_owner = fchown(draft->descriptor, draft->owner, (gid_t)-1) == 0;
    fchmod(draft->descriptor, draft->mode & ~(mode_t)((has_owner ? 0 : S_ISUID) | (has_group ? 0 : S_ISGID)));
}

osd_status osd_draft_close(osd_draft *draft, osd_status status, osd_error *error) {
    if (status == OSD_OK && fsync(draft->descriptor) != 0 && errno != EINVAL)
        status = system_error(draft->path, "write", error);
    if (status == OSD_OK && !osd_draft_report(draft, 1)) status = OSD_CANCELLED(error);
    if (status == OSD_OK && !draft->named && !name_draft(draft)) status = system_error(draft->path, "write", error);
    if (status == OSD_OK && draft->replaces) inherit_permissions(draft);
    if (close(draft->descriptor) != 0 && status == OSD_OK) status = system_error(draft->path, "write", error);
    if (status == OSD_OK && rename(draft->temporary, draft->destination) != 0)
        status = system_error(draft->path, "write", error);
    if (status != OSD_OK && draft->named) unlink(draft->temporary);
    return status;
}
