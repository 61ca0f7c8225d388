/* Sparse matrices by rows, built from entries that come in any order. */
#ifndef OSD_TABLES_LEVEL_SPARSE_H
#define OSD_TABLES_LEVEL_SPARSE_H

#include "base/pool.h"
#include "kernels/sparse.h"

/* A counting sort. Row r is counted in starts[r + 2], so after the prefix sum starts[r + 1] is where it begins. Filling
 * moves that on to where it ends, which leaves the finished offsets. A row keeps its entries in the order given. */
typedef struct osd_sparse_builder {
    uint32_t *starts;
    osd_term *terms; /* NULL while counting */
    uint64_t count;
} osd_sparse_builder;

static inline void osd_sparse_add(osd_sparse_builder *b, uint32_t row, uint32_t column, double weight) {
    if (weight == 0) return;
    ++b->count;
    const osd_term term = {column, (float)weight};
    if (b->terms == NULL)
        ++b->starts[row + 2];
    else
        b->terms[b->starts[row + 1]++] = term;
}

/* Calls `emit` twice, to count and to fill. It must add the same entries both times. */
bool osd_sparse_build(uint32_t row_count, void (*emit)(osd_sparse_builder *builder, const void *source),
                      const void *source, osd_pool *pool, osd_sparse *out);

/* About how many rows hold this many terms, and at least 1. */
static inline uint32_t osd_sparse_rows_with(const osd_sparse *matrix, uint32_t terms) {
    return 1 + terms / (1 + matrix->term_count / osd_max(matrix->row_count, 1));
}

#endif
