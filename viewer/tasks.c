/* Long calls, on scans and maps. They wait for the main loop, which can draw their progress. */
#include "app.h"
#include "relief.h"

#include <inttypes.h>

static void adopt(view_app *app, osd_scan *scan) {
    view_scan_set(&app->scan, scan);
    const osd_scan_info *info = &app->scan.info;
    view_say(app, false,
             "The scan has %u points, and %" PRIu64
             " that were not finite. A aligns it, T fits the cage to it, and D shows distances.",
             info->points.count, info->dropped_count);
}

osd_status view_open_scan(view_app *app, const char *path, bool with_faces, osd_error *error) {
    osd_scan *scan = NULL;
    osd_scan_info info = {.struct_size = sizeof info};
    APP_TRY(osd_scan_read(app->context, path, &scan, error));
    osd_scan_describe(scan, &info, NULL);
    if (info.points.count != 0 && (with_faces || info.triangle_count == 0)) {
        adopt(app, scan);
        return OSD_OK;
    }
    osd_scan_destroy(scan);
    return app_fail(error, OSD_ERROR_INPUT, "%s: %s", path,
                    info.points.count == 0 ? "the scan is empty" : "it has faces");
}

static osd_status align(view_app *app, osd_error *error) {
    osd_alignment a = {.struct_size = sizeof a};
    app_meter_start(app->meter, "Aligning");
    APP_TRY(view_scan_align(&app->scan, app->document, app->model, &a, error));
    view_say(app, false, "Aligned: %.0f%% overlaps, with an RMS distance of %.3g.%s", 100 * (double)a.overlap,
             (double)a.rms, a.ambiguous != 0 ? " Another pose fits about as well; check this one." : "");
    return OSD_OK;
}

static osd_status fit(view_app *app, osd_error *error) {
    osd_fit_result r = {.struct_size = sizeof r};
    app_meter_start(app->meter, "Fitting");
    APP_TRY(view_scan_fit(&app->scan, app->document, app->model, &r, error));
    view_say(app, false, "Fitted: the RMS distance went from %.3g to %.3g, with %.0f%% of the points ignored.%s",
             (double)r.kept_rms_before, (double)r.kept_rms_after, 100 * (double)r.ignored,
             r.worse != 0 ? " The cage is worse for it; undo this." : "");
    view_finish_edit(app);
    view_pose(app, 0);
    return OSD_OK;
}

static osd_status measure(view_app *app, osd_error *error) {
    app_meter_start(app->meter, "Measuring");
    const osd_status status = view_scan_measure(&app->scan, app->document, app->model, view_positions(app), error);
    app->scan.heat_map = status == OSD_OK;
    app->scan.measured = status == OSD_OK ? app->revision : 0;
    return status;
}

static osd_status displace(view_app *app, osd_error *error) {
    const osd_status status =
        view_relief_make(app->document, app->model, view_positions(app), app->maps.heights, error);
    app->maps.displaces = status == OSD_OK;
    app->maps.displaced = app->revision;
    return status;
}

static osd_status ask_for_scan(view_app *app, osd_error *error) {
    (void)app;
    return app_fail(error, OSD_ERROR_INPUT, "There is no scan; drop one here, or start with --scan.");
}

bool view_run_task(view_app *app) {
    const bool rests = !app->playing && app->pointer.gesture != VIEW_MOVE, has_scan = app->scan.scan != NULL;
    osd_status (*run)(view_app *, osd_error *) = NULL;
    if (rests && has_scan && app->scan.heat_map && app->scan.measured != app->revision) run = measure;
    if (app->maps.heights != NULL && app->maps.displaces &&
        (!app->model->has_relief || (rests && app->maps.displaced != app->revision)))
        run = displace;
    if (app->task != VIEW_NO_TASK) {
        run = !has_scan ? ask_for_scan : app->task == VIEW_ALIGN ? align : fit;
        app->playing = false;
        view_pose(app, 0);
    }
    app->task = VIEW_NO_TASK;
    app->cancels = false;
    osd_error error;
    if (run != NULL) view_succeeded(app, run(app, &error), &error);
    app_meter_stop(app->meter);
    return run != NULL;
}
