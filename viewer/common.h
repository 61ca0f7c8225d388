/* What all of the viewer uses. */
#ifndef OSD_VIEWER_COMMON_H
#define OSD_VIEWER_COMMON_H

#include "app/files.h"
#include "app/frames.h"
#include "app/options.h"
#include "app/output.h"

#include <stdlib.h>
#include <string.h>

enum { VIEW_PATH = APP_PATH };

#define VIEW_NEW(type, count) ((type *)calloc((size_t)(count) + 1, sizeof(type)))
#define VIEW_COUNT_OF(array) (sizeof(array) / sizeof *(array))
/* OpenGL takes offsets into its buffers as pointers. */
#define VIEW_OFFSET(bytes) ((const void *)(uintptr_t)(bytes)) // NOLINT(performance-no-int-to-ptr)

static inline osd_status view_no_memory(osd_error *error) {
    app_fail(error, OSD_ERROR_MEMORY, "out of memory");
    return OSD_ERROR_MEMORY;
}

static inline double view_ms_since(double start) { return 1000 * (app_now() - start); }

/* NULL when out of memory. */
static inline float *view_copy_floats(const float *values, size_t count) {
    float *copy = (float *)malloc((count + 1) * sizeof *copy);
    if (copy != NULL) memcpy(copy, values, count * sizeof *copy);
    return copy;
}

/* A path without its folder. */
static inline const char *view_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

#endif
