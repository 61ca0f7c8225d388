#include "files.h"

#include "output.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

bool cli_has_ending(const char *path, const char *ending) {
    const char *dot = strrchr(path, '.');
    return dot != NULL && strcasecmp(dot, ending) == 0;
}

char *cli_read_file(const char *path, size_t most, size_t *size) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || (size_t)facts.st_size > most) return NULL;
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    char *bytes = file >= 0 ? calloc((size_t)facts.st_size + 1, 1) : NULL;
    ssize_t got = 1;
    for (*size = 0; bytes != NULL && got > 0 && *size != (size_t)facts.st_size;) {
        got = read(file, bytes + *size, (size_t)facts.st_size - *size);
        if (got > 0) *size += (size_t)got;
    }
    if (file >= 0) close(file);
    if (got >= 0) return bytes;
    free(bytes);
    return NULL;
}

bool cli_is_ply(const char *text) {
    return strncasecmp(text + (strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0), "ply", 3) == 0;
}

osd_status cli_protect(const char *input, const char *role, const char *output, osd_error *error) {
    struct stat a, b;
    if (input == NULL || output == NULL || stat(input, &a) != 0 || stat(output, &b) != 0 || a.st_dev != b.st_dev ||
        a.st_ino != b.st_ino)
        return OSD_OK;
    return cli_fail(error, OSD_ERROR_FILE, "%s: the output would replace the %s; choose another name", output, role);
}
