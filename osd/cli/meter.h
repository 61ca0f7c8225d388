/* Shows how far a long call is. */
#ifndef OSD_CLI_METER_H
#define OSD_CLI_METER_H

#include <osd/osd.h>
#include <stdbool.h>

typedef struct cli_meter {
    const char *task; /* NULL while it is off */
    double due;
    bool on_screen;
    /* In place of standard error. It returns false to cancel. */
    bool (*show)(void *user, const char *task, float fraction);
    void *user;
} cli_meter;

double cli_now(void); /* in seconds */

/* A quick task shows nothing. A terminal gets one line that changes, and a log a line every few seconds. */
void cli_meter_start(cli_meter *meter, const char *task);
void cli_meter_stop(cli_meter *meter);
/* A context's progress callback, whose `user` is the meter. */
int32_t cli_meter_report(void *user, osd_stage stage, float fraction);

#endif
