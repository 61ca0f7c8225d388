/* A glTF file as a scene: refine its meshes one by one, and write it again with all the rest as it was. osd_mesh_read
 * gives the same file as one mesh, in world space, and warns of what that leaves out.
 *
 *     osd_scene_read;  for each mesh: osd_scene_cage -> osd_refiner_run or osd_tessellate -> osd_scene_replace;
 *     osd_scene_write */
#ifndef OSD_SCENE_H
#define OSD_SCENE_H

#include <osd/prepare.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct osd_scene osd_scene; /* it runs one call at a time */

/** Reads .gltf or .glb. `desc` says how its cages are made, and may be NULL. */
OSD_API osd_status osd_scene_read(osd_context *context, const char *path, const osd_prepare_desc *desc, osd_scene **out,
                                  osd_error *error);
OSD_API void osd_scene_destroy(osd_scene *scene);
OSD_API uint32_t osd_scene_mesh_count(const osd_scene *scene);

typedef struct osd_scene_mesh_info {
    uint32_t struct_size;
    uint32_t has_normals; /* not 0: refine it with normals, or it will be shaded flat */
    const char *name;     /* may be empty */
    /* To world space, for each time that the default scene shows the mesh: 16 numbers, column after column. */
    const double *transforms;
    uint64_t transform_count;
} osd_scene_mesh_info;

/** The pointers last as long as the scene. */
OSD_API osd_status osd_scene_describe_mesh(osd_scene *scene, uint32_t index, osd_scene_mesh_info *out,
                                           osd_error *error);

/** Makes a cage of a mesh's triangles, in its own space, for you to destroy. `*out` is NULL if it has none.
 *
 * A face's group is its primitive. TEXCOORD_0 gives the UVs, and TANGENT gives OSD_TANGENT. The other attributes keep
 * glTF's names, with v counted upwards in every TEXCOORD_n, and with COLOR_n still linear. Beside them are "joint N",
 * the weight of each joint in use, and "morph N POSITION" and its like, the offsets of each target. Vertices that move
 * apart under those are never welded. */
OSD_API osd_status osd_scene_cage(osd_scene *scene, uint32_t index, osd_mesh **out, osd_error *error);

/** Puts a copy of `mesh` in the place of those triangles. It needs the cage's groups and attributes; only the UVs may
 * be missing. A vertex keeps its strongest joints, as many as the file had room for. Tangents, and the normals of morph
 * targets, are made to suit the mesh's normals. */
OSD_API osd_status osd_scene_replace(osd_scene *scene, uint32_t index, const osd_mesh_desc *mesh, osd_error *error);

/** Writes one file that holds its buffers and images, whole or not at all: text if it is named .gltf, or else .glb. */
OSD_API osd_status osd_scene_write(osd_scene *scene, const char *path, osd_error *error);

/* Enough of a material for a preview. */
typedef struct osd_scene_material_info {
    uint32_t struct_size;
    float colour[3];                      /* sRGB */
    const void *texture, *normal_texture; /* as image files hold them, or NULL */
    uint64_t texture_bytes, normal_texture_bytes;
    float alpha_cutoff;             /* texels that are less opaque are cut out; 0.5 for a material that blends */
    uint32_t texture_has_other_uvs; /* not 0: it is transformed, or does not use TEXCOORD_0 */
} osd_scene_material_info;

/** `index` is also the material's in the mesh of osd_mesh_read. The pointers last as long as the scene. */
OSD_API osd_status osd_scene_describe_material(osd_scene *scene, uint32_t index, osd_scene_material_info *out,
                                               osd_error *error);

#ifdef __cplusplus
}
#endif
#endif
