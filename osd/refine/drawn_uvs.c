#include "refine/drawn_uvs.h"

#include "refine/layer.h"
#include "tables/create.h"

#include <osd/drawing.h>
#include <stdatomic.h>
#include <string.h>

struct osd_drawn_uvs {
    osd_pool pool;
    atomic_uint owners;
    bool is_linear;
    osd_tables *tables;  /* of the grids, or NULL */
    const float *values; /* the cage's with those, and otherwise the drawing's */
};

/* ---- Building ---- */

/* Refines an open layer of UVs, and gives each of the drawing's vertices the one at its corners. */
static osd_status spread(const osd_tables *tables, osd_layer *layer, osd_device *cpu, osd_pool *scratch, float *out,
                         osd_error *error) {
    const uint32_t count = tables->info.vertex_count;
    uint32_t *matches = OSD_NEW(scratch, uint32_t, count);
    if (matches == NULL) return OSD_NO_MEMORY(error);
    OSD_TRY(osd_layer_run(layer, cpu, scratch, error));
    OSD_TRY(osd_tables_match(tables, OSD_ORDER_EVALUATION, layer->tables, layer->order, matches, count, error));
    for (size_t i = 0; i < count; ++i)
        memcpy(out + 2 * i, layer->arrays[0].refined + 2 * (size_t)matches[i], 2 * sizeof(float));
    return OSD_OK;
}

static osd_status look_up(const osd_mesh *mesh, const osd_tables *tables, const osd_tables_desc *desc,
                          const osd_attribute *uvs, osd_pool *scratch, float *out, osd_error *error) {
    osd_layer_array array = {OSD_ARRAY_SMOOTH, uvs->width, .cage = uvs->values};
    osd_layer layer = {*desc, OSD_ORDER_EVALUATION, &array, .array_count = 1};
    osd_device *cpu = NULL;
    if (out == NULL) return OSD_NO_MEMORY(error);
    OSD_TRY(osd_device_create(scratch->context, NULL, &cpu, error));
    osd_status status = osd_layer_open(&layer, mesh, cpu, scratch->context, error);
    if (status == OSD_OK) status = spread(tables, &layer, cpu, scratch, out, error);
    osd_layer_close(&layer);
    osd_device_destroy(cpu);
    return status;
}

/* The channel is numbered by the drawing's cut. Linear UVs do not mind its extra seams, and so need no cut of their
 * own.
 */
static osd_status build_grids(const osd_request *drawn, const osd_tables_desc *desc, osd_pool *scratch,
                              osd_drawn_uvs *out, osd_error *error) {
    osd_request request;
    OSD_TRY(osd_request_read(drawn->mesh, desc, &request, error));
    request.method = OSD_METHOD_GRIDS;
    out->is_linear = request.channel.interpolation == OSD_UV_ALL;
    if (out->is_linear)
        request.cut = drawn->cut;
    else if (osd_request_cut(&request, scratch))
        request.output_cage = &drawn->cut.topology;
    else
        return OSD_NO_MEMORY(error);
    osd_request_count(&request);
    return osd_tables_from_request(scratch->context, &request, false, &out->tables, error);
}

static osd_status build(osd_drawn_uvs *d, const osd_request *request, const osd_tables *tables,
                        const osd_tables_desc *desc, const osd_attribute *uvs, osd_pool *scratch, osd_error *error) {
    if (tables->has_one_order) {
        d->values = OSD_COPY(&d->pool, float, uvs->values, 2 * uvs->value_count);
        if (d->values == NULL) return OSD_NO_MEMORY(error);
        return build_grids(request, desc, scratch, d, error);
    }
    float *values = OSD_NEW(&d->pool, float, 2 * (uint64_t)tables->info.vertex_count);
    d->values = values;
    return look_up(request->mesh, tables, desc, uvs, scratch, values, error);
}

osd_status osd_drawn_uvs_create(const osd_request *request, const osd_tables *tables, osd_tables_desc rules,
                                const osd_attribute *uvs, osd_drawn_uvs **out, osd_error *error) {
    const osd_tables_desc desc = osd_corner_layer_desc(rules, uvs, false);
    osd_pool pool = {.context = tables->pool.context}, scratch = pool;
    osd_drawn_uvs *made = OSD_NEW(&pool, osd_drawn_uvs, 1);
    if (made == NULL) return OSD_NO_MEMORY(error);
    made->pool = pool, made->tables = NULL;
    atomic_init(&made->owners, 1);
    const osd_status status = build(made, request, tables, &desc, uvs, &scratch, error);
    osd_pool_free(scratch);
    if (status != OSD_OK) osd_drawn_uvs_release(made);
    *out = status == OSD_OK ? made : NULL;
    return status;
}

/* Any rule but the linear one heeds sharpness. */
osd_drawn_uvs *osd_drawn_uvs_share(osd_drawn_uvs *kept, const osd_request *request, osd_tables_desc rules,
                                   const osd_attribute *uvs) {
    const osd_tables *t = kept != NULL ? kept->tables : NULL;
    const osd_topology *cut = &request->cut.topology;
    osd_uv_interpolation rule = osd_corner_layer_desc(rules, uvs, false).channel.interpolation;
    if (rule == OSD_UV_DEFAULT) rule = request->mesh->desc.uv_interpolation;
    if (t == NULL || !kept->is_linear || rule != OSD_UV_ALL || t->entry.count != cut->vertex_count ||
        t->info.cage_vertex_count != uvs->value_count ||
        memcmp(kept->values, uvs->values, 2 * sizeof(float) * (size_t)uvs->value_count) != 0)
        return NULL;
    for (uint32_t corner = 0; corner < cut->corner_count; ++corner)
        if (t->entry.sources[cut->corner_vertices[corner]] != uvs->indices[corner]) return NULL;
    atomic_fetch_add(&kept->owners, 1);
    return kept;
}

void osd_drawn_uvs_release(osd_drawn_uvs *uvs) {
    if (uvs == NULL || atomic_fetch_sub(&uvs->owners, 1) != 1) return;
    osd_tables_destroy(uvs->tables);
    osd_pool_free(uvs->pool);
}

/* ---- Using ---- */

static const osd_evaluator_desc pairs = {sizeof pairs, .vertex_width = 2};

osd_status osd_drawn_uvs_read(const osd_drawn_uvs *uvs, uint32_t count, osd_output out, osd_error *error) {
    if (uvs == NULL || uvs->tables == NULL) {
        for (size_t i = 0; i < 2 * (size_t)count; ++i)
            out.data[i / 2 * out.stride + i % 2] = uvs != NULL ? uvs->values[i] : 0;
        return OSD_OK;
    }
    const osd_frame frame = {sizeof frame, .cage = {uvs->values, .length = 2},
                             .refined = {out.data, 2, .stride = out.stride}};
    osd_evaluator *evaluator = NULL;
    OSD_TRY(osd_evaluator_create(uvs->tables, &pairs, &evaluator, error));
    const osd_status status = osd_evaluator_run(evaluator, &frame, error);
    osd_evaluator_destroy(evaluator);
    return status;
}

static osd_status refine_on(osd_device *device, const osd_drawn_uvs *uvs, const osd_buffer *out, osd_error *error) {
    const size_t bytes = 2 * sizeof(float) * uvs->tables->info.cage_vertex_count;
    osd_device_evaluator *evaluator = NULL;
    osd_buffer cage;
    osd_status status = osd_buffer_create(device, bytes, &cage, error);
    const osd_device_frame frame = {sizeof frame, .cage = {cage.handle, .length = 2},
                                    .refined = {out->handle, .length = 2}};
    if (status == OSD_OK) status = osd_buffer_write(device, &cage, 0, uvs->values, bytes, error);
    if (status == OSD_OK) status = osd_device_evaluator_create(device, uvs->tables, &pairs, &evaluator, error);
    if (status == OSD_OK) status = osd_device_evaluator_run(evaluator, &frame, error);
    if (status == OSD_OK) status = osd_device_wait(device, error);
    osd_device_evaluator_destroy(evaluator);
    osd_buffer_destroy(device, &cage);
    return status;
}

osd_status osd_drawn_uvs_write(const osd_drawn_uvs *uvs, uint32_t count, osd_device *device, const osd_buffer *out,
                               osd_error *error) {
    const size_t bytes = 2 * sizeof(float) * count;
    if (uvs != NULL && uvs->tables != NULL && device->ops->runs_grids) return refine_on(device, uvs, out, error);
    if (uvs != NULL && uvs->tables == NULL) return osd_buffer_write(device, out, 0, uvs->values, bytes, error);
    osd_pool scratch = {.context = device->pool.context};
    float *values = OSD_NEW(&scratch, float, 2 * (uint64_t)count);
    if (values == NULL) return OSD_NO_MEMORY(error);
    osd_status status = osd_drawn_uvs_read(uvs, count, (osd_output){values, 2, .stride = 2}, error);
    if (status == OSD_OK) status = osd_buffer_write(device, out, 0, values, bytes, error);
    osd_pool_free(scratch);
    return status;
}
