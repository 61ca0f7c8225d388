/* Shows how far a long call is. */
#ifndef OSD_APP_METER_H
#define OSD_APP_METER_H

#include "app/system.h"

#include <osd/osd.h>

typedef struct app_meter {
    const char *task; /* NULL while it is off */
    double due;
    bool on_screen;
} app_meter;

/* A quick task shows nothing. A terminal gets one line that changes, and a log a line every few seconds. */
void app_meter_start(app_meter *meter, const char *task);
void app_meter_stop(app_meter *meter);
/* A context's callbacks, whose `user` is the meter. */
int32_t app_meter_report(void *user, osd_stage stage, float fraction);
void app_meter_warn(void *user, const char *message);

#endif
