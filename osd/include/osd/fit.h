/* Scans: closest points, alignment, and fitting a cage. Link libosier-fit beside libosier.
 *
 * All pointers are the host's, also where a GPU does the work, and every call waits for its result. */
#ifndef OSD_FIT_H
#define OSD_FIT_H

#include <osd/cuda.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OSD_MAX_POINTS 268435456u /* points of a scan, a cloud or a search, and triangles of a scan */

typedef struct osd_points { /* point i is the xyz at data[i * stride]; this layout never changes */
    const float *data;
    uint32_t count;
    uint32_t stride; /* in floats; 0: packed */
} osd_points;

/* ---- Scans: points, with or without faces ---- */

typedef struct osd_scan osd_scan; /* immutable */

typedef struct osd_scan_desc {
    uint32_t struct_size;
    uint32_t face_count; /* may be 0 */
    osd_points points;
    const uint32_t *face_sizes; /* NULL: all are triangles */
    const uint32_t *face_vertices;
    /* Each of these has three packed floats for each point, or is NULL. */
    const float *colours;    /* sRGB, from 0 to 1 */
    const float *remainders; /* what rounding survey coordinates to floats took from them: the double less the float */
} osd_scan_desc;

typedef struct osd_scan_image { /* a texture, as an image file holds it; this layout never changes */
    const char *name;           /* for messages */
    const uint8_t *bytes;
    uint64_t size;
} osd_scan_image;

typedef struct osd_scan_info { /* points into the scan */
    uint32_t struct_size;
    uint32_t triangle_count;
    osd_points points; /* packed */
    const uint32_t *triangles;
    const float *normals;         /* only in a scan of a limit surface; otherwise NULL */
    uint64_t dropped_count;       /* points that were not finite; their faces went with them */
    const float *colours;         /* or NULL */
    const float *remainders;      /* kept only in a scan that is far from the origin for its size; otherwise NULL */
    const osd_scan_image *images; /* only from osd_scan_read_textured */
    uint64_t image_count;
} osd_scan_info;

/** Copies the points that are finite. A polygon becomes a fan of triangles. */
OSD_API osd_status osd_scan_create(osd_context *context, const osd_scan_desc *desc, osd_scan **out, osd_error *error);
/** Reads any mesh file, or XYZ, PTS or PTX, with its points' colours. */
OSD_API osd_status osd_scan_read(osd_context *context, const char *path, osd_scan **out, osd_error *error);
/** The same, with any UVs and colour textures that an OBJ, PLY or glTF file has, for osd_bake. */
OSD_API osd_status osd_scan_read_textured(osd_context *context, const char *path, osd_scan **out, osd_error *error);
/** Spreads about `count` points evenly over a cage's limit surface, or with 0 enough to align to. `desc` is as for
 *  osd_surface_create, without a channel. */
OSD_API osd_status osd_scan_from_surface(osd_context *context, const osd_mesh *cage, const osd_tables_desc *desc,
                                         uint32_t count, osd_scan **out, osd_error *error);
/** A copy, with each point moved by a matrix as in osd_alignment. It works in double precision, as osd_align does.
 *  A cage has only floats: to fit or bake in survey coordinates, move the scan and the cage near to the origin. */
OSD_API osd_status osd_scan_move(const osd_scan *scan, const double matrix[16], osd_scan **out, osd_error *error);
OSD_API void osd_scan_destroy(osd_scan *scan);
OSD_API osd_status osd_scan_describe(const osd_scan *scan, osd_scan_info *out, osd_error *error);

/* ---- Workspaces: where the work runs ---- */

/* It runs one call at a time, and outlives its clouds and projectors. On a GPU it keeps memory for the next call. */
typedef struct osd_workspace osd_workspace;

typedef struct osd_workspace_desc {
    uint32_t struct_size;
    osd_backend backend;
    uint32_t device;
    uint32_t reserved; /* 0 */
    osd_cuda_stream stream;
} osd_workspace_desc;

/** `desc` may be NULL for the CPU. */
OSD_API osd_status osd_workspace_create(osd_context *context, const osd_workspace_desc *desc, osd_workspace **out,
                                        osd_error *error);
OSD_API void osd_workspace_destroy(osd_workspace *workspace);

/* ---- Closest points ---- */

typedef enum osd_search {
    /* All are exact, and give the same distances to the bit. Of points equally near, any may be named. */
    OSD_SEARCH_TREE = 0,        /* the fastest */
    OSD_SEARCH_BRUTE_FORCE = 1, /* the reference */
    OSD_SEARCH_BALL_COVER = 2   /* on the GPU only */
} osd_search;

typedef struct osd_cloud osd_cloud;

/** Copies the points, which must be finite. */
OSD_API osd_status osd_cloud_create(osd_workspace *workspace, const osd_points *points, osd_search search,
                                    osd_cloud **out, osd_error *error);
OSD_API void osd_cloud_destroy(osd_cloud *cloud);
/** Writes one index and one distance for each query; either may be NULL. A query that is not finite, or whose squared
 *  distance is past a float, gets OSD_NONE and infinity. */
OSD_API osd_status osd_cloud_nearest(osd_cloud *cloud, const osd_points *queries, uint32_t *indices, float *distances,
                                     osd_error *error);

typedef struct osd_projector osd_projector; /* finds closest points on a limit surface, holes aside */

/** `desc` is as for osd_scan_from_surface. It starts with the cage's positions. */
OSD_API osd_status osd_projector_create(osd_workspace *workspace, const osd_mesh *cage, const osd_tables_desc *desc,
                                        osd_projector **out, osd_error *error);
OSD_API void osd_projector_destroy(osd_projector *projector);
/** Takes new positions for the cage's vertices. After a failure it has none. */
OSD_API osd_status osd_projector_load(osd_projector *projector, const osd_points *positions, osd_error *error);
/** As osd_cloud_nearest, with a face of OSD_NONE for no result. A distance is negative behind the surface. */
OSD_API osd_status osd_projector_nearest(osd_projector *projector, const osd_points *queries, osd_location *locations,
                                         float *distances, osd_error *error);

/* ---- Alignment ---- */

typedef enum osd_metric { OSD_METRIC_PLANE = 0, OSD_METRIC_POINT = 1 } osd_metric;

typedef struct osd_align_desc {
    uint32_t struct_size;
    osd_metric metric;     /* what the last stage minimises: distances to tangent planes, or to points */
    uint32_t scale;        /* not 0: also find a uniform scale */
    uint32_t sample_count; /* source points in the last stage; 0: 8192 */
    const double *initial; /* a matrix as below, to refine; NULL: search from many starts */
} osd_align_desc;

typedef struct osd_alignment {
    uint32_t struct_size;
    uint32_t iterations; /* that led to this pose, in all stages */
    double matrix[16];   /* row-major; it takes a source point, as a column, onto the target */
    float rms;           /* from the overlapping points to the target's surface, in the target's units */
    float overlap;       /* the share of the source on the target; of the target, if that is much the smaller */
    float scale;
    uint32_t ambiguous;     /* not 0: another pose fits about as well, as on a plane or a turned shape */
    uint64_t support_count; /* planes, such as a floor, that were left out of a shape, and so out of `overlap` */
} osd_alignment;

/** `desc` may be NULL for the defaults. Scans that are empty, collinear or do not overlap give OSD_ERROR_INPUT. */
OSD_API osd_status osd_align(osd_workspace *workspace, const osd_scan *source, const osd_scan *target,
                             const osd_align_desc *desc, osd_alignment *out, osd_error *error);

/* ---- Fitting ---- */

typedef struct osd_fit_desc {
    uint32_t struct_size;
    uint32_t iteration_limit; /* 0: 60 */
    float smoothness;         /* a factor on the smoothness term; 0: 1 */
    uint32_t reserved;        /* 0 */
    uint32_t allow_folds;     /* not 0: faces may turn over, which lets the surface come a little closer */
} osd_fit_desc;

typedef struct osd_fit_result {
    uint32_t struct_size;
    uint32_t iterations;
    /* Distances from all the scan's points to the limit surface. */
    float rms_before, rms_after;
    float median_before, median_after;
    float largest_before, largest_after;
    float ignored;                         /* the share of the points that in the end did not pull on the cage */
    float kept_rms_before, kept_rms_after; /* from the others */
    /* Distances back, from the surface to the nearest of those others. They are large where the scan has holes. */
    float surface_rms_before, surface_rms_after;
    float surface_largest_before, surface_largest_after;
    uint32_t flipped;       /* faces of the cage that turned over, or on which the surface did */
    uint32_t support_count; /* planes that were left out, such as a table or a wall */
    uint32_t worse;         /* not 0: the cage was better as it came */
} osd_fit_result;

/** Moves the projector's cage so that its limit surface matches a scan that is aligned to it, and writes xyz for each
 *  vertex to `positions`, which holds `capacity` floats. `desc` may be NULL. After a failure, load the cage again. */
OSD_API osd_status osd_fit(osd_projector *projector, const osd_scan *scan, const osd_fit_desc *desc, float *positions,
                           size_t capacity, osd_fit_result *out, osd_error *error);

#ifdef __cplusplus
}
#endif
#endif
