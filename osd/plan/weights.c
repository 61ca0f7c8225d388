/* The transposed plan of level tables is a chain of sparse matrices, and a row of each lists the vertices that one
 * vertex feeds. So following a cage vertex along that chain, from its end, gives the vertex's column of the product. */
#include "plan/weights.h"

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
    osd_step_range range;
    bool transposed;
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

uint32_t osd_vertices_before(const osd_plans *plans, uint32_t step) {
    const osd_plan *plan = &plans->forward;
    if (step == plan->step_count) return osd_transposed_items(plan->tables, plan->transposed);
    uint32_t count = plan->tables->info.cage_vertex_count;
    for (uint32_t i = 0; step != 0 && i < plans->back.step_count; ++i)
        if (plans->back.steps[i].forward == step)
            count = plans->back.steps[i].sums.row_count; /* its last writes them */
    return count;
}

static uint64_t first_vertex_before(const osd_plan *plan, uint32_t step) {
    return first_vertex(plan, step == plan->step_count ? (osd_region){OSD_BUFFER_REFINED, 0} : plan->steps[step].from);
}

static void emit_columns(osd_sparse_builder *b, const void *source) {
    const column *c = source;
    const osd_back_plan *back = &c->plans->back;
    const uint64_t sources = first_vertex_before(&c->plans->forward, c->range.begin);
    const uint64_t targets = first_vertex_before(&c->plans->forward, c->range.end);
    for (uint32_t vertex = 0, last = osd_vertices_before(c->plans, c->range.begin); vertex < last; ++vertex) {
        size_t count = 1;
        c->reached[0] = sources + vertex, c->weights[sources + vertex] = 1;
        for (uint32_t i = back->step_count; i-- != 0;) {
            const osd_back_step *step = &back->steps[i];
            if (step->kind == OSD_BACK_SUMS && step->forward >= c->range.begin && step->forward < c->range.end)
                count = pass_on(c, step, count);
        }
        for (const uint64_t *at = c->reached; at < c->reached + count; ++at) {
            const uint32_t target = (uint32_t)(*at - targets); /* later regions have higher numbers */
            if (*at >= targets)
                osd_sparse_add(b, c->transposed ? vertex : target, c->transposed ? target : vertex, c->weights[*at]);
            c->weights[*at] = 0, c->is_reached[*at] = false;
        }
    }
}

bool osd_steps_multiply(const osd_plans *plans, osd_step_range range, bool transposed, osd_pool *pool,
                        osd_sparse *out) {
    const uint64_t count = first_vertex_before(&plans->forward, range.end) + osd_vertices_before(plans, range.end);
    osd_pool scratch = osd_pool_beside(pool);
    const column c = {plans,
                      range,
                      transposed,
                      OSD_NEW_ZEROED(&scratch, double, count),
                      OSD_NEW_ZEROED(&scratch, bool, count),
                      OSD_NEW(&scratch, uint64_t, count)};
    const uint32_t row_count = osd_vertices_before(plans, transposed ? range.begin : range.end);
    const bool built = c.weights != NULL && c.is_reached != NULL && c.reached != NULL &&
                       osd_sparse_build(row_count, emit_columns, &c, pool, out);
    osd_pool_free(scratch);
    return built;
}

osd_status osd_weight_plans_create(const osd_tables *tables, osd_order order, osd_transposed output, osd_plans **out,
                                   osd_error *error) {
    OSD_REQUIRE(tables, error);
    if (tables->info.method != OSD_METHOD_LEVELS)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "weights need tables that were built with OSD_METHOD_LEVELS");
    const osd_evaluator_desc desc = {sizeof desc, order, .vertex_width = 1, .gradients = 1, .transposed = output};
    return osd_plans_create(tables, &desc, out, error);
}

osd_status osd_weight_matrix_create(const osd_tables *tables, osd_order order, osd_transposed output,
                                    osd_weight_matrix **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    osd_plans *plans = NULL;
    OSD_TRY(osd_weight_plans_create(tables, order, output, &plans, error));
    osd_pool pool = {.context = plans->pool.context};
    osd_sparse rows = {0};
    const bool built = osd_steps_multiply(plans, (osd_step_range){0, plans->forward.step_count}, false, &pool, &rows);
    osd_pool_free(plans->pool);
    result *made = built ? OSD_NEW(&pool, result, 1) : NULL;
    if (made == NULL) {
        osd_pool_free(pool);
        return OSD_NO_MEMORY(error);
    }
    *made =
        (result){{rows.row_count, tables->info.cage_vertex_count, rows.starts, (const osd_weight *)rows.terms}, pool};
    *out = &made->matrix;
    return OSD_OK;
}

void osd_weight_matrix_destroy(osd_weight_matrix *matrix) {
    if (matrix != NULL) osd_pool_free(((const result *)matrix)->pool);
}
