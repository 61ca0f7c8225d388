/* Splits OBJ text into statements and words. Lines end in LF, CR LF or CR; a backslash joins a line to the next, and
 * '#' starts a comment. */
#ifndef OSD_IO_TEXT_WORDS_H
#define OSD_IO_TEXT_WORDS_H

#include "base/error.h"
#include "base/pool.h"

#include <string.h>

typedef struct osd_word {
    const char *begin, *end;
} osd_word;

typedef struct osd_text {
    const char *name;
    const char *at, *end;
    uint32_t line; /* of the latest word */
} osd_text;

/* Skips a byte-order mark, converts UTF-16 to UTF-8 in `pool`, and refuses what is not text. */
osd_status osd_text_open(const char *name, const char *bytes, size_t size, osd_pool *pool, osd_text *out,
                         osd_error *error);
typedef struct osd_text_start {
    char bytes[3072];
} osd_text_start;

/* For telling a format: the bytes as they are or, if they are UTF-16, as much as `room` holds of them in UTF-8. */
osd_text osd_text_peek(const char *bytes, size_t size, osd_text_start *room);
/* The next word of this statement; false at its end. */
bool osd_text_word(osd_text *text, osd_word *out);
/* The next word on this line or any later one; false at the end of the text. */
bool osd_text_any_word(osd_text *text, osd_word *out);
/* The rest of the line without the space round it. A '#' within a word is kept, as names may have one. */
osd_word osd_text_rest(osd_text *text);
/* Drops what is left of this statement; false at the end of the text. */
bool osd_text_next_statement(osd_text *text);

static inline size_t osd_word_size(osd_word word) { return (size_t)(word.end - word.begin); }

static inline bool osd_word_equals(osd_word a, osd_word b) {
    return osd_word_size(a) == osd_word_size(b) && memcmp(a.begin, b.begin, osd_word_size(a)) == 0;
}

static inline bool osd_word_is(osd_word word, const char *text) {
    return osd_word_equals(word, (osd_word){text, text + strlen(text)});
}

static inline bool osd_word_starts_with(osd_word word, const char *prefix) {
    return osd_word_size(word) >= strlen(prefix) && memcmp(word.begin, prefix, strlen(prefix)) == 0;
}

/* `text` is in lower case. */
bool osd_word_is_any_case(osd_word word, const char *text);

/* "nan", "-inf", "1e999" and their like. */
bool osd_word_is_not_finite(osd_word word);
/* Those give NaN. False if it is no number at all. */
bool osd_word_to_number(osd_word word, double *out);

/* Arguments for "%.*s" that keep a message short. */
#define OSD_SHOW(word) (int)(osd_word_size(word) < 40 ? osd_word_size(word) : 40), (word).begin

#endif
