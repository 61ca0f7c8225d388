/* Looking inside: facts about a cage, the size of a job, its weights, and the level tables. */
#ifndef OSD_INSPECT_H
#define OSD_INSPECT_H

#include <osd/osd.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct osd_mesh_info {
    uint32_t struct_size;
    uint32_t edge_count;
    uint32_t boundary_edge_count;       /* with one face */
    uint32_t non_manifold_edge_count;   /* three or more faces, opposed windings, or a repeated vertex */
    uint32_t non_manifold_vertex_count; /* on such an edge, or joining several fans of faces */
    uint32_t loose_vertex_count;        /* in no face */
    uint32_t crease_count;              /* edges tagged with a sharpness above 0 */
    uint32_t infinite_crease_count;     /* those of them that never decay */
    uint32_t sharp_vertex_count;        /* vertices tagged with a sharpness above 0 */
    uint32_t hole_count;                /* faces tagged as holes */
    const uint32_t *valences;           /* edges at each vertex; points into the mesh */
} osd_mesh_info;

OSD_API osd_status osd_mesh_inspect(const osd_mesh *mesh, osd_mesh_info *out, osd_error *error);

typedef struct osd_forecast {
    uint32_t struct_size;
    uint32_t within_limits;   /* 0 when a count passes OSD_MAX_ELEMENTS */
    uint64_t vertex_count;    /* exact */
    uint64_t face_count;      /* exact, with holes counted in */
    uint64_t index_count;     /* likewise */
    uint64_t tables_bytes;    /* estimate of the peak while building the tables and evaluating xyz */
    uint64_t reference_bytes; /* the same for osd_reference_create */
} osd_forecast;

/** Works out what osd_tables_create would make, at the cost of the cage alone. It refuses what that refuses, except for
 * size. */
OSD_API osd_status osd_tables_forecast(const osd_mesh *mesh, const osd_tables_desc *desc, osd_forecast *out,
                                       osd_error *error);

/* ---- Weights ---- */

typedef struct osd_weight { /* this layout never changes */
    uint32_t vertex;        /* of the cage */
    float weight;
} osd_weight;

/* Compressed sparse rows, one for each item of the output. The library allocates it, and so it may grow. */
typedef struct osd_weight_matrix {
    uint32_t row_count, column_count;
    const uint32_t *starts;    /* where each row starts in `weights`, and then where the last ends */
    const osd_weight *weights; /* by rising vertex within a row */
} osd_weight_matrix;

/** The matrix that takes the cage's data to one `output` of a frame that skips edits. The tables must have been built
 *  with OSD_METHOD_LEVELS, and need not outlive it. */
OSD_API osd_status osd_weight_matrix_create(const osd_tables *tables, osd_order order, osd_transposed output,
                                            osd_weight_matrix **out, osd_error *error);
OSD_API void osd_weight_matrix_destroy(osd_weight_matrix *matrix);

/* Applies that matrix, or its transpose, to many frames at once on the CPU. They share each weight, so at the first few
 * levels a dozen frames go faster than through an evaluator. It runs one call at a time. */
typedef struct osd_multiplier osd_multiplier;

typedef struct osd_multiplier_desc {
    uint32_t struct_size;
    osd_order order;
    osd_transposed output;
    uint32_t backwards; /* not 0: from a gradient of that output to the cage's */
} osd_multiplier_desc;

/** The tables are as for osd_weight_matrix_create. */
OSD_API osd_status osd_multiplier_create(const osd_tables *tables, const osd_multiplier_desc *desc,
                                         osd_multiplier **out, osd_error *error);
OSD_API void osd_multiplier_destroy(osd_multiplier *multiplier);
/** Each array is [frame][vertex][component], packed, and they must not overlap. */
OSD_API osd_status osd_multiplier_run(osd_multiplier *multiplier, const float *from, float *to, uint32_t frame_count,
                                      uint32_t width, osd_error *error);

/* ---- Level tables ----
 *
 * A level's vertices are its face points, then its edge points, then its vertex points, each in the order of their
 * rows. Indices name vertices of the parent level, except that face points belong to the level being made.
 * The layouts of rows never change. */

typedef enum osd_face_layout {
    OSD_FACES_GENERAL = 0,  /* F_ITa points into F_IT */
    OSD_FACES_QUADS = 1,    /* four indices a row, and no F_ITa */
    OSD_FACES_TRI_QUADS = 2 /* the same; a triangle's fourth index is OSD_NONE */
} osd_face_layout;

typedef struct osd_face_row {
    uint32_t offset, size;
} osd_face_row;

/* `sides` are the two face points, or for Loop the two opposite vertices. A boundary edge repeats its one side and
 * gives it no weight, so every index is safe to load. */
typedef struct osd_edge_row {
    uint32_t ends[2], sides[2];
} osd_edge_row;

typedef struct osd_edge_weights {
    float end, side; /* of each end and each side */
} osd_edge_weights;

/* The point is V_W times the crease rule plus (1 - V_W) times the smooth rule. A corner names `parent` as both crease
 * neighbours, and a valence of 0 puts the parent itself in the smooth rule's place. */
typedef struct osd_vertex_row {
    uint32_t offset;  /* of the ring in V_IT: pairs of neighbour and face point, or for Loop the neighbours alone */
    uint32_t valence; /* 0 where the smooth rule has no part */
    uint32_t parent;
    uint32_t crease[2];
} osd_vertex_row;

/* Rows are sorted by vertex; those of one vertex keep the mesh's order. */
typedef struct osd_edit_row {
    uint32_t vertex;
    osd_edit_op op;
    uint32_t offset, width; /* components past the data's length are left out */
    uint32_t first_value;   /* in the edit values */
} osd_edit_row;

typedef struct osd_level_tables {
    uint32_t struct_size;
    osd_scheme scheme;
    osd_face_layout face_layout;
    uint32_t face_rows, edge_rows, vertex_rows, edit_rows;
    uint32_t smooth_edge_rows;   /* the first rows, whose E_W is the scheme's plain smooth rule */
    uint32_t smooth_vertex_rows; /* the first rows, whose V_W is 0 with a ring */
    uint32_t F_IT_count, V_IT_count, edit_value_count;
    const osd_face_row *F_ITa;
    const uint32_t *F_IT;
    const osd_edge_row *E_IT;
    const osd_edge_weights *E_W;
    const osd_vertex_row *V_ITa;
    const uint32_t *V_IT;
    const float *V_W;
    const osd_edit_row *edits; /* applied to this level once it is made */
    const float *edit_values;  /* the mesh's, shared by all levels */
} osd_level_tables;

/** Fills `out` with pointers to the tables that make `level`; level 0 has edits only. The tables must have been built
 *  with OSD_METHOD_LEVELS. */
OSD_API osd_status osd_tables_level(const osd_tables *tables, uint32_t level, osd_level_tables *out, osd_error *error);

#ifdef __cplusplus
}
#endif
#endif
