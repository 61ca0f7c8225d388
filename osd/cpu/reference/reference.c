/* Runs the reference level by level, with its edits, and hands out the result. */
#include "base/frame.h"
#include "cpu/reference/plain.h"

#include <osd/reference.h>
#include <string.h>

struct osd_reference {
    osd_pool pool;
    osd_reference_result result;
};

typedef struct job {
    osd_request request;
    osd_frame frame;
    plain_mesh cage, level;
} job;

static void read_input(osd_input input, uint32_t count, double *out) {
    for (size_t vertex = 0; vertex < count; ++vertex)
        for (size_t i = 0; i < input.length; ++i) *out++ = (double)input.data[vertex * input.stride + i];
}

static double edited(double old, osd_edit_op op, float value) {
    if (op == OSD_EDIT_SET) return (double)value;
    return op == OSD_EDIT_ADD ? old + (double)value : old - (double)value;
}

static void edit_sharpness(const job *j, const osd_edit *edit, bool pinned, float *sharpness) {
    const float value = j->request.mesh->desc.edit_values[edit->first_value];
    if (!pinned) *sharpness = (float)fmin(fmax(edited((double)*sharpness, edit->op, value), 0), (double)OSD_SHARP);
}

static void apply_edit(const job *j, const osd_edit *edit, plain_mesh *m) {
    const osd_mesh_desc *desc = &j->request.mesh->desc;
    uint32_t index = edit->face;
    for (uint32_t i = 0; i < edit->level; ++i) {
        const bool by_corner = i == 0 && j->request.rules.scheme != OSD_SCHEME_LOOP;
        index = (by_corner ? j->cage.faces[index].first : 4 * index) + desc->edit_children[edit->first_child + i];
    }
    const plain_corner *corner = plain_corner_of(m, &m->faces[index], edit->element);
    const float *values = j->frame.edit_values != NULL ? j->frame.edit_values : desc->edit_values;
    switch (edit->target) {
    case OSD_EDIT_FACE_HOLE: m->faces[index].hole = true; break;
    case OSD_EDIT_EDGE_SHARPNESS:
        edit_sharpness(j, edit, m->edges[corner->edge].pinned, &m->edges[corner->edge].sharpness);
        break;
    case OSD_EDIT_VERTEX_SHARPNESS:
        edit_sharpness(j, edit, m->vertices[corner->vertex].pinned, &m->vertices[corner->vertex].sharpness);
        break;
    case OSD_EDIT_VERTEX_VALUE:
        for (uint32_t i = 0; j->frame.skip_edits == 0 && i < edit->width && edit->offset + i < m->width; ++i) {
            double *value = &m->values[(size_t)corner->vertex * m->width + edit->offset + i];
            *value = edited(*value, edit->op, values[edit->first_value + i]);
        }
        break;
    }
}

static bool subdivide(job *j) {
    const osd_mesh_desc *desc = &j->request.mesh->desc;
    if (!osd_plain_cage(&j->request, &j->cage)) return false;
    read_input(j->frame.cage, desc->vertex_count, j->cage.values);
    read_input(j->frame.cage_varying, desc->vertex_count, j->cage.varying);
    j->level = j->cage;
    j->level.pool.blocks = NULL; /* the cage keeps its own memory */
    for (uint32_t level = 0;; ++level) {
        for (uint32_t i = 0; i < desc->edit_count; ++i)
            if (desc->edits[i].level == level) apply_edit(j, &desc->edits[i], &j->level);
        if (level == j->request.level_count) return true;
        plain_mesh child = {.pool = {.context = j->cage.pool.context}};
        const bool done = osd_plain_subdivide(&j->level, &j->request.rules, &child);
        osd_pool_free(j->level.pool);
        j->level = child;
        if (!done) return false;
    }
}

static const double *reorder(const double *values, size_t width, const uint32_t *numbers, uint32_t count,
                             osd_pool *pool) {
    double *out = OSD_NEW(pool, double, (uint64_t)count *width);
    for (size_t vertex = 0; out != NULL && vertex < count; ++vertex)
        memcpy(out + numbers[vertex] * width, values + vertex * width, width * sizeof *out);
    return out;
}

static bool collect(job *j, osd_pool *pool, osd_reference_result *result) {
    plain_mesh *m = &j->level;
    uint32_t *numbers = OSD_NEW(&m->pool, uint32_t, m->vertex_count);
    uint32_t *indices = OSD_NEW(pool, uint32_t, m->corner_count), *base_faces = OSD_NEW(pool, uint32_t, m->face_count);
    if (numbers == NULL || indices == NULL || base_faces == NULL ||
        !osd_plain_stable_numbers(&j->cage, m, j->request.level_count, j->request.rules.scheme == OSD_SCHEME_LOOP,
                                  &m->pool, numbers))
        return false;
    *result = (osd_reference_result){.vertex_count = m->vertex_count,
                                     .face_size = j->request.level_count == 0 ? 0 : m->faces[0].size,
                                     .values = reorder(m->values, m->width, numbers, m->vertex_count, pool),
                                     .varying = reorder(m->varying, m->varying_width, numbers, m->vertex_count, pool),
                                     .indices = indices,
                                     .base_faces = base_faces};
    for (const plain_face *face = m->faces; face < m->faces + m->face_count; ++face) {
        if (face->hole) continue;
        base_faces[result->face_count++] = face->base;
        for (uint32_t i = 0; i < face->size; ++i)
            indices[result->index_count++] = numbers[plain_corner_of(m, face, i)->vertex];
    }
    return result->values != NULL && result->varying != NULL;
}

osd_status osd_reference_create(osd_context *context, const osd_mesh *mesh, const osd_tables_desc *desc,
                                const osd_frame *frame, osd_reference **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(mesh, error);
    osd_pool pool = {.context = context};
    job j = {.cage = {.pool = pool}};
    OSD_TRY(osd_request_read(mesh, desc, &j.request, error));
    OSD_TRY(OSD_STRUCT_READ(osd_frame, edit_values, &j.frame, frame, error));
    OSD_TRY(osd_input_settle("vertex", "input", &j.frame.cage, mesh->desc.vertex_count, error));
    OSD_TRY(osd_input_settle("varying", "input", &j.frame.cage_varying, mesh->desc.vertex_count, error));
    j.cage.width = j.frame.cage.length;
    j.cage.varying_width = j.frame.cage_varying.length;
    OSD_TRY(osd_request_admit(&j.request, context,
                              osd_request_reference_bytes(&j.request, j.cage.width + j.cage.varying_width), error));

    osd_reference *reference = OSD_NEW(&pool, osd_reference, 1);
    const bool done = reference != NULL && subdivide(&j) && collect(&j, &pool, &reference->result);
    osd_pool_free(j.level.pool);
    osd_pool_free(j.cage.pool);
    if (!done) {
        osd_pool_free(pool);
        return OSD_NO_MEMORY(error);
    }
    reference->pool = pool;
    *out = reference;
    return OSD_OK;
}

void osd_reference_destroy(osd_reference *reference) {
    if (reference != NULL) osd_pool_free(reference->pool);
}

osd_status osd_reference_describe(const osd_reference *reference, osd_reference_result *out, osd_error *error) {
    OSD_REQUIRE(reference, error);
    return OSD_STRUCT_WRITE(osd_reference_result, base_faces, &reference->result, out, error);
}
