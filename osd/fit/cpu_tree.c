/* Sorts points for the tree as a k-d tree would, by splitting each cell across its longest side, and searches it. */
#include "fit/cpu_tree.h"

#include "fit/points.h"

typedef struct item {
    float at[3];
    uint32_t point;
} item;

/* Moves the items below `pivot` to the front without a branch, and returns how many they are. */
static uint32_t partition(item *items, uint32_t count, uint32_t axis, float pivot) {
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; ++i) {
        const item moved = items[i];
        const bool is_below = items[i].at[axis] < pivot;
        items[i] = items[below];
        items[below] = moved;
        below += is_below;
    }
    return below;
}

/* Quickselect: puts the `wanted` lowest first. The pivot is the one of that rank among a few random samples, so that
 * two or three passes do most of it. If none is below the pivot, those equal to it are split off, so ties cannot
 * stall it. */
static void select_lowest(item *items, uint32_t count, uint32_t wanted, uint32_t axis) {
    for (uint32_t random = count; wanted != 0 && wanted < count;) {
        float samples[15];
        const uint32_t sample_count = count > 256 ? 15 : count > 16 ? 3 : 1;
        for (uint32_t i = 0; i < sample_count; ++i) {
            samples[i] = items[osd_random_below(&random, count)].at[axis];
            for (uint32_t k = i; k != 0; --k) {
                const float low = osd_lesser(samples[k - 1], samples[k]);
                samples[k] = osd_greater(samples[k - 1], samples[k]);
                samples[k - 1] = low;
            }
        }
        const float pivot = samples[(uint64_t)wanted * sample_count / count];
        uint32_t below = partition(items, count, axis, pivot);
        if (below == 0) below = osd_min(partition(items, count, axis, nextafterf(pivot, INFINITY)), wanted);
        if (below > wanted)
            count = below;
        else
            items += below, count -= below, wanted -= below;
    }
}

/* One level of splits. Cell i is items [i * span, (i + 1) * span), and span is a power of two, so cells match nodes. */
typedef struct halving {
    item *items;
    uint32_t count, span;
} halving;

/* A few of a cell's points are enough to tell its longest side. */
static void halve_cells(void *job, uint32_t begin, uint32_t end) {
    const halving *h = job;
    for (uint32_t cell = begin; cell < end; ++cell) {
        item *items = h->items + (size_t)cell * h->span;
        const uint32_t count = osd_min(h->span, h->count - cell * h->span);
        float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
        for (uint32_t i = 0; i < count; i += 1 + count / 64)
            for (uint32_t c = 0; c < 3; ++c)
                low[c] = osd_lesser(items[i].at[c], low[c]), high[c] = osd_greater(items[i].at[c], high[c]);
        uint32_t axis = 0;
        for (uint32_t c = 1; c < 3; ++c)
            if (high[c] - low[c] > high[axis] - low[axis]) axis = c;
        select_lowest(items, count, h->span / 2, axis);
    }
}

osd_status osd_cpu_order(osd_workspace *w, const osd_index *index) {
    if (index->search == OSD_SEARCH_BALL_COVER)
        return OSD_FAIL(w->error, OSD_ERROR_UNAVAILABLE, "the ball cover runs only on a GPU");
    halving h = {OSD_NEW(&w->pool, item, index->count), index->count, OSD_SIMD_ARITY};
    if (h.items == NULL) return OSD_NO_MEMORY(w->error);
    for (uint32_t i = 0; i < h.count; ++i)
        h.items[i] = (item){{index->points[i].x, index->points[i].y, index->points[i].z}, i};
    while (h.span < h.count) h.span *= 2;
    osd_status status = OSD_OK;
    for (; status == OSD_OK && h.span > OSD_SIMD_ARITY; h.span /= 2)
        status = osd_cpu_loop(w, osd_divide_up(h.count, h.span), osd_divide_up(8192, h.span), halve_cells, &h);
    for (uint32_t i = 0; i < h.count; ++i) index->order[i] = h.items[i].point;
    osd_pool_give_back(&w->pool, h.items);
    return status;
}

OSD_INLINE void search_one(const osd_queries *q, uint32_t i, uint32_t count) {
    osd_nearest nearest;
    osd_nearest_start(&nearest, count, INFINITY);
    if (q->index.search == OSD_SEARCH_TREE) osd_tree_search(&q->index, q->points[i], count, &nearest);
    for (uint32_t k = 0; q->index.search == OSD_SEARCH_BRUTE_FORCE && k < q->index.count; ++k) {
        const float square = osd_square_apart(q->index.points[k], q->points[i]);
        if (square < nearest.squares[0]) nearest.squares[0] = square, nearest.points[0] = k;
    }
    memcpy(q->found + (size_t)i * count, nearest.points, count * sizeof(uint32_t));
    if (q->squares != NULL) q->squares[i] = nearest.squares[count - 1];
}

OSD_INLINE void search_range(const osd_queries *q, uint32_t begin, uint32_t end) {
    for (uint32_t i = begin; i < end; ++i)
        if (q->neighbours)
            search_one(q, i, OSD_NEIGHBOURS);
        else
            search_one(q, i, 1);
}

OSD_SIMD_TASKS(search_tasks, search_range)

osd_status osd_cpu_search(osd_workspace *w, const osd_queries *queries) {
    osd_queries job = *queries;
    OSD_ASSERT(job.index.search != OSD_SEARCH_BALL_COVER && (!job.neighbours || job.index.search == OSD_SEARCH_TREE));
    const uint32_t grain = job.index.search == OSD_SEARCH_TREE ? 256 : osd_divide_up(1u << 18, job.index.count);
    return osd_cpu_loop(w, job.count, grain, search_tasks[osd_context_simd(w->pool.context)], &job);
}
