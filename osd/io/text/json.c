#include "io/text/json.h"

#include "io/text/decimal.h"
#include "io/text/unicode.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void osd_json_add(osd_json *json, const char *format, ...) {
    enum { ROOM = 256 };
    json->failed = json->failed || !OSD_RESERVE(json->pool, json->text, (uint32_t)ROOM);
    if (json->failed) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(json->text.items + json->text.count, ROOM, format, arguments);
    va_end(arguments);
    json->text.count += (uint32_t)strlen(json->text.items + json->text.count);
}

void osd_json_bytes(osd_json *json, const char *bytes, size_t size) {
    json->failed = json->failed || size > OSD_MAX_ELEMENTS || !OSD_RESERVE(json->pool, json->text, (uint32_t)size);
    if (json->failed || size == 0) return;
    memcpy(json->text.items + json->text.count, bytes, size);
    json->text.count += (uint32_t)size;
}

void osd_json_float(osd_json *json, float value) {
    char digits[OSD_FLOAT_CHARS];
    osd_json_bytes(json, digits, (size_t)(osd_print_float(digits, value) - digits));
}

void osd_json_floats(osd_json *json, const float *values, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) osd_json_add(json, i == 0 ? "[" : ","), osd_json_float(json, values[i]);
    osd_json_add(json, "]");
}

void osd_json_string(osd_json *json, const char *text) {
    osd_json_add(json, "\"");
    for (char character[OSD_JSON_CHARACTER_BYTES]; *text != '\0';) {
        text = osd_json_character(text, character);
        osd_json_add(json, "%s", character);
    }
    osd_json_add(json, "\"");
}
