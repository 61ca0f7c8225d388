#include "io/text/decimal.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The powers of ten that a double holds exactly. */
enum { EXACT_POWER = 22 };
static const double powers[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                               1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool take_sign(const char **at, const char *end) {
    if (*at == end || (**at != '-' && **at != '+')) return false;
    return *(*at)++ == '-';
}

/* A huge value saturates, and is then out of every range. */
bool osd_parse_integer(const char *begin, const char *end, int64_t *out) {
    const int64_t ceiling = INT64_MAX / 16;
    const bool negative = take_sign(&begin, end);
    int64_t value = 0;
    if (begin == end) return false;
    for (; begin < end; ++begin) {
        if (!is_digit(*begin)) return false;
        if (value < ceiling) value = value * 10 + (*begin - '0');
    }
    *out = negative ? -value : value;
    return true;
}

static int hex_digit(char c) {
    return is_digit(c) ? c - '0' : (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

int osd_hex_byte(const char *digits) {
    return hex_digit(digits[0]) < 0 || hex_digit(digits[1]) < 0 ? -1 : 16 * hex_digit(digits[0]) + hex_digit(digits[1]);
}

/* digits * 10^exponent. Where a double holds both factors exactly, one operation rounds correctly. The rest go to
 * the C library. */
static double to_double(uint64_t digits, int64_t exponent) {
    if (digits >> 53 == 0 && exponent >= -EXACT_POWER && exponent <= EXACT_POWER)
        return exponent < 0 ? (double)digits / powers[-exponent] : (double)digits * powers[exponent];
    char text[48]; /* with no decimal mark, it means the same in every locale */
    snprintf(text, sizeof text, "%llue%lld", (unsigned long long)digits, (long long)exponent);
    return strtod(text, NULL);
}

/* Keeps the first 19 significant digits or so, which 64 bits hold; later ones only move the exponent. */
bool osd_parse_double(const char *begin, const char *end, double *out) {
    const bool negative = take_sign(&begin, end);
    uint64_t digits = 0;
    int64_t exponent = 0, written_exponent = 0;
    bool any_digit = false, after_mark = false;
    for (; begin < end && *begin != 'e' && *begin != 'E'; ++begin) {
        if ((*begin == '.' || *begin == ',') && !after_mark) {
            after_mark = true;
            continue;
        }
        if (!is_digit(*begin)) return false;
        any_digit = true;
        const bool fits = digits < UINT64_MAX / 16;
        if (fits) digits = digits * 10 + (uint64_t)(*begin - '0');
        exponent += (fits ? 0 : 1) - (after_mark ? 1 : 0);
    }
    if (!any_digit || (begin < end && !osd_parse_integer(begin + 1, end, &written_exponent))) return false;
    const double value = to_double(digits, exponent + written_exponent);
    *out = negative ? -value : value;
    return fabs(value) <= DBL_MAX; /* MinGW's isfinite warns of a double */
}

bool osd_parse_float(const char *begin, const char *end, float *out) {
    double value = 0;
    /* From halfway between the largest float and 2^128, it rounds to infinity. */
    if (!osd_parse_double(begin, end, &value) || fabs(value) >= 0x1.ffffffp127) return false;
    *out = (float)value;
    return true;
}

/* Writes exactly `count` digits. */
static void print_digits(char *out, uint32_t value, uint32_t count) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
                                "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";
    for (; count >= 2; count -= 2, value /= 100) memcpy(out + count - 2, pairs + 2 * (size_t)(value % 100), 2);
    if (count != 0) *out = (char)('0' + value);
}

char *osd_print_index(char *out, uint32_t value) {
    uint32_t count = 1;
    for (uint64_t limit = 10; value >= limit; limit *= 10) ++count;
    print_digits(out, value, count);
    return out + count;
}

/* Within a few parts in 10^16, which is far below the ninth digit. */
static double scale(double value, int32_t exponent) {
    for (; exponent > EXACT_POWER; exponent -= EXACT_POWER) value *= powers[EXACT_POWER];
    for (; exponent < -EXACT_POWER; exponent += EXACT_POWER) value /= powers[EXACT_POWER];
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

/* The nine digits of a positive value, and the power of ten of the first. */
static uint32_t nine_digits(double value, int32_t *exponent) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    /* floor(log10(2) * the binary exponent), which is right or one too low. 78913 / 2^18 is log10(2), and adding 64
     * keeps the dividend positive for every float, so that the division rounds down. */
    *exponent = (((int32_t)(bits >> 52) - 1023) * 78913 + (64 << 18)) / (1 << 18) - 64;
    double scaled = scale(value, 8 - *exponent) + 0.5;
    if (scaled >= 1e9) scaled = scale(value, 8 - ++*exponent) + 0.5;
    OSD_ASSERT(!isfinite(value) || (scaled >= 1e8 && scaled < 1e9));
    return (uint32_t)scaled;
}

char *osd_print_float(char *out, float value) {
    if (signbit(value)) *out++ = '-';
    if (value == 0) {
        *out = '0';
        return out + 1;
    }
    int32_t exponent = 0;
    char digits[9];
    print_digits(digits, nine_digits(fabs((double)value), &exponent), 9);
    int32_t count = 9;
    while (digits[count - 1] == '0') --count;
    const bool scientific = exponent < -4 || exponent > 8; /* as printf's %.9g chooses */
    const int32_t whole = scientific ? 1 : exponent + 1;   /* digits before the point */
    if (whole <= 0) {
        *out++ = '0';
        *out++ = '.';
        for (int32_t i = whole; i < 0; ++i) *out++ = '0';
    }
    for (int32_t i = 0; i < count || i < whole; ++i) {
        if (i == whole && i != 0) *out++ = '.';
        *out++ = digits[i];
    }
    if (!scientific) return out;
    *out++ = 'e';
    *out++ = exponent < 0 ? '-' : '+';
    print_digits(out, (uint32_t)abs(exponent), 2);
    return out + 2;
}

char *osd_print_coordinate(char *out, double value, float rounded) {
    enum { BILLION = 1000000000 };
    if (!(fabs(value) >= 1 && fabs(value) < 4e9)) return osd_print_float(out, rounded);
    const uint64_t billionths = (uint64_t)(fabs(value) * BILLION + 0.5);
    if (value < 0) *out++ = '-';
    out = osd_print_index(out, (uint32_t)(billionths / BILLION));
    if (billionths % BILLION != 0) *out++ = '.';
    for (uint64_t rest = billionths % BILLION; rest != 0; rest = 10 * rest % BILLION)
        *out++ = (char)('0' + 10 * rest / BILLION);
    return out;
}
