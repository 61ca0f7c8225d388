/* Refining a cage on some backend, and comparing all of the result with the reference. */
#ifndef OSD_TESTS_TRIAL_H
#define OSD_TESTS_TRIAL_H

#include "support/cages.h"

#include <osd/reference.h>
#include <osd/surface.h>

/* Each call makes its evaluator or sampler anew. Every buffer comes from TEST_NEW, so that a GPU can mirror it. */
typedef struct test_backend {
    void (*run)(const osd_tables *tables, const osd_evaluator_desc *desc, const osd_frame *frame);
    void (*indices)(const osd_tables *tables, osd_order order, uint32_t *out, size_t count);
    void (*transpose)(const osd_tables *tables, const osd_evaluator_desc *desc, const osd_gradient *gradient);
    osd_status (*sample)(const osd_surface *surface, const osd_frame *cage, const osd_batch *batch);
    osd_status (*spread)(const osd_surface *surface, const osd_batch_gradient *gradient);
    osd_method last_method; /* that it runs */
} test_backend;

extern const test_backend test_cpu;
extern const test_backend *const test_own_backend; /* CUDA in a gpu suite */

typedef struct test_layout {
    uint32_t width, varying_width;
    uint32_t padding; /* 0: two packed buffers; otherwise one interleaved, with this many floats round each kind */
} test_layout;

osd_tables *test_tables(const osd_mesh *mesh, const osd_tables_desc *desc);
osd_tables_info test_info(const osd_tables *tables);
/* The positions in the stable order, from the CPU; the method is that of `desc`. */
float *test_refine(const osd_mesh *mesh, const osd_tables_desc *desc);

/* Tries each method and both orders on random data, with the mesh's edit values and with a frame's own. Checks values,
 * untouched padding, indices and base faces. Returns the facts of the leap's tables. */
osd_tables_info test_against_reference(const test_backend *backend, const osd_mesh_desc *cage, osd_tables_desc desc,
                                       test_layout layout);

/* The cases that every backend must pass; `index` runs below the count. */
enum { TEST_RANDOM_CAGES = 420, TEST_WIDTHS = 14, TEST_HARD_CAGES = 10 };
void test_random_case(const test_backend *backend, uint32_t index);
void test_width_case(const test_backend *backend, uint32_t index);
void test_hard_case(const test_backend *backend, uint32_t index);

enum { TEST_CHANNEL_CASES = 504, TEST_SHADING_CASES = 252, TEST_SURFACE_CASES = 126, TEST_GRADIENT_CASES = 168 };
/* Face-varying data in each mode, against the reference. */
void test_channel_case(const test_backend *backend, uint32_t index);
/* Limit positions, splits and normals, against the reference. */
void test_shading_case(const test_backend *backend, uint32_t index);
/* Evaluation anywhere, against the limit and tangents of refined vertices, and against finite differences. */
void test_surface_case(const test_backend *backend, uint32_t index);
/* The dot-product test, of refinement and of evaluation. */
void test_gradient_case(const test_backend *backend, uint32_t index);
void test_bad_locations(const test_backend *backend);

#endif
