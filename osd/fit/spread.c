/* Spreads points evenly over a limit surface: a grid on each face, as fine as the face is long each way. */
#include "fit/projector.h"
#include "fit/scan.h"

enum { LEAST_ROWS = 2, MOST_ROWS = 1024, PROBES = 5, SCAN_POINTS = 1 << 17 };

static osd_vec *evaluate(const osd_projector *p, const osd_arena *arena, const osd_location *at, uint32_t count) {
    osd_vec *values = OSD_TAKE(arena, osd_vec, count);
    OSD_RUN(arena->workspace, sample, p->sampler,
            &(osd_batch){sizeof(osd_batch), count, at, .value = {.data = (float *)values, .length = 3}});
    return values;
}

/* Writes each face's lengths along u and v, through its middle. */
static osd_status measure_faces(const osd_projector *p, osd_pool *pool, float *lengths) {
    osd_workspace *w = p->arena.workspace;
    const float middle = p->triangles ? 1.0f / 3 : 0.5f;
    const uint32_t count = PROBES * p->faces.count;
    osd_location *probes = OSD_NEW(pool, osd_location, count);
    osd_vec *values = OSD_NEW(pool, osd_vec, count);
    if (probes == NULL || values == NULL) return OSD_NO_MEMORY(w->error);
    /* In units of `middle`: the centre, the two ends along u, and the two along v. */
    const float steps[PROBES][2] = {{1, 1}, {0, 1}, {2, 1}, {1, 0}, {1, 2}};
    for (uint32_t i = 0; i < count; ++i)
        probes[i] =
            (osd_location){p->faces.items[i / PROBES], middle * steps[i % PROBES][0], middle * steps[i % PROBES][1]};
    const osd_arena arena = {w};
    const osd_vec *found = evaluate(p, &arena, OSD_TAKE_COPY(&arena, osd_location, probes, count), count);
    OSD_RUN(w, download, values, found, count * sizeof *values);
    osd_arena_free(&arena);
    OSD_TRY(w->status);
    for (size_t i = 0; i < 2 * (size_t)p->faces.count; ++i) {
        const osd_vec *centre = values + i / 2 * PROBES, *ends = centre + 1 + i % 2 * 2;
        lengths[i] = (osd_length(osd_minus(ends[0], *centre)) + osd_length(osd_minus(ends[1], *centre))) / (2 * middle);
        if (!(lengths[i] < 1e18f))
            return OSD_FAIL(w->error, OSD_ERROR_INPUT, "the cage's coordinates are too large to square in a float");
    }
    return OSD_OK;
}

static uint32_t rows_for(float length, float spacing) {
    return (uint32_t)osd_clamp(length / spacing + 0.5f, LEAST_ROWS, MOST_ROWS);
}

typedef OSD_LIST(osd_location) location_list;

static osd_status spread(const osd_projector *p, uint32_t wanted, osd_pool *pool, location_list *out) {
    osd_workspace *w = p->arena.workspace;
    float *lengths = OSD_NEW(pool, float, 2 * (size_t)p->faces.count);
    if (lengths == NULL) return OSD_NO_MEMORY(w->error);
    OSD_TRY(measure_faces(p, pool, lengths));
    double area = 0;
    for (size_t i = 0; i < p->faces.count; ++i) area += (double)lengths[2 * i] * (double)lengths[2 * i + 1];
    /* The side of the square that each point has to itself. */
    const float spacing = (float)sqrt(area / (p->triangles ? 2 : 1) / wanted);
    location_list places = {0};
    for (size_t i = 0; i < p->faces.count; ++i) {
        const uint32_t columns = rows_for(lengths[2 * i], spacing), rows = rows_for(lengths[2 * i + 1], spacing);
        if (places.count > OSD_MAX_POINTS - columns * rows) return OSD_NO_MEMORY(w->error);
        for (uint32_t row = 0; row < rows; ++row)
            for (uint32_t column = 0; column < columns; ++column) {
                const float u = ((float)column + 0.5f) / (float)columns, v = ((float)row + 0.5f) / (float)rows;
                /* The margin keeps the places on the diagonal, however they round. */
                if (p->triangles && u + v >= 1.01f) continue;
                if (!OSD_PUSH(pool, places, osd_within_face(p->faces.items[i], u, v, p->triangles)))
                    return OSD_NO_MEMORY(w->error);
            }
    }
    *out = places;
    return OSD_OK;
}

/* On the CPU, the backend's memory is the host's. */
static osd_status make_scan(osd_projector *p, uint32_t wanted, osd_scan **out) {
    osd_workspace *w = p->arena.workspace;
    location_list at = {0};
    OSD_TRY(spread(p, wanted, &p->pool, &at));
    const osd_scan_desc desc = {.points = osd_points_of(evaluate(p, &p->arena, at.items, at.count), at.count)};
    OSD_TRY(w->status);
    OSD_TRY(osd_scan_build(p->pool.context, &desc, NULL, NULL, 0, out, w->error));
    osd_vec *normals = (*out)->normals = OSD_NEW(&(*out)->pool, osd_vec, at.count),
            *dv = OSD_NEW(&p->pool, osd_vec, at.count);
    if (normals == NULL || dv == NULL) return OSD_NO_MEMORY(w->error);
    const osd_batch batch = {sizeof batch, at.count, at.items, .du = {.data = &normals->x, .length = 3},
                             .dv = {.data = &dv->x, .length = 3}};
    OSD_RUN(w, sample, p->sampler, &batch);
    OSD_TRY(w->status);
    for (uint32_t i = 0; i < at.count; ++i) normals[i] = osd_unit(osd_cross(normals[i], dv[i]));
    return OSD_OK;
}

osd_status osd_scan_from_surface(osd_context *context, const osd_mesh *cage, const osd_tables_desc *desc,
                                 uint32_t count, osd_scan **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    if (count > OSD_MAX_POINTS / 2)
        return OSD_FAIL(error, OSD_ERROR_LIMIT, "%u points are past the limit of %u", count, OSD_MAX_POINTS / 2);
    osd_workspace *w = NULL;
    osd_projector *p = NULL;
    OSD_TRY(osd_workspace_create(context, NULL, &w, error));
    osd_status status = osd_projector_make(w, cage, desc, false, &p, error);
    if (status == OSD_OK) status = osd_work_begin(w, OSD_STAGE_BUILDING, error);
    if (status == OSD_OK) status = osd_work_end(w, make_scan(p, count != 0 ? count : SCAN_POINTS, out));
    osd_projector_destroy(p);
    osd_workspace_destroy(w);
    if (status == OSD_OK) return OSD_OK;
    osd_scan_destroy(*out);
    *out = NULL;
    return status;
}
