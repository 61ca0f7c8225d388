/* The bytes of a glTF file's buffer views and images, and the numbers of its accessors. */
#ifndef OSD_IO_SCENE_DATA_H
#define OSD_IO_SCENE_DATA_H

#include "io/scene/document.h"

bool osd_gltf_view(osd_gltf *g, const osd_json_value *view, osd_bytes *out);
/* A file that cannot be had, or that holds no image, gives no bytes and one warning. */
bool osd_gltf_image(osd_gltf *g, const osd_json_value *image, osd_bytes *out);

typedef struct osd_gltf_rows {
    const char *data; /* NULL for zeros */
    uint32_t stride, count;
    osd_gltf_component component;
} osd_gltf_rows;

/* All of its rows lie within their buffers. */
typedef struct osd_gltf_accessor {
    const osd_json_value *json;
    uint32_t width; /* 0 for a matrix, which we only pass on */
    bool is_normalized;
    osd_gltf_rows rows;
    osd_gltf_rows places, changes; /* of a sparse one: rows that are replaced, in rising order, and their values */
} osd_gltf_accessor;

/* `number` refers to the accessor. */
bool osd_gltf_accessor_open(osd_gltf *g, const osd_json_value *number, osd_gltf_accessor *out);
bool osd_gltf_accessor_check(osd_gltf *g, const osd_json_value *accessor, osd_gltf_accessor *out);
/* Writes `width` floats, and says whether all are finite. */
bool osd_gltf_accessor_read(const osd_gltf_accessor *a, uint32_t row, float *out);
/* For scalars of an unsigned type. */
uint32_t osd_gltf_accessor_index(const osd_gltf_accessor *a, uint32_t row);
bool osd_gltf_is_unsigned(osd_gltf_component component);

#endif
