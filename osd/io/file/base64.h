/* Base64 (RFC 4648), in which each character stands for six bits. */
#ifndef OSD_IO_FILE_BASE64_H
#define OSD_IO_FILE_BASE64_H

#include "io/file/file.h"

/* Decodes either alphabet in place, and gives the count of bytes. False if the text has any other character. */
bool osd_base64_decode(char *text, size_t *size);

/* Three bytes make four characters, so up to two wait here for the next piece. It starts zeroed. */
typedef struct osd_base64 {
    uint32_t bits, byte_count;
} osd_base64;

/* Adds bytes to a draft in base64; or as they are, if `encoder` is NULL. */
osd_status osd_base64_write(osd_base64 *encoder, osd_draft *draft, const char *bytes, size_t size, osd_error *error);
/* Adds the bytes that wait, with their padding. */
osd_status osd_base64_finish(const osd_base64 *encoder, osd_draft *draft, osd_error *error);

#endif
