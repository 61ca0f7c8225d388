/* Making a cage of a mesh that was saved for drawing or printing: welding it, and creasing its hard edges. */
#ifndef OSD_PREPARE_H
#define OSD_PREPARE_H

#include <osd/osd.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum osd_weld {
    OSD_WELD_DEFAULT = 0, /* weld a file whose format cannot share vertices; warn of any other mesh that is split */
    OSD_WELD_ON = 1,
    OSD_WELD_OFF = 2
} osd_weld;

/* Welding merges vertices of equal position, and then those on open edges that differ only by rounding. They keep the
 * order in which they first appear. Seams stay: an attribute of vertices whose values differ at a merged vertex becomes
 * one of corners, and OSD_COLOUR becomes OSD_CORNER_COLOUR. A face that collapses is left out, with a warning. */
typedef struct osd_prepare_desc {
    uint32_t struct_size;
    osd_weld weld;
    float crease_angle_degrees; /* edges that bend more than this become infinitely sharp; 0: none do */
    uint32_t hard_edges;        /* not 0: so do the borders of smoothing groups, and edges where normals are split */
    uint32_t ignore_normals;    /* not 0: give no warning that the mesh's normals and smoothing groups are left out */
    uint32_t quads; /* not 0: pair triangles into the quads that an exporter split, never across a seam or a crease */
    /* These two may be NULL, and a file's own take their place. With the first, OSD_WELD_DEFAULT welds. */
    const uint32_t *weld_groups;      /* for each vertex; only those of one group merge, and none of OSD_NONE */
    const uint32_t *smoothing_groups; /* for each face; one of group 0 is shaded flat */
    uint64_t ignore_looks; /* not 0: give no warning that a glTF's materials, tree of nodes and extras are left out */
} osd_prepare_desc;

/** As osd_mesh_create. `hard_edges` reads the `normals` of `mesh`, and only creasing and welding need its positions. */
OSD_API osd_status osd_mesh_prepare(osd_context *context, const osd_mesh_desc *mesh, const osd_prepare_desc *desc,
                                    osd_mesh **out, osd_error *error);
/** As osd_mesh_read, which is this with a `desc` of NULL. */
OSD_API osd_status osd_mesh_read_prepared(osd_context *context, const char *path, const osd_prepare_desc *desc,
                                          osd_mesh **out, osd_error *error);
/** The same for a file that is in memory, and needs no other. `name` stands for it in messages. */
OSD_API osd_status osd_mesh_parse(osd_context *context, const char *name, const char *bytes, size_t size,
                                  const osd_prepare_desc *desc, osd_mesh **out, osd_error *error);
/** Not 0 if that reads the bytes as OBJ, which osd_file_amend_obj can then amend. */
OSD_API uint32_t osd_bytes_are_obj(const char *bytes, size_t size);

typedef struct osd_survey_info {
    uint32_t struct_size;
    uint32_t piece_count;             /* sets of faces that are joined through vertices */
    uint32_t coincident_vertex_count; /* that welding would remove */
} osd_survey_info;

OSD_API osd_status osd_mesh_survey(osd_context *context, const osd_mesh *mesh, osd_survey_info *out, osd_error *error);

#ifdef __cplusplus
}
#endif
#endif
