/* The whole of a frame as one sparse matrix.
 *
 * The transposed plan of level tables is a chain of sparse matrices, and a row of each lists the vertices that one
 * vertex feeds. So following a cage vertex along that chain, from its end, gives the vertex's column of the product. */
#include "plan/backend.h"
#include "tables/level/sparse.h"

#include <osd/inspect.h>

_Static_assert(sizeof(osd_weight) == sizeof(osd_term) && offsetof(osd_weight, weight) == offsetof(osd_term, weight),
               "a term is handed out as a weight");

typedef struct result {
    osd_weight_matrix matrix; /* first, so that the host's pointer finds the pool */
    osd_pool pool;
} result;

/* One column in the making. Vertices are numbered through the cage, the scratch and the refined buffer in turn. */
typedef struct column {
    const osd_plans *plans;
    double *weights;   /* by vertex; 0 between columns */
    bool *is_reached;  /* likewise */
    uint64_t *reached; /* the vertices that have a weight */
} column;

static uint64_t first_vertex(const osd_plan *plan, osd_region region) {
    if (region.buffer == OSD_BUFFER_CAGE) return 0;
    return plan->tables->info.cage_vertex_count +
           (region.buffer == OSD_BUFFER_SCRATCH ? region.first_vertex : plan->scratch_vertices);
}

/* Passes the weights on through the step's forward matrix, and returns the new number of vertices reached. */
static size_t pass_on(const column *c, const osd_back_step *step, size_t count) {
    const uint64_t sources = first_vertex(&c->plans->forward, step->to);
    const uint64_t targets = first_vertex(&c->plans->forward, step->from);
    for (size_t i = 0, earlier = count; i < earlier; ++i) {
        const uint64_t source = c->reached[i];
        if (source < sources || source - sources >= step->sums.row_count) continue;
        for (uint32_t k = step->sums.starts[source - sources]; k < step->sums.starts[source - sources + 1]; ++k) {
            const uint64_t target = targets + step->sums.terms[k].index;
            if (!c->is_reached[target]) c->reached[count++] = target;
            c->is_reached[target] = true;
            c->weights[target] += c->weights[source] * (double)step->sums.terms[k].weight;
        }
    }
    return count;
}

static void emit_columns(osd_sparse_builder *b, const void *source) {
    const column *c = source;
    const osd_plan *plan = &c->plans->forward;
    const osd_back_plan *back = &c->plans->back;
    const uint64_t refined = first_vertex(plan, (osd_region){OSD_BUFFER_REFINED, 0});
    for (uint32_t vertex = 0; vertex < plan->tables->info.cage_vertex_count; ++vertex) {
        size_t count = 1;
        c->reached[0] = vertex, c->weights[vertex] = 1;
        for (uint32_t i = back->step_count; i-- != 0;)
            if (back->steps[i].kind == OSD_BACK_SUMS) count = pass_on(c, &back->steps[i], count);
        for (const uint64_t *at = c->reached; at < c->reached + count; ++at) {
            if (*at >= refined) osd_sparse_add(b, (uint32_t)(*at - refined), vertex, c->weights[*at]);
            c->weights[*at] = 0, c->is_reached[*at] = false;
        }
    }
}

static result *multiply(osd_plans *plans) {
    const osd_tables_info *info = &plans->forward.tables->info;
    const uint32_t row_count = osd_transposed_items(plans->forward.tables, plans->forward.transposed);
    const uint64_t count = info->cage_vertex_count + plans->forward.scratch_vertices + row_count;
    const column c = {plans, OSD_NEW_ZEROED(&plans->pool, double, count), OSD_NEW_ZEROED(&plans->pool, bool, count),
                      OSD_NEW(&plans->pool, uint64_t, count)};
    osd_pool pool = {.context = plans->pool.context};
    osd_sparse rows = {0};
    const bool built = c.weights != NULL && c.is_reached != NULL && c.reached != NULL &&
                       osd_sparse_build(row_count, emit_columns, &c, &pool, &rows);
    result *made = built ? OSD_NEW(&pool, result, 1) : NULL;
    if (made != NULL)
        *made = (result){{rows.row_count, info->cage_vertex_count, rows.starts, (const osd_weight *)rows.terms}, pool};
    else
        osd_pool_free(pool);
    return made;
}

osd_status osd_weight_matrix_create(const osd_tables *tables, osd_order order, osd_transposed output,
                                    osd_weight_matrix **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(tables, error);
    if (tables->info.method != OSD_METHOD_LEVELS)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "a weight matrix needs tables that were built with OSD_METHOD_LEVELS");
    const osd_evaluator_desc desc = {sizeof desc, order, .vertex_width = 1, .gradients = 1, .transposed = output};
    osd_plans *plans = NULL;
    OSD_TRY(osd_plans_create(tables, &desc, &plans, error));
    result *made = multiply(plans);
    osd_pool_free(plans->pool);
    if (made == NULL) return OSD_NO_MEMORY(error);
    *out = &made->matrix;
    return OSD_OK;
}

void osd_weight_matrix_destroy(osd_weight_matrix *matrix) {
    if (matrix != NULL) osd_pool_free(((const result *)matrix)->pool);
}
