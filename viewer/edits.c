/* Changing the cage, and undoing it. */
#include "app.h"
#include "cage/selection.h"

#include <math.h>

void view_cage_changed(view_app *app, bool tags) { ++app->revisions.shape, app->revisions.tags += tags; }

void view_selection_changed(view_app *app) {
    view_selection_settle(view_cage_of(app), app->mode);
    ++app->revisions.selection;
    app->hovered = OSD_NONE;
}

void view_set_mode(view_app *app, view_element mode) {
    app->mode = mode;
    view_selection_changed(app);
}

/* A new step ends what could be redone. */
static void drop_later_cages(view_app *app) {
    view_cage *c = view_cage_of(app);
    view_discard(app, NULL, c->later, NULL);
    c->later = NULL;
}

void view_finish_edit(view_app *app) {
    view_cage *c = view_cage_of(app);
    const size_t done = c->history.done;
    if (view_history_record(&c->history, c->values)) {
        if (c->history.done != done) drop_later_cages(app);
        return;
    }
    view_cage_changed(app, true);
    view_say(app, true, "There is no memory to undo that edit, so it was taken back");
}

static void switch_cage(view_app *app, view_cage *cage) {
    app->document->cage = cage;
    view_cage_changed(app, true), view_selection_changed(app);
}

void view_undo(view_app *app, bool redo) {
    view_cage *c = view_cage_of(app), *other = redo ? c->later : c->earlier;
    const size_t before = c->history.done;
    app->playing = false, view_pose(app, 0);
    view_say(app, false, "%s", "");
    if (view_history_step(&c->history, c->values, redo)) /* its changes are in order, and tags come last */
        view_cage_changed(app, c->history.changes[(redo ? c->history.done : before) - 1].index >=
                                   view_tags_start(c, VIEW_VERTEX));
    else if (other != NULL)
        switch_cage(app, other);
}

bool view_selected_tags(const view_app *app, view_element kind, float range[2]) {
    const view_cage *c = view_cage_of(app);
    const float *tags = view_tags(c, kind);
    range[0] = OSD_SHARP, range[1] = 0;
    for (uint32_t i = 0; c->selected_counts[kind] != 0 && i < c->topology.counts[kind]; ++i)
        if (c->selected[kind][i]) range[0] = fminf(range[0], tags[i]), range[1] = fmaxf(range[1], tags[i]);
    return c->selected_counts[kind] != 0;
}

void view_set_tags(view_app *app, view_element kind, float value) {
    const view_cage *c = view_cage_of(app);
    float *tags = view_tags(c, kind);
    bool changes = false;
    value = fminf(fmaxf(value, 0), OSD_SHARP);
    for (uint32_t i = 0; i < c->topology.counts[kind]; ++i)
        if (c->selected[kind][i]) changes |= tags[i] != value, tags[i] = value;
    if (changes) view_cage_changed(app, true);
}

/* ---- Welding, finding quads and creasing by angle ---- */

typedef struct prepare_job {
    view_job head;
    const view_cage *cage;
    float *values;
    osd_prepare_desc prepare;
    view_cage *made;
} prepare_job;

static osd_status run_prepare(view_job *head) {
    prepare_job *job = (prepare_job *)head;
    osd_mesh *mesh = NULL;
    APP_TRY(view_cage_mesh(job->cage, job->values, &job->prepare, &mesh, &head->error));
    return view_cage_create(job->cage->context, mesh, NULL, 0, &job->made, &head->error);
}

static void take_creases(view_app *app, const view_cage *made) {
    const view_cage *c = view_cage_of(app);
    float *own = view_tags(c, VIEW_EDGE);
    const float *creased = view_tags(made, VIEW_EDGE);
    uint32_t count = 0;
    for (uint32_t edge = 0; edge < c->topology.counts[VIEW_EDGE]; ++edge)
        count += own[edge] != creased[edge], own[edge] = creased[edge];
    if (count != 0) view_cage_changed(app, true), view_finish_edit(app);
    view_say(app, false, "Creased %u more edges", count);
}

/* Gives whether it took the cage over. */
static bool take_cage(view_app *app, view_cage *made) {
    view_cage *c = view_cage_of(app);
    const uint32_t vertices = c->mesh.vertex_count - made->mesh.vertex_count,
                   faces = c->mesh.face_count - made->mesh.face_count;
    if (vertices == 0 && faces == 0) {
        view_say(app, false, "There was nothing to join");
        return false;
    }
    view_say(app, false, "The cage has %u fewer vertices and %u fewer faces", vertices, faces);
    drop_later_cages(app);
    c->history.count = c->history.done;
    c->later = made, made->earlier = c;
    switch_cage(app, made);
    return true;
}

static void finish_prepare(view_job *head, view_app *app) {
    prepare_job *job = (prepare_job *)head;
    if (view_succeeded(app, head->status, &head->error)) {
        if (job->prepare.crease_angle_degrees != 0)
            take_creases(app, job->made);
        else if (take_cage(app, job->made))
            job->made = NULL;
    }
    view_discard(app, NULL, job->made, NULL);
    free(job->values);
}

void view_prepare(view_app *app, const osd_prepare_desc *prepare) {
    const char *name = prepare->weld == OSD_WELD_ON ? "Welding" : prepare->quads != 0 ? "Finding quads" : "Creasing";
    const view_job like = {name, VIEW_EXCLUSIVE, run_prepare, .finish = finish_prepare};
    prepare_job *job = (prepare_job *)view_job_create(app, sizeof *job, &like);
    if (job == NULL) return;
    app->playing = false, view_pose(app, 0);
    job->cage = view_cage_of(app), job->prepare = *prepare;
    if ((job->values = view_copy_floats(job->cage->values, job->cage->value_count)) == NULL)
        job->head.status = view_no_memory(&job->head.error);
    view_enqueue(app, &job->head);
}

/* ---- Findings ---- */

/* The sum of the areas of the faces that touch the selection. A flipped face counts as it should have been. */
static void find_outside(const view_cage *c, double out[3]) {
    const view_topology *t = &c->topology;
    out[0] = out[1] = out[2] = 0;
    for (uint32_t face = 0; face < t->counts[VIEW_FACE]; ++face) {
        bool touches = false;
        for (uint32_t i = t->face_starts[face]; i < t->face_starts[face + 1]; ++i)
            touches |= c->selected[VIEW_VERTEX][t->corner_vertices[i]];
        if (!touches) continue;
        double area[3];
        view_face_area(t, c->values, face, area);
        for (size_t i = 0; i < 3; ++i) out[i] += c->findings.patch_of[face] != OSD_NONE ? -area[i] : area[i];
    }
}

void view_go_to(view_app *app, view_finding_kind kind, uint32_t index) {
    view_cage *c = view_cage_of(app);
    const view_finding *finding = &c->findings.items[kind][index];
    double outside[3];
    app->playing = false, app->shows_cage = true, view_pose(app, 0);
    view_select_finding(c, kind, finding);
    view_set_mode(app, finding->element);
    find_outside(c, outside);
    view_camera_face(&app->camera, outside);
    view_frame_selection(app);
}
