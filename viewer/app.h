/* The viewer's state, and all that a user can do to it. */
#ifndef OSD_VIEWER_APP_H
#define OSD_VIEWER_APP_H

#include "adaptive.h"
#include "materials.h"
#include "model.h"
#include "scan.h"
#include "sequence.h"
#include "shaders.h"

typedef enum view_question { VIEW_NOT_ASKING, VIEW_ASK_TO_QUIT, VIEW_ASK_TO_OPEN, VIEW_ASK_TO_RELOAD } view_question;
typedef enum view_answer { VIEW_SAVE, VIEW_DISCARD, VIEW_CANCEL } view_answer;
typedef enum view_gesture { VIEW_NO_GESTURE, VIEW_ORBIT, VIEW_PAN, VIEW_ZOOM, VIEW_MOVE, VIEW_BOX } view_gesture;
typedef enum view_task { VIEW_NO_TASK, VIEW_ALIGN, VIEW_FIT } view_task;

typedef struct view_pointer {
    view_gesture gesture;
    float at[2], pressed_at[2];
    float depth; /* of the vertex being moved */
    bool dragged, adds, picks;
    double clicked_at;
} view_pointer;

typedef struct view_renderer {
    uint32_t programs[VIEW_PROGRAMS];
    uint32_t frames[2], targets[3]; /* the multisampled frame and the plain one; their colour, depth and colour */
    uint32_t stroke_array, stroke_buffer;
    int32_t width, height;
    double draw_ms;
} view_renderer;

/* What the command line gave, in place of the materials' own. */
typedef struct view_maps {
    view_texture colour, normals;
    osd_image *heights;
    bool green_down, shows_normals, displaces;
    uint64_t displaced; /* the revision of the surface that the model's relief is for */
} view_maps;

typedef struct view_app {
    osd_context *context;
    const osd_prepare_desc *prepare; /* for every cage that is opened */
    view_document *document;         /* these two are always there, and always good */
    view_model *model;
    view_materials materials;
    view_sequence sequence;
    view_scan scan;
    view_maps maps;
    uint64_t revision; /* of the surface */
    view_task task;    /* that waits to run */
    app_meter *meter;
    float progress;
    bool cancels, drops_scans;
    view_bounds bounds;
    view_camera camera;
    view_renderer renderer;
    view_pointer pointer;
    float scale; /* pixels for a point */
    app_look look;
    osd_format export_format;
    bool shows_cage, shows_panel, playing, quitting;
    double seconds; /* into the animation; the cage is at rest, and can be edited, at 0 */
    float *posed;
    view_question question;
    char **waiting; /* the files that the question is about */
    uint32_t waiting_count;
    char message[600];
    bool message_is_error;
} view_app;

/* After most failures there is still a mesh to show: with safe settings, or else a cube. */
osd_status view_start(view_app *app, app_job *job, osd_error *error);
void view_stop(view_app *app);

void view_say(view_app *app, bool is_error, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Shows the error, if there is one. */
bool view_succeeded(view_app *app, osd_status status, const osd_error *error);
osd_status view_open_scan(view_app *app, const char *path, bool with_faces, osd_error *error);
/* Runs the waiting task, or brings the heat map or the displacement up to date. False if there was nothing to do. */
bool view_run_task(view_app *app);

/* These report in the window, and after a failure keep what was there. */
void view_apply(view_app *app, const view_settings *settings);
/* Several files are frames, and one without faces is a scan. They ask first if there are unsaved edits. */
void view_open(view_app *app, const char *const *paths, uint32_t count);
void view_quit(view_app *app);
/* True if the file has changed. */
bool view_watch_file(view_app *app);
void view_answer_question(view_app *app, view_answer answer);
bool view_save(view_app *app);
void view_export(view_app *app);
void view_undo(view_app *app, bool redo);
/* Of the selected corners or edges: the highest, or -1 if there are none. */
float view_sharpness(const view_app *app, bool corners);
void view_set_sharpness(view_app *app, bool corners, float sharpness);
/* Makes one undo step of the changes since the last. */
void view_finish_edit(view_app *app);
void view_frame_all(view_app *app);
/* Refines the cage as it is at that time. */
void view_pose(view_app *app, double seconds);

/* While a task runs, the window only draws, and takes Esc. */
static inline bool view_is_busy(const view_app *app) { return app->meter->task != NULL; }

/* Those that are drawn: triangles, or the faces of a level. */
static inline uint32_t view_face_count(const view_app *app) {
    return app->model->adaptive != NULL ? app->model->adaptive->counts.index_count / 3 : app->model->tables.face_count;
}

static inline const float *view_positions(const view_app *app) {
    return app->seconds > 0 ? app->posed : app->document->values;
}

#endif
