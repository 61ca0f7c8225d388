/* Ordering and searching points on the CPU. */
#ifndef OSD_FIT_CPU_TREE_H
#define OSD_FIT_CPU_TREE_H

#include "fit/backend.h"
#include "fit/children.h"

osd_status osd_cpu_order(osd_workspace *w, const osd_index *index);
osd_status osd_cpu_search(osd_workspace *w, const osd_queries *queries);
osd_status osd_cpu_iterate(osd_workspace *w, const osd_icp *icp);

/* The nearest points so far, nearest first. All start at the square of the search's radius, and OSD_NONE. */
typedef struct osd_nearest {
    float squares[OSD_NEIGHBOURS];
    uint32_t points[OSD_NEIGHBOURS];
} osd_nearest;

OSD_INLINE void osd_nearest_start(osd_nearest *nearest, uint32_t count, float reach) {
    for (uint32_t k = 0; k < count; ++k) nearest->squares[k] = reach, nearest->points[k] = OSD_NONE;
}

/* Merges a leaf's points into the `count` nearest, by insertion sort. */
OSD_INLINE void osd_leaf_search(const osd_index *tree, size_t leaf, osd_vec to, uint32_t count, osd_nearest *nearest) {
    osd_child_distances lanes;
    osd_children_measure(&lanes, tree->leaves + leaf * 3 * OSD_SIMD_ARITY, false, to);
    for (uint32_t lane = 0; (lane = osd_children_take_nearest(&lanes, nearest->squares[count - 1])) != OSD_NONE;) {
        uint32_t k = count - 1;
        for (; k != 0 && nearest->squares[k - 1] > lanes.squares[lane]; --k)
            nearest->squares[k] = nearest->squares[k - 1], nearest->points[k] = nearest->points[k - 1];
        nearest->squares[k] = lanes.squares[lane];
        nearest->points[k] = tree->order[leaf * OSD_SIMD_ARITY + lane];
    }
}

/* Branch and bound: depth first, and the nearest box first. `path` holds the children still to search at each level. */
OSD_INLINE void osd_tree_search(const osd_index *tree, osd_vec to, uint32_t count, osd_nearest *nearest) {
    OSD_ASSERT(tree->arity == OSD_SIMD_ARITY && count >= 1 && count <= OSD_NEIGHBOURS);
    if (!osd_is_finite(to)) return;
    osd_child_distances path[OSD_TREE_LEVELS];
    size_t node = 0;
    uint32_t level = tree->level_count - 1;
    osd_children_measure(&path[level], tree->boxes[level], true, to);
    while (level < tree->level_count) {
        const uint32_t lane = osd_children_take_nearest(&path[level], nearest->squares[count - 1]);
        if (lane == OSD_NONE) {
            node /= OSD_SIMD_ARITY;
            ++level;
        } else if (level == 0) {
            osd_leaf_search(tree, node * OSD_SIMD_ARITY + lane, to, count, nearest);
        } else {
            node = node * OSD_SIMD_ARITY + lane;
            --level;
            osd_children_measure(&path[level], tree->boxes[level] + node * 6 * OSD_SIMD_ARITY, true, to);
        }
    }
}

#endif
