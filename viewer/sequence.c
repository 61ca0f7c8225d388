#include "sequence.h"

#include <math.h>
#include <string.h>

static bool same_faces(const osd_mesh_desc *a, const osd_mesh_desc *b) {
    if (a->vertex_count != b->vertex_count || a->face_count != b->face_count) return false;
    size_t corners = 0;
    for (uint32_t face = 0; face < a->face_count; corners += a->face_sizes[face++])
        if (a->face_sizes[face] != b->face_sizes[face]) return false;
    return memcmp(a->face_vertices, b->face_vertices, corners * sizeof *a->face_vertices) == 0;
}

static osd_status add_frame(view_sequence *s, const view_document *d, const char *path, const osd_mesh *mesh,
                            osd_error *error) {
    osd_mesh_desc frame = {.struct_size = sizeof frame};
    APP_TRY(osd_mesh_describe(mesh, &frame, error));
    if (!same_faces(&frame, &d->cage))
        return app_fail(error, OSD_ERROR_INPUT, "%s: its faces differ from the first frame's", path);
    const size_t floats = 3 * (size_t)frame.vertex_count, size = (s->count + 1) * floats * sizeof(float);
    float *positions = size <= osd_context_limit_bytes(d->context) / 2 ? realloc(s->positions, size) : NULL;
    if (positions == NULL) return app_fail(error, OSD_ERROR_MEMORY, "%s: the frames do not fit in memory", path);
    s->positions = positions;
    memcpy(positions + s->count++ * floats, frame.positions, floats * sizeof(float));
    return OSD_OK;
}

osd_status view_sequence_add(view_sequence *s, const view_document *d, const char *path, osd_error *error) {
    osd_mesh *mesh = NULL;
    APP_TRY(osd_mesh_read_prepared(d->context, path, d->prepare, &mesh, error));
    const osd_status status = add_frame(s, d, path, mesh, error);
    osd_mesh_destroy(mesh);
    return status;
}

void view_sequence_pose(const view_sequence *s, const view_document *d, const view_bounds *b, double seconds,
                        float *out) {
    const size_t floats = 3 * (size_t)d->cage.vertex_count;
    if (s->count != 0) {
        memcpy(out, s->positions + (size_t)(seconds * VIEW_FRAMES_A_SECOND + 1e-6) % s->count * floats,
               floats * sizeof(float));
        return;
    }
    /* A twist and a lean, which grow with height. */
    const float twist = 0.7f * (float)sin(2 * seconds), lean = 0.25f * b->radius * (float)sin(3 * seconds);
    for (size_t i = 0; i < floats; i += 3) {
        const float height = (d->values[i + 1] - b->low[1]) / (2 * b->radius), c = cosf(twist * height),
                    sine = sinf(twist * height);
        const float x = d->values[i] - b->centre[0], z = d->values[i + 2] - b->centre[2];
        out[i] = b->centre[0] + c * x + sine * z + lean * height * height;
        out[i + 1] = d->values[i + 1];
        out[i + 2] = b->centre[2] + c * z - sine * x;
    }
}
