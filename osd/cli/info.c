/* osier info: one list of facts, printed as text or as JSON. */
#include "commands.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct report {
    bool json, started;
} report;

/* The text form spells the key with spaces. */
static void begin_fact(report *r, const char *key) {
    if (r->json) {
        printf("%s\n  \"%s\": ", r->started ? "," : "{", key);
    } else {
        int width = 0;
        if (r->started) putchar('\n');
        for (; key[width] != '\0'; ++width) putchar(key[width] == '_' ? ' ' : key[width]);
        printf("%*s", 24 - width, "");
    }
    r->started = true;
}

static void print_string(const report *r, const char *text) {
    if (r->json)
        app_print_json(text);
    else
        app_print_text(stdout, text);
}

static void report_text(report *r, const char *key, const char *text) {
    begin_fact(r, key);
    print_string(r, text);
}

static void report_count(report *r, const char *key, uint64_t count) {
    begin_fact(r, key);
    printf("%" PRIu64, count);
}

static void report_names(report *r, const char *key, const char *const *names, uint64_t count) {
    if (!r->json && count == 0) return;
    begin_fact(r, key);
    if (r->json) putchar('[');
    for (uint64_t i = 0; i < count; ++i) {
        if (i != 0) printf(", ");
        print_string(r, names[i]);
    }
    if (r->json) putchar(']');
}

/* `tally` has room for the largest value, and is zero on entry and on return. */
static void report_histogram(report *r, const char *key, const uint32_t *values, uint32_t count, uint32_t *tally) {
    for (uint32_t i = 0; i < count; ++i) ++tally[values[i]];
    begin_fact(r, key);
    if (r->json) putchar('{');
    for (uint32_t value = 0, seen = 0; seen < count; ++value) {
        if (tally[value] == 0) continue;
        printf(r->json ? "%s\"%u\": %u" : "%s%u (x%u)", seen != 0 ? ", " : "", value, tally[value]);
        seen += tally[value];
        tally[value] = 0;
    }
    if (r->json) putchar('}');
}

static void report_rules(report *r, const app_job *job) {
    static const char *const boundaries[] = {"", "none", "edge", "corner"};
    static const char *const uv_modes[] = {"",           "none", "corners-only", "corners-plus1", "corners-plus2",
                                           "boundaries", "all"};
    const osd_tables_desc *asked = &job->options.tables;
    const osd_creasing creasing = asked->creasing != OSD_CREASING_DEFAULT ? asked->creasing : job->cage.creasing;
    const osd_triangles triangles = asked->triangles != OSD_TRIANGLES_DEFAULT ? asked->triangles : job->cage.triangles;
    report_text(r, "scheme", app_scheme_name(asked->scheme));
    report_text(r, "boundary",
                boundaries[asked->boundary != OSD_BOUNDARY_DEFAULT ? asked->boundary : job->cage.boundary]);
    report_text(r, "creasing", creasing == OSD_CREASING_CHAIKIN ? "chaikin" : "uniform");
    report_text(r, "triangles", triangles == OSD_TRIANGLES_SMOOTH ? "smooth" : "catmark");
    report_text(r, "uv_interpolation",
                uv_modes[job->options.uv_interpolation != OSD_UV_DEFAULT ? job->options.uv_interpolation
                                                                         : job->cage.uv_interpolation]);
}

static void report_forecast(report *r, const app_job *job, const osd_forecast *forecast, uint64_t bytes) {
    report_count(r, "level", job->options.tables.level_count);
    report_count(r, "refined_vertices", forecast->vertex_count);
    report_count(r, "refined_faces", forecast->face_count);
    const bool fits = bytes != 0 && bytes <= osd_context_limit_bytes(job->context);
    begin_fact(r, r->json ? "memory_bytes" : "memory");
    if (bytes == 0)
        printf(r->json ? "null" : "-");
    else if (r->json)
        printf("%" PRIu64, bytes);
    else
        printf("about %" PRIu64 " MiB", app_mebibytes(bytes));
    begin_fact(r, "within_limits");
    fputs(r->json ? (fits ? "true" : "false") : (fits ? "yes" : "no"), stdout);
}

/* What `subdivide` would need with these options; 0 if a count is past its limit. */
static osd_status forecast_memory(app_job *job, uint64_t *bytes) {
    app_export export_job = cli_export_of(job, NULL);
    if (job->options.backend != APP_AUTO && app_library_backend(job->options.backend) != OSD_BACKEND_CPU)
        APP_TRY(app_charge_gpu(job->context, &job->error));
    APP_TRY(cli_make_refiner(job, NULL, &export_job.refiner));
    const osd_status status = app_export_forecast(&export_job, bytes, &job->error);
    osd_refiner_destroy(export_job.refiner);
    return status == OSD_ERROR_LIMIT ? OSD_OK : status;
}

osd_status cli_info(app_job *job) {
    const osd_mesh_desc *cage = &job->cage;
    osd_mesh_info info = {.struct_size = sizeof info};
    osd_forecast forecast = {.struct_size = sizeof forecast};
    APP_TRY(osd_mesh_inspect(job->mesh, &info, &job->error));
    APP_TRY(osd_tables_forecast(job->mesh, &job->options.tables, &forecast, &job->error));
    uint64_t bytes = 0;
    APP_TRY(forecast_memory(job, &bytes));
    osd_survey_info survey = {.struct_size = sizeof survey};
    APP_TRY(osd_mesh_survey(job->context, job->mesh, &survey, &job->error));
    /* No face has more corners than there are edges, and an edge counts at most twice at one vertex. */
    uint32_t *tally = calloc(2 * (size_t)info.edge_count + 1, sizeof *tally);
    if (tally == NULL) return app_fail(&job->error, OSD_ERROR_MEMORY, "out of memory");

    report r = {.json = job->options.json};
    report_text(&r, "file", job->options.input);
    report_count(&r, "vertices", cage->vertex_count);
    report_count(&r, "edges", info.edge_count);
    report_count(&r, "faces", cage->face_count);
    report_count(&r, "uvs", cage->uv_count);
    report_histogram(&r, "face_sizes", cage->face_sizes, cage->face_count, tally);
    report_histogram(&r, "valences", info.valences, cage->vertex_count, tally);
    report_count(&r, "creases", info.crease_count);
    report_count(&r, "infinite_creases", info.infinite_crease_count);
    report_count(&r, "corners", info.sharp_vertex_count);
    report_count(&r, "holes", info.hole_count);
    report_count(&r, "edits", cage->edit_count);
    report_count(&r, "boundary_edges", info.boundary_edge_count);
    report_count(&r, "non_manifold_edges", info.non_manifold_edge_count);
    report_count(&r, "non_manifold_vertices", info.non_manifold_vertex_count);
    report_count(&r, "loose_vertices", info.loose_vertex_count);
    report_count(&r, "coincident_vertices", survey.coincident_vertex_count);
    report_count(&r, "pieces", survey.piece_count);
    report_names(&r, "objects", cage->objects.names, cage->objects.name_count);
    report_names(&r, "groups", cage->groups.names, cage->groups.name_count);
    report_names(&r, "materials", cage->materials.names, cage->materials.name_count);
    report_names(&r, "material_libraries", cage->material_libraries, cage->material_library_count);
    report_rules(&r, job);
    report_forecast(&r, job, &forecast, bytes);
    puts(r.json ? "\n}" : "");
    free(tally);
    return OSD_OK;
}
