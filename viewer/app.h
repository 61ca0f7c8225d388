/* The viewer's state, and all that a user can do to it. Only the drawing thread touches it. */
#ifndef OSD_VIEWER_APP_H
#define OSD_VIEWER_APP_H

#include "cage/document.h"
#include "cage/picker.h"
#include "dialog.h"
#include "draw/materials.h"
#include "draw/renderer.h"
#include "recent.h"
#include "scan.h"
#include "sequence.h"
#include "surface/model.h"
#include "worker.h"

typedef enum view_question { VIEW_NOT_ASKING, VIEW_ASK_TO_QUIT, VIEW_ASK_TO_OPEN, VIEW_ASK_TO_RELOAD } view_question;
typedef enum view_answer { VIEW_SAVE, VIEW_DISCARD, VIEW_CANCEL } view_answer;

/* What a drag does. None of these edits the cage. */
typedef enum view_gesture { VIEW_NO_GESTURE, VIEW_ORBIT, VIEW_PAN, VIEW_ZOOM, VIEW_BOX } view_gesture;

typedef struct view_pointer {
    view_gesture gesture;
    int button, modifiers; /* of the press */
    float at[2], pressed_at[2], clicked_at[2];
    float zoom_point[3];
    bool has_dragged;
    double click_time;
} view_pointer;

/* An edit of the selection that follows the pointer or a typed number, until it is confirmed or cancelled. */
typedef enum view_tool_kind { VIEW_NO_TOOL, VIEW_MOVING, VIEW_SHARPENING } view_tool_kind;

typedef struct view_tool {
    view_tool_kind kind;
    uint32_t axis; /* that a move keeps to, or OSD_NONE */
    char typed[16];
    bool follows_pointer;
    float from[2];   /* the pointer, at the start */
    float centre[3]; /* of what moves */
    float start, value;
} view_tool;

/* What the command line or a bake gave, in place of the materials' own. */
typedef struct view_maps {
    view_texture colour, normals;
    osd_image *heights;
    bool green_down, shows_normals;
} view_maps;

/* Counts of changes, by which the surface, the overlay and the picker know that they are out of date. */
typedef struct view_revisions {
    uint64_t tags;  /* and the cage itself */
    uint64_t shape; /* all of those, and its positions */
    uint64_t selection, settings;
} view_revisions;

/* All that a geometry depends on. */
typedef struct view_order {
    view_revisions revisions;
    uint64_t settings;
    view_frame frame;
} view_order;

typedef struct view_paths {
    char **items;
    uint32_t count;
} view_paths;

typedef struct view_app {
    osd_context *context;
    const app_options *options;
    bool has_window;

    /* These are NULL until the first file has loaded, and from then on always good. */
    view_document *document;
    view_model *model;
    view_materials materials;
    view_sequence sequence;
    view_scan scan;
    view_maps maps;

    view_worker *worker;
    view_job *running, *queue;
    view_settings settings; /* as wanted; the model's follow */
    view_revisions revisions;
    view_order ordered;  /* last, whether or not it was made */
    uint64_t model_tags; /* the revision that the model was built for */

    view_bounds bounds;
    view_camera camera;
    view_renderer renderer;
    float scale; /* pixels for a point */
    app_look look;
    float curvature_range; /* the mean curvature of full colour, times the scene's radius */
    bool shows_cage, shows_panel, sees_through;
    bool returns_to_perspective; /* at the next orbit, since only a view along an axis made it orthographic */

    view_pointer pointer;
    view_picker picker;
    view_element mode;
    uint32_t hovered; /* of the mode's kind, or OSD_NONE */
    view_tool tool;
    float angle_degrees;
    float export_percent; /* an adaptive export's tolerance, of the diagonal */

    bool playing;
    double seconds; /* into the animation; the cage is at rest, and can be edited, at 0 */
    float *posed;

    view_dialog dialog;
    view_recent recent;
    view_question question;
    view_paths waiting; /* the files that the question is about */
    bool drops_scans, quitting;
    char message[640];
    bool message_is_error;
    osd_status failure; /* the latest */
    char warnings[VIEW_WARNING_BYTES];
} view_app;

/* ---- app.c ---- */

/* Starts the worker, with a context that reports to it, and has it load what the options name. */
osd_status view_start(view_app *app, app_job *job, view_worker_hooks hooks);
void view_stop(view_app *app);
void view_say(view_app *app, bool is_error, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Shows the error, if there is one. */
bool view_succeeded(view_app *app, osd_status status, const osd_error *error);
void view_frame_all(view_app *app);
/* Or all, if nothing is selected. */
void view_frame_selection(view_app *app);
/* Puts the cage where it is at that time. */
void view_pose(view_app *app, double seconds);
/* The picker, made ready for the present view; NULL unless the cage can be edited. */
const view_picker *view_picker_of(view_app *app);

/* ---- jobs.c ---- */

/* Zeroed but for its head, which is `like`. NULL, with a message, when out of memory. */
view_job *view_job_create(view_app *app, size_t size, const view_job *like);
void view_enqueue(view_app *app, view_job *job);
/* Starts the next job, if the worker is idle. True if any ended without it. */
bool view_start_jobs(view_app *app);
/* The same, and then finishes the running job if it ends within that time. True if any ended. */
bool view_run_jobs(view_app *app, double seconds);
/* The first job that the user asked for and that has not ended; or NULL. */
const view_job *view_pending_job(const view_app *app, view_job_kind least);
/* Cancels the running job, those that wait, and settings that the surface does not have yet. */
void view_cancel_jobs(view_app *app);
/* Has the worker free these, once no job can be using them. Any may be NULL. */
void view_discard(view_app *app, view_model *model, view_cage *cage, view_document *document);

/* ---- upkeep.c ---- */

/* The job that brings the surface up to date, or NULL if it is. */
view_job *view_upkeep_job(view_app *app);
view_order view_order_now(const view_app *app);
void view_apply(view_app *app, const view_settings *settings);

/* ---- loading.c: these report in the window, and after a failure keep what was there ---- */

/* Several files are frames. With none, it loads a cube. */
void view_load(view_app *app, const view_paths *paths, bool keeps_view);
void view_load_maps(view_app *app);

/* ---- files.c ---- */

bool view_paths_add(view_paths *paths, const char *path);
void view_paths_free(view_paths *paths);
/* As if they were dropped: one without faces is a scan. These three ask first if there are unsaved edits. */
void view_open(view_app *app, const char *const *paths, uint32_t count);
void view_quit(view_app *app);
/* True if the file has changed. */
bool view_watch_file(view_app *app);
void view_ask(view_app *app, view_question question, const char *const *paths, uint32_t count);
void view_answer_question(view_app *app, view_answer answer);
void view_save(view_app *app);
void view_choose_file(view_app *app, view_purpose purpose);
/* Acts on the dialog's answer. True if it has closed. */
bool view_watch_dialog(view_app *app);

/* ---- export.c and tasks.c ---- */

void view_export(view_app *app, const char *path, bool adaptive);
/* If it `may_be_cage`, a file with faces is opened as one. */
void view_open_scan(view_app *app, const char *path, bool may_be_cage);
void view_remove_scan(view_app *app);
void view_align(view_app *app);
void view_fit(view_app *app);
void view_bake(view_app *app, const char *path, bool heights);
/* The job that brings the heat map up to date, or NULL. */
view_job *view_measure_job(view_app *app);

/* ---- edits.c ---- */

/* Call one of these after changing the cage's values, or its chosen elements. */
void view_cage_changed(view_app *app, bool tags);
void view_selection_changed(view_app *app);
void view_set_mode(view_app *app, view_element mode);
/* Makes one undo step of the changes since the last. */
void view_finish_edit(view_app *app);
void view_undo(view_app *app, bool redo);
/* The lowest and highest tag among the selected; false if there are none. */
bool view_selected_tags(const view_app *app, view_element kind, float range[2]);
void view_set_tags(view_app *app, view_element kind, float value);
/* Welds, finds quads or creases, as one undo step. */
void view_prepare(view_app *app, const osd_prepare_desc *prepare);
/* Selects it, and turns the camera to it. */
void view_go_to(view_app *app, view_finding_kind kind, uint32_t index);

static inline view_cage *view_cage_of(const view_app *app) { return app->document->cage; }
static inline const view_geometry *view_shown(const view_app *app) {
    return &app->model->geometries[app->model->shown];
}

static inline const float *view_positions(const view_app *app) {
    return app->seconds > 0 ? app->posed : view_cage_of(app)->values;
}

static inline bool view_settings_are_pending(const view_app *app) {
    return app->model != NULL && app->settings.revision != app->model->settings.revision;
}

/* There is a cage, and no job is about to replace it. */
static inline bool view_has_cage(const view_app *app) {
    return app->document != NULL && view_pending_job(app, VIEW_EXCLUSIVE) == NULL;
}

static inline bool view_can_edit(const view_app *app) {
    return view_has_cage(app) && app->shows_cage && app->seconds <= 0;
}

/* Corners in the mode for vertices, and otherwise edges. */
static inline view_element view_sharpened_kind(const view_app *app) {
    return app->mode == VIEW_VERTEX ? VIEW_VERTEX : VIEW_EDGE;
}

#endif
