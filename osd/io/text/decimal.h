/* Decimal numbers, whatever the host's locale. The C library's conversions follow the locale, and its printing is
 * several times too slow for tens of millions of lines. */
#ifndef OSD_IO_TEXT_DECIMAL_H
#define OSD_IO_TEXT_DECIMAL_H

#include "base/common.h"

/* The longest are "-1.23456789e-38", with room for a terminator, and "4294967295", without. */
enum { OSD_FLOAT_CHARS = 16, OSD_INDEX_CHARS = 10 };

/* Each reads all of [begin, end). The decimal mark may be a point or a comma. A float must be finite. */
bool osd_parse_float(const char *begin, const char *end, float *out);
bool osd_parse_double(const char *begin, const char *end, double *out);
bool osd_parse_integer(const char *begin, const char *end, int64_t *out);

/* Reads two hexadecimal digits, or gives -1. */
int osd_hex_byte(const char *digits);

/* Each returns the end of what it wrote, with no terminator. A finite float gets nine significant digits, less trailing
 * zeros, which read back exactly. */
char *osd_print_float(char *out, float value);
char *osd_print_index(char *out, uint32_t value);
/* A survey coordinate gets up to nine decimals. Under 1, or too large for that, it is written as its float. */
enum { OSD_COORDINATE_CHARS = 24 };
char *osd_print_coordinate(char *out, double value, float rounded);

#endif
