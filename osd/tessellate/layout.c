#include "tessellate/layout.h"

#include "topology/cut.h"

typedef struct builder {
    const osd_cage *cage;
    const osd_topology *cut;     /* the cage, opened where the layout is split */
    const osd_tables *tables;    /* of the surface, for how locations number the faces */
    const uint32_t *first_faces; /* these two are at the level of the deepest edit, and at least level 1 */
    osd_visibility visibility;
    bool heeds_sharpness;
    const uint8_t *depths;
    const uint8_t *least_grids;
    osd_pool *pool;
    /* The corner made for each vertex, and the edge for each edge, of the cut cage and then of the whole one. Each is
     * made when a face first shows it, so holes have none. */
    uint32_t *corner_of, *edge_of, *corner_owners, *edge_owners;
    OSD_LIST(osd_tess_patch) patches;
    OSD_LIST(osd_tess_edge) edges;
    OSD_LIST(osd_tess_corner) corners;
    OSD_LIST(osd_tess_border) borders; /* the cage's edges come first */
} builder;

/* A quad, or a Loop triangle, of some level. */
typedef struct region {
    osd_tess_patch patch;
    uint32_t size;
    uint32_t first_leaf, leaf_count; /* its descendants at the level of the builder's visibility */
} region;

static const float unit_square[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};

/* How many leaves before this one are not holes. */
static uint32_t visible_before(const osd_visibility *v, uint32_t leaf) {
    uint32_t low = 0, high = v->run_count + 1;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        *(v->runs[middle].first_face <= leaf ? &low : &high) = middle;
    }
    const osd_face_run *run = &v->runs[low];
    if (low == v->run_count || leaf < run->first_face) return run->first_output;
    return osd_min(run->first_output + (leaf - run->first_face), run[1].first_output);
}

static uint32_t count_visible(const builder *b, uint32_t first_leaf, uint32_t count) {
    return visible_before(&b->visibility, first_leaf + count) - visible_before(&b->visibility, first_leaf);
}

static void between(const float a[2], const float b[2], float out[2]) {
    for (uint32_t i = 0; i < 2; ++i) out[i] = (a[i] + b[i]) / 2;
}

static osd_tess_segment segment(uint32_t face, const float from[2], const float to[2]) {
    return (osd_tess_segment){face, {from[0], from[1]}, {to[0], to[1]}};
}

static osd_tess_side reversed(osd_tess_side side) { return (osd_tess_side){side.edge, side.to, side.from}; }

static osd_tess_side half_of(osd_tess_side side, uint32_t which) {
    *(which == 0 ? &side.to : &side.from) = (side.from + side.to) / 2;
    return side;
}

/* ---- The cage's own corners and edges ---- */

/* The half of a corner's edge that starts at the corner (0), or that ends at the next (1). */
static osd_tess_segment cage_half(const builder *b, uint32_t corner, uint32_t which) {
    const osd_topology *t = b->cut;
    const uint32_t face = osd_corner_face(t, corner), size = osd_face_size(t, face);
    const uint32_t place = b->tables->first_places[face], own = corner - osd_face_first(t, face),
                   next = (own + 1) % size;
    if (size != b->tables->scheme_face_size)
        return which == 0 ? segment(place + own, unit_square[0], unit_square[1])
                          : segment(place + next, unit_square[3], unit_square[0]);
    const float *from = unit_square[size == 3 && own == 2 ? 3 : own],
                *to = unit_square[size == 3 && next == 2 ? 3 : next];
    float middle[2];
    between(from, to, middle);
    return which == 0 ? segment(place, from, middle) : segment(place, middle, to);
}

static bool add_cage_corner(builder *b, uint32_t corner) {
    uint32_t *made = &b->corner_of[b->cut->corner_vertices[corner]];
    uint32_t *owner = &b->corner_owners[b->cage->topology.corner_vertices[corner]];
    if (*made != OSD_NONE) return true;
    *made = b->corners.count;
    *owner = osd_min(*owner, *made);
    const osd_tess_segment half = cage_half(b, corner, 0);
    return OSD_PUSH(b->pool, b->corners, ((osd_tess_corner){{half.face, half.from[0], half.from[1]}, *owner}));
}

/* All copies of an edge run the way that it does in the whole cage. */
static bool add_cage_edge(builder *b, uint32_t corner) {
    const osd_topology *whole = &b->cage->topology;
    const uint32_t border = whole->corner_edges[corner], backwards = osd_corner_end(whole, corner);
    uint32_t *made = &b->edge_of[b->cut->corner_edges[corner]], *owner = &b->edge_owners[border];
    if (*made != OSD_NONE) return true;
    *made = b->edges.count;
    *owner = osd_min(*owner, *made);
    osd_tess_edge edge = {.border = border, .owner = *owner};
    for (uint32_t i = 0; i < 2; ++i) {
        const osd_tess_segment half = cage_half(b, corner, i);
        const uint32_t vertex = b->cut->corner_vertices[i == 0 ? corner : osd_corner_next(whole, corner)];
        edge.ends[i ^ backwards].index = b->corner_of[vertex];
        edge.halves[i ^ backwards] = backwards != 0 ? segment(half.face, half.to, half.from) : half;
    }
    return OSD_PUSH(b->pool, b->edges, edge);
}

static osd_tess_side cage_side(const builder *b, uint32_t corner) {
    const float from = (float)osd_corner_end(&b->cage->topology, corner);
    return (osd_tess_side){b->edge_of[b->cut->corner_edges[corner]], from, 1 - from};
}

/* ---- Grading ---- */

/* These gave the fewest triangles on Bigguy, Car, Monsterfrog and ArmorGuy. */
#define HALVINGS_FOR_SHARPNESS 0.8f
#define SHORTENING_FOR_ONE_MORE_EDGE 0.6f
#define SHORTENING_FOR_MORE_EDGES 0.8f

/* How much shorter the steps are that start at a crease or a vertex of this sharpness s. It bends in a band 2^-s of a
 * face wide. What is infinitely sharp has no band. */
static float shortening(const builder *b, float sharpness) {
    return b->heeds_sharpness && sharpness > 0 && sharpness < OSD_SHARP ? 1 - exp2f(-sharpness * HALVINGS_FOR_SHARPNESS)
                                                                        : 0;
}

static float edge_shortening(const builder *b, uint32_t edge) {
    const osd_topology *t = &b->cage->topology;
    return edge < t->edge_count && b->cage->edge_flags[edge] == 0 ? shortening(b, t->edge_sharpness[edge]) : 0;
}

/* The curvature is unbounded at a vertex with more edges than a regular one, and more so as they grow in number. */
static float vertex_shortening(const builder *b, uint32_t vertex) {
    const uint32_t regular = b->tables->scheme_face_size == 4 ? 4 : 6, valence = b->cage->valences[vertex];
    const float for_valence = b->heeds_sharpness && valence > regular
                                  ? valence > regular + 1 ? SHORTENING_FOR_MORE_EDGES : SHORTENING_FOR_ONE_MORE_EDGE
                                  : 0;
    return osd_greater(for_valence, shortening(b, b->cage->topology.vertex_sharpness[vertex]));
}

/* The two edges at a corner each run into the other. */
static void grade_cage_edges(builder *b) {
    const osd_topology *t = &b->cage->topology;
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        const uint32_t before = osd_corner_previous(t, corner);
        const uint32_t edges[2] = {t->corner_edges[corner], t->corner_edges[before]};
        const uint32_t ends[2] = {osd_corner_end(t, corner), 1 - osd_corner_end(t, before)};
        const float at_vertex = vertex_shortening(b, t->corner_vertices[corner]);
        for (uint32_t i = 0; i < 2; ++i) {
            osd_tess_grading *grading = &b->borders.items[edges[i]].grading;
            float *end = ends[i] == 0 ? &grading->start : &grading->end;
            *end = osd_greater(*end, osd_greater(at_vertex, edge_shortening(b, edges[1 - i])));
        }
    }
}

/* An edge that patches divide more finely than in half must stay even. */
static void grade_patches(builder *b) {
    for (osd_tess_border *border = b->borders.items; border < b->borders.items + b->borders.count; ++border) {
        if (border->parts > 2) border->grading = (osd_tess_grading){0};
        border->grading.span = 0.5f;
    }
    for (size_t use = 0; use < 4 * (size_t)b->patches.count; ++use) {
        osd_tess_patch *patch = &b->patches.items[use / 4];
        const osd_tess_side side = use % 4 < 2 ? patch->sides[use % 4] : reversed(patch->sides[use % 4]);
        const osd_tess_grading g = b->borders.items[b->edges.items[side.edge].border].grading;
        patch->gradings[use % 4] = (osd_tess_grading){side.from == 0   ? g.start
                                                      : side.from == 1 ? g.end
                                                                       : 0,
                                                      side.to == 0   ? g.start
                                                      : side.to == 1 ? g.end
                                                                     : 0,
                                                      fabsf(side.to - side.from) == 1 ? 0.5f : 1};
        patch->is_graded |= patch->gradings[use % 4].start != 0 || patch->gradings[use % 4].end != 0;
    }
}

/* ---- Inside a face ---- */

/* Also makes sure that its edge always has a vertex there. */
static osd_tess_end midpoint_of(builder *b, osd_tess_side side) {
    osd_tess_border *border = &b->borders.items[b->edges.items[side.edge].border];
    border->parts = osd_max(border->parts, (uint32_t)(2 / fabsf(side.to - side.from)));
    return (osd_tess_end){side.edge, (side.from + side.to) / 2};
}

static bool add_inner_edge(builder *b, osd_tess_end start, osd_tess_end end, osd_tess_segment line) {
    float middle[2];
    between(line.from, line.to, middle);
    const osd_tess_grading grading = {.start = edge_shortening(b, b->edges.items[start.index].border)};
    const osd_tess_edge edge = {b->borders.count,
                                b->edges.count,
                                {start, end},
                                {segment(line.face, line.from, middle), segment(line.face, middle, line.to)}};
    return OSD_PUSH(b->pool, b->edges, edge) &&
           OSD_PUSH(b->pool, b->borders, ((osd_tess_border){1, .grading = grading}));
}

/* A face of `size` corners divides into quads, by a spoke from the midpoint of each side to its centre. */
typedef struct wheel {
    uint32_t centre, first_spoke, size;
} wheel;

static bool add_hub(builder *b, osd_location centre, uint32_t size, wheel *out) {
    *out = (wheel){b->corners.count, b->edges.count, size};
    return OSD_PUSH(b->pool, b->corners, ((osd_tess_corner){centre, out->centre}));
}

/* Sets the sides of the quad that starts at corner i, from the face's sides after and before that corner. */
static void set_wheel_sides(wheel w, uint32_t i, osd_tess_side after, osd_tess_side before, osd_tess_patch *quad) {
    quad->sides[0] = half_of(after, 0);
    quad->sides[1] = (osd_tess_side){w.first_spoke + i, 0, 1};
    quad->sides[2] = (osd_tess_side){w.first_spoke + (i + w.size - 1) % w.size, 1, 0};
    quad->sides[3] = half_of(before, 1);
}

static region child_of(const region *parent, uint32_t child) {
    region made = *parent;
    made.patch.share /= 2;
    made.leaf_count = osd_divide_up(parent->leaf_count, 4);
    made.first_leaf += parent->leaf_count > 1 ? child * made.leaf_count : 0;
    return made;
}

/* Gives a quad for each corner. A quad's children keep its axes, as edits' paths do; a triangle's start at their
 * corners.
 */
static bool split_into_quads(builder *b, const region *r, region children[4]) {
    const osd_tess_patch *p = &r->patch;
    float centre[2] = {0, 0}, middles[4][2];
    for (uint32_t i = 0; i < 2 * r->size; ++i) centre[i % 2] += p->corners[i / 2][i % 2] / (float)r->size;
    wheel w;
    if (!add_hub(b, (osd_location){p->face, centre[0], centre[1]}, r->size, &w)) return false;
    for (uint32_t i = 0; i < r->size; ++i) {
        between(p->corners[i], p->corners[(i + 1) % r->size], middles[i]);
        if (!add_inner_edge(b, midpoint_of(b, p->sides[i]), (osd_tess_end){w.centre, 0},
                            segment(p->face, middles[i], centre)))
            return false;
    }
    for (uint32_t i = 0; i < r->size; ++i) {
        const uint32_t before = (i + r->size - 1) % r->size;
        const float *corners[4] = {p->corners[i], middles[i], centre, middles[before]};
        osd_tess_patch turned;
        set_wheel_sides(w, i, p->sides[i], p->sides[before], &turned);
        children[i] = child_of(r, i);
        children[i].size = 4;
        for (uint32_t k = 0; k < 4; ++k) {
            const uint32_t at = r->size == 4 ? (k + i) % 4 : k;
            memcpy(children[i].patch.corners[at], corners[k], sizeof centre);
            children[i].patch.sides[at] = turned.sides[k];
            if (r->size == 3) children[i].patch.given_rates[k] = p->given_rates[k % 2 == 0 ? i : before];
        }
    }
    return true;
}

/* Loop's four children. Inner edge i cuts off corner i, from the midpoint after it to the one before. */
static bool split_into_triangles(builder *b, const region *r, region children[4]) {
    const osd_tess_patch *p = &r->patch;
    const uint32_t first_edge = b->edges.count;
    float middles[3][2];
    for (uint32_t i = 0; i < 3; ++i) between(p->corners[i], p->corners[(i + 1) % 3], middles[i]);
    for (uint32_t i = 0; i < 4; ++i) children[i] = child_of(r, i);
    for (uint32_t i = 0; i < 3; ++i) {
        const uint32_t after = (i + 1) % 3, before = (i + 2) % 3;
        const osd_tess_side cut = {first_edge + i, 0, 1};
        const osd_tess_end start = midpoint_of(b, p->sides[i]), end = midpoint_of(b, p->sides[before]);
        if (!add_inner_edge(b, start, end, segment(p->face, middles[i], middles[before]))) return false;
        osd_tess_patch *child = &children[i].patch, *middle = &children[3].patch;
        memcpy(child->corners[after], middles[i], sizeof middles[i]);
        memcpy(child->corners[before], middles[before], sizeof middles[i]);
        child->sides[i] = half_of(p->sides[i], 0), child->sides[after] = cut;
        child->sides[before] = half_of(p->sides[before], 1);
        memcpy(middle->corners[after], middles[before], sizeof middles[i]);
        middle->sides[after] = reversed(cut);
    }
    return true;
}

/* Quarters it `depth` times, and further wherever only a part of it is a hole. */
// NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than OSD_MAX_LEVEL
static bool add_region(builder *b, const region *r, uint32_t depth) {
    const uint32_t visible = count_visible(b, r->first_leaf, r->leaf_count);
    if (visible == 0) return true;
    if (visible != r->leaf_count) depth = osd_max(depth, 1);
    if (depth == 0 && r->size == 4) return OSD_PUSH(b->pool, b->patches, r->patch);
    region children[4] = {0};
    if (!(depth != 0 && r->size == 3 ? split_into_triangles : split_into_quads)(b, r, children)) return false;
    for (uint32_t i = 0; i < (depth == 0 ? 3u : 4u); ++i)
        if (!(depth == 0 ? OSD_PUSH(b->pool, b->patches, children[i].patch) : add_region(b, &children[i], depth - 1)))
            return false;
    return true;
}

/* Each of its quads is a face of its own in a location. */
static bool add_polygon(builder *b, const region *whole, uint32_t first_corner, uint32_t depth) {
    const uint32_t size = whole->size, place = whole->patch.face;
    wheel w;
    if (!add_hub(b, (osd_location){place, 1, 1}, size, &w)) return false;
    for (uint32_t i = 0; i < size; ++i)
        if (!add_inner_edge(b, midpoint_of(b, cage_side(b, first_corner + i)), (osd_tess_end){w.centre, 0},
                            segment(place + i, unit_square[1], unit_square[2])))
            return false;
    for (uint32_t i = 0; i < size; ++i) {
        const uint32_t own = first_corner + i, before = first_corner + (i + size - 1) % size;
        region quad = {whole->patch, 4, whole->first_leaf + i * (whole->leaf_count / size), whole->leaf_count / size};
        quad.patch.face = place + i, quad.patch.share = 0.5f;
        set_wheel_sides(w, i, cage_side(b, own), cage_side(b, before), &quad.patch);
        for (uint32_t k = 0; k < 4; ++k) quad.patch.given_rates[k] = k % 2 == 0 ? own : before;
        if (!add_region(b, &quad, osd_max(depth, 1) - 1)) return false;
    }
    return true;
}

/* A neighbourhood that shrinks by less than half at each level stretches the parameters. One does so at a vertex that
 * is sharp, or that has more edges than a regular one, as the centre of a polygon may. An edit can make the first kind.
 */
static bool has_pole(const builder *b, uint32_t face) {
    const osd_topology *t = &b->cage->topology;
    const uint32_t regular = b->tables->scheme_face_size == 4 ? 4 : 6;
    bool found = osd_face_size(t, face) > regular || b->depths[face] != 0;
    for (uint32_t corner = osd_face_first(t, face); corner < osd_face_first(t, face + 1); ++corner) {
        const uint32_t vertex = t->corner_vertices[corner];
        found = found || b->cage->valences[vertex] > regular || t->vertex_sharpness[vertex] > 0 ||
                (b->cage->vertex_flags[vertex] & OSD_FLAG_NON_MANIFOLD) != 0;
    }
    return found;
}

static bool add_face(builder *b, uint32_t face) {
    const osd_tables *tables = b->tables;
    const uint32_t first = osd_face_first(b->cut, face), size = osd_face_size(b->cut, face);
    const uint32_t depth = b->depths[face];
    region r = {{.face = tables->first_places[face], .base_face = face, .share = 1, .least_grid = b->least_grids[face]},
                size,
                b->first_faces[face],
                b->first_faces[face + 1] - b->first_faces[face]};
    if (count_visible(b, r.first_leaf, r.leaf_count) == 0) return true;
    for (uint32_t i = 0; i < size; ++i)
        if (!add_cage_corner(b, first + i)) return false;
    for (uint32_t i = 0; i < size; ++i)
        if (!add_cage_edge(b, first + i)) return false;
    r.patch.has_pole = has_pole(b, face);
    memcpy(r.patch.corners, unit_square, sizeof unit_square);
    if (size != tables->scheme_face_size) return add_polygon(b, &r, first, depth);
    if (size == 3) r.patch.corners[2][0] = 0;
    for (uint32_t i = 0; i < size; ++i) r.patch.sides[i] = cage_side(b, first + i), r.patch.given_rates[i] = first + i;
    return add_region(b, &r, depth);
}

/* ---- Borders ---- */

/* An edge from a vertex to itself takes three segments to be a loop, and a face's second edge between two vertices
 * takes two to differ from the first. */
static bool add_cage_borders(builder *b) {
    const osd_topology *t = &b->cage->topology;
    if (!OSD_RESERVE(b->pool, b->borders, t->edge_count + 1)) return false;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge) {
        const uint8_t flags = b->cage->edge_flags[edge];
        const bool is_loop = osd_edge_vertex(t, edge, 0) == osd_edge_vertex(t, edge, 1);
        const bool is_second = flags == (OSD_FLAG_BOUNDARY | OSD_FLAG_NON_MANIFOLD);
        b->borders.items[b->borders.count++] = (osd_tess_border){.parts = 1, .least = is_loop ? 3 : 1 + is_second};
    }
    return true;
}

static uint32_t *list_uses(builder *b) {
    const uint32_t count = 4 * b->patches.count;
    uint32_t *uses = OSD_NEW(b->pool, uint32_t, count);
    if (uses == NULL || !OSD_PUSH(b->pool, b->borders, (osd_tess_border){0})) return NULL;
    osd_tess_border *borders = b->borders.items;
    for (uint32_t use = 0; use < count; ++use)
        ++borders[b->edges.items[b->patches.items[use / 4].sides[use % 4].edge].border].first_use;
    for (uint32_t i = 0, end = 0; i < b->borders.count; ++i) borders[i].first_use = end += borders[i].first_use;
    for (uint32_t use = count; use-- != 0;) {
        const osd_tess_patch *patch = &b->patches.items[use / 4];
        osd_tess_border *border = &borders[b->edges.items[patch->sides[use % 4].edge].border];
        uses[--border->first_use] = use;
    }
    return uses;
}

static bool build(builder *b, osd_pool *scratch, osd_tess_layout *out) {
    const osd_topology *whole = &b->cage->topology;
    b->corner_of = OSD_NEW_NONES(scratch, b->cut->vertex_count);
    b->edge_of = OSD_NEW_NONES(scratch, b->cut->edge_count);
    b->corner_owners = OSD_NEW_NONES(scratch, whole->vertex_count);
    b->edge_owners = OSD_NEW_NONES(scratch, whole->edge_count);
    if (b->depths == NULL || b->least_grids == NULL || b->corner_of == NULL || b->edge_of == NULL ||
        b->corner_owners == NULL || b->edge_owners == NULL || !add_cage_borders(b))
        return false;
    if (!OSD_RESERVE(b->pool, b->patches, whole->face_count) || !OSD_RESERVE(b->pool, b->edges, b->cut->edge_count) ||
        !OSD_RESERVE(b->pool, b->corners, b->cut->vertex_count))
        return false;
    for (uint32_t face = 0; face < whole->face_count; ++face)
        if (!osd_pass_goes_on(scratch, face) || !add_face(b, face)) return false;
    const uint32_t *uses = list_uses(b);
    if (uses == NULL) return false;
    grade_cage_edges(b);
    grade_patches(b);
    *out = (osd_tess_layout){b->patches.items, b->edges.items, b->corners.items, b->borders.items,    uses,
                             b->patches.count, b->edges.count, b->corners.count, b->borders.count - 1};
    return true;
}

/* A vertex that is not manifold comes apart even where no edge is cut. */
static bool stays_whole(const osd_cage *cage, const bool *cuts) {
    for (uint32_t vertex = 0; vertex < cage->topology.vertex_count; ++vertex)
        if ((cage->vertex_flags[vertex] & OSD_FLAG_NON_MANIFOLD) != 0) return false;
    return memchr(cuts, true, cage->topology.edge_count) == NULL;
}

static bool cut_cage(const osd_cage *cage, osd_scheme scheme, osd_tess_split split, osd_pool *pool, osd_cut *cut) {
    cut->topology = cage->topology;
    if (!split.creases && split.seams == NULL) return true;
    cut->edges = OSD_NEW_ZEROED(pool, bool, cage->topology.edge_count);
    if (cut->edges == NULL) return false;
    if (split.creases) osd_mark_creases(cage, scheme, cut->edges);
    if (split.seams != NULL) osd_mark_seams(&cage->topology, split.seams, cut->edges);
    return stays_whole(cage, cut->edges) || osd_cut_make(cage, split.creases ? NULL : split.seams, pool, cut);
}

/* Holes are listed at a level that every edit has reached. */
static osd_status request_deepest_level(const osd_mesh *mesh, osd_tables_desc rules, osd_request *out,
                                        osd_error *error) {
    const osd_tables_desc used = {sizeof used,
                                  1,
                                  rules.scheme,
                                  .boundary = rules.boundary,
                                  .creasing = rules.creasing,
                                  .triangles = rules.triangles};
    rules = used;
    for (uint32_t i = 0; i < mesh->desc.edit_count; ++i)
        rules.level_count = osd_max(rules.level_count, mesh->desc.edits[i].level);
    OSD_TRY(osd_request_read(mesh, &rules, out, error));
    return osd_request_admit(out, mesh->pool.context, 0, error);
}

osd_status osd_tess_layout_build(const osd_mesh *mesh, const osd_surface *surface, const osd_tables_desc *rules,
                                 osd_tess_split split, osd_pool *pool, osd_tess_layout *out, osd_error *error) {
    osd_request request;
    OSD_TRY(request_deepest_level(mesh, *rules, &request, error));
    osd_pool scratch = osd_pool_beside(pool);
    osd_cut cut;
    builder b = {.cage = &mesh->cage, .cut = &cut.topology, .tables = surface->tables, .pool = pool};
    b.heeds_sharpness = rules->scheme != OSD_SCHEME_BILINEAR;
    b.first_faces = osd_first_faces_list(&request, &scratch);
    b.depths = osd_tess_face_depths(mesh, &scratch);
    b.least_grids = osd_tess_least_grids(&mesh->cage, &scratch);
    const bool done = b.first_faces != NULL && osd_visibility_build(&request, b.first_faces, &scratch, &b.visibility) &&
                      cut_cage(&mesh->cage, rules->scheme, split, &scratch, &cut) && build(&b, &scratch, out);
    osd_pool_free(scratch);
    return done ? OSD_OK : OSD_NO_MEMORY(error);
}
