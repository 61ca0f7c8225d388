/* All that moves a glTF scene's vertices, with nothing left in the file's JSON. */
#ifndef OSD_IO_SCENE_RIG_H
#define OSD_IO_SCENE_RIG_H

#include "io/scene/nodes.h"

#include <osd/rig.h>

/* All that can be animated is one array of floats: the state. Each node has an osd_gltf_pose in it, and then the
 * weights of its mesh's morph targets. */
enum { OSD_RIG_POSE_FLOATS = sizeof(osd_gltf_pose) / sizeof(float) };

typedef struct osd_rig_node {
    uint32_t parent; /* or OSD_NONE */
    uint32_t state, target_count;
    const osd_gltf_matrix *fixed; /* in place of its pose, or NULL */
    osd_gltf_matrix world;        /* in the latest pose */
} osd_rig_node;

typedef struct osd_rig_joint {
    uint32_t node;
    osd_gltf_matrix inverse_bind, world; /* the second takes a bound vertex to the latest pose */
} osd_rig_joint;

typedef enum osd_rig_curve { OSD_RIG_LINEAR, OSD_RIG_STEP, OSD_RIG_CUBIC } osd_rig_curve;

typedef struct osd_rig_channel {
    uint32_t state, width; /* the floats that it sets */
    bool is_rotation;
    osd_rig_curve curve;
    uint32_t key_count;
    const float *times, *values; /* a cubic key has its tangent in, its value and its tangent out */
} osd_rig_channel;

typedef struct osd_rig_animation {
    const char *name;
    float seconds;
    OSD_LIST(osd_rig_channel) channels;
} osd_rig_animation;

typedef struct osd_rig_instance {
    uint32_t node;         /* or OSD_NONE */
    osd_gltf_matrix own;   /* from the mesh to the node */
    osd_gltf_matrix undo;  /* from the world at rest to the mesh; zero if it was flattened there */
    osd_gltf_matrix world; /* from the mesh to the latest pose, unless it has a skin */
    uint32_t first_joint, joint_count;
} osd_rig_instance;

/* A morph target's offset, or in `values[0]` a joint's weight. */
typedef struct osd_rig_term {
    uint32_t index; /* in the state, or among the joints */
    float values[3];
} osd_rig_term;

typedef struct osd_rig_vertex {
    uint32_t instance;
    float own[3], rest[3];             /* in its mesh, and in the world as it was read */
    uint32_t first_morph, first_joint; /* among the terms; its joints end where the next vertex's morphs start */
} osd_rig_vertex;

struct osd_rig {
    osd_pool pool;
    osd_rig_node *nodes;
    osd_index_list order; /* of the nodes, with parents first */
    osd_float_list rest_state;
    float *state;
    OSD_LIST(osd_rig_joint) joints; /* of each skin in turn */
    OSD_LIST(osd_rig_animation) animations;
    OSD_LIST(osd_rig_instance) instances;
    osd_rig_vertex *vertices; /* and one more, to end the last */
    uint32_t vertex_count;
    OSD_LIST(osd_rig_term) terms;
};

/* Fills in `animations`, once there are nodes. */
bool osd_rig_read_animations(osd_gltf *g, osd_rig *rig);
/* Sets the `world` of each node, joint and instance from the state. */
void osd_rig_place(osd_rig *rig);

#endif
