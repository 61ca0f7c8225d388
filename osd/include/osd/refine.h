/* A whole mesh, refined with all that it carries: its attributes, its names and, if asked, the limit surface's normals.
 * The programs, the Python package and the Blender add-on all use this. */
#ifndef OSD_REFINE_H
#define OSD_REFINE_H

#include <osd/device.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct osd_refiner_desc {
    uint32_t struct_size;
    /* Each of these is set if it is not 0. */
    uint32_t normals;         /* add OSD_NORMAL, split along infinitely sharp creases */
    uint32_t limit_corners;   /* values at corners go on to the limit surface too, where a bake has them */
    uint32_t attributes_only; /* leave out the positions, the faces and the names */
    uint32_t keep_tables;     /* for the next run, as in a shot; otherwise each is freed as soon as it has been used */
    uint32_t reference;       /* use the slow implementation of <osd/reference.h>, in place of tables and a device */
    /* The level, the rules and `limit`. Of its channel only the interpolation is read, in place of the mesh's rule for
     * UVs. */
    const osd_tables_desc *tables;
    osd_device *device;          /* NULL for the CPU; it must outlive the refiner */
    const char *const *left_out; /* the names of attributes that are not wanted */
    uint64_t left_out_count;
} osd_refiner_desc;

typedef struct osd_refiner osd_refiner; /* it runs one call at a time */

OSD_API osd_status osd_refiner_create(osd_context *context, const osd_refiner_desc *desc, osd_refiner **out,
                                      osd_error *error);
OSD_API void osd_refiner_destroy(osd_refiner *refiner);

/* At level 0 or 1, the mesh has the rules and the sharpness that remains, so it can be a cage in turn.
 * It points into the refiner, until its next call, and into the cage for names. */
typedef struct osd_refiner_result {
    uint32_t struct_size;
    osd_method method;          /* that made the positions; AUTO for the reference */
    const osd_mesh_desc *mesh;  /* in the stable order, and ready for osd_file_write */
    float *positions, *normals; /* the mesh's own, which you may change in place */
} osd_refiner_result;

/** Builds tables unless it has kept some that suit the cage, and refines. */
OSD_API osd_status osd_refiner_run(osd_refiner *refiner, const osd_mesh *cage, osd_refiner_result *out,
                                   osd_error *error);
/** Not 0 if it has kept tables that suit the cage, which then differs from the last in its values and names alone. */
OSD_API uint32_t osd_refiner_has_tables(const osd_refiner *refiner, const osd_mesh *cage);

typedef enum osd_precision {
    OSD_PRECISION_ROUGH = 0, /* at once, and up to several times too high */
    OSD_PRECISION_MEASURED =
        1 /* by building the tables, or a smaller level's in their place, and counting their memory */
} osd_precision;

typedef struct osd_refiner_cost {
    uint32_t struct_size;
    uint32_t reserved;
    uint64_t peak_bytes; /* of the host's memory in a run, beyond what the context holds now */
    uint64_t kept_bytes; /* the part of it that stays afterwards */
    /* The result's counts and attributes, for osd_file_forecast; its arrays must not be read. It lasts until the next
     * call. */
    const osd_mesh_desc *outline;
} osd_refiner_cost;

/** Works out what a run would take. It refuses what that refuses, except for want of memory, and drops any earlier
 * result. */
OSD_API osd_status osd_refiner_forecast(osd_refiner *refiner, const osd_mesh *cage, osd_precision precision,
                                        osd_refiner_cost *out, osd_error *error);

#ifdef __cplusplus
}
#endif
#endif
