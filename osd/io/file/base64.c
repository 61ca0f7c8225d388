#include "io/file/base64.h"

bool osd_base64_decode(char *text, size_t *size) {
    uint32_t bits = 0, held = 0;
    *size = 0;
    for (const char *at = text; *at != '\0' && *at != '='; ++at) {
        const char c = *at;
        if (c == '\n' || c == '\r' || c == ' ') continue;
        const int value = c >= 'A' && c <= 'Z'   ? c - 'A'
                          : c >= 'a' && c <= 'z' ? c - 'a' + 26
                          : c >= '0' && c <= '9' ? c - '0' + 52
                          : c == '+' || c == '-' ? 62
                          : c == '/' || c == '_' ? 63
                                                 : -1;
        if (value < 0) return false;
        bits = (bits & 0xFFu) << 6 | (uint32_t)value, held += 6;
        if (held >= 8) held -= 8, text[(*size)++] = (char)(bits >> held & 0xFFu);
    }
    return true;
}

/* The low 24 bits, as four characters. */
static void put_group(uint32_t bits, char *out) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (uint32_t i = 0; i < 4; ++i) out[i] = alphabet[bits >> (18 - 6 * i) & 0x3Fu];
}

osd_status osd_base64_write(osd_base64 *encoder, osd_draft *draft, const char *bytes, size_t size, osd_error *error) {
    if (encoder == NULL) return osd_draft_write(draft, bytes, size, error);
    char text[1 << 14];
    for (size_t at = 0; at < size;) {
        size_t length = 0;
        for (; at < size && length < sizeof text; ++at) {
            encoder->bits = (encoder->bits & 0xFFFFu) << 8 | (unsigned char)bytes[at];
            if (++encoder->byte_count < 3) continue;
            put_group(encoder->bits, text + length);
            length += 4, encoder->byte_count = 0;
        }
        OSD_TRY(osd_draft_write(draft, text, length, error));
    }
    return OSD_OK;
}

osd_status osd_base64_finish(const osd_base64 *encoder, osd_draft *draft, osd_error *error) {
    if (encoder->byte_count == 0) return OSD_OK;
    char text[4];
    put_group((encoder->bits & 0xFFFFu) << 8 * (3 - encoder->byte_count), text);
    for (uint32_t i = encoder->byte_count + 1; i < sizeof text; ++i) text[i] = '=';
    return osd_draft_write(draft, text, sizeof text, error);
}
