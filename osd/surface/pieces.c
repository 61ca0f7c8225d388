/* Sorts a level's faces into kinds, and then follows each kind that splits to the kinds of its children. */
#include "surface/build.h"

#include "kernels/terms.h"
#include "topology/splines.h"

enum { PIECES_IN_REPORT = 1024 }; /* well under a millisecond of cutting, at ordinary valences */
enum { EVERY_LEVEL = 10 };        /* no finite sharpness outlasts this many */
enum { USUAL_NEIGHBOURS = 18, MOST_RESERVED_PIECES = 1 << 24 }; /* the list starts with room for these */

typedef struct automaton {
    osd_rules rules;
    osd_pool *pool, *scratch;
    osd_interner keys, links;
    OSD_LIST(osd_piece_kind) kinds;
    uint32_t widest;
} automaton;

static uint32_t kind_of(automaton *a, const osd_cutter *cutter) {
    return osd_cutter_intern(cutter, &a->keys, a->scratch);
}

/* Many kinds differ only in a sharpness that matters levels later, and so share their links. */
static bool keep_link(automaton *a, const osd_sparse *matrix, osd_pool *pool, uint32_t *out) {
    const uint32_t header = 1 + matrix->row_count, size = header + matrix->term_count;
    osd_term *link = OSD_NEW_ZEROED(pool, osd_term, size);
    if (link == NULL) return false;
    link[0].index = matrix->row_count;
    for (uint32_t row = 0; row < matrix->row_count; ++row) link[1 + row].index = header + matrix->starts[row + 1];
    for (uint32_t k = 0; k < matrix->term_count; ++k) link[header + k] = matrix->terms[k];
    const uint32_t number = osd_intern(&a->links, a->pool, link, size * (uint32_t)sizeof *link);
    if (number == OSD_NONE) return false;
    *out = a->links.entries.items[number].offset / (uint32_t)sizeof *link;
    a->widest = osd_max(a->widest, matrix->row_count);
    return true;
}

/* ---- The link from a child ---- */

typedef struct child_rows {
    const osd_level_tables *level;
    const osd_index_list *vertices;
    double *sums;      /* over the parent's vertices; zero between rows */
    uint32_t *touched; /* those that are not */
} child_rows;

typedef struct row_sum {
    const child_rows *rows;
    uint32_t count;
    double scale;
} row_sum;

static void add_vertex(void *state, uint32_t vertex, bool is_face_point, double weight) {
    row_sum *sum = state;
    (void)is_face_point;
    if (weight == 0) return;
    if (sum->rows->sums[vertex] == 0) sum->rows->touched[sum->count++] = vertex;
    sum->rows->sums[vertex] += sum->scale * weight + 1e-300; /* so that it never cancels to 0 */
}

static void add_term(void *state, uint32_t vertex, bool is_face_point, double weight) {
    row_sum *sum = state;
    sum->scale = is_face_point ? weight : 1;
    if (is_face_point && weight != 0) osd_point_terms(sum->rows->level, vertex, false, add_vertex, sum);
    if (!is_face_point) add_vertex(sum, vertex, false, weight);
}

/* Row r of the level's matrix makes the child's vertex r. It is emitted as a column, since weights travel upwards. */
static void emit_child(osd_sparse_builder *builder, const void *source) {
    const child_rows *rows = source;
    for (uint32_t row = 0; row < rows->vertices->count; ++row) {
        row_sum sum = {rows, 0, 1};
        osd_point_terms(rows->level, rows->vertices->items[row], false, add_term, &sum);
        for (uint32_t i = 0; i < sum.count; ++i) {
            osd_sparse_add(builder, rows->touched[i], row, rows->sums[rows->touched[i]]);
            rows->sums[rows->touched[i]] = 0;
        }
    }
}

/* ---- Kinds ---- */

static bool split_kind(automaton *a, uint32_t number, osd_piece_shape *shape, osd_level_cursor *cursor, osd_pool *pool,
                       osd_piece_kind *kind) {
    const uint32_t size = shape->topology.vertex_count, face_size = shape->topology.face_size;
    osd_level_tables level;
    osd_cutter cutter;
    const child_rows rows = {&level, &cutter.vertices, OSD_NEW_ZEROED(pool, double, size),
                             OSD_NEW(pool, uint32_t, size)};
    if (rows.sums == NULL || rows.touched == NULL || !osd_refine_level(cursor, false, pool, &level) ||
        !osd_split_edge_sharpness(&cursor->topology, &a->rules, pool) ||
        !osd_cutter_init(&cutter, &cursor->topology, &a->rules, EVERY_LEVEL, true, pool))
        return false;
    osd_sparse link;
    for (uint32_t child = 4; child-- != 0;) {
        const uint32_t start = child * face_size + child % face_size;
        if (!osd_cutter_cut(&cutter, &start, 1) || !osd_sparse_build(size, emit_child, &rows, pool, &link) ||
            !keep_link(a, &link, pool, &kind->links[child]))
            return false;
        kind->children[child] = kind_of(a, &cutter);
        if (kind->children[child] == OSD_NONE) return false;
    }
    const bool dart = osd_corner_is_dart(shape);
    if (!osd_piece_is_stationary(shape) || osd_corner_is_regular(shape, 0) || (dart && kind->children[0] != number))
        return true;
    osd_sparse corner;
    return osd_corner_link(shape, dart ? &link : NULL, pool, &corner) && keep_link(a, &corner, pool, &kind->end);
}

static bool add_kind(automaton *a, osd_pool *pool) {
    const uint32_t number = a->kinds.count;
    const void *key = a->keys.bytes.items + a->keys.entries.items[number].offset;
    const osd_limit_options exact = {.position = true, .tangents = true, .exact = true, .wall = OSD_SHARP};
    osd_piece_shape shape = {.rules = a->rules};
    if (!osd_patch_topology(key, pool, &shape.topology) ||
        !osd_limiter_init(&shape.limiter, &shape.topology, &a->rules, exact, pool))
        return false;
    osd_piece_kind kind = {.form = osd_piece_form(&shape), .end = OSD_NONE};
    osd_level_cursor cursor = {.rules = a->rules, .topology = shape.topology, .pool = osd_pool_beside(pool)};
    osd_sparse controls;
    const bool done = kind.form == OSD_FORM_SPLIT
                          ? split_kind(a, number, &shape, &cursor, pool, &kind)
                          : osd_sparse_build(shape.topology.vertex_count, osd_emit_controls, &shape, pool, &controls) &&
                                keep_link(a, &controls, pool, &kind.end);
    osd_pool_free(cursor.pool);
    return done && OSD_PUSH(a->pool, a->kinds, kind);
}

/* ---- Pieces ---- */

/* A quad that is no plain spline starts at the corner that descends from a vertex, as its children do. */
static bool cut_piece(automaton *a, osd_cutter *cutter, uint32_t face, osd_piece *piece, osd_index_list *neighbours) {
    const osd_topology *t = cutter->level;
    uint32_t start = face * t->face_size;
    while (t->face_size == 4 && t->corner_vertices[start] < t->first_vertex_point) ++start;
    const uint32_t kind = osd_cutter_cut(cutter, &start, 1) ? kind_of(a, cutter) : OSD_NONE;
    const uint32_t count = cutter->vertices.count, padded = (count + 3) & ~3u;
    if (kind == OSD_NONE || !OSD_RESERVE(a->pool, *neighbours, padded)) return false;
    *piece = (osd_piece){neighbours->count, 4 * kind + start % t->face_size};
    for (uint32_t i = 0; i < padded; ++i)
        neighbours->items[neighbours->count + i] = cutter->vertices.items[i < count ? i : 0];
    neighbours->count += padded;
    return true;
}

/* A piece has each vertex once. `seen_by` has the last face that had each as a control. */
static bool are_distinct(const uint32_t controls[16], uint32_t face, uint32_t *seen_by) {
    for (uint32_t i = 0; i < 16; ++i) {
        if (seen_by[controls[i]] == face) return false;
        seen_by[controls[i]] = face;
    }
    return true;
}

/* Finding a plain spline costs a tenth as much as cutting it out. */
static bool build(automaton *a, const osd_topology *level, osd_pieces *out) {
    osd_piece *pieces = OSD_NEW(a->pool, osd_piece, level->face_count);
    osd_index_list neighbours = {0};
    osd_cutter cutter;
    osd_spline_finder finder;
    uint8_t cells[16];
    uint32_t *seen_by = OSD_NEW_NONES(a->scratch, level->vertex_count);
    if (pieces == NULL || seen_by == NULL ||
        !OSD_RESERVE(a->pool, neighbours,
                     (uint64_t)osd_min(level->face_count, MOST_RESERVED_PIECES) * USUAL_NEIGHBOURS) ||
        !osd_spline_finder_init(&finder, level, &a->rules, a->scratch) ||
        !osd_intern_regular_patch(&a->keys, a->scratch, cells) ||
        !osd_cutter_init(&cutter, level, &a->rules, EVERY_LEVEL, true, a->scratch))
        return false;
    /* Kind 0 is the regular quad, which triangles never reach. */
    if (level->face_size == 3 && !OSD_PUSH(a->pool, a->kinds, (osd_piece_kind){0})) return false;
    for (uint32_t face = 0; face < level->face_count; ++face) {
        if (face % PIECES_IN_REPORT == 0 && !osd_progress_goes_on(a->pool->progress)) return false;
        if (!OSD_RESERVE(a->pool, neighbours, 16u)) return false;
        pieces[face] = (osd_piece){neighbours.count, 4 * OSD_PLAIN_SPLINE};
        uint32_t *controls = neighbours.items + neighbours.count;
        if (osd_find_spline(&finder, face, controls) && are_distinct(controls, face, seen_by))
            neighbours.count += 16;
        else if (!cut_piece(a, &cutter, face, &pieces[face], &neighbours))
            return false;
    }
    while (a->kinds.count < a->keys.entries.count) {
        if (!osd_progress_goes_on(a->pool->progress)) return false;
        osd_pool pool = osd_pool_beside(a->pool);
        const bool done = add_kind(a, &pool);
        osd_pool_free(pool);
        if (!done) return false;
    }
    *out = (osd_pieces){.pieces = pieces,
                        .neighbours = neighbours.items,
                        .kinds = a->kinds.items,
                        .links = (const void *)a->links.bytes.items,
                        .piece_count = level->face_count,
                        .neighbour_count = neighbours.count,
                        .kind_count = a->kinds.count,
                        .link_terms = a->links.bytes.count / (uint32_t)sizeof(osd_term),
                        .face_size = level->face_size,
                        .widest = a->widest};
    return true;
}

bool osd_pieces_build(const osd_topology *level, const osd_rules *rules, osd_pool *pool, osd_pieces *out) {
    osd_pool scratch = osd_pool_beside(pool);
    const bool done = build(&(automaton){.rules = *rules, .pool = pool, .scratch = &scratch, .widest = 16}, level, out);
    osd_pool_free(scratch);
    return done;
}
