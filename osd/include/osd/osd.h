/* Osier: subdivision surfaces.
 *
 *     mesh -> tables (once for a topology) -> evaluator (every frame) -> your buffer
 *
 * Conventions
 * - A struct that starts with `struct_size` may grow. Zero it, set `struct_size` to its sizeof, and set what you need.
 * - A call that returns osd_status fills `error`, if given, on failure; `*out` is then NULL and nothing stays
 *   allocated. The library never prints, exits or aborts.
 * - Calls keep no pointer to their arguments unless they say so. A context outlives all that was made from it.
 * - Contexts, meshes and tables may be shared between threads. An evaluator runs one frame at a time.
 * - Paths are UTF-8. Indices count from 0. Every destroy accepts NULL. */
#ifndef OSD_OSD_H
#define OSD_OSD_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(OSD_BUILDING)
#define OSD_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define OSD_API __attribute__((visibility("default")))
#else
#define OSD_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define OSD_VERSION "0.1.0"
#define OSD_NONE UINT32_MAX          /* no such index */
#define OSD_SHARP 10.0f              /* this sharpness, or more, never decays */
#define OSD_MAX_LEVEL 15u            /* levels of refinement */
#define OSD_MAX_ELEMENTS 1073741823u /* vertices and faces of a refined mesh; vertices and face corners of a cage */
#define OSD_MAX_WIDTH 1024u          /* floats refined for each vertex */
#define OSD_MAX_ATTRIBUTES 1024u     /* in the list of an osd_mesh_desc */
#define OSD_MAX_THREADS 1024u

/** The version of the library that is running, in the form of OSD_VERSION. */
OSD_API const char *osd_version(void);

/* ---- Errors ---- */

typedef enum osd_status {
    OSD_OK = 0,
    OSD_ERROR_INPUT = 1,       /* a bad mesh or argument */
    OSD_ERROR_LIMIT = 2,       /* past a stated limit; refused before allocating */
    OSD_ERROR_MEMORY = 3,      /* an allocation failed */
    OSD_ERROR_FILE = 4,        /* a file could not be read or written */
    OSD_ERROR_UNAVAILABLE = 5, /* no GPU, no driver, or a build without that backend */
    OSD_ERROR_DEVICE = 6,      /* CUDA or Vulkan reported a failure */
    OSD_ERROR_CANCELLED = 7    /* the host's progress callback said to stop */
} osd_status;

typedef struct osd_error { /* owned by the caller; this layout never changes */
    osd_status status;
    uint32_t line;     /* in the input file, from 1; 0 when there is none */
    char message[504]; /* "cage.obj:41: the face uses vertex 90, but the file has 88" */
} osd_error;

/* ---- Context: memory and threads ---- */

typedef struct osd_context osd_context;

typedef enum osd_simd { /* all give the same bits */
                        OSD_SIMD_BEST = 0,
                        OSD_SIMD_BASELINE = 1, /* SSE2 on x86-64, NEON on Arm64, and elsewhere plain C */
                        OSD_SIMD_AVX2 = 2,
                        OSD_SIMD_AVX512 = 3
} osd_simd;

typedef enum osd_stage {
    OSD_STAGE_READING = 0,  /* a mesh, a scan or an image */
    OSD_STAGE_BUILDING = 1, /* tables, a drawing or a surface */
    OSD_STAGE_REFINING = 2, /* a frame on the CPU */
    OSD_STAGE_WRITING = 3,
    OSD_STAGE_SEARCHING = 4, /* this and the rest are of the other libraries */
    OSD_STAGE_ALIGNING = 5,
    OSD_STAGE_FITTING = 6,
    OSD_STAGE_BAKING = 7,
    OSD_STAGE_COMPRESSING = 8
} osd_stage;

typedef void (*osd_task)(void *job, uint32_t begin, uint32_t end);

typedef struct osd_context_desc {
    uint32_t struct_size;
    uint32_t thread_count; /* 0: one for each processor this process may use */
    uint64_t limit_bytes;  /* host memory the context may hold; 0: what the system allows the process */
    /* Both or neither. They may be called from several threads at once, and `allocate` may return NULL. */
    void *(*allocate)(void *user, size_t size, size_t alignment);
    void (*release)(void *user, void *memory);
    void *user;
    osd_simd simd;     /* the widest to use, if the processor has it */
    uint32_t reserved; /* 0 */
    /* Your task system, in place of the context's own threads; `thread_count` is then how many you have. Call `task`
     * on ranges that cover [0, count) once, in any order and on any threads, and return when all are done. A task needs
     * 128 KiB of stack, and never starts another loop. */
    void (*parallel_for)(void *user, uint32_t count, osd_task task, void *job);
    /* Called during long calls, on the caller's thread, with a rough fraction from 0 to 1. Return 0 to go on. Otherwise
     * the call gives OSD_ERROR_CANCELLED; an output buffer is then partly written, and a file not at all. */
    int32_t (*progress)(void *user, osd_stage stage, float fraction);
    /* Called on the caller's thread when a call succeeds without carrying some data, which the message names. */
    void (*warn)(void *user, const char *message);
    /* An asset's buffers, material libraries and images are read only from its own folder and below, and from this one
     * and below if it is not NULL. The text must outlive the context. */
    const char *asset_root;
} osd_context_desc;

/** `desc` may be NULL for the defaults. Starts the worker threads. */
OSD_API osd_status osd_context_create(const osd_context_desc *desc, osd_context **out, osd_error *error);
OSD_API void osd_context_destroy(osd_context *context);
OSD_API uint32_t osd_context_thread_count(const osd_context *context);
OSD_API osd_simd osd_context_simd(const osd_context *context);
OSD_API uint64_t osd_context_limit_bytes(const osd_context *context);
/** The memory that counts against the limit: now, and at the most so far. */
OSD_API uint64_t osd_context_held_bytes(const osd_context *context);
OSD_API uint64_t osd_context_peak_bytes(const osd_context *context);

/* ---- Meshes ---- */

typedef enum osd_scheme { OSD_SCHEME_CATMARK = 0, OSD_SCHEME_LOOP = 1, OSD_SCHEME_BILINEAR = 2 } osd_scheme;

/* In a mesh, DEFAULT is the value marked. In osd_tables_desc it means "as the mesh says". */
typedef enum osd_boundary {
    OSD_BOUNDARY_DEFAULT = 0,
    OSD_BOUNDARY_NONE = 1,  /* faces that touch the boundary become holes */
    OSD_BOUNDARY_EDGE = 2,  /* boundary edges are sharp (default) */
    OSD_BOUNDARY_CORNER = 3 /* so are vertices with one face */
} osd_boundary;

typedef enum osd_creasing {
    OSD_CREASING_DEFAULT = 0,
    OSD_CREASING_UNIFORM = 1, /* (default) */
    OSD_CREASING_CHAIKIN = 2  /* sharpness is smoothed along a crease */
} osd_creasing;

typedef enum osd_triangles {
    OSD_TRIANGLES_DEFAULT = 0,
    OSD_TRIANGLES_CATMARK = 1, /* (default) */
    OSD_TRIANGLES_SMOOTH = 2   /* Catmull-Clark edge weights adjusted beside triangles */
} osd_triangles;

typedef enum osd_uv_interpolation {
    OSD_UV_DEFAULT = 0,
    OSD_UV_NONE = 1,
    OSD_UV_CORNERS_ONLY = 2,
    OSD_UV_CORNERS_PLUS1 = 3,
    OSD_UV_CORNERS_PLUS2 = 4,
    OSD_UV_BOUNDARIES = 5,
    OSD_UV_ALL = 6 /* (default) */
} osd_uv_interpolation;

typedef struct osd_crease {
    uint32_t from, to; /* the ends of an edge, in either order */
    float sharpness;
} osd_crease;

typedef struct osd_sharp_vertex {
    uint32_t vertex;
    float sharpness;
} osd_sharp_vertex;

typedef enum osd_edit_target {
    OSD_EDIT_VERTEX_VALUE = 0,
    OSD_EDIT_VERTEX_SHARPNESS = 1,
    OSD_EDIT_EDGE_SHARPNESS = 2,
    OSD_EDIT_FACE_HOLE = 3
} osd_edit_target;

typedef enum osd_edit_op { OSD_EDIT_SET = 0, OSD_EDIT_ADD = 1, OSD_EDIT_SUBTRACT = 2 } osd_edit_op;

/* A hierarchical edit. Its path starts at a cage face and takes one child at each level. */
typedef struct osd_edit {
    osd_edit_target target;
    osd_edit_op op;
    uint32_t face;
    uint32_t level;       /* steps in the path */
    uint32_t first_child; /* where they start in `edit_children` */
    uint32_t element;     /* corner of the face reached, or the edge from that corner to the next */
    uint32_t offset;      /* first component of the vertex data that a value edit changes */
    uint32_t width;       /* components it changes; a sharpness edit takes one value and a hole none, regardless */
    uint32_t first_value; /* where they start in `edit_values` */
} osd_edit;

/* Names given to faces: objects, groups or materials. This layout never changes. */
typedef struct osd_labels {
    const char *const *names;
    const uint32_t *faces; /* for each face, an index into `names` or OSD_NONE; NULL when there are no names */
    uint64_t name_count;
} osd_labels;

typedef enum osd_domain { /* what has a value */
                          OSD_DOMAIN_VERTEX = 0,
                          OSD_DOMAIN_CORNER =
                              1,              /* a vertex may have one in each of its faces, with seams between them */
                          OSD_DOMAIN_FACE = 2 /* a refined face has that of its cage face */
} osd_domain;

/* The first two and the last suit vertices. Corners take all, which mean what those of osd_uv_interpolation do. */
typedef enum osd_interpolation {
    OSD_INTERPOLATION_DEFAULT = 0, /* for vertices, SMOOTH; for corners, the mesh's rule for UVs */
    OSD_INTERPOLATION_SMOOTH = 1,  /* by the scheme, as positions are */
    OSD_INTERPOLATION_CORNERS_ONLY = 2,
    OSD_INTERPOLATION_CORNERS_PLUS1 = 3,
    OSD_INTERPOLATION_CORNERS_PLUS2 = 4,
    OSD_INTERPOLATION_BOUNDARIES = 5,
    OSD_INTERPOLATION_LINEAR = 6
} osd_interpolation;

/* What the values mean, for the formats that have a place for it. It does not change how they are refined. */
typedef enum osd_role {
    OSD_ROLE_DATA = 0,
    OSD_ROLE_UV = 1,    /* of width 2 */
    OSD_ROLE_COLOUR = 2 /* of width 3 or 4, from 0 to 1 */
} osd_role;

/* Named data over a mesh. This layout never changes. */
typedef struct osd_attribute {
    const char *name;
    osd_domain domain;
    osd_interpolation interpolation;
    osd_role role;
    uint32_t width;          /* floats in a value */
    uint64_t value_count;    /* for vertices and faces, one each */
    const float *values;     /* packed */
    const uint32_t *indices; /* for corners alone: the value of each */
} osd_attribute;

/* The attributes that osd_mesh_desc also has fields for. Give each in one way or the other. */
#define OSD_UV "uv"         /* `uvs`, `face_uvs` and `uv_count` */
#define OSD_COLOUR "colour" /* `colours` */
#define OSD_NORMAL "normal" /* `normals`, `face_normals` and `normal_count` */
/* These have no fields, but files have a place for them. */
#define OSD_ALPHA "alpha"                 /* the opacity that goes with the colours, from 0 to 1 */
#define OSD_CORNER_COLOUR "corner_colour" /* colours that have seams */
#define OSD_TANGENT "tangent"             /* a unit xyz along u, and the sign that turns cross(normal, xyz) along v */
#define OSD_FACE_COLOUR "face_colour"

typedef struct osd_mesh_desc {
    uint32_t struct_size;
    uint32_t vertex_count;
    uint32_t face_count;
    uint32_t face_size;            /* corners of every face, when `face_sizes` is NULL */
    const float *positions;        /* xyz for each vertex; optional, since tables do not need them */
    const uint32_t *face_sizes;    /* 3 or more each */
    const uint32_t *face_vertices; /* one for each corner, face after face */
    const float *uvs;              /* uv_count pairs */
    const uint32_t *face_uvs;      /* one for each corner, or NULL */
    const osd_crease *creases;     /* a later one replaces an earlier one on the same edge */
    const osd_sharp_vertex *sharp_vertices;
    const uint32_t *holes; /* faces that shape the surface but are left out of it */
    const osd_edit *edits; /* applied in this order within each level */
    const uint32_t *edit_children;
    const float *edit_values;
    uint32_t uv_count, crease_count, sharp_vertex_count, hole_count;
    uint32_t edit_count, edit_child_count, edit_value_count;
    osd_boundary boundary;
    osd_creasing creasing;
    osd_triangles triangles;
    osd_uv_interpolation uv_interpolation;
    uint32_t material_library_count;
    const char *const *material_libraries; /* file names, as written; only the glTF writer opens them */
    osd_labels objects, groups, materials;
    const float *colours; /* rgb for each vertex, from 0 to 1, or NULL */
    const float *normals; /* these three are for osd_file_write; a mesh does not keep them */
    const uint32_t *face_normals;
    uint64_t normal_count;
    const osd_attribute *attributes; /* any others, each of its own name */
    uint64_t attribute_count;
    /* Where relative names in `material_libraries` and `texture_files` start from. With it, a file that is written
     * elsewhere gets names that still lead to them; with NULL, they are written as they are. */
    const char *folder;
    const char *const *texture_files; /* the images that a PLY file names */
    uint64_t texture_file_count;
    /* The scheme that the cage was made for, if `has_scheme` is not 0. It is only advice: osd_tables_desc chooses. */
    uint32_t has_scheme;
    osd_scheme scheme;
    /* The rest are for osd_file_write, and a mesh does not keep them. Each may be NULL. */
    const double *double_positions;          /* the same as `positions`, which OBJ and PLY then hold more exactly */
    const char *colour_image, *normal_image; /* paths of PNG or JPEG maps, which a GLB gives all its materials */
} osd_mesh_desc;

typedef struct osd_mesh osd_mesh;

/** Checks and copies the host's arrays. */
OSD_API osd_status osd_mesh_create(osd_context *context, const osd_mesh_desc *desc, osd_mesh **out, osd_error *error);
/** Reads a file of any format, which its contents tell. <osd/prepare.h> has options for welding and creasing. */
OSD_API osd_status osd_mesh_read(osd_context *context, const char *path, osd_mesh **out, osd_error *error);
/** Reads an OBJ file with its tags. */
OSD_API osd_status osd_mesh_read_obj(osd_context *context, const char *path, osd_mesh **out, osd_error *error);
/** Reads OBJ text from memory. `name` stands for the file in messages. */
OSD_API osd_status osd_mesh_parse_obj(osd_context *context, const char *name, const char *text, size_t size,
                                      osd_mesh **out, osd_error *error);
OSD_API void osd_mesh_destroy(osd_mesh *mesh);
/** Fills `out` with pointers into the mesh. `face_sizes` is always set, and no rule is left at DEFAULT. */
OSD_API osd_status osd_mesh_describe(const osd_mesh *mesh, osd_mesh_desc *out, osd_error *error);
/** All of the mesh's attributes, its UVs and colours among them, from index 0 on; NULL after the last. */
OSD_API const osd_attribute *osd_mesh_attribute(const osd_mesh *mesh, uint32_t index);

/** Joins meshes into a crowd: one mesh, with their vertices, faces, UVs and edit values in turn, so that one frame
 *  refines them all. Positions and each attribute are kept if all have them, and names are merged. Where the members'
 *  rules differ, osd_tables_desc must choose. */
OSD_API osd_status osd_mesh_join(osd_context *context, const osd_mesh *const *meshes, uint32_t count, osd_mesh **out,
                                 osd_error *error);

typedef enum osd_format {
    OSD_FORMAT_OBJ = 0,
    OSD_FORMAT_PLY = 1,
    OSD_FORMAT_GLB = 2,
    OSD_FORMAT_STL = 3,
    OSD_FORMAT_GLTF = 4 /* as text, with its data inside it in base64 */
} osd_format;

/** Writes the positions, faces, attributes and names of `mesh`; to OBJ, also its tags but for edits. A warning names
 * whatever the format has no place for. OBJ and PLY need no faces. The file appears whole or not at all: a
 * failure leaves any earlier one at `path` as it was.
 */
OSD_API osd_status osd_file_write(osd_context *context, const char *path, osd_format format, const osd_mesh_desc *mesh,
                                  osd_error *error);

/** Writes any bytes in the same way. */
OSD_API osd_status osd_file_write_bytes(osd_context *context, const char *path, const void *bytes, size_t size,
                                        osd_error *error);
/** Writes the OBJ `text` again, in the same way, with the `positions` of `changes` and with its creases and sharp
 *  vertices added. Only the numbers that differ, and tags that those replace, are touched; and with a `folder`, the
 *  names of material libraries. UTF-16 becomes UTF-8. With `has_scheme`, the scheme is tagged too, and so are the
 *  boundary, creasing and triangles unless DEFAULT. `holes`, unless it is NULL, takes the place of the text's. */
OSD_API osd_status osd_file_amend_obj(osd_context *context, const char *path, const char *text, size_t size,
                                      const osd_mesh_desc *changes, osd_error *error);

/* ---- Tables ---- */

typedef enum osd_method {
    OSD_METHOD_AUTO = 0,
    OSD_METHOD_LEVELS = 1, /* every level in turn */
    OSD_METHOD_LEAP = 2,   /* the last levels in one step */
    /* Each face as a grid, in the stable order alone. It is by far the quickest to set up, and so suits editing. It has
     * no transpose, and runs on the CPU and CUDA. Where it does not apply, it means AUTO. */
    OSD_METHOD_GRIDS = 3
} osd_method;

typedef enum osd_order {
    OSD_ORDER_EVALUATION = 0, /* fastest; depends on the mesh and its options, and may change between releases */
    OSD_ORDER_STABLE = 1      /* depends on the cage's faces, the scheme and the level alone */
} osd_order;

/* Where the refined mesh gets a vertex for each side. The copies of a vertex have the same position to the bit. */
typedef enum osd_split {
    OSD_SPLIT_NONE = 0,
    OSD_SPLIT_CREASES = 1, /* infinitely sharp and non-manifold edges of the cage; for bilinear, all its edges */
    OSD_SPLIT_UVS = 2,     /* seams of the mesh's UVs */
    OSD_SPLIT_BOTH = 3
} osd_split;

/* The topology of face-varying data, such as UVs. This layout never changes. */
typedef struct osd_channel {
    const uint32_t *face_values; /* one for each corner; an edge whose faces differ at either end is a seam */
    uint32_t value_count;
    osd_uv_interpolation interpolation; /* DEFAULT: the mesh's */
} osd_channel;

typedef struct osd_tables_desc {
    uint32_t struct_size;
    uint32_t level_count; /* 0 keeps the cage as it is */
    osd_scheme scheme;
    osd_method method;
    osd_boundary boundary;
    osd_creasing creasing;
    osd_triangles triangles;
    uint32_t varying;  /* not 0: the tables can also refine varying data */
    uint32_t limit;    /* not 0: vertex data goes on to the limit surface */
    uint32_t tangents; /* not 0: a frame may ask for limit tangents and normals */
    osd_split split;
    uint32_t reserved; /* 0 */
    /* With `face_values`, the tables refine that channel: its values take the place of the cage's vertices, and the
     * index buffer names refined values for the same faces. Value edits do not apply, and `split` must be NONE. */
    osd_channel channel;
} osd_tables_desc;

typedef struct osd_tables_info {
    uint32_t struct_size;
    uint32_t cage_vertex_count;
    uint32_t vertex_count;
    uint32_t face_count;   /* without holes */
    uint64_t index_count;  /* corners of those faces */
    uint64_t table_bytes;  /* what an evaluator reads for each frame of vertex data */
    uint32_t face_size;    /* 4, or 3 for Loop; 0 at level 0, where each face keeps its size in the cage */
    osd_method method;     /* the one in use, which is never AUTO */
    uint32_t leap_levels;  /* levels that the leap covers */
    uint32_t matrix_count; /* different neighbourhoods among the leap's faces */
} osd_tables_info;

typedef struct osd_tables osd_tables; /* immutable, and holds no positions */

OSD_API osd_status osd_tables_create(osd_context *context, const osd_mesh *mesh, const osd_tables_desc *desc,
                                     osd_tables **out, osd_error *error);
OSD_API void osd_tables_destroy(osd_tables *tables);
OSD_API osd_status osd_tables_describe(const osd_tables *tables, osd_tables_info *out, osd_error *error);
/** Writes the index buffer: `index_count` vertex numbers in the given order. The faces' own order is fixed. */
OSD_API osd_status osd_tables_indices(const osd_tables *tables, osd_order order, uint32_t *out, size_t capacity,
                                      osd_error *error);
/** Writes the cage face of each of the `face_count` refined faces. */
OSD_API osd_status osd_tables_base_faces(const osd_tables *tables, uint32_t *out, size_t capacity, osd_error *error);
/** Writes the stable number of each of the `vertex_count` vertices of the evaluation order. */
OSD_API osd_status osd_tables_stable_numbers(const osd_tables *tables, uint32_t *out, size_t capacity,
                                             osd_error *error);

/* One mesh of a crowd. In the stable order it has the vertices that it would have alone, in one range; only at level 0
 * do a split's copies follow the whole crowd. This layout never changes. */
typedef struct osd_member {
    uint32_t first_cage_vertex, cage_vertex_count;
    uint32_t first_vertex, vertex_count;
    uint32_t first_face, face_count; /* in the index buffer, of either order */
} osd_member;

/** A mesh that was not joined is its own member 0. */
OSD_API osd_status osd_tables_member(const osd_tables *tables, uint32_t index, osd_member *out, osd_error *error);

/* A place on the surface. Faces are numbered as in Ptex: a quad, or a Loop triangle, has one number, with u along its
 * first edge and v along its last. Any other polygon has one for each corner's quad, which starts at that corner.
 * Both run from 0 to 1, and in a Loop triangle so does their sum. */
typedef struct osd_location {
    uint32_t face;
    float u, v;
} osd_location;

/** Writes where each of the `vertex_count` vertices lies. A vertex on a cage edge gives one of its faces, the one whose
 *  u and v its tangents follow; a vertex in no face gives OSD_NONE. */
OSD_API osd_status osd_tables_locations(const osd_tables *tables, osd_order order, osd_location *out, size_t capacity,
                                        osd_error *error);

/* ---- Evaluation ---- */

/* Vertex i has `length` floats at data[offset + i * stride]. Floats in between are never touched.
 * All fields count floats, and these two layouts never change. */
typedef struct osd_input {
    const float *data;
    uint32_t length; /* 0: no such data */
    uint32_t stride; /* 0: packed */
    uint64_t offset;
    uint64_t size; /* of the whole buffer, checked against what the frame needs; 0: not checked */
} osd_input;

typedef struct osd_output {
    float *data;
    uint32_t length;
    uint32_t stride;
    uint64_t offset;
    uint64_t size;
} osd_output;

/* An output has its input's length and shares no float with an input. */
typedef struct osd_frame {
    uint32_t struct_size;
    uint32_t skip_edits; /* not 0: leave out value edits, for data that they are not meant for */
    osd_input cage;      /* vertex data, which follows the scheme */
    osd_output refined;
    osd_input cage_varying; /* varying data, which is interpolated linearly */
    osd_output refined_varying;
    const float *edit_values; /* laid out as the mesh's, to use in their place; NULL: the mesh's */
    /* Of the limit surface, for tables with `tangents` and vertex data of length 3. Each has length 3, or 0 to leave
     * it out. Normals have unit length everywhere. */
    osd_output du, dv, normals;
    /* Data that is refined already and does not move, such as UVs, is copied to `refined_fixed`. A GPU writes whole
     * vertices much faster than it writes round the gaps in them. */
    osd_input fixed;
    osd_output refined_fixed;
} osd_frame;

/* The transpose of a frame's vertex data: `cage` is set to the gradient that `refined` induces on the cage. */
typedef struct osd_gradient {
    uint32_t struct_size;
    uint32_t skip_edits; /* as in the frame; a value that an edit sets passes no gradient on */
    osd_input refined;
    osd_output cage;
} osd_gradient;

/* The output of a frame whose gradient a transpose takes in. The last two need tables that have that output, built with
 * OSD_METHOD_LEVELS. Whichever it is, `vertex_width` bounds the gradient's length. */
typedef enum osd_transposed {
    OSD_TRANSPOSED_VERTICES = 0,
    OSD_TRANSPOSED_VARYING = 1,
    OSD_TRANSPOSED_TANGENTS = 2 /* `refined` has two items for each vertex: that of du, and then that of dv */
} osd_transposed;

typedef struct osd_evaluator_desc {
    uint32_t struct_size;
    osd_order order;
    uint32_t vertex_width;     /* the longest vertex data that a frame will bring */
    uint32_t varying_width;    /* the same for varying data; either may be 0 */
    uint32_t gradients;        /* not 0: also build what the transpose needs */
    osd_transposed transposed; /* with `gradients` */
} osd_evaluator_desc;

typedef struct osd_evaluator osd_evaluator; /* on the CPU; <osd/cuda.h> has the GPU's */

/** `tables` must outlive the evaluator. */
OSD_API osd_status osd_evaluator_create(const osd_tables *tables, const osd_evaluator_desc *desc, osd_evaluator **out,
                                        osd_error *error);
OSD_API void osd_evaluator_destroy(osd_evaluator *evaluator);
/** Refines one frame on the context's threads, without allocating. The thread count does not change the result. */
OSD_API osd_status osd_evaluator_run(osd_evaluator *evaluator, const osd_frame *frame, osd_error *error);
/** The same for the transpose. */
OSD_API osd_status osd_evaluator_transpose(osd_evaluator *evaluator, const osd_gradient *gradient, osd_error *error);

/* ---- All in one call ---- */

typedef struct osd_refined { /* allocated by the library, and so may grow */
    uint32_t vertex_count, face_count;
    uint32_t face_size; /* as in osd_tables_info */
    uint32_t reserved;
    uint64_t index_count;
    const float *positions; /* xyz, in the stable order */
    const uint32_t *indices;
} osd_refined;

/** Refines a cage's positions once, on the CPU. `context` may be NULL for the defaults. */
OSD_API osd_status osd_subdivide(osd_context *context, const osd_mesh_desc *cage, const osd_tables_desc *desc,
                                 osd_refined **out, osd_error *error);
OSD_API void osd_refined_destroy(osd_refined *refined);

#ifdef __cplusplus
}
#endif
#endif
