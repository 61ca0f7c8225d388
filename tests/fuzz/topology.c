/* Any small cage through the API. Both methods must agree with the reference, and normals and samples be finite. */
#include "fuzz.h"

#include <math.h>
#include <osd/reference.h>
#include <osd/surface.h>
#include <stdlib.h>

enum { VERTICES = 16, FACES = 12, CORNERS = 6 * FACES, TAGS = 8 };

typedef struct source {
    const uint8_t *at, *end;
} source;

static uint32_t below(source *s, uint32_t bound) { return s->at < s->end ? *s->at++ % bound : 0; }
static float sharpness(source *s) { return (float)below(s, 44) / 4; }

typedef struct cage {
    osd_mesh_desc desc;
    float positions[3 * VERTICES], values[3];
    uint32_t sizes[FACES], corners[CORNERS], seams[CORNERS], children[2], hole;
    osd_crease creases[TAGS];
    osd_sharp_vertex sharp[TAGS];
    osd_edit edit;
} cage;

static void make_cage(source *s, bool triangles, cage *c) {
    osd_mesh_desc *d = &c->desc;
    *d = (osd_mesh_desc){sizeof *d,
                         VERTICES,
                         1 + below(s, FACES),
                         0,
                         c->positions,
                         c->sizes,
                         c->corners,
                         .creases = c->creases,
                         c->sharp,
                         &c->hole,
                         &c->edit,
                         c->children,
                         c->values};
    for (uint32_t i = 0; i < 3 * VERTICES; ++i) c->positions[i] = sinf((float)(i * i));
    for (uint32_t face = 0, at = 0; face < d->face_count; at += c->sizes[face++]) {
        c->sizes[face] = triangles ? 3 : 3 + below(s, 4);
        for (uint32_t i = at; i < at + c->sizes[face]; ++i)
            c->seams[i] = below(s, 2 * VERTICES), c->corners[i] = c->seams[i] % VERTICES;
        const uint32_t edge = below(s, 8);
        if (edge < c->sizes[face] && d->crease_count < TAGS)
            c->creases[d->crease_count++] =
                (osd_crease){c->corners[at + edge], c->corners[at + (edge + 1) % c->sizes[face]], sharpness(s)};
    }
    for (const uint32_t count = below(s, TAGS); d->sharp_vertex_count < count; ++d->sharp_vertex_count) {
        c->sharp[d->sharp_vertex_count].vertex = below(s, VERTICES);
        c->sharp[d->sharp_vertex_count].sharpness = sharpness(s);
    }
    d->hole_count = below(s, 4) == 3, c->hole = below(s, FACES);
    d->edit_count = below(s, 4) == 3, d->edit_child_count = 2, d->edit_value_count = 3;
    c->edit.target = (osd_edit_target)below(s, 4), c->edit.op = (osd_edit_op)below(s, 3),
    c->edit.face = below(s, FACES);
    c->edit.level = below(s, 3), c->edit.element = below(s, 5), c->edit.width = 3;
    c->children[0] = below(s, 6), c->children[1] = below(s, 4), c->values[0] = sharpness(s);
}

static void compare(const osd_mesh *mesh, const osd_tables_desc *rules, osd_frame frame,
                    const osd_reference_result *exact) {
    osd_tables *tables = NULL;
    osd_evaluator *evaluator = NULL;
    osd_tables_info info = {.struct_size = sizeof info};
    if (!fuzz_succeeded(osd_tables_create(fuzz_context(), mesh, rules, &tables, &fuzz_error))) return;
    osd_tables_describe(tables, &info, NULL);
    fuzz_require(info.index_count == exact->index_count, "the counts agree");
    uint32_t *indices = calloc((size_t)info.index_count + 1, sizeof *indices);
    fuzz_require(osd_tables_indices(tables, OSD_ORDER_STABLE, indices, (size_t)info.index_count, &fuzz_error) == OSD_OK,
                 "it has indices");
    float *out = calloc(info.vertex_count + 1, 6 * sizeof(float));
    frame.refined = (osd_output){out, 3, .stride = 6};
    frame.normals = (osd_output){out, 3 * rules->tangents, 6, .offset = 3};
    fuzz_require(osd_evaluator_create(
                     tables, &(osd_evaluator_desc){sizeof(osd_evaluator_desc), OSD_ORDER_STABLE, .vertex_width = 3},
                     &evaluator, &fuzz_error) == OSD_OK &&
                     osd_evaluator_run(evaluator, &frame, &fuzz_error) == OSD_OK,
                 "it evaluates");
    for (size_t i = 0; out != NULL && indices != NULL && i < 3 * (size_t)info.index_count; ++i) {
        const float *own = out + 6 * (size_t)indices[i / 3] + i % 3;
        fuzz_require(fabs((double)own[0] - exact->values[3 * (size_t)exact->indices[i / 3] + i % 3]) < 1e-4,
                     "the values agree");
        fuzz_require(isfinite(own[3]), "normals are finite");
    }
    free(out), free(indices);
    osd_evaluator_destroy(evaluator);
    osd_tables_destroy(tables);
}

static void sample(source *s, const osd_mesh *mesh, const osd_tables_desc *rules, const osd_frame *frame) {
    osd_surface *surface = NULL;
    osd_sampler *sampler = NULL;
    osd_location at = {.face = below(s, CORNERS)};
    at.u = (float)below(s, 9) / 8, at.v = (float)below(s, 9) / 8;
    float out[6] = {0};
    const osd_batch batch = {sizeof batch, 1, &at, {out, .length = 3}, .du = {out + 3, .length = 3}};
    if (fuzz_succeeded(osd_surface_create(fuzz_context(), mesh, rules, &surface, &fuzz_error)) &&
        fuzz_succeeded(osd_sampler_create(surface, &(osd_sampler_desc){sizeof(osd_sampler_desc), .width = 3}, &sampler,
                                          &fuzz_error)) &&
        fuzz_succeeded(osd_sampler_load(sampler, frame, &fuzz_error)) &&
        fuzz_succeeded(osd_sampler_run(sampler, &batch, &fuzz_error)))
        for (size_t i = 0; i < 6; ++i) fuzz_require(isfinite(out[i]), "a sample is finite");
    osd_sampler_destroy(sampler);
    osd_surface_destroy(surface);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    source s = {data, data + size};
    cage c = {0};
    osd_tables_desc rules = {sizeof rules, .level_count = below(&s, 4)};
    rules.scheme = (osd_scheme)below(&s, 3), rules.boundary = (osd_boundary)below(&s, 4),
    rules.creasing = (osd_creasing)below(&s, 3);
    rules.triangles = (osd_triangles)below(&s, 3), rules.limit = below(&s, 2);
    const uint32_t extra = below(&s, 12);
    float values[6 * VERTICES];
    for (uint32_t i = 0; i < 6 * VERTICES; ++i) values[i] = sinf((float)(i * i));
    if (extra > 5) rules.channel = (osd_channel){c.seams, 2 * VERTICES, (osd_uv_interpolation)(extra - 5)};
    rules.tangents = extra == 1 || extra == 2, rules.split = extra == 2 ? OSD_SPLIT_CREASES : OSD_SPLIT_NONE;
    make_cage(&s, rules.scheme == OSD_SCHEME_LOOP, &c);
    osd_mesh *mesh = NULL;
    osd_reference *reference = NULL;
    osd_reference_result exact = {.struct_size = sizeof exact};
    const osd_frame frame = {sizeof frame, .cage = {values, .length = 3}};
    if (!fuzz_succeeded(osd_mesh_create(fuzz_context(), &c.desc, &mesh, &fuzz_error))) return 0;
    if (fuzz_succeeded(osd_reference_create(fuzz_context(), mesh, &rules, &frame, &reference, &fuzz_error))) {
        osd_reference_describe(reference, &exact, NULL);
        for (rules.method = OSD_METHOD_LEVELS; rules.method <= OSD_METHOD_GRIDS; ++rules.method)
            compare(mesh, &rules, frame, &exact);
    }
    rules.method = OSD_METHOD_AUTO;
    if (extra % 4 == 3) sample(&s, mesh, &rules, &frame);
    osd_reference_destroy(reference);
    osd_mesh_destroy(mesh);
    return 0;
}
