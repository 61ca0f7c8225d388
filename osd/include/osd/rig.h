/* Playing a glTF file's animations on the one mesh that osd_mesh_read makes of it.
 *
 *     osd_rig_read -> a cage and its rig;  each frame: osd_rig_pose -> an evaluator or a tessellator */
#ifndef OSD_RIG_H
#define OSD_RIG_H

#include <osd/prepare.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct osd_rig osd_rig; /* a scene's nodes, skins, morph targets and animations; it runs one call at a time */

/** `*mesh` is what osd_mesh_read_prepared gives, without the warning of what one mesh leaves out. Destroy both. */
OSD_API osd_status osd_rig_read(osd_context *context, const char *path, const osd_prepare_desc *desc, osd_mesh **mesh,
                                osd_rig **out, osd_error *error);
OSD_API void osd_rig_destroy(osd_rig *rig);
/** 0 for NULL. */
OSD_API uint32_t osd_rig_animation_count(const osd_rig *rig);

typedef struct osd_animation_info {
    uint32_t struct_size;
    float seconds;    /* of its last key */
    const char *name; /* may be empty; it lasts as long as the rig */
} osd_animation_info;

OSD_API osd_status osd_rig_describe_animation(const osd_rig *rig, uint32_t index, osd_animation_info *out,
                                              osd_error *error);

/** Writes xyz for each of the mesh's vertices, at a time in an animation; before its first key and after its last, it
 *  stands still. `rest` has the mesh's positions, or others that you have made of them. It and `out` each hold
 *  `capacity` floats. It does not allocate. */
OSD_API osd_status osd_rig_pose(osd_rig *rig, uint32_t animation, double seconds, const float *rest, float *out,
                                size_t capacity, osd_error *error);

#ifdef __cplusplus
}
#endif
#endif
