#include "output.h"

#include <stdarg.h>
#include <stdbool.h>

/* The length of the UTF-8 character at `text`, or 0 if it is not one. */
static size_t decode(const char *text, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (bytes[0] < 0x80) return 1;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4) return 0;
    const size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t value = bytes[0] & (0x7Fu >> length);
    for (size_t i = 1; i < length; ++i) {
        if ((bytes[i] & 0xC0) != 0x80) return 0;
        value = value << 6 | (bytes[i] & 0x3Fu);
    }
    if (value < least[length] || value > 0x10FFFF || (value >= 0xD800 && value < 0xE000)) return 0;
    *code = value;
    return length;
}

static void print_escaped(FILE *stream, const char *text, bool json) {
    while (*text != '\0') {
        uint32_t code = 0;
        const size_t length = decode(text, &code);
        const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
        if (length != 0 && !control && !(json && (code == '"' || code == '\\')))
            fwrite(text, 1, length, stream);
        else if (json)
            fprintf(stream, "\\u%04x", code);
        else
            fputc('?', stream);
        text += length != 0 ? length : 1;
    }
}

void cli_print_text(FILE *stream, const char *text) { print_escaped(stream, text, false); }

void cli_print_json(const char *text) {
    putchar('"');
    print_escaped(stdout, text, true);
    putchar('"');
}

osd_status cli_fail(osd_error *error, osd_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    error->line = 0;
    return status;
}
