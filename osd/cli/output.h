/* Printing text that came from a user, and failing in the library's manner. */
#ifndef OSD_CLI_OUTPUT_H
#define OSD_CLI_OUTPUT_H

#include <osd/osd.h>
#include <stdio.h>

/* Control characters and bytes that are not UTF-8 come out as '?'. */
void cli_print_text(FILE *stream, const char *text);
/* A JSON string, with its quotes, on standard output. Bytes that are not UTF-8 are taken as Latin-1. */
void cli_print_json(const char *text);

/* Sets the message and returns `status`. */
osd_status cli_fail(osd_error *error, osd_status status, const char *format, ...)
#ifdef __GNUC__
    __attribute__((format(printf, 3, 4)))
#endif
    ;

#define CLI_TRY(call)                                                                                                  \
    do {                                                                                                               \
        const osd_status tried = (call);                                                                               \
        if (tried != OSD_OK) return tried;                                                                             \
    } while (0)

#endif
