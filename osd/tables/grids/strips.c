/* The strips and the faces of a level, and where in the stable order each thing's vertices go. */
#include "tables/grids/build.h"

#include "tables/order/numbering.h"
#include "topology/splines.h"

enum { FACES_IN_TASK = 1024, OUTPUTS_IN_TASK = 16384 };

typedef struct filling {
    const osd_grid_builder *builder;
    osd_strip *strips;
    osd_tangent_rotation *rotations;
    osd_grid_face *faces;
    osd_second_halves *halves;
    osd_star_output *outputs;
    uint32_t *edge_strips; /* where faces are merged: the strip of each edge of the output */
    uint32_t *entries;     /* then the first entry in `faces` of each cage face; with patches, that of each face */
} filling;

/* `room` is for a map that the stable order lacks. */
static const osd_face_map *map_of(const osd_grid_builder *b, uint32_t face, osd_face_map *room) {
    const osd_numbering *n = b->stable;
    const uint32_t steps = n->depth - b->grids->depth, side = 1u << b->grids->depth;
    if (steps == 0) return &n->maps[face];
    *room = osd_map_of_part(&n->maps[face >> 2 * steps], 1u << n->depth,
                            osd_place_descendant(4, face, steps, (int32_t)side), side);
    return room;
}

/* A face that runs `against` the strip is on its right. A locked edge has no other side that could matter, and so has
 * its own twice. */
static void make_strip(const osd_grid_builder *b, uint32_t corner, bool against, const osd_face_map *map,
                       uint32_t place, osd_strip *out) {
    const osd_topology *t = b->shape;
    const uint32_t next = osd_corner_next(t, corner), step = map->edge_steps[place], last = (1u << b->grids->depth) - 1;
    const float sharpness = t->edge_sharpness[t->corner_edges[corner]];
    out->stars[against] = t->corner_vertices[corner], out->stars[!against] = t->corner_vertices[next];
    out->sharpness = sharpness;
    out->first_vertex = map->edge_origins[place] + (against ? last : 1) * step, out->step = against ? 0 - step : step;
    out->wall = b->grids->linear || sharpness >= b->limit.wall ? against ? -1 : 1 : 0;
    /* The spokes next to the edge, at the corner and at its far end. */
    const uint32_t own[2] = {osd_spoke_after(b, corner), b->spokes[next]};
    const uint32_t twin = sharpness != OSD_LOCKED ? osd_corner_twin(t, corner) : OSD_NONE;
    out->sides[against][against] = own[0], out->sides[!against][against] = own[1];
    out->sides[against][!against] = twin != OSD_NONE ? b->spokes[osd_corner_next(t, twin)] : own[0];
    out->sides[!against][!against] = twin != OSD_NONE ? osd_spoke_after(b, twin) : own[1];
}

/* A face's u axis is a quarter or a third of a turn back from an edge for each edge before it. */
static osd_tangent_rotation rotation_of(uint32_t face_size, uint32_t place, float scale) {
    static const osd_tangent_rotation turns[2][4] = {{{1, 0}, {-0.5f, -0.8660254f}, {-0.5f, 0.8660254f}},
                                                     {{1, 0}, {0, -1}, {-1, 0}, {0, 1}}};
    const osd_tangent_rotation turn = turns[face_size - 3][place];
    return (osd_tangent_rotation){scale * turn.cosine, scale * turn.sine};
}

/* Gives the face's entry for the edge after a corner, and makes the strip if the corner is that edge's first. */
static uint32_t take_edge(const filling *f, uint32_t face, uint32_t place, const osd_face_map *map) {
    const osd_grid_builder *b = f->builder;
    const uint32_t size = b->shape->face_size, corner = face * size + place;
    const uint32_t edge = b->output->corner_edges[corner], against = osd_corner_end(b->shape, corner);
    const uint32_t strip = b->cage != NULL ? f->edge_strips[edge] : edge;
    if (b->output->edge_corners[2 * (size_t)edge] == corner) {
        make_strip(b, corner, against != 0, map, place, &f->strips[strip]);
        if (f->rotations != NULL)
            f->rotations[strip] = rotation_of(size, place, against ? -b->scales[face] : b->scales[face]);
    }
    return 2 * strip + against;
}

static osd_grid_face begin_face(const osd_grid_builder *b, uint32_t face, const osd_face_map *map) {
    return (osd_grid_face){.first_vertex = map->origin + map->x_step + map->y_step,
                           .pitch = map->y_step,
                           .scale = b->scales != NULL ? b->scales[face] : 0};
}

static osd_grid_face make_face(const filling *f, uint32_t face) {
    osd_face_map room;
    const osd_face_map *map = map_of(f->builder, face, &room);
    osd_grid_face made = begin_face(f->builder, face, map);
    for (uint32_t place = 0; place < f->builder->shape->face_size; ++place)
        made.strips[place] = take_edge(f, face, place, map);
    return made;
}

static void fill_faces(void *argument, uint32_t begin, uint32_t end) {
    const filling *f = argument;
    for (uint32_t face = begin; face < end; ++face)
        f->faces[f->entries != NULL ? f->entries[face] : face] = make_face(f, face);
}

/* A quad's children keep its axes. Child i has the first half of its edge i, and the second half of the one before. */
static void merge_quad(const filling *f, uint32_t quad) {
    const uint32_t first = osd_face_first(f->builder->cage, quad), entry = f->entries[quad];
    for (uint32_t i = 0; i < 4; ++i) {
        osd_face_map room;
        const osd_face_map *map = map_of(f->builder, first + i, &room);
        if (i == 0) f->faces[entry] = begin_face(f->builder, first, map), f->faces[entry].centre = quad;
        f->faces[entry].strips[i] = take_edge(f, first + i, i, map);
        f->halves[entry].strips[(i + 3) % 4] = take_edge(f, first + i, (i + 3) % 4, map);
    }
}

static void fill_cage_faces(void *argument, uint32_t begin, uint32_t end) {
    const filling *f = argument;
    const osd_topology *cage = f->builder->cage;
    for (uint32_t base = begin; base < end; ++base) {
        const uint32_t size = osd_face_size(cage, base);
        if (size == 4) merge_quad(f, base);
        for (uint32_t i = 0; size != 4 && i < size; ++i)
            f->faces[f->entries[base] + i] = make_face(f, osd_face_first(cage, base) + i);
    }
}

/* Numbers the strips and the faces that are left. */
static bool number_merged(filling *f) {
    const osd_grid_builder *b = f->builder;
    osd_grids *g = b->grids;
    f->edge_strips = OSD_NEW(b->scratch, uint32_t, b->output->edge_count);
    f->entries = OSD_NEW(b->scratch, uint32_t, b->cage->face_count);
    if (f->edge_strips == NULL || f->entries == NULL) return false;
    g->strip_count = 0;
    for (uint32_t edge = 0; edge < b->output->edge_count; ++edge) {
        const uint32_t corner = b->output->edge_corners[2 * (size_t)edge];
        f->edge_strips[edge] = g->strip_count;
        g->strip_count +=
            !osd_is_merged_centre(b, corner) && !osd_is_merged_centre(b, osd_corner_next(b->shape, corner));
    }
    for (uint32_t base = 0; base < b->cage->face_count; ++base)
        if (osd_face_size(b->cage, base) == 4) f->entries[base] = g->merged_count++;
    g->face_count = g->merged_count;
    for (uint32_t base = 0; base < b->cage->face_count; ++base)
        if (osd_face_size(b->cage, base) != 4)
            f->entries[base] = g->face_count, g->face_count += osd_face_size(b->cage, base);
    return (g->halves = f->halves = OSD_NEW(b->pool, osd_second_halves, g->merged_count)) != NULL;
}

/* Lists the patches, and puts them first among the faces. */
static bool number_patches(filling *f) {
    const osd_grid_builder *b = f->builder;
    osd_grids *g = b->grids;
    osd_spline_finder finder;
    uint32_t *cells = OSD_NEW(b->pool, uint32_t, (uint64_t)OSD_PATCH_CELLS * g->face_count);
    g->patches = cells, f->entries = OSD_NEW(b->scratch, uint32_t, g->face_count);
    if (cells == NULL || f->entries == NULL || !osd_spline_finder_init(&finder, b->shape, &b->rules, b->scratch))
        return false;
    for (uint32_t face = 0; face < g->face_count; ++face) {
        const bool is_patch = osd_find_spline(&finder, face, cells + (size_t)OSD_PATCH_CELLS * g->patch_count);
        f->entries[face] = is_patch ? g->patch_count++ : OSD_NONE;
    }
    for (uint32_t face = 0, next = g->patch_count; face < g->face_count; ++face)
        if (f->entries[face] == OSD_NONE) f->entries[face] = next++;
    return true;
}

static void number_outputs(void *argument, uint32_t begin, uint32_t end) {
    const filling *f = argument;
    const uint32_t size = f->builder->shape->face_size;
    osd_face_map room;
    for (osd_star_output *output = f->outputs + begin; output < f->outputs + end; ++output)
        output->vertex = map_of(f->builder, output->vertex / size, &room)->corners[output->vertex % size];
}

bool osd_strips_build(const osd_grid_builder *b, osd_star_output *outputs) {
    osd_grids *g = b->grids;
    g->strip_count = b->output->edge_count, g->face_count = b->output->face_count;
    filling f = {b, .outputs = outputs};
    if (b->cage != NULL && !number_merged(&f)) return false;
    if (b->cage == NULL && g->face_size == 4 && g->depth >= OSD_LEAST_PATCH_DEPTH && !g->linear && !number_patches(&f))
        return false;
    g->strips = f.strips = OSD_NEW(b->pool, osd_strip, g->strip_count);
    g->faces = f.faces = OSD_NEW(b->pool, osd_grid_face, g->face_count);
    g->rotations = f.rotations = b->scales != NULL ? OSD_NEW(b->pool, osd_tangent_rotation, g->strip_count) : NULL;
    osd_context *context = b->pool->context;
    return f.strips != NULL && f.faces != NULL && (b->scales == NULL || f.rotations != NULL) &&
           osd_watched_loop(context, b->pool->progress, b->cage != NULL ? b->cage->face_count : g->face_count,
                            FACES_IN_TASK, b->cage != NULL ? fill_cage_faces : fill_faces, &f) &&
           osd_watched_loop(context, b->pool->progress, g->output_count, OUTPUTS_IN_TASK, number_outputs, &f);
}

uint64_t osd_grids_bytes(const osd_grids *g) {
    return sizeof *g->batches * (uint64_t)g->batch_count + sizeof *g->stars * (uint64_t)g->star_count +
           sizeof *g->spokes * (uint64_t)g->spoke_count + sizeof *g->rules * (uint64_t)g->rule_count +
           sizeof *g->outputs * (uint64_t)g->output_count + sizeof *g->masks * (uint64_t)g->mask_count +
           sizeof *g->strips * (uint64_t)g->strip_count + sizeof *g->faces * (uint64_t)g->face_count +
           sizeof *g->halves * (uint64_t)g->merged_count + sizeof *g->patches * OSD_PATCH_CELLS * g->patch_count;
}
