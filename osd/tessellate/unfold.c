/* Follows each kind of piece down its links, carrying every vertex as a sum of the first piece's. */
#include "tessellate/unfold.h"

#include "base/interner.h"

#include <string.h>

enum {
    SIDE = OSD_TESS_MOST_UNFOLDED_SIZE,
    MOST_LEAVES = 192,         /* of one kind: two creases that meet, and stay sharp for four more levels */
    MOST_ALL_LEAVES = 1 << 20, /* of all pieces; each takes about 100 bytes */
    MOST_DEPTH = 12            /* which the deepest probe does not pass */
};

typedef struct matrix { /* the offsets of a descendant's vertices, as sums of the first piece's from its vertex 1 */
    double rows[SIDE][SIDE];
} matrix;

/* A kind's tree is made in the axes of its pieces, and then copied in those of their faces. */
typedef struct unfolder {
    const osd_pieces *pieces;
    osd_pool *pool, *scratch;
    matrix *stack; /* one for each depth, and one for a leaf's controls */
    osd_index_list nodes;
    OSD_LIST(float) weights;
    /* Of the kind in hand. In its own tree, a branch's children start at its corners, and the fifth word is any leaf
     * for its corner 0. */
    uint32_t size;
    osd_interner controls; /* by their weights, since neighbouring leaves share most */
    osd_index_list own_nodes;
} unfolder;

typedef struct tree {
    uint32_t roots[4]; /* by the corner of the face at which a piece starts */
    uint32_t first_weight, size, control_count;
    uint32_t uses, corners; /* how many pieces are of its kind, and a bit for each corner at which one starts */
    uint32_t next_sum;
} tree;

static uint32_t size_of(const osd_pieces *p, uint32_t kind) {
    const osd_piece_kind *k = &p->kinds[kind];
    return p->links[k->form == OSD_FORM_SPLIT ? k->links[0] : k->end].index;
}

/* Stops counting once it is past MOST_LEAVES. */
// NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than MOST_DEPTH
static uint32_t count_leaves(const osd_pieces *p, uint32_t kind, uint32_t depth) {
    const osd_piece_kind *k = &p->kinds[kind];
    if (k->form != OSD_FORM_SPLIT) return k->form == OSD_FORM_SPLINE;
    uint32_t count = 0;
    for (uint32_t i = 0; depth != 0 && i < 4 && count <= MOST_LEAVES; ++i)
        count += count_leaves(p, k->children[i], depth - 1);
    return count;
}

static uint32_t depth_of(const osd_pieces *p, uint32_t kind, uint32_t depth) {
    while (count_leaves(p, kind, depth) > MOST_LEAVES) --depth;
    return depth;
}

/* Lowers the depth until all the pieces' leaves are within their bound. */
static uint32_t affordable_depth(const osd_pieces *p, const tree *trees, uint32_t depth) {
    for (; depth != 0; --depth) {
        uint64_t leaves = 0;
        for (uint32_t kind = 0; kind < p->kind_count; ++kind)
            if (trees[kind].uses != 0)
                leaves += (uint64_t)trees[kind].uses * count_leaves(p, kind, depth_of(p, kind, depth));
        if (leaves <= MOST_ALL_LEAVES) break;
    }
    return depth;
}

/* A link lists, for each vertex of a piece, the `count` vertices below that it has a share in. */
static void follow_link(const unfolder *u, uint32_t link_start, const matrix *from, uint32_t count, matrix *to) {
    const osd_term *link = u->pieces->links + link_start;
    const size_t width = u->size & ~1u; /* the weights, in whole pairs */
    for (uint32_t row = 0; row < count; ++row) memset(to->rows[row], 0, width * sizeof(double));
    for (uint32_t j = 0, k = 1 + link[0].index; j < link[0].index; ++j)
        for (const double *source = from->rows[j]; k < link[1 + j].index; ++k) {
            const double weight = (double)link[k].weight;
            double *sum = to->rows[link[k].index];
            for (size_t i = 0; i < width; ++i) sum[i] += weight * source[i];
        }
}

/* Gives the control's number within its kind, or OSD_NONE when out of memory. */
static uint32_t add_control(unfolder *u, const double *row) {
    float weights[SIDE];
    for (uint32_t i = 0; i + 1 < u->size; ++i) weights[i] = (float)row[i];
    return osd_intern(&u->controls, u->scratch, weights, (u->size - 1) * (uint32_t)sizeof *weights);
}

/* The end of a kind that splits is the limit and the tangents of its corner. The spline of the plane that they span has
 * the same at its own. That leaf stands in for a child, and so is half as wide. */
static bool add_leaf(unfolder *u, const osd_piece_kind *kind, matrix *vertices, uint32_t *node) {
    matrix *end = vertices + 1;
    follow_link(u, kind->end, vertices, 16, end);
    *node = u->own_nodes.count;
    for (uint32_t cell = 0; cell < 16; ++cell) {
        const uint32_t column = cell % 4, row = cell / 4;
        double plane[SIDE];
        for (uint32_t i = 0; kind->form == OSD_FORM_SPLIT && i + 1 < u->size; ++i)
            plane[i] = end->rows[0][i] + ((column - 1.0) * end->rows[1][i] + (row - 1.0) * end->rows[2][i]) / 2;
        const uint32_t control = add_control(u, kind->form == OSD_FORM_SPLIT ? plane : end->rows[cell]);
        if (control == OSD_NONE || !OSD_PUSH(u->scratch, u->own_nodes, control)) return false;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than MOST_DEPTH
static bool add_node(unfolder *u, uint32_t kind, matrix *vertices, uint32_t depth, bool has_corner, uint32_t *node) {
    const osd_piece_kind *k = &u->pieces->kinds[kind];
    *node = OSD_NONE;
    if (k->form == OSD_FORM_SPLINE) return add_leaf(u, k, vertices, node);
    if (k->form != OSD_FORM_SPLIT || depth == 0) return true;
    uint32_t branch[OSD_TESS_BRANCH_WORDS];
    memset(branch, 0xFF, sizeof branch);
    const bool can_end = k->end != OSD_NONE && vertices >= u->stack + u->pieces->corner_depth;
    if (can_end && !has_corner && !add_leaf(u, k, vertices, &branch[4])) return false;
    for (uint32_t i = 0; i < 4; ++i) {
        const uint32_t size = size_of(u->pieces, k->children[i]);
        if (size > SIDE) continue;
        follow_link(u, k->links[i], vertices, size, vertices + 1);
        if (!add_node(u, k->children[i], vertices + 1, depth - 1, i == 0 && can_end, &branch[i])) return false;
    }
    *node = u->own_nodes.count | OSD_TESS_BRANCH;
    for (uint32_t i = 0; i < OSD_TESS_BRANCH_WORDS; ++i)
        if (!OSD_PUSH(u->scratch, u->own_nodes, branch[i])) return false;
    return true;
}

/* Copies a node whose corner 0 is the face's `corner`. There is room. */
// NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than MOST_DEPTH
static uint32_t add_turned(unfolder *u, uint32_t node, uint32_t corner) {
    /* By that corner: the control at the face's lowest u and v, and the steps from there along each. */
    static const int32_t orders[4][3] = {{0, 1, 4}, {12, -4, 1}, {15, -1, -4}, {3, 4, -1}};
    static const uint32_t quarters[4] = {0, 1, 3, 2}; /* by corner */
    if (node == OSD_NONE) return node;
    const bool is_branch = (node & OSD_TESS_BRANCH) != 0;
    const uint32_t *own = u->own_nodes.items + (node - is_branch), made = u->nodes.count;
    const int32_t *order = orders[corner];
    uint32_t *out = u->nodes.items + made;
    u->nodes.count += is_branch ? OSD_TESS_BRANCH_WORDS : 16;
    for (int32_t i = 0; !is_branch && i < 16; ++i) out[i] = own[order[0] + i % 4 * order[1] + i / 4 * order[2]];
    if (!is_branch) return made;
    for (uint32_t i = 0; i < 4; ++i) {
        const uint32_t turned = (corner + i) % 4;
        out[quarters[turned]] = out[4 + quarters[turned]] = add_turned(u, own[i], turned);
    }
    if (own[4] != OSD_NONE) out[4 + quarters[corner]] = add_turned(u, own[4], corner);
    return made | OSD_TESS_BRANCH;
}

static bool keep_tree(unfolder *u, uint32_t root, tree *t) {
    const uint32_t count = u->controls.entries.count, row = u->size - 1;
    t->size = u->size, t->first_weight = u->weights.count;
    t->control_count = osd_divide_up(count, OSD_TESS_CONTROL_GROUP) * OSD_TESS_CONTROL_GROUP;
    if (count == 0) return true;
    if (!OSD_RESERVE(u->pool, u->weights, (uint64_t)row * t->control_count)) return false;
    const float *by_control = (const void *)u->controls.bytes.items;
    for (size_t i = 0; i < row; ++i)
        for (size_t c = 0; c < t->control_count; ++c)
            u->weights.items[u->weights.count++] = c < count ? by_control[c * row + i] : 0;
    for (uint32_t corner = 0; corner < 4; ++corner) {
        if ((t->corners >> corner & 1) == 0) continue;
        if (!OSD_RESERVE(u->pool, u->nodes, u->own_nodes.count)) return false;
        t->roots[corner] = add_turned(u, root, corner);
    }
    return true;
}

static bool add_tree(unfolder *u, uint32_t kind, uint32_t depth, tree *t) {
    osd_pool scratch = osd_pool_beside(u->pool);
    u->scratch = &scratch, u->size = size_of(u->pieces, kind);
    u->controls = (osd_interner){0}, u->own_nodes = (osd_index_list){0};
    uint32_t root = OSD_NONE;
    const bool done =
        add_node(u, kind, u->stack, depth_of(u->pieces, kind, depth), false, &root) && keep_tree(u, root, t);
    osd_pool_free(scratch);
    u->scratch = NULL;
    return done;
}

static uint32_t kind_of(const osd_pieces *p, uint32_t piece) { return p->pieces[piece].kind_and_corner / 4; }

/* A kind whose controls would not fit in an index is left to the walk. */
static bool place_controls(const osd_pieces *p, tree *trees, osd_pool *pool, osd_tess_unfolding *out) {
    uint64_t total = out->value_count;
    for (tree *t = trees; t < trees + p->kind_count; ++t) {
        if (total + (uint64_t)t->uses * t->control_count > OSD_MAX_ELEMENTS) t->control_count = 0;
        total += (uint64_t)t->uses * t->control_count;
        t->next_sum = out->sum_count;
        if (t->control_count != 0) out->sum_count += osd_divide_up(t->uses, OSD_TESS_SUM_GROUP) * OSD_TESS_SUM_GROUP;
    }
    osd_tess_root *roots = OSD_NEW(pool, osd_tess_root, out->root_count);
    osd_tess_sum *sums = OSD_NEW_ZEROED(pool, osd_tess_sum, out->sum_count);
    if ((out->roots = roots) == NULL || (out->sums = sums) == NULL) return false;
    for (uint32_t i = 0; i < out->root_count; ++i) {
        const osd_piece piece = p->pieces[i];
        tree *t = kind_of(p, i) != OSD_PLAIN_SPLINE ? &trees[kind_of(p, i)] : NULL;
        roots[i] = (osd_tess_root){t == NULL ? piece.first_neighbour : OSD_NONE, .origin = OSD_NONE};
        if (t == NULL || t->control_count == 0) continue;
        roots[i] = (osd_tess_root){t->roots[piece.kind_and_corner % 4], out->value_count,
                                   p->neighbours[piece.first_neighbour]};
        sums[t->next_sum++] = (osd_tess_sum){piece.first_neighbour, out->value_count, t->first_weight,
                                             (uint16_t)t->size, (uint16_t)t->control_count};
        out->value_count += t->control_count;
    }
    return true;
}

static bool unfold(const osd_pieces *p, uint32_t most_depth, osd_pool *pool, osd_pool *scratch,
                   osd_tess_unfolding *out) {
    unfolder u = {p, pool, .stack = OSD_NEW(scratch, matrix, MOST_DEPTH + 2)};
    tree *trees = OSD_NEW_ZEROED(scratch, tree, p->kind_count);
    if (u.stack == NULL || trees == NULL) return false;
    memset(u.stack, 0, sizeof *u.stack);
    for (uint32_t i = 1; i < SIDE; ++i) u.stack->rows[i][i - 1] = 1;
    for (uint32_t piece = 0; piece < out->root_count; ++piece) {
        const uint32_t kind = kind_of(p, piece);
        if (kind == OSD_PLAIN_SPLINE || size_of(p, kind) > SIDE) continue;
        ++trees[kind].uses, trees[kind].corners |= 1u << p->pieces[piece].kind_and_corner % 4;
    }
    const uint32_t depth = affordable_depth(p, trees, osd_min(most_depth, MOST_DEPTH));
    for (uint32_t kind = 0; kind < p->kind_count; ++kind)
        if (trees[kind].uses != 0 &&
            (!osd_progress_goes_on(pool->progress) || !add_tree(&u, kind, depth, &trees[kind])))
            return false;
    out->nodes = u.nodes.items, out->node_words = u.nodes.count;
    out->weights = u.weights.items, out->weight_count = u.weights.count;
    return place_controls(p, trees, pool, out);
}

bool osd_tess_unfold(const osd_pieces *p, uint32_t vertex_count, uint32_t most_depth, osd_pool *pool,
                     osd_tess_unfolding *out) {
    osd_pool scratch = osd_pool_beside(pool);
    *out = (osd_tess_unfolding){.root_count = p->face_size == 4 ? p->piece_count : 0, .value_count = vertex_count};
    const bool done = unfold(p, most_depth, pool, &scratch, out);
    osd_pool_free(scratch);
    return done;
}
