#include "surface/batch.h"

static const char *const names[OSD_DERIVATIVES] = {"value", "du", "dv", "duu", "duv", "dvv"};

osd_status osd_sampling_start(const osd_surface *surface, const osd_sampler_desc *desc, osd_sampling *out,
                              osd_error *error) {
    osd_sampler_desc d;
    OSD_REQUIRE(surface, error);
    OSD_TRY(OSD_STRUCT_READ(osd_sampler_desc, gradients, &d, desc, error));
    if (d.width == 0) return OSD_FAIL(error, OSD_ERROR_INPUT, "the sampler's width is 0");
    *out = (osd_sampling){
        .surface = surface,
        .pieces = surface->pieces,
        .evaluation = {.struct_size = sizeof out->evaluation, .vertex_width = d.width, .gradients = d.gradients}};
    return OSD_OK;
}

static osd_status check_length(const osd_sampling *s, const char *name, uint32_t length, osd_error *error) {
    if (length == s->evaluation.vertex_width) return OSD_OK;
    return OSD_FAIL(error, OSD_ERROR_INPUT, "the %s has length %u, but the sampler's width is %u", name, length,
                    s->evaluation.vertex_width);
}

osd_status osd_sampling_frame(const osd_sampling *s, const osd_frame *given, osd_frame *out, osd_error *error) {
    osd_frame f;
    OSD_TRY(OSD_STRUCT_READ(osd_frame, edit_values, &f, given, error));
    *out =
        (osd_frame){.struct_size = sizeof *out,
                    .skip_edits = f.skip_edits,
                    .cage = f.cage,
                    .refined = {.data = s->values, .length = f.cage.length, .stride = osd_padded_width(f.cage.length)},
                    .edit_values = f.edit_values};
    return check_length(s, "cage", f.cage.length, error);
}

static osd_status start_job(const osd_sampling *s, osd_locations locations, uint32_t count, osd_sample_job *out,
                            osd_error *error) {
    *out = (osd_sample_job){
        .pieces = s->pieces, .locations = locations, .count = count, .width = s->evaluation.vertex_width};
    if (count > OSD_MAX_ELEMENTS)
        return OSD_FAIL(error, OSD_ERROR_LIMIT, "a batch of %u is past the limit of %u", count, OSD_MAX_ELEMENTS);
    const bool given = locations.joined != NULL || (locations.faces != NULL && locations.uvs != NULL);
    return count != 0 && !given ? OSD_FAIL(error, OSD_ERROR_INPUT, "the locations are NULL") : OSD_OK;
}

osd_status osd_sampling_job(const osd_sampling *s, const osd_batch *batch, osd_sample_job *out, osd_progress *progress,
                            osd_error *error) {
    osd_batch b;
    OSD_TRY(OSD_STRUCT_READ(osd_batch, dvv, &b, batch, error));
    OSD_TRY(start_job(s, (osd_locations){b.locations, b.faces, b.uvs}, b.count, out, error));
    if (progress != NULL) *progress = osd_progress_within(b.outer, s->surface->pool.context, OSD_STAGE_REFINING);
    if (!s->loaded) return OSD_FAIL(error, OSD_ERROR_INPUT, "the sampler has no cage; load one first");
    osd_output outputs[OSD_DERIVATIVES] = {b.value, b.du, b.dv, b.duu, b.duv, b.dvv};
    for (uint32_t d = 0; d < OSD_DERIVATIVES; ++d) {
        if (outputs[d].length == 0 || b.count == 0) continue;
        OSD_TRY(check_length(s, names[d], outputs[d].length, error));
        OSD_TRY(osd_output_validate(names[d], &outputs[d], b.count, error));
        out->outputs[d] = outputs[d].data;
        out->strides[d] = outputs[d].stride;
    }
    out->level = s->values;
    return OSD_OK;
}

osd_status osd_sampling_gradient_job(const osd_sampling *s, const osd_batch_gradient *gradient, osd_sample_job *out,
                                     osd_gradient *rest, osd_error *error) {
    osd_batch_gradient g;
    OSD_TRY(OSD_STRUCT_READ(osd_batch_gradient, skip_edits, &g, gradient, error));
    OSD_TRY(start_job(s, (osd_locations){g.locations, g.faces, g.uvs}, g.count, out, error));
    if (s->gradient == NULL) return OSD_FAIL(error, OSD_ERROR_INPUT, "the sampler was made without `gradients`");
    osd_input inputs[OSD_DERIVATIVES] = {g.value, g.du, g.dv, g.duu, g.duv, g.dvv};
    for (uint32_t d = 0; d < OSD_DERIVATIVES; ++d) {
        if (inputs[d].length == 0 || g.count == 0) continue;
        OSD_TRY(check_length(s, names[d], inputs[d].length, error));
        OSD_TRY(osd_input_validate(names[d], "input", &inputs[d], g.count, error));
        out->inputs[d] = inputs[d].data;
        out->strides[d] = inputs[d].stride;
    }
    out->level = s->gradient;
    *rest =
        (osd_gradient){.struct_size = sizeof *rest,
                       .skip_edits = g.skip_edits != 0,
                       .refined = {.data = s->gradient, .length = out->width, .stride = osd_padded_width(out->width)},
                       .cage = g.cage};
    return check_length(s, "cage", g.cage.length, error);
}
