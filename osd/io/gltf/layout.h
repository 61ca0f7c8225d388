/* How a mesh is laid out as glTF 2.0: a node for each object and group, with a primitive of triangles for each
 * material. One buffer view has the interleaved vertices of each primitive in turn, and another their triangles. The
 * images follow. */
#ifndef OSD_IO_GLTF_LAYOUT_H
#define OSD_IO_GLTF_LAYOUT_H

#include "io/gltf/materials.h"

enum { OSD_GLTF_BATCH = 1 << 17 }; /* enough to keep every thread of the writer busy */

/* Faces in a row that have the same names. */
typedef struct osd_gltf_run {
    osd_face_names names;
    uint32_t begin, end;
    uint64_t first_corner;
} osd_gltf_run;

typedef struct osd_gltf_primitive {
    osd_face_names names;
    uint32_t first_run, run_count;
    uint32_t first_vertex, vertex_count, first_triangle, triangle_count;
    float low[3], high[3]; /* of its positions */
} osd_gltf_primitive;

typedef struct osd_gltf_layout {
    osd_writer *writer;
    osd_vertex_table table;
    const osd_attribute *alpha; /* if it is the fourth part of the column before it; otherwise NULL */
    osd_gltf_materials materials;
    uint32_t stride;             /* of a vertex, in bytes */
    OSD_LIST(osd_gltf_run) runs; /* sorted by their names */
    OSD_LIST(osd_gltf_primitive) primitives;
    uint32_t vertex_count; /* in the file */
    /* Several primitives each number their own vertices, in order of first use. No list of those is kept, since its
     * size would depend on how many they share; each pass over the primitives finds them again. A lone primitive keeps
     * the whole vertices' numbers, and needs neither of these. */
    uint32_t *places; /* each whole vertex's latest place in the file, or OSD_NONE */
    uint32_t *batch;  /* OSD_GLTF_BATCH whole vertices that have just been given places */
} osd_gltf_layout;

/* Is given the next `count` vertices of a primitive, which osd_gltf_whole_vertex names. */
typedef osd_status osd_gltf_visitor(osd_gltf_layout *g, osd_gltf_primitive *p, uint32_t count);
/* Gives a primitive's vertices their places. A pass takes the primitives in order. `visit` may be NULL. */
osd_status osd_gltf_place(osd_gltf_layout *g, osd_gltf_primitive *p, osd_gltf_visitor *visit);
/* Sets all that follows `stride`. */
bool osd_gltf_lay_out(osd_gltf_layout *g);
/* The JSON chunk. */
void osd_gltf_describe(const osd_gltf_layout *g, uint64_t vertex_bytes, uint64_t index_bytes, osd_json *json);

static inline uint32_t osd_gltf_whole_vertex(const osd_gltf_layout *g, uint32_t i) {
    return g->places != NULL ? g->batch[i] : i;
}

/* Orders by the first `kinds` of object, group and material. */
static inline int osd_face_names_compare(const osd_face_names *a, const osd_face_names *b, uint32_t kinds) {
    for (uint32_t kind = 0; kind < kinds; ++kind)
        if (a->of[kind] != b->of[kind]) return a->of[kind] > b->of[kind] ? 1 : -1;
    return 0;
}

#endif
