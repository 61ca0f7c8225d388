/* Drawings: tables split for shading, their triangles by material, and their UVs. */
#include "refine/drawn_uvs.h"
#include "tables/create.h"
#include "tables/order/numbering.h"

#include <inttypes.h>
#include <osd/drawing.h>
#include <stdlib.h>
#include <string.h>

enum { FACES_IN_BATCH = 256, FACES_IN_TASK = 1 << 14 };

/* Visible faces in a row that have one material. */
typedef struct stretch {
    uint32_t first_face, face_count, material;
    uint32_t size;         /* of each face */
    uint64_t first_corner; /* in the tables' index buffer */
    uint64_t first_index;
} stretch;

struct osd_drawing {
    osd_pool pool;
    osd_tables_desc desc;
    osd_tables *tables;
    osd_drawing_info info;
    OSD_LIST(stretch) stretches;
    osd_drawn_uvs *uvs;
};

static bool add_stretch(osd_drawing *d, stretch s) {
    if (d->stretches.count == 0) return OSD_PUSH(&d->pool, d->stretches, s);
    stretch *last = &d->stretches.items[d->stretches.count - 1];
    s.first_corner = last->first_corner + (uint64_t)last->size * last->face_count;
    if (last->material != s.material || last->size != s.size || last->face_count >= FACES_IN_TASK ||
        last->first_face + last->face_count != s.first_face)
        return OSD_PUSH(&d->pool, d->stretches, s);
    last->face_count += s.face_count;
    return true;
}

static bool find_stretches(osd_drawing *d, const osd_mesh_desc *mesh) {
    const osd_tables *t = d->tables;
    uint32_t base = 0;
    for (const osd_face_run *run = t->visibility.runs; run < t->visibility.runs + t->visibility.run_count; ++run)
        for (uint32_t face = run->first_face, end = face + (run[1].first_output - run->first_output); face < end;) {
            while (t->first_faces[base + 1] <= face) ++base;
            const stretch s = {.first_face = face,
                               .face_count = osd_min(osd_min(end, t->first_faces[base + 1]) - face, FACES_IN_TASK),
                               .material = mesh->materials.name_count != 0 ? mesh->materials.faces[base] : OSD_NONE,
                               .size = t->level_count != 0 ? t->info.face_size : mesh->face_sizes[base]};
            if (!add_stretch(d, s)) return false;
            face += s.face_count;
        }
    return true;
}

static bool find_ranges(osd_drawing *d, uint64_t material_count) {
    osd_draw_range *ranges = OSD_NEW_ZEROED(&d->pool, osd_draw_range, material_count + 1);
    if (ranges == NULL) return false;
    for (uint32_t round = 0; round < 2; ++round) { /* to count, and then to place */
        for (uint32_t i = 0; i < d->stretches.count; ++i) {
            stretch *s = &d->stretches.items[i];
            osd_draw_range *range = &ranges[s->material != OSD_NONE ? s->material : material_count];
            s->first_index = range->first_index + range->index_count;
            range->index_count += 3 * (uint64_t)(s->size - 2) * s->face_count;
            range->material = s->material;
        }
        for (uint64_t i = 0; round == 0 && i <= material_count; ++i) {
            ranges[i].first_index = d->info.index_count;
            d->info.index_count += ranges[i].index_count;
            ranges[i].index_count = 0;
        }
    }
    for (uint64_t i = 0; i <= material_count; ++i)
        if (ranges[i].index_count != 0) ranges[d->info.range_count++] = ranges[i];
    d->info.ranges = ranges;
    return true;
}

/* The stable order's maps say all that there is to say of its numbers. */
static bool have_same_indices(const osd_drawing *a, const osd_drawing *b) {
    const osd_numbering *these = &a->tables->numberings[OSD_ORDER_STABLE],
                        *those = &b->tables->numberings[OSD_ORDER_STABLE];
    return a->tables->has_one_order && b->tables->has_one_order && a->info.vertex_count == b->info.vertex_count &&
           these->depth == those->depth && these->map_count == those->map_count &&
           a->stretches.count == b->stretches.count &&
           memcmp(these->maps, those->maps, these->map_count * sizeof *these->maps) == 0 &&
           (a->stretches.count == 0 ||
            memcmp(a->stretches.items, b->stretches.items, a->stretches.count * sizeof(stretch)) == 0);
}

/* `previous` may be NULL. */
static osd_status build(osd_drawing *d, const osd_drawing *previous, const osd_mesh *mesh, osd_pool *scratch,
                        osd_error *error) {
    const osd_attribute *uvs = osd_attributes_find(mesh->attributes, OSD_UV);
    osd_tables_desc desc = d->desc;
    if (uvs == NULL) desc.channel.interpolation = OSD_UV_DEFAULT;
    osd_request request;
    OSD_TRY(osd_request_read(mesh, &desc, &request, error));
    if (!osd_request_cut(&request, scratch)) return OSD_NO_MEMORY(error);
    OSD_TRY(osd_tables_from_request(d->pool.context, &request, true, &d->tables, error));
    osd_drawing_info *info = &d->info;
    *info =
        (osd_drawing_info){.vertex_count = d->tables->info.vertex_count, .has_uvs = uvs != NULL, .tables = d->tables};
    if (!find_stretches(d, &mesh->desc) || !find_ranges(d, mesh->desc.materials.name_count))
        return OSD_NO_MEMORY(error);
    if (previous != NULL && have_same_indices(previous, d)) {
        if (uvs != NULL) d->uvs = osd_drawn_uvs_share(previous->uvs, &request, desc, uvs);
        info->keeps_indices = 1, info->keeps_uvs = d->uvs != NULL || (uvs == NULL && previous->uvs == NULL);
    }
    return uvs == NULL || d->uvs != NULL ? OSD_OK
                                         : osd_drawn_uvs_create(&request, d->tables, desc, uvs, &d->uvs, error);
}

static osd_status create(osd_context *context, const osd_drawing *previous, const osd_mesh *mesh,
                         const osd_tables_desc *desc, osd_drawing **out, osd_error *error) {
    OSD_REQUIRE(mesh, error);
    osd_tables_desc local;
    OSD_TRY(OSD_STRUCT_READ(osd_tables_desc, varying, &local, desc, error));
    local.struct_size = sizeof local, local.tangents = 1, local.split = OSD_SPLIT_BOTH;
    local.channel = (osd_channel){.interpolation = local.channel.interpolation};
    osd_pool pool = {.context = context}, scratch = pool;
    osd_drawing *drawing = OSD_NEW(&pool, osd_drawing, 1);
    if (drawing == NULL) return OSD_NO_MEMORY(error);
    *drawing = (osd_drawing){.pool = pool, .desc = local};
    const osd_status status = build(drawing, previous, mesh, &scratch, error);
    osd_pool_free(scratch);
    if (status != OSD_OK) osd_drawing_destroy(drawing);
    *out = status == OSD_OK ? drawing : NULL;
    return status;
}

osd_status osd_drawing_create(osd_context *context, const osd_mesh *mesh, const osd_tables_desc *desc,
                              osd_drawing **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    return create(context, NULL, mesh, desc, out, error);
}

osd_status osd_drawing_update(const osd_drawing *previous, const osd_mesh *mesh, osd_drawing **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(previous, error);
    return create(previous->pool.context, previous, mesh, &previous->desc, out, error);
}

void osd_drawing_destroy(osd_drawing *drawing) {
    if (drawing == NULL) return;
    osd_tables_destroy(drawing->tables);
    osd_drawn_uvs_release(drawing->uvs);
    osd_pool_free(drawing->pool);
}

osd_status osd_drawing_describe(const osd_drawing *drawing, osd_drawing_info *out, osd_error *error) {
    OSD_REQUIRE(drawing, error);
    return OSD_STRUCT_WRITE(osd_drawing_info, tables, &drawing->info, out, error);
}

typedef struct index_job {
    const osd_drawing *drawing;
    uint32_t *out;
} index_job;

static void fill_triangles(void *argument, uint32_t begin, uint32_t end) {
    const index_job *job = argument;
    const osd_tables *t = job->drawing->tables;
    uint32_t batch[4 * FACES_IN_BATCH];
    for (const stretch *s = job->drawing->stretches.items + begin; s < job->drawing->stretches.items + end; ++s) {
        uint32_t *out = job->out + s->first_index;
        for (uint32_t done = 0; done < s->face_count; done += FACES_IN_BATCH) {
            const uint32_t count = osd_min(FACES_IN_BATCH, s->face_count - done);
            if (t->level_count != 0)
                osd_numbering_fill(&t->numberings[OSD_ORDER_EVALUATION], s->first_face + done, count, batch);
            const uint32_t *face =
                t->level_count != 0 ? batch : t->cage_indices + s->first_corner + (size_t)done * s->size;
            for (uint32_t i = 0; i < count; ++i, face += s->size)
                for (uint32_t k = 2; k < s->size; ++k, out += 3)
                    out[0] = face[0], out[1] = face[k - 1], out[2] = face[k];
        }
    }
}

osd_status osd_drawing_indices(const osd_drawing *drawing, uint32_t *out, size_t capacity, osd_error *error) {
    OSD_REQUIRE(drawing, error);
    OSD_TRY(osd_capacity_check(out, capacity, drawing->info.index_count, error));
    osd_parallel_for(drawing->pool.context, drawing->stretches.count, 4, fill_triangles, &(index_job){drawing, out});
    return OSD_OK;
}

osd_status osd_drawing_uvs(const osd_drawing *drawing, const osd_output *uvs, osd_error *error) {
    OSD_REQUIRE(drawing, error);
    OSD_REQUIRE(uvs, error);
    osd_output out = *uvs;
    if (out.length != 2) return OSD_FAIL(error, OSD_ERROR_INPUT, "the UV output has length %u, not 2", out.length);
    OSD_TRY(osd_output_validate("UV", &out, drawing->info.vertex_count, error));
    return osd_drawn_uvs_read(drawing->uvs, drawing->info.vertex_count, out, error);
}

/* ---- On a device ---- */

static int compare_runs(const void *left, const void *right) {
    const osd_face_run *a = left, *b = right;
    return (a->first_output > b->first_output) - (a->first_output < b->first_output);
}

static osd_status write_indices(const osd_drawing *d, osd_device *device, const osd_buffer *out, osd_pool *scratch,
                                osd_error *error) {
    const osd_tables *t = d->tables;
    const size_t count = (size_t)d->info.index_count;
    if (count == 0) return OSD_OK;
    if (device->ops->shares_host_memory)
        return osd_drawing_indices(d, (uint32_t *)(void *)osd_view_address((osd_view){out->handle, .length = 1}), count,
                                   error);
    if (device->ops->write_indices == NULL || t->level_count == 0) {
        uint32_t *indices = OSD_NEW(scratch, uint32_t, count);
        if (indices == NULL) return OSD_NO_MEMORY(error);
        OSD_TRY(osd_drawing_indices(d, indices, count, error));
        return osd_buffer_write(device, out, 0, indices, count * sizeof *indices, error);
    }
    osd_face_run *runs = OSD_NEW(scratch, osd_face_run, d->stretches.count);
    if (runs == NULL) return OSD_NO_MEMORY(error);
    for (uint32_t i = 0; i < d->stretches.count; ++i) {
        const stretch *s = &d->stretches.items[i];
        runs[i] = (osd_face_run){s->first_face, (uint32_t)(s->first_index / 3 / (s->size - 2))};
    }
    qsort(runs, d->stretches.count, sizeof *runs, compare_runs);
    const osd_index_job job = {t->numberings[OSD_ORDER_EVALUATION],
                               runs,
                               d->stretches.count,
                               t->info.face_count,
                               (uint64_t)t->first_faces[t->cage_face_count] * t->info.face_size,
                               true};
    return device->ops->write_indices(device, &job, out, error);
}

static osd_status check_size(const osd_buffer *buffer, const char *name, uint64_t bytes, osd_error *error) {
    if (buffer == NULL || bytes <= (buffer->handle != 0 ? buffer->size_bytes : 0)) return OSD_OK;
    return OSD_FAIL(error, OSD_ERROR_INPUT, "the %s buffer has %" PRIu64 " bytes, and needs %" PRIu64, name,
                    buffer->handle != 0 ? buffer->size_bytes : 0, bytes);
}

osd_status osd_drawing_write(const osd_drawing *drawing, osd_device *device, const osd_buffer *indices,
                             const osd_buffer *uvs, osd_error *error) {
    OSD_REQUIRE(drawing, error);
    OSD_REQUIRE(device, error);
    OSD_TRY(check_size(indices, "index", sizeof(uint32_t) * drawing->info.index_count, error));
    OSD_TRY(check_size(uvs, "UV", 2 * sizeof(float) * (uint64_t)drawing->info.vertex_count, error));
    osd_pool scratch = {.context = drawing->pool.context};
    const osd_status status = indices != NULL ? write_indices(drawing, device, indices, &scratch, error) : OSD_OK;
    osd_pool_free(scratch);
    OSD_TRY(status);
    return uvs != NULL ? osd_drawn_uvs_write(drawing->uvs, drawing->info.vertex_count, device, uvs, error) : OSD_OK;
}
