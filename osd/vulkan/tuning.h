/* The shapes of workgroups, chosen on an H100. A device's limits may lower them. */
#ifndef OSD_VULKAN_TUNING_H
#define OSD_VULKAN_TUNING_H

enum {
    OSD_ROW_THREADS = 128,
    OSD_ROW_SPAN = 16, /* the most floats of one row that a workgroup takes */
    OSD_STENCIL_THREADS = 64,
    OSD_STENCIL_BATCH = 8,
    OSD_SHALLOW_THREADS = 128,
    OSD_DIRECT_THREADS = 256,
    OSD_DIRECT_POINTS = 4,
    OSD_STAGED_THREADS = 256,
    OSD_TANGENT_THREADS = 288,
    OSD_TANGENT_POINTS = 2,

    OSD_TESS_THREADS = 128,
    OSD_TESS_COUNT_THREADS = 1024,  /* of the one workgroup that adds up all the counts */
    OSD_TESS_ROOM_BYTES = 16 << 20, /* which bounds the workgroups that evaluate the surface */
    OSD_TESS_LEAST_GROUPS = 128,    /* of those, for a cage with fewer patches */
    OSD_TESS_MOST_GROUPS = 8192     /* that write triangles */
};

#endif
