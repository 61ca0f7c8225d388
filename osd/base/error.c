#include "base/error.h"

#include <osd/services.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_FILE_NAME = 240, LARGEST_STRUCT = 4096 };

/* A long path keeps its end, so that the cause always fits. */
static size_t write_place(osd_error *error, const char *file, uint32_t line) {
    if (file == NULL) return 0;
    const size_t length = strlen(file);
    const char *dots = "";
    if (length > LONGEST_FILE_NAME) {
        dots = "...";
        file += length - LONGEST_FILE_NAME;
        while (((unsigned char)*file & 0xC0u) == 0x80u) ++file;
    }
    if (line == 0) return (size_t)snprintf(error->message, sizeof error->message, "%s%s: ", dots, file);
    return (size_t)snprintf(error->message, sizeof error->message, "%s%s:%u: ", dots, file, line);
}

void osd_error_set(osd_error *error, osd_status status, const char *file, uint32_t line, const char *format, ...) {
    if (error == NULL) return;
    error->status = status;
    error->line = line;
    const size_t used = write_place(error, file, line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
    for (char *at = error->message; *at != '\0'; ++at) {
        const unsigned char byte = (unsigned char)*at;
        const bool is_c1_control = byte == 0xC2u && ((unsigned char)at[1] & 0xE0u) == 0x80u;
        if (is_c1_control) at[1] = '?';
        if (is_c1_control || byte < 0x20u || byte == 0x7Fu) *at = '?';
    }
}

void osd_warn_at(const osd_context *context, const char *file, uint32_t line, const char *format, ...) {
    osd_error warning;
    char cause[sizeof warning.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    osd_error_set(&warning, OSD_OK, file, line, "%s", cause);
    osd_context_warn(context, warning.message);
}

static osd_status read_size(const char *name, const void *given, size_t least, uint32_t *size, osd_error *error) {
    if (given == NULL) return OSD_FAIL(error, OSD_ERROR_INPUT, "the %s is NULL", name);
    memcpy(size, given, sizeof *size);
    if (*size < least || *size > LARGEST_STRUCT)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "struct_size is %u; set it to sizeof(%s)", *size, name);
    return OSD_OK;
}

osd_status osd_struct_read(const char *name, void *local, size_t size, size_t least, const void *given,
                           osd_error *error) {
    uint32_t given_size = 0;
    memset(local, 0, size);
    OSD_TRY(read_size(name, given, least, &given_size, error));
    const unsigned char *bytes = given;
    for (size_t i = size; i < given_size; ++i)
        if (bytes[i] != 0)
            return OSD_FAIL(error, OSD_ERROR_INPUT, "the %s sets a field that Osier %s lacks", name, OSD_VERSION);
    memcpy(local, given, given_size < size ? given_size : size);
    return OSD_OK;
}

osd_status osd_struct_write(const char *name, const void *local, size_t size, size_t least, void *given,
                            osd_error *error) {
    uint32_t given_size = 0;
    OSD_TRY(read_size(name, given, least, &given_size, error));
    memset(given, 0, given_size);
    memcpy(given, local, given_size < size ? given_size : size);
    memcpy(given, &given_size, sizeof given_size);
    return OSD_OK;
}
