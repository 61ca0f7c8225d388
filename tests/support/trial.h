/* Refining a cage on some backend, and comparing all of the result with the reference. */
#ifndef OSD_TESTS_TRIAL_H
#define OSD_TESTS_TRIAL_H

#include "support/cages.h"

#include <osd/reference.h>

/* The frame's pointers are the host's, and its sizes are set. */
typedef struct test_backend {
    void (*run)(const osd_tables *tables, const osd_evaluator_desc *desc, const osd_frame *frame);
    void (*indices)(const osd_tables *tables, osd_order order, uint32_t *out, size_t count);
} test_backend;

extern const test_backend test_cpu;

typedef struct test_layout {
    uint32_t width, varying_width;
    uint32_t padding; /* 0: two packed buffers; otherwise one interleaved, with this many floats round each kind */
} test_layout;

osd_tables *test_tables(const osd_mesh *mesh, const osd_tables_desc *desc);
osd_tables_info test_info(const osd_tables *tables);
/* The positions in the stable order, from the CPU; the method is that of `desc`. */
float *test_refine(const osd_mesh *mesh, const osd_tables_desc *desc);

/* Tries both methods and both orders on random data, with the mesh's edit values and with a frame's own. Checks values,
 * untouched padding, indices and base faces. Returns the facts of the leap's tables. */
osd_tables_info test_against_reference(const test_backend *backend, const osd_mesh_desc *cage, osd_tables_desc desc,
                                       test_layout layout);

/* The cases that every backend must pass; `index` runs below the count. */
enum { TEST_RANDOM_CAGES = 420, TEST_WIDTHS = 14, TEST_HARD_CAGES = 8 };
void test_random_case(const test_backend *backend, uint32_t index);
void test_width_case(const test_backend *backend, uint32_t index);
void test_hard_case(const test_backend *backend, uint32_t index);

#endif
