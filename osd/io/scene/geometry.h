/* A glTF mesh's primitives of triangles, joined end to end and not yet welded. */
#ifndef OSD_IO_SCENE_GEOMETRY_H
#define OSD_IO_SCENE_GEOMETRY_H

#include "base/interner.h"
#include "io/scene/data.h"

/* What glTF's name for an attribute says about it. */
typedef enum osd_gltf_meaning {
    OSD_GLTF_POSITION,
    OSD_GLTF_NORMAL,
    OSD_GLTF_TANGENT,
    OSD_GLTF_UV,
    OSD_GLTF_COLOUR,
    OSD_GLTF_JOINTS,
    OSD_GLTF_WEIGHTS,
    OSD_GLTF_OTHER
} osd_gltf_meaning;

osd_gltf_meaning osd_gltf_meaning_of(osd_word semantic);

enum { OSD_GLTF_NAME_BYTES = 128 };
#define OSD_GLTF_JOINT_PREFIX "joint "

/* The name in a cage of a primitive's attribute or, unless `target` is OSD_NONE, of a morph target's. */
void osd_gltf_attribute_name(osd_word semantic, uint32_t target, char out[OSD_GLTF_NAME_BYTES]);

/* A value for each vertex. Where a primitive lacks it, a colour is white, and anything else is 0. */
typedef struct osd_gltf_channel {
    char name[OSD_GLTF_NAME_BYTES];
    osd_gltf_meaning meaning; /* OSD_GLTF_WEIGHTS for one joint's */
    bool is_morph, is_srgb;
    uint32_t width;
    float *values;
} osd_gltf_channel;

/* A joint's weight, or a morph target's offset. */
static inline bool osd_gltf_moves(const osd_gltf_channel *c) {
    return c->meaning == OSD_GLTF_WEIGHTS || (c->is_morph && c->meaning == OSD_GLTF_POSITION);
}

/* Empty when zeroed. */
typedef struct osd_gltf_channels {
    osd_interner names;
    OSD_LIST(osd_gltf_channel) list;
} osd_gltf_channels;

/* Adds a channel with no values, or widens the one that has its name. Gives that one, until the next call. */
osd_gltf_channel *osd_gltf_channel_add(osd_gltf *g, const osd_json_value *user, osd_gltf_channel like, osd_pool *pool,
                                       osd_gltf_channels *channels);
/* Gives each channel that has no values its defaults. */
bool osd_gltf_channels_fill(osd_gltf_channels *channels, uint32_t vertex_count, osd_pool *pool);

typedef struct osd_gltf_geometry {
    uint32_t vertex_count;
    osd_gltf_channels channels; /* the first has the positions */
    osd_index_list corners;     /* three for each triangle */
    osd_index_list primitives;  /* for each triangle */
    uint32_t *weld_groups;      /* each is one of the vertices; this and the next are set by motion.h */
    bool has_hard_edges;        /* by its normals */
} osd_gltf_geometry;

/* Triangles, their strips or their fans, with positions. */
bool osd_gltf_has_triangles(const osd_json_value *primitive);
/* It has only the vertices that triangles use. */
bool osd_gltf_geometry_read(osd_gltf *g, const osd_json_value *mesh, osd_pool *pool, osd_gltf_geometry *out);
/* A view of its positions, triangles, normals and UVs, with the other channels as attributes. */
bool osd_gltf_geometry_describe(const osd_gltf_geometry *geometry, osd_pool *pool, osd_mesh_desc *out);

#endif
