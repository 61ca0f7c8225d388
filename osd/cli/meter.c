#include "meter.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

double cli_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void cli_meter_start(cli_meter *meter, const char *task) {
    meter->task = task;
    meter->due = cli_now() + 0.25;
}

void cli_meter_stop(cli_meter *meter) {
    if (meter->on_screen) fputs("\r\033[K", stderr);
    meter->task = NULL;
    meter->on_screen = false;
}

/* A long call makes shorter ones, whose own fractions would make the figure jump. */
int32_t cli_meter_report(void *user, osd_stage stage, float fraction) {
    cli_meter *meter = user;
    if (meter->task == NULL || stage < OSD_STAGE_SEARCHING || cli_now() < meter->due) return 0;
    bool goes_on = true;
    meter->on_screen = meter->show == NULL && isatty(STDERR_FILENO);
    if (meter->show != NULL)
        goes_on = meter->show(meter->user, meter->task, fraction);
    else
        fprintf(stderr, "%s: %3.0f%%%c", meter->task, 100 * (double)fraction, meter->on_screen ? '\r' : '\n');
    meter->due = cli_now() + (meter->show != NULL || meter->on_screen ? 0.1 : 3);
    return !goes_on;
}
