/* Builds the tree of facets on the host, and keeps a copy on the backend. */
#ifndef OSD_FIT_FACET_TREE_H
#define OSD_FIT_FACET_TREE_H

#include "fit/backend.h"
#include "fit/lattice.h"

typedef struct osd_facet_tree {
    osd_lattice lattice;
    osd_facet_leaf *leaves;
    uint32_t leaf_count;
    float *boxes;                           /* of all the levels in turn */
    size_t box_starts[OSD_TREE_LEVELS + 1]; /* in floats */
    osd_extent extent;                      /* of the surface */
    /* On the backend. */
    osd_facets facets;
    osd_vec *vertex_copy;
    osd_facet_leaf *leaf_copy;
    float *box_copy;
} osd_facet_tree;

/* Takes an open `lattice`, and the Ptex faces that are to be searched. */
osd_status osd_facet_tree_prepare(osd_facet_tree *tree, osd_pool *pool, const osd_arena *arena,
                                  const osd_index_list *faces);
/* Moves the facets with the cage. Sorting the leaves again pays only after a large move. */
osd_status osd_facet_tree_load(osd_facet_tree *tree, osd_workspace *w, const osd_vec *positions, bool sorts);

#endif
