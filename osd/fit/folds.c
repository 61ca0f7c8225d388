#include "fit/folds.h"

#include <string.h>

/* The first rounds halve the step of a turning face's vertices. Later ones stop those vertices, and then their
 * neighbours too, which also shape its surface. */
enum { HALVING_ROUNDS = 3, NARROW_ROUNDS = 5, MOST_ROUNDS = 12 };
enum { MARKED = 1, BESIDE_MARKED = 2 };

#define LEAST_COSINE 0.2f /* a face may turn by 78 degrees */
#define STIFFENING 4.0f   /* of the membrane at a vertex that was held back; at any other it halves again */
#define MOST_STIFFNESS 1e4f

static uint32_t size_of(const osd_watched_faces *f, uint32_t face) {
    return f->sizes != NULL ? f->sizes[face] : f->size;
}

static void measure(const osd_watched_faces *f, const osd_vec *vertices) {
    memset(f->sums, 0, f->vertex_count * sizeof *f->sums);
    const uint32_t *corners = f->corners;
    for (uint32_t face = 0; face < f->count; corners += size_of(f, face++)) {
        const osd_vec area = f->areas[face] = osd_area_vector(vertices, corners, size_of(f, face));
        for (uint32_t k = 0; k < size_of(f, face); ++k) f->sums[corners[k]] = osd_plus(f->sums[corners[k]], area);
    }
}

static float agreement_of(const osd_watched_faces *f, uint32_t face, const uint32_t *corners) {
    osd_vec sum = {0, 0, 0};
    for (uint32_t k = 0; k < size_of(f, face); ++k) sum = osd_plus(sum, f->sums[corners[k]]);
    return osd_dot(osd_unit(sum), osd_unit(f->areas[face]));
}

/* A crumpled cage has to turn some faces to come right. So a face may turn if its agreement rises by `gain`, or reaches
 * `enough`. One that starts against its neighbours is free. */
static bool watch(osd_watched_faces *f, const osd_vec *vertices, float gain, float enough, osd_pool *pool) {
    f->sums = OSD_NEW(pool, osd_vec, f->vertex_count);
    f->areas = OSD_NEW(pool, osd_vec, f->count);
    f->wanted = OSD_NEW(pool, float, f->count);
    if (f->sums == NULL || f->areas == NULL || f->wanted == NULL) return false;
    measure(f, vertices);
    const uint32_t *corners = f->corners;
    for (uint32_t face = 0; face < f->count; corners += size_of(f, face++)) {
        const float agreement = agreement_of(f, face, corners);
        f->wanted[face] = agreement > 0 ? osd_lesser(agreement + gain, enough) : -2;
    }
    f->first_areas = OSD_COPY(pool, osd_vec, f->areas, f->count);
    return f->first_areas != NULL;
}

osd_status osd_fold_guard_prepare(osd_fold_guard *g, osd_solver *solver, osd_pool *pool, osd_error *error) {
    const osd_projector *p = solver->projector;
    const osd_lattice *l = &solver->lattice;
    osd_mesh_desc cage = {.struct_size = sizeof cage};
    OSD_TRY(osd_mesh_describe(p->bare_cage, &cage, error));
    OSD_TRY(osd_lattice_refine(l, p->positions, true, error));
    *g = (osd_fold_guard){
        solver,
        {cage.face_vertices, cage.face_sizes, .count = cage.face_count, .vertex_count = p->vertex_count},
        {l->corners, .count = l->face_count, .size = l->face_size, .vertex_count = l->vertex_count},
        OSD_NEW(pool, osd_vec, p->vertex_count),
        OSD_NEW(pool, uint8_t, p->vertex_count)};
    const bool done = g->moved != NULL && g->marks != NULL && watch(&g->cage, p->positions, 0.1f, 0.9f, pool) &&
                      watch(&g->lattice, l->vertices, 0, 0.8f, pool);
    return done ? OSD_OK : OSD_NO_MEMORY(error);
}

/* An area under a quarter of the first counts as that, so a face that shrinks to nothing fails too. */
static bool has_folded(const osd_watched_faces *f, uint32_t face, const uint32_t *corners, float least_cosine) {
    const osd_vec first = f->first_areas[face], now = f->areas[face];
    const double firsts = osd_wide_dot(first, first), nows = osd_wide_dot(now, now), both = osd_wide_dot(first, now);
    const double least = (double)(least_cosine * least_cosine) * firsts * (nows > firsts / 16 ? nows : firsts / 16);
    return (both < 0 || both * both < least) && agreement_of(f, face, corners) < f->wanted[face];
}

/* Marks the corners of the cage's faces that have turned, and counts those. Level 2 has 16 faces for a Loop triangle,
 * and otherwise 4 for each corner. */
static osd_status mark_turned(const osd_fold_guard *g, const osd_vec *positions, float least_cosine, uint32_t *count,
                              osd_error *error) {
    const osd_lattice *l = &g->solver->lattice;
    OSD_TRY(osd_lattice_refine(l, positions, true, error));
    memset(g->marks, 0, l->cage_vertex_count);
    *count = 0;
    const uint32_t *corners = g->cage.corners;
    measure(&g->cage, positions);
    measure(&g->lattice, l->vertices);
    for (uint32_t face = 0, part = 0; face < g->cage.count; corners += g->cage.sizes[face++]) {
        const uint32_t size = g->cage.sizes[face];
        bool turned = has_folded(&g->cage, face, corners, least_cosine);
        for (const uint32_t end = part + (l->face_size == 3 ? 16 : 4 * size); part < end; ++part)
            turned = turned || has_folded(&g->lattice, part, l->corners + (size_t)part * l->face_size, least_cosine);
        for (uint32_t k = 0; turned && k < size; ++k) g->marks[corners[k]] = MARKED;
        *count += turned;
    }
    return OSD_OK;
}

static void mark_neighbours(const osd_fold_guard *g) {
    const uint32_t *corners = g->cage.corners;
    for (uint32_t face = 0; face < g->cage.count; corners += g->cage.sizes[face++]) {
        uint32_t marks = 0;
        for (uint32_t k = 0; k < g->cage.sizes[face]; ++k) marks |= g->marks[corners[k]];
        for (uint32_t k = 0; (marks & MARKED) != 0 && k < g->cage.sizes[face]; ++k)
            g->marks[corners[k]] |= BESIDE_MARKED;
    }
}

osd_status osd_fold_guard_limit(const osd_fold_guard *g, const osd_vec *positions, osd_error *error) {
    const osd_solver *s = g->solver;
    const uint32_t count = s->projector->vertex_count;
    for (uint32_t round = 0, turned = 1; round < MOST_ROUNDS && turned != 0; ++round) {
        for (uint32_t i = 0; i < count; ++i) g->moved[i] = osd_plus(positions[i], s->step[i]);
        OSD_TRY(mark_turned(g, g->moved, LEAST_COSINE, &turned, error));
        if (round >= NARROW_ROUNDS) mark_neighbours(g);
        for (uint32_t i = 0; i < count; ++i) {
            if (round == 0 && g->marks[i] == 0) s->stiffness[i] = osd_greater(0.5f * s->stiffness[i], 1);
            if (g->marks[i] == 0) continue;
            s->step[i] = osd_times(round < HALVING_ROUNDS ? 0.5f : 0, s->step[i]);
            if (round == 0) s->stiffness[i] = osd_lesser(STIFFENING * s->stiffness[i], MOST_STIFFNESS);
        }
    }
    return OSD_OK;
}

osd_status osd_fold_guard_count(const osd_fold_guard *g, const osd_vec *positions, uint32_t *out, osd_error *error) {
    return mark_turned(g, positions, 0, out, error);
}
