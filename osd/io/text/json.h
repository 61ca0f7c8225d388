/* JSON text that grows in a pool. After a failed allocation it only notes that. */
#ifndef OSD_IO_TEXT_JSON_H
#define OSD_IO_TEXT_JSON_H

#include "base/pool.h"

typedef struct osd_json {
    osd_pool *pool;
    OSD_LIST(char) text;
    bool failed;
} osd_json;

/* Under 256 bytes, and no floats, which would follow the locale. */
void osd_json_add(osd_json *json, const char *format, ...) OSD_PRINTF(2, 3);
void osd_json_bytes(osd_json *json, const char *bytes, size_t size); /* as they are */
void osd_json_float(osd_json *json, float value);
void osd_json_floats(osd_json *json, const float *values, uint32_t count);
/* With its quotes. Bytes that are not UTF-8 are taken as Latin-1. */
void osd_json_string(osd_json *json, const char *text);

#endif
