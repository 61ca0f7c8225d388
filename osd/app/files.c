#include "app/files.h"

#include "app/system.h"

#include <osd/files.h>
#include <stdlib.h>
#include <string.h>

static int lower_case(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

const char *app_after_prefix(const char *text, const char *prefix) {
    for (; *prefix != '\0'; ++prefix, ++text)
        if (lower_case(*text) != *prefix) return NULL;
    return text;
}

bool app_is_word(const char *text, const char *word) {
    const char *rest = app_after_prefix(text, word);
    return rest != NULL && *rest == '\0';
}

bool app_has_ending(const char *path, const char *ending) {
    const char *dot = strrchr(path, '.');
    return dot != NULL && app_is_word(dot, ending);
}

char *app_read_file(osd_context *context, const char *path, size_t most, size_t *size) {
    osd_file_info facts = {.struct_size = sizeof facts};
    if (osd_file_inspect(context, path, &facts, NULL) != OSD_OK || facts.is_regular == 0 || facts.size_bytes > most)
        return NULL;
    FILE *file = app_open_to_read(path);
    if (file == NULL) return NULL;
    char *bytes = calloc((size_t)facts.size_bytes + 1, 1);
    *size = bytes != NULL ? fread(bytes, 1, (size_t)facts.size_bytes, file) : 0;
    if (ferror(file) != 0) free(bytes), bytes = NULL;
    fclose(file);
    return bytes;
}

bool app_can_amend(const char *text, size_t size, const osd_prepare_desc *options) {
    return osd_bytes_are_obj(text, size) != 0 && options->weld != OSD_WELD_ON && options->crease_angle_degrees == 0 &&
           options->hard_edges == 0 && options->quads == 0;
}
