/* Cages for tests. Their arrays last until the test ends. */
#ifndef OSD_TESTS_CAGES_H
#define OSD_TESTS_CAGES_H

#include "support/suite.h"

/* A cube from -1 to 1. Vertex i has the signs of its bits (x is bit 0), and face 0 is at z = -1. */
#define CUBE_OBJ                                                                                                       \
    "v -1 -1 -1\nv 1 -1 -1\nv -1 1 -1\nv 1 1 -1\nv -1 -1 1\nv 1 -1 1\nv -1 1 1\nv 1 1 1\n"                             \
    "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 2 4 8 6\nf 4 3 7 8\nf 3 1 5 7\n"
#define CUBE_CREASES "t crease 24/1/0 0 1 2 3 4 5 6 7 0 2 1 3 4 6 5 7 0 4 1 5 2 6 3 7 10\n"
/* Vertices +x, -x, +y, -y, +z, -z. */
#define OCTAHEDRON_OBJ                                                                                                 \
    "v 1 0 0\nv -1 0 0\nv 0 1 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1\n"                                                        \
    "f 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6\n"

enum { TEST_EDIT_VALUES = 18 }; /* in a random cage that has edits */

typedef struct test_random {
    uint64_t state;
} test_random;

uint32_t test_below(test_random *random, uint32_t bound);
float test_between(test_random *random, float low, float high);
/* `count` numbers from -1 to 1. */
float *test_noise(test_random *random, size_t count);

osd_mesh *test_parse(const char *obj);
osd_mesh *test_mesh(const osd_mesh_desc *desc);
osd_mesh_desc test_describe(const osd_mesh *mesh);

/* A closed grid of quads, or of triangles, in which every vertex is regular. */
osd_mesh_desc test_torus(uint32_t columns, uint32_t rows, bool triangles);
/* One polygon, and a cone of triangles on it whose tip has that valence. */
osd_mesh_desc test_cone(uint32_t sides);
/* Gives each edge a sharpness of its own, below `most`. */
void test_crease_all(osd_mesh_desc *desc, float most);

/* A grid with faces split, merged and dropped, and with creases, corners, holes, edits and rules, all by the seed.
 * Some seeds add non-manifold parts. `tables` gets the scheme, the level and the rules. */
osd_mesh_desc test_random_cage(uint32_t seed, osd_tables_desc *tables);
/* Islands of values over a cage's faces, with stray corners that make darts and shared indices. */
osd_channel test_random_channel(const osd_mesh_desc *cage, uint32_t seed);

#endif
