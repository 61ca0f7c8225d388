/* Filling osd_error, and checking the structs that cross the public boundary. */
#ifndef OSD_BASE_ERROR_H
#define OSD_BASE_ERROR_H

#include "base/common.h"

/* Records "file:line: cause"; `file` may be NULL and `line` 0. Control characters become '?'. */
void osd_error_set(osd_error *error, osd_status status, const char *file, uint32_t line, const char *format, ...)
    OSD_PRINTF(5, 6);

/* Passes a message of the same form to the host's callback for warnings. */
void osd_warn_at(const osd_context *context, const char *file, uint32_t line, const char *format, ...) OSD_PRINTF(4, 5);

/* These give `status` as their value. As macros they show that to the compiler and the analyser. */
#define OSD_FAIL_AT(error, status, file, line, ...) (osd_error_set(error, status, file, line, __VA_ARGS__), (status))
#define OSD_FAIL(error, status, ...) OSD_FAIL_AT(error, status, NULL, 0, __VA_ARGS__)
#define OSD_NO_MEMORY(error) OSD_FAIL(error, OSD_ERROR_MEMORY, "out of memory, or past the memory limit")
#define OSD_CANCELLED(error) OSD_FAIL(error, OSD_ERROR_CANCELLED, "cancelled")

#define OSD_REQUIRE(argument, error)                                                                                   \
    do {                                                                                                               \
        if ((argument) == NULL) return OSD_FAIL(error, OSD_ERROR_INPUT, "%s: %s is NULL", __func__, #argument);        \
    } while (0)

/* Copies a caller's struct of any release into `local`. `last` is the last field of the struct's first release. */
#define OSD_STRUCT_READ(type, last, local, given, error)                                                               \
    osd_struct_read(#type, local, sizeof(type), OSD_END_OF(type, last), given, error)
/* Copies as much of `local` as the caller's struct has room for. */
#define OSD_STRUCT_WRITE(type, last, local, given, error)                                                              \
    osd_struct_write(#type, local, sizeof(type), OSD_END_OF(type, last), given, error)
#define OSD_END_OF(type, field) (offsetof(type, field) + sizeof(((type *)NULL)->field))

osd_status osd_struct_read(const char *name, void *local, size_t size, size_t least, const void *given,
                           osd_error *error);
osd_status osd_struct_write(const char *name, const void *local, size_t size, size_t least, void *given,
                            osd_error *error);

#endif
