#include "plan/backend.h"

osd_status osd_plans_create(const osd_tables *tables, const osd_evaluator_desc *desc, osd_plans **out,
                            osd_error *error) {
    OSD_REQUIRE(tables, error);
    osd_pool pool = {.context = tables->pool.context};
    osd_plans *plans = OSD_NEW(&pool, osd_plans, 1);
    if (plans == NULL) return OSD_NO_MEMORY(error);
    osd_status status = osd_plan_make(tables, desc, &pool, &plans->forward, error);
    if (status == OSD_OK && !osd_back_plan_make(&plans->forward, &pool, &plans->back)) status = OSD_NO_MEMORY(error);
    plans->pool = pool;
    if (status != OSD_OK) osd_pool_free(pool);
    *out = status == OSD_OK ? plans : NULL;
    return status;
}

static osd_status validate_data(osd_frame_limits limits, osd_data data, osd_view *in, osd_view *out, osd_error *error) {
    const char *name = data == OSD_VERTEX_DATA ? "vertex" : "varying";
    if (in->length > limits.widths[data])
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the %s data has length %u, but the evaluator was made for %u", name,
                        in->length, limits.widths[data]);
    return osd_views_validate(name, in, limits.tables->info.cage_vertex_count, out, limits.tables->info.vertex_count,
                              error);
}

static osd_status validate_tangent(const osd_tables *tables, const osd_device_frame *frame, const char *name,
                                   osd_view *out, osd_error *error) {
    if (out->length == 0) return OSD_OK;
    if (!tables->tangents)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the %s output needs tables that were built with `tangents` set", name);
    if (out->length != 3 || frame->cage.length != 3)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the %s output and the vertex data must have length 3", name);
    return osd_view_validate(name, "output", out, tables->info.vertex_count, error);
}

osd_status osd_frame_validate(osd_frame_limits limits, osd_device_frame *f, osd_error *error) {
    OSD_TRY(validate_tangent(limits.tables, f, "du", &f->du, error));
    OSD_TRY(validate_tangent(limits.tables, f, "dv", &f->dv, error));
    OSD_TRY(validate_tangent(limits.tables, f, "normal", &f->normals, error));
    if (f->edit_values.length > 1 || f->edit_values.stride > 1)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the edit values must be packed, with length 1");
    OSD_TRY(osd_view_validate("edit value", "input", &f->edit_values, limits.tables->edit_value_count, error));
    const uint32_t count = limits.tables->info.vertex_count;
    if (f->fixed.length > OSD_MAX_WIDTH)
        return OSD_FAIL(error, OSD_ERROR_LIMIT, "the fixed data has length %u; the limit is %u", f->fixed.length,
                        OSD_MAX_WIDTH);
    OSD_TRY(osd_views_validate("fixed", &f->fixed, count, &f->refined_fixed, count, error));
    OSD_TRY(validate_data(limits, OSD_VERTEX_DATA, &f->cage, &f->refined, error));
    return validate_data(limits, OSD_VARYING_DATA, &f->cage_varying, &f->refined_varying, error);
}

osd_status osd_gradient_validate(osd_frame_limits limits, osd_device_gradient *g, osd_error *error) {
    if (!limits.gradients) return OSD_FAIL(error, OSD_ERROR_INPUT, "the evaluator was made without `gradients`");
    if (g->refined.length > limits.widths[OSD_VERTEX_DATA])
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the gradient has length %u, but the evaluator was made for %u",
                        g->refined.length, limits.widths[OSD_VERTEX_DATA]);
    const osd_tables_info *info = &limits.tables->info;
    const uint32_t items = osd_transposed_items(limits.tables, limits.transposed);
    return osd_views_validate("gradient", &g->refined, items, &g->cage, info->cage_vertex_count, error);
}

osd_status osd_frame_read(osd_frame_limits limits, const osd_frame *given, osd_device_frame *out, osd_error *error) {
    osd_frame f;
    OSD_TRY(OSD_STRUCT_READ(osd_frame, edit_values, &f, given, error));
    *out = (osd_device_frame){.skip_edits = f.skip_edits,
                              .cage = OSD_VIEW_OF(f.cage),
                              .refined = OSD_VIEW_OF(f.refined),
                              .cage_varying = OSD_VIEW_OF(f.cage_varying),
                              .refined_varying = OSD_VIEW_OF(f.refined_varying),
                              .du = OSD_VIEW_OF(f.du),
                              .dv = OSD_VIEW_OF(f.dv),
                              .normals = OSD_VIEW_OF(f.normals),
                              .edit_values = {(uintptr_t)f.edit_values, .length = f.edit_values != NULL},
                              .fixed = OSD_VIEW_OF(f.fixed),
                              .refined_fixed = OSD_VIEW_OF(f.refined_fixed)};
    return osd_frame_validate(limits, out, error);
}

osd_status osd_gradient_read(osd_frame_limits limits, const osd_gradient *given, osd_device_gradient *out,
                             osd_error *error) {
    osd_gradient g;
    OSD_TRY(OSD_STRUCT_READ(osd_gradient, cage, &g, given, error));
    *out = (osd_device_gradient){
        .skip_edits = g.skip_edits, .refined = OSD_VIEW_OF(g.refined), .cage = OSD_VIEW_OF(g.cage)};
    return osd_gradient_validate(limits, out, error);
}
