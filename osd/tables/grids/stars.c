/* The stars of a level: their spokes, their batches, and their tangents' masks. */
#include "tables/grids/build.h"

#include "tables/level/edits.h"
#include "tables/order/numbering.h"
#include "topology/sharpness.h"

#include <string.h>

enum { CORNERS_IN_TASK = 8192 };

/* ---- Where grids apply ---- */

/* A corner brings at most two spokes, and a polygon's centre has one for each corner. */
static bool stars_fit_batches(const osd_cage *cage) {
    const osd_topology *t = &cage->topology;
    for (uint32_t face = 0; t->face_size == 0 && face < t->face_count; ++face)
        if (osd_face_size(t, face) > OSD_BATCH_STARS) return false;
    return cage->most_corners_at_vertex <= OSD_BATCH_SPOKES / 2;
}

/* Chaikin's rule gives each part of an edge a sharpness of its own. */
static bool decays_evenly(const osd_request *request) {
    const osd_mesh *mesh = request->mesh;
    if (request->rules.creasing != OSD_CREASING_CHAIKIN) return true;
    for (uint32_t edge = 0; edge < mesh->cage.topology.edge_count; ++edge)
        if (osd_is_semi_sharp(mesh->cage.topology.edge_sharpness[edge])) return false;
    return mesh->desc.edit_count == 0;
}

/* Each vertex of a fold has valence 2, or is not manifold. */
static bool has_folds(const osd_cage *cage) {
    const osd_topology *t = &cage->topology;
    for (uint32_t corner = 0; corner < t->corner_count; corner += 3) {
        const uint32_t vertex = t->corner_vertices[corner];
        if (cage->valences[vertex] != 2 && (cage->vertex_flags[vertex] & OSD_FLAG_NON_MANIFOLD) == 0) continue;
        if (osd_corner_is_fold(t, corner) || osd_corner_is_fold(t, corner + 1) || osd_corner_is_fold(t, corner + 2))
            return true;
    }
    return false;
}

/* Below the cage, Loop's triangles are turned, and their rows are not runs of the stable order. */
uint32_t osd_first_grid_level(const osd_request *request) {
    const uint32_t last = request->level_count;
    uint32_t k = osd_max(osd_regular_level(request), osd_edits_depth(request));
    if (last > OSD_GRID_DEPTH) k = osd_max(k, last - OSD_GRID_DEPTH);
    if (k >= last || request->mesh->desc.face_count == 0) return last;
    if (request->rules.scheme == OSD_SCHEME_LOOP && (k != 0 || has_folds(&request->mesh->cage))) return last;
    return decays_evenly(request) && stars_fit_batches(&request->mesh->cage) ? k : last;
}

/* ---- Spokes ---- */

typedef struct layout {
    osd_grid_builder *builder;
    osd_star *stars;
    osd_spoke *spokes;
    osd_star_output *outputs;
    uint32_t *first_outputs; /* of each star */
    uint32_t *star_batches;
    uint32_t *places; /* for each corner that owns an output, its number among its star's; otherwise OSD_NONE */
    OSD_LIST(osd_star_batch) batches;
} layout;

static bool is_locked(const osd_topology *t, uint32_t corner) {
    return t->edge_sharpness[t->corner_edges[corner]] == OSD_LOCKED;
}

/* Numbers the spokes and outputs within each star, and leaves their counts in the star after it. */
static bool count_spokes(const layout *l) {
    const osd_grid_builder *b = l->builder;
    const osd_topology *t = b->shape;
    bool *has_owner = OSD_NEW_ZEROED(b->scratch, bool, b->output->vertex_count);
    for (uint32_t corner = 0; has_owner != NULL && corner < t->corner_count; ++corner) {
        if (!osd_pass_goes_on(b->scratch, corner)) return false;
        b->spokes[corner] = 0;
        if (osd_is_merged_centre(b, corner)) continue;
        const uint32_t vertex = t->corner_vertices[corner];
        bool *owned = &has_owner[b->output->corner_vertices[corner]];
        b->spokes[corner] = l->stars[vertex + 1].first_spoke;
        l->stars[vertex + 1].first_spoke += is_locked(t, osd_corner_previous(t, corner)) ? 2 : 1;
        l->places[corner] = *owned ? OSD_NONE : l->first_outputs[vertex + 1]++;
        *owned = true;
    }
    return has_owner != NULL;
}

static bool form_batches(layout *l) {
    const uint32_t count = l->builder->shape->vertex_count;
    osd_star_batch batch = {0, 0, 0};
    for (uint32_t star = 0; star < count; ++star) {
        l->stars[star].first_rule = OSD_NONE;
        l->stars[star + 1].first_spoke += l->stars[star].first_spoke;
        l->first_outputs[star + 1] += l->first_outputs[star];
        if (star - batch.first_star == OSD_BATCH_STARS ||
            l->stars[star + 1].first_spoke - batch.first_spoke > OSD_BATCH_SPOKES) {
            if (!OSD_PUSH(l->builder->pool, l->batches, batch)) return false;
            batch = (osd_star_batch){star, l->stars[star].first_spoke, l->first_outputs[star]};
        }
        l->star_batches[star] = l->batches.count;
    }
    const osd_star_batch end = {count, l->stars[count].first_spoke, l->first_outputs[count]};
    return OSD_PUSH(l->builder->pool, l->batches, batch) && OSD_PUSH(l->builder->pool, l->batches, end);
}

static osd_star_batch batch_of(const layout *l, uint32_t star) { return l->batches.items[l->star_batches[star]]; }

static void number_spokes(void *argument, uint32_t begin, uint32_t end) {
    const layout *l = argument;
    for (uint32_t corner = begin; corner < end; ++corner)
        l->builder->spokes[corner] += l->stars[l->builder->shape->corner_vertices[corner]].first_spoke;
}

static void fill_spokes(void *argument, uint32_t begin, uint32_t end) {
    /* Copies, since the compiler must assume that storing a byte changes whatever a pointer leads to. */
    const layout own_layout = *(const layout *)argument, *l = &own_layout;
    const osd_topology shape = *l->builder->shape, *t = &shape;
    const osd_grid_builder builder = {t, .cage = l->builder->cage, .spokes = l->builder->spokes}, *b = &builder;
    for (uint32_t corner = begin; corner < end; ++corner) {
        if (osd_is_merged_centre(b, corner)) continue;
        const uint32_t vertex = t->corner_vertices[corner], own = b->spokes[corner];
        const uint32_t next = osd_corner_next(t, corner), previous = osd_corner_previous(t, corner);
        const uint32_t before = is_locked(t, corner) ? own : b->spokes[osd_corner_back(t, corner)];
        const osd_star_batch batch = batch_of(l, vertex);
        const uint8_t star = (uint8_t)(vertex - batch.first_star), last = (uint8_t)(own + 1 - batch.first_spoke);
        l->spokes[own] = (osd_spoke){t->corner_vertices[next],
                                     t->corner_vertices[osd_corner_next(t, next)],
                                     t->edge_sharpness[t->corner_edges[corner]],
                                     star,
                                     .after = (uint8_t)(osd_spoke_after(b, corner) - batch.first_spoke),
                                     .before = (uint8_t)(before - batch.first_spoke)};
        if (is_locked(t, previous))
            l->spokes[own + 1] =
                (osd_spoke){t->corner_vertices[previous], vertex, OSD_LOCKED, star, last, .before = last};
        if (l->places[corner] != OSD_NONE)
            l->outputs[l->first_outputs[vertex] + l->places[corner]] = (osd_star_output){corner, .star = star};
    }
}

/* ---- Masks ---- */

typedef struct mask_key {
    uint32_t size, index, closed, place;
    float scale;
} mask_key;

/* Walls never decay, so the sectors of level k are those of the last. Until the masks are chosen, an output's `mask`
 * is twice its corner's index in the sector, and 1 more if that is closed. */
static void find_sectors(void *argument, uint32_t begin, uint32_t end) {
    const layout *l = argument;
    const osd_grid_builder *b = l->builder;
    for (osd_star_output *output = l->outputs + begin; output < l->outputs + end; ++output) {
        const uint32_t corner = output->vertex;
        const osd_sector sector =
            b->grids->linear ? (osd_sector){corner, 1, 0, false} : osd_sector_of(b->shape, corner, b->limit.wall);
        output->mask = 2 * sector.index + sector.closed, output->size = (uint8_t)sector.size;
        output->first_spoke =
            (uint8_t)(b->spokes[sector.first] - batch_of(l, b->shape->corner_vertices[corner]).first_spoke);
    }
}

/* Few sectors differ, and each gets one mask. */
static bool choose_masks(layout *l) {
    const osd_grid_builder *b = l->builder;
    const osd_topology *t = b->shape;
    if (!osd_watched_loop(b->pool->context, b->pool->progress, b->grids->output_count, CORNERS_IN_TASK / 4,
                          find_sectors, l))
        return false;
    osd_limiter limiter = {.rules = b->rules, .options = b->limit, .pool = b->scratch};
    osd_interner keys = {0};
    osd_index_list starts = {0};
    OSD_LIST(osd_star_mask) masks = {0};
    for (uint32_t i = 0; i < b->grids->output_count; ++i) {
        if (!osd_pass_goes_on(b->scratch, i)) return false;
        osd_star_output *output = &l->outputs[i];
        const uint32_t corner = output->vertex;
        const osd_sector sector = {corner, output->size, output->mask / 2, output->mask % 2 != 0};
        const uint32_t face = osd_corner_face(t, corner);
        const mask_key key = {sector.size, sector.index, sector.closed, corner - face * t->face_size, b->scales[face]};
        const uint32_t number = osd_intern(&keys, b->scratch, &key, sizeof key);
        if (number == OSD_NONE) return false;
        if (number >= starts.count) { /* the next */
            if (!OSD_PUSH(b->scratch, starts, masks.count) ||
                !osd_limiter_sector(&limiter, sector, key.place, (osd_tangent_rotation){key.scale, 0}))
                return false;
            for (const osd_limit_weights *w = limiter.weights.items;
                 w <= limiter.weights.items + 2 * (size_t)sector.size; ++w)
                if (!OSD_PUSH(b->pool, masks, ((osd_star_mask){w->du, w->dv}))) return false;
        }
        output->mask = starts.items[number];
    }
    b->grids->masks = masks.items, b->grids->mask_count = masks.count;
    return true;
}

bool osd_stars_build(osd_grid_builder *b, osd_star_output **outputs) {
    const osd_topology *t = b->shape;
    osd_grids *g = b->grids;
    layout l = {b, OSD_NEW_ZEROED(b->pool, osd_star, (uint64_t)t->vertex_count + 1),
                .first_outputs = OSD_NEW_ZEROED(b->scratch, uint32_t, (uint64_t)t->vertex_count + 1),
                .star_batches = OSD_NEW(b->scratch, uint32_t, t->vertex_count),
                .places = OSD_NEW(b->scratch, uint32_t, t->corner_count)};
    b->spokes = OSD_NEW(b->scratch, uint32_t, t->corner_count);
    if (l.stars == NULL || l.first_outputs == NULL || l.star_batches == NULL || l.places == NULL || b->spokes == NULL ||
        !count_spokes(&l) || !form_batches(&l))
        return false;
    g->batches = l.batches.items, g->batch_count = l.batches.count - 1;
    g->stars = l.stars, g->star_count = t->vertex_count;
    g->spoke_count = l.stars[t->vertex_count].first_spoke, g->output_count = l.first_outputs[t->vertex_count];
    g->spokes = l.spokes = OSD_NEW(b->pool, osd_spoke, g->spoke_count);
    g->outputs = *outputs = l.outputs = OSD_NEW(b->pool, osd_star_output, g->output_count);
    osd_context *context = b->pool->context;
    return l.spokes != NULL && l.outputs != NULL &&
           osd_watched_loop(context, b->pool->progress, t->corner_count, 16 * CORNERS_IN_TASK, number_spokes, &l) &&
           osd_watched_loop(context, b->pool->progress, t->corner_count, CORNERS_IN_TASK, fill_spokes, &l) &&
           (g->linear || osd_star_rules_build(b, l.stars)) && (b->scales == NULL || choose_masks(&l));
}
