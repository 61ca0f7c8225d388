#include "sequence.h"

#include <math.h>

static bool same_faces(const osd_mesh_desc *a, const osd_mesh_desc *b) {
    if (a->vertex_count != b->vertex_count || a->face_count != b->face_count) return false;
    size_t corners = 0;
    for (uint32_t face = 0; face < a->face_count; corners += a->face_sizes[face++])
        if (a->face_sizes[face] != b->face_sizes[face]) return false;
    return memcmp(a->face_vertices, b->face_vertices, corners * sizeof *a->face_vertices) == 0;
}

static osd_status add_frame(view_sequence *s, const view_cage *c, const char *path, const osd_mesh *mesh,
                            osd_error *error) {
    osd_mesh_desc frame = {.struct_size = sizeof frame};
    APP_TRY(osd_mesh_describe(mesh, &frame, error));
    if (!same_faces(&frame, &c->mesh))
        return app_fail(error, OSD_ERROR_INPUT, "%s: its faces differ from the first frame's", path);
    const size_t floats = 3 * (size_t)frame.vertex_count, size = (s->count + 1) * floats * sizeof(float);
    float *positions = size <= osd_context_limit_bytes(c->context) / 2 ? realloc(s->positions, size) : NULL;
    if (positions == NULL) return app_fail(error, OSD_ERROR_MEMORY, "%s: the frames do not fit in memory", path);
    s->positions = positions, s->vertex_count = frame.vertex_count;
    memcpy(positions + s->count++ * floats, frame.positions, floats * sizeof(float));
    return OSD_OK;
}

osd_status view_sequence_add(view_sequence *s, const view_cage *c, const char *path, const osd_prepare_desc *prepare,
                             osd_error *error) {
    osd_mesh *mesh = NULL;
    APP_TRY(osd_mesh_read_prepared(c->context, path, prepare, &mesh, error));
    const osd_status status = add_frame(s, c, path, mesh, error);
    osd_mesh_destroy(mesh);
    return status;
}

/* Frames no longer apply once welding has changed the vertices. */
static bool has_frames(const view_sequence *s, const view_document *d) {
    return s->count != 0 && s->vertex_count == d->cage->mesh.vertex_count;
}

double view_sequence_seconds(const view_sequence *s, const view_document *d) {
    osd_animation_info info = {.struct_size = sizeof info};
    if (has_frames(s, d)) return (double)s->count / VIEW_FRAMES_A_SECOND;
    osd_rig_describe_animation(view_document_rig(d), s->animation, &info, NULL);
    return info.seconds;
}

/* A twist and a lean, which grow with height. */
static void sway(const float *rest, size_t floats, const view_bounds *b, double seconds, float *out) {
    const float twist = 0.7f * (float)sin(2 * seconds), lean = 0.25f * b->radius * (float)sin(3 * seconds);
    for (size_t i = 0; i < floats; i += 3) {
        const float height = b->radius > 0 ? (rest[i + 1] - b->low[1]) / (2 * b->radius) : 0, c = cosf(twist * height),
                    sine = sinf(twist * height);
        const float x = rest[i] - b->centre[0], z = rest[i + 2] - b->centre[2];
        out[i] = b->centre[0] + c * x + sine * z + lean * height * height;
        out[i + 1] = rest[i + 1];
        out[i + 2] = b->centre[2] + c * z - sine * x;
    }
}

osd_status view_sequence_pose(const view_sequence *s, const view_document *d, const view_bounds *bounds, double seconds,
                              float *out, osd_error *error) {
    const size_t floats = 3 * (size_t)d->cage->mesh.vertex_count;
    osd_rig *rig = view_document_rig(d);
    if (has_frames(s, d)) {
        memcpy(out, s->positions + (size_t)(seconds * VIEW_FRAMES_A_SECOND + 1e-6) % s->count * floats,
               floats * sizeof(float));
    } else if (osd_rig_animation_count(rig) != 0) {
        const double length = view_sequence_seconds(s, d);
        return osd_rig_pose(rig, s->animation, length > 0 ? fmod(seconds, length) : 0, d->cage->values, out, floats,
                            error);
    } else {
        sway(d->cage->values, floats, bounds, seconds, out);
    }
    return OSD_OK;
}
