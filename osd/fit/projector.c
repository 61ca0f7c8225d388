#include "fit/projector.h"

#include <string.h>

/* A finer lattice starts Newton's method nearer to the right minimum, and takes longer to bound after each move of the
 * cage. Its level is at least 2. */
enum { LEAST_LATTICE_FACES = 1 << 13, MOST_FACES = 1 << 24 };

/* The faces that are not holes are those of the tables at level 0. */
static osd_status list_faces(osd_projector *p, const osd_tables *tables, osd_error *error) {
    osd_tables_info shown = {.struct_size = sizeof shown};
    osd_surface_info all = {.struct_size = sizeof all};
    OSD_TRY(osd_tables_describe(tables, &shown, error));
    OSD_TRY(osd_surface_describe(p->surface, &all, error));
    if (shown.face_count == 0) return OSD_FAIL(error, OSD_ERROR_INPUT, "the cage has no faces, or only holes");
    if (all.face_count > MOST_FACES)
        return OSD_FAIL(error, OSD_ERROR_LIMIT, "the cage is past the limit of %d faces", MOST_FACES);
    uint32_t *faces = OSD_NEW(&p->pool, uint32_t, shown.face_count);
    if (faces == NULL || !OSD_RESERVE(&p->pool, p->faces, all.face_count)) return OSD_NO_MEMORY(error);
    OSD_TRY(osd_tables_base_faces(tables, faces, shown.face_count, error));
    for (uint32_t i = 0; i < shown.face_count; ++i)
        for (uint32_t face = all.first_faces[faces[i]]; face < all.first_faces[faces[i] + 1]; ++face)
            p->faces.items[p->faces.count++] = face;
    osd_pool_give_back(&p->pool, faces);
    return OSD_OK;
}

static osd_status copy_cage(osd_projector *p, const osd_mesh *mesh, osd_error *error) {
    osd_mesh_desc cage = {.struct_size = sizeof cage};
    OSD_TRY(osd_mesh_describe(mesh, &cage, error));
    if (cage.positions == NULL) return OSD_FAIL(error, OSD_ERROR_INPUT, "the cage has no positions");
    for (uint32_t face = 0; face < cage.face_count; ++face) p->edge_count += cage.face_sizes[face];
    p->vertex_count = cage.vertex_count;
    p->positions = OSD_COPY(&p->pool, osd_vec, cage.positions, cage.vertex_count);
    p->edges = osd_pool_take(&p->pool, p->edge_count, sizeof *p->edges);
    if (p->positions == NULL || p->edges == NULL) return OSD_NO_MEMORY(error);
    for (uint32_t face = 0, first = 0; face < cage.face_count; first += cage.face_sizes[face++])
        for (uint32_t i = 0; i < cage.face_sizes[face]; ++i) {
            p->edges[first + i][0] = cage.face_vertices[first + i];
            p->edges[first + i][1] = cage.face_vertices[first + (i + 1) % cage.face_sizes[face]];
        }
    return OSD_OK;
}

void osd_projector_update(osd_projector *p, bool sorts) {
    osd_workspace *w = p->arena.workspace;
    const osd_frame frame = {sizeof frame, .cage = {.data = (const float *)p->cage, .length = 3}};
    OSD_RUN(w, upload, p->cage, p->positions, p->vertex_count * sizeof(osd_vec));
    OSD_RUN(w, load, p->sampler, &frame);
    if (w->status == OSD_OK && p->bare_cage != NULL) w->status = osd_facet_tree_load(&p->tree, w, p->positions, sorts);
    p->loaded = w->status == OSD_OK;
}

static osd_status open_facets(osd_projector *p, const osd_mesh *mesh, osd_error *error) {
    uint32_t level = 2;
    /* After the first level, there is a face for each corner of the cage, or a few more with Loop. */
    while ((uint64_t)p->edge_count << 2 * (level - 1) < LEAST_LATTICE_FACES) ++level;
    OSD_TRY(osd_lattice_cage(&p->pool, mesh, &p->bare_cage, error));
    OSD_TRY(osd_lattice_open(&p->tree.lattice, &p->pool, p->bare_cage, &p->rules, level, false, error));
    return osd_facet_tree_prepare(&p->tree, &p->pool, &p->arena, &p->faces);
}

static osd_status build(osd_projector *p, const osd_mesh *mesh, const osd_tables_desc *given, bool searches) {
    osd_workspace *w = p->arena.workspace;
    osd_tables_desc d;
    OSD_TRY(OSD_STRUCT_READ(osd_tables_desc, channel, &d, given, w->error));
    const osd_tables_desc desc = {sizeof desc, .scheme = d.scheme, .boundary = d.boundary, .creasing = d.creasing,
                                  .triangles = d.triangles};
    p->rules = desc;
    p->triangles = desc.scheme == OSD_SCHEME_LOOP;
    OSD_TRY(copy_cage(p, mesh, w->error));
    OSD_TRY(osd_surface_create(p->pool.context, mesh, &desc, &p->surface, w->error));
    osd_tables *tables = NULL;
    OSD_TRY(osd_tables_create(p->pool.context, mesh, &desc, &tables, w->error));
    const osd_status status = list_faces(p, tables, w->error);
    osd_tables_destroy(tables);
    OSD_TRY(status);
    if (searches) OSD_TRY(open_facets(p, mesh, w->error));
    OSD_RUN(w, open, p->surface, &(osd_sampler_desc){sizeof(osd_sampler_desc), .width = 3}, &p->sampler);
    p->cage = OSD_TAKE(&p->arena, osd_vec, p->vertex_count);
    osd_projector_update(p, true);
    return OSD_OK;
}

osd_status osd_projector_make(osd_workspace *w, const osd_mesh *cage, const osd_tables_desc *desc, bool searches,
                              osd_projector **out, osd_error *error) {
    OSD_TRY(osd_work_begin(w, OSD_STAGE_BUILDING, error));
    osd_pool pool = {.context = w->pool.context};
    osd_projector *p = OSD_NEW(&pool, osd_projector, 1);
    if (p == NULL) return osd_work_end(w, OSD_NO_MEMORY(error));
    *p = (osd_projector){.pool = pool, .arena = {w}};
    const osd_status status = osd_work_end(w, build(p, cage, desc, searches));
    if (status != OSD_OK) osd_projector_destroy(p);
    *out = status == OSD_OK ? p : NULL;
    return status;
}

osd_status osd_projector_create(osd_workspace *workspace, const osd_mesh *cage, const osd_tables_desc *desc,
                                osd_projector **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(workspace, error);
    return osd_projector_make(workspace, cage, desc, true, out, error);
}

void osd_projector_destroy(osd_projector *projector) {
    if (projector == NULL) return;
    osd_arena_free(&projector->arena);
    osd_lattice_close(&projector->tree.lattice);
    osd_mesh_destroy(projector->bare_cage);
    projector->arena.workspace->backend->close(projector->sampler);
    osd_surface_destroy(projector->surface);
    osd_pool_free(projector->pool);
}

osd_status osd_projector_load(osd_projector *projector, const osd_points *positions, osd_error *error) {
    OSD_REQUIRE(projector, error);
    osd_points points;
    projector->loaded = false;
    OSD_TRY(osd_points_validate("positions", positions, &points, error));
    if (points.count != projector->vertex_count)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "there are %u positions, but the cage has %u vertices", points.count,
                        projector->vertex_count);
    OSD_TRY(osd_points_check_finite(&points, error));
    OSD_TRY(osd_work_begin(projector->arena.workspace, OSD_STAGE_BUILDING, error));
    osd_points_pack(&points, 0, points.count, projector->positions);
    osd_projector_update(projector, true);
    return osd_work_end(projector->arena.workspace, OSD_OK);
}

static osd_trial_list take_trials(const osd_arena *arena, size_t count) {
    return (osd_trial_list){OSD_TAKE(arena, osd_location, count), OSD_TAKE(arena, uint32_t, count)};
}

/* Runs a step, and returns how many trials it added to a list. */
static uint32_t run_descent(osd_workspace *w, osd_fit_step_kind kind, uint32_t count, const osd_descent *d) {
    uint32_t added = 0;
    OSD_RUN(w, fill, d->added, 0, sizeof added);
    OSD_RUN(w, step, &(osd_fit_step){kind, count, .on.descent = *d});
    OSD_RUN(w, download, &added, d->added, sizeof added);
    return added;
}

static void descend(const osd_projector *p, osd_descent d, osd_jet *jets, uint32_t most_rounds) {
    osd_workspace *w = p->arena.workspace;
    uint32_t count = d.count + run_descent(w, OSD_FIT_START_DESCENT, d.count, &d);
    for (uint32_t round = 0; round < most_rounds && count != 0; ++round) {
        osd_batch batch = {sizeof batch,
                           count,
                           d.now.locations,
                           OSD_MEMBER(osd_jet, jets, value),
                           OSD_MEMBER(osd_jet, jets, du),
                           OSD_MEMBER(osd_jet, jets, dv),
                           OSD_MEMBER(osd_jet, jets, duu),
                           OSD_MEMBER(osd_jet, jets, duv),
                           OSD_MEMBER(osd_jet, jets, dvv),
                           .outer = NULL};
        d.is_first_round = round == 0;
        if (d.is_first_round) batch.duu = batch.duv = batch.dvv = (osd_output){0};
        OSD_RUN(w, sample, p->sampler, &batch);
        count = run_descent(w, OSD_FIT_DESCEND, count, &d);
        const osd_trial_list done = d.now;
        d.now = d.next, d.next = done;
    }
    OSD_RUN(w, step, &(osd_fit_step){OSD_FIT_FINISH_DESCENT, d.count, .on.descent = d});
}

/* Following the tangent plane for a step t leaves the surface by about t^2 / 2 of a face's size, at most. So the exact
 * tolerance is near a float's precision. */
void osd_project(osd_projector *p, const osd_vec *points, uint32_t count, bool rough, uint32_t known_count,
                 osd_projection *projections) {
    osd_workspace *w = p->arena.workspace;
    const osd_arena arena = {w};
    const uint32_t most = osd_min(count, w->backend->batch_size), tries = rough ? 1 : OSD_MOST_TRIES;
    const size_t items = (size_t)most * tries;
    OSD_ASSERT(known_count <= (rough ? count : 0));
    osd_jet *jets = OSD_TAKE(&arena, osd_jet, items);
    osd_descent d = {p->tree.facets,
                     .now = take_trials(&arena, items),
                     .next = take_trials(&arena, items),
                     .added = OSD_TAKE(&arena, uint32_t, 1),
                     .jets = jets,
                     .bests = OSD_TAKE(&arena, osd_projection, items),
                     .tries = tries,
                     .tolerance = rough ? 0.02f : 5e-4f};
    for (uint32_t begin = 0; w->status == OSD_OK && begin < count; begin += most) {
        d.count = osd_min(most, count - begin);
        d.points = points + begin;
        d.projections = projections + begin;
        d.known_count = known_count - osd_min(known_count, begin);
        descend(p, d, jets, rough ? 4 : 16);
    }
    osd_arena_free(&arena);
}

osd_status osd_projector_nearest(osd_projector *projector, const osd_points *queries, osd_location *locations,
                                 float *distances, osd_error *error) {
    OSD_REQUIRE(projector, error);
    osd_workspace *w = projector->arena.workspace;
    osd_points points;
    OSD_TRY(osd_points_validate("queries", queries, &points, error));
    if (!projector->loaded) return OSD_FAIL(error, OSD_ERROR_INPUT, "the projector has no cage; load one first");
    OSD_TRY(osd_work_begin(w, OSD_STAGE_SEARCHING, error));
    const osd_arena arena = {w};
    const uint32_t most = osd_min(points.count, w->backend->batch_size);
    osd_vec *packed = OSD_NEW(&w->pool, osd_vec, most);
    osd_projection *found = packed != NULL ? OSD_NEW(&w->pool, osd_projection, most) : NULL;
    if (found == NULL) w->status = OSD_NO_MEMORY(error);
    osd_vec *copy = OSD_TAKE(&arena, osd_vec, most);
    osd_projection *projections = OSD_TAKE(&arena, osd_projection, most);
    for (uint32_t begin = 0;
         found != NULL && begin < points.count && osd_work_at(w, (float)begin / (float)points.count); begin += most) {
        const uint32_t count = osd_min(most, points.count - begin);
        osd_points_pack(&points, begin, count, packed);
        OSD_RUN(w, upload, copy, packed, count * sizeof *packed);
        osd_project(projector, copy, count, false, 0, projections);
        OSD_RUN(w, download, found, projections, count * sizeof *found);
        for (uint32_t i = 0; w->status == OSD_OK && i < count; ++i) {
            const float distance = sqrtf(found[i].square);
            if (locations != NULL) locations[begin + i] = found[i].at;
            if (distances != NULL)
                distances[begin + i] = osd_dot(found[i].offset, found[i].normal) < 0 ? -distance : distance;
        }
    }
    osd_pool_give_back(&w->pool, found);
    osd_pool_give_back(&w->pool, packed);
    osd_arena_free(&arena);
    return osd_work_end(w, OSD_OK);
}
