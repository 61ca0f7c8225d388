/* What the user does with a scan. The long calls wait for the main loop, which can draw their progress. */
#include "app.h"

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
    CLI_TRY(osd_scan_read(app->context, path, &scan, error));
    osd_scan_describe(scan, &info, NULL);
    if (info.points.count != 0 && (with_faces || info.triangle_count == 0)) {
        adopt(app, scan);
        return OSD_OK;
    }
    osd_scan_destroy(scan);
    return cli_fail(error, OSD_ERROR_INPUT, "%s: %s", path,
                    info.points.count == 0 ? "the scan is empty" : "it has faces");
}

static osd_status align(view_app *app, osd_error *error) {
    osd_alignment a = {.struct_size = sizeof a};
    cli_meter_start(app->meter, "Aligning");
    CLI_TRY(view_scan_align(&app->scan, app->document, app->model, &a, error));
    view_say(app, false, "Aligned: %.0f%% overlaps, with an RMS distance of %.3g.%s", 100 * (double)a.overlap,
             (double)a.rms, a.ambiguous != 0 ? " Another pose fits about as well; check this one." : "");
    return OSD_OK;
}

static osd_status fit(view_app *app, osd_error *error) {
    osd_fit_result r = {.struct_size = sizeof r};
    cli_meter_start(app->meter, "Fitting");
    CLI_TRY(view_scan_fit(&app->scan, app->document, app->model, &r, error));
    view_say(app, false, "Fitted: the RMS distance went from %.3g to %.3g.", (double)r.rms_before, (double)r.rms_after);
    view_finish_edit(app);
    view_pose(app, 0);
    return OSD_OK;
}

static osd_status measure(view_app *app, osd_error *error) {
    cli_meter_start(app->meter, "Measuring");
    const osd_status status = view_scan_measure(&app->scan, app->document, app->model, view_positions(app), error);
    app->scan.heat_map = status == OSD_OK;
    app->scan.measured = status == OSD_OK ? app->revision : 0;
    return status;
}

bool view_run_task(view_app *app) {
    const view_task task = app->task;
    const bool stale =
        app->scan.heat_map && app->scan.measured != app->revision && !app->playing && app->pointer.gesture != VIEW_MOVE;
    osd_error error;
    app->task = VIEW_NO_TASK;
    if (app->scan.scan == NULL && task != VIEW_NO_TASK)
        view_say(app, true, "There is no scan; drop one here, or start with --scan.");
    if (app->scan.scan == NULL || (task == VIEW_NO_TASK && !stale)) return task != VIEW_NO_TASK;
    if (task != VIEW_NO_TASK) app->playing = false, view_pose(app, 0);
    app->cancels = false;
    view_succeeded(app, (task == VIEW_ALIGN ? align : task == VIEW_FIT ? fit : measure)(app, &error), &error);
    cli_meter_stop(app->meter);
    return true;
}
