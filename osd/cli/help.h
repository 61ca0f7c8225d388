/* The table of flags, and the help, manual pages and shell completion that come from it. */
#ifndef OSD_CLI_HELP_H
#define OSD_CLI_HELP_H

#include "options.h"

typedef struct cli_flag_spec {
    cli_flag flag;
    const char *name, *value, *help; /* `value` lists the choices, if it has bars, in the order of their enum */
} cli_flag_spec;

extern const cli_flag_spec cli_flags[]; /* ends with one that has no name */

void cli_print_help(const cli_command *command);
/* Answers --man or --completion, and otherwise returns false. */
bool cli_print_reference(const char *request, const char *program, const char *about, const cli_command *commands,
                         size_t count);

/* NULL on success, or else what the value should have been. */
const char *cli_apply(const cli_flag_spec *spec, const char *value, cli_options *o);

#endif
