#include "app/meter.h"

#include "app/output.h"

#include <string.h>

void app_meter_start(app_meter *meter, const char *task) {
    meter->task = task;
    meter->due = app_now() + 0.25;
}

void app_meter_stop(app_meter *meter) {
    if (meter->on_screen) fprintf(stderr, "%*s\r", (int)(strlen(meter->task) + strlen(": 100%")), "");
    meter->task = NULL;
    meter->on_screen = false;
}

/* A long call makes shorter ones, whose own fractions would make the figure jump. */
int32_t app_meter_report(void *user, osd_stage stage, float fraction) {
    app_meter *meter = user;
    if (app_is_interrupted(stage == OSD_STAGE_WRITING)) return 1;
    if (meter->task == NULL || stage < OSD_STAGE_SEARCHING || app_now() < meter->due) return 0;
    meter->on_screen = app_errors_go_to_a_terminal();
    fprintf(stderr, "%s: %3.0f%%%c", meter->task, 100 * (double)fraction, meter->on_screen ? '\r' : '\n');
    meter->due = app_now() + (meter->on_screen ? 0.1 : 3);
    return 0;
}

void app_meter_warn(void *user, const char *message) {
    const app_meter *meter = user;
    if (meter->on_screen) fputc('\n', stderr);
    fputs("warning: ", stderr);
    app_print_text(stderr, message);
    fputc('\n', stderr);
}
