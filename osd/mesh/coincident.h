/* Finding the vertices that lie at one place. */
#ifndef OSD_MESH_COINCIDENT_H
#define OSD_MESH_COINCIDENT_H

#include "mesh/mesh.h"

typedef struct osd_places {
    uint32_t *of_vertex; /* numbered in order of first appearance */
    uint32_t count;
} osd_places;

/* `mesh` is checked, and has positions. Only vertices of one group share a place, and one of group OSD_NONE shares
 * none; `groups` may be NULL. False when out of memory. */
bool osd_places_find(const osd_mesh_desc *mesh, const uint32_t *groups, osd_pool *pool, osd_places *out);

/* Disjoint sets, in which each item has a parent that is no higher than itself. */
static inline uint32_t osd_set_root(uint32_t *parents, uint32_t item) {
    while (parents[item] != item) item = parents[item] = parents[parents[item]];
    return item;
}

static inline void osd_set_unite(uint32_t *parents, uint32_t a, uint32_t b) {
    a = osd_set_root(parents, a), b = osd_set_root(parents, b);
    parents[osd_max(a, b)] = osd_min(a, b);
}

#endif
