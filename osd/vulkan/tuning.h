/* The shapes of workgroups, chosen on an H100. A device's limits may lower them. */
#ifndef OSD_VULKAN_TUNING_H
#define OSD_VULKAN_TUNING_H

enum {
    OSD_ROW_THREADS = 128,
    OSD_ROW_SPAN = 16, /* the most floats of one row that a workgroup takes */
    OSD_STENCIL_THREADS = 32,
    OSD_STENCIL_BATCH = 16,
    OSD_PREFETCH_THREADS = 256,
    OSD_PREFETCH_BYTES = 4 << 20,
    OSD_SHALLOW_THREADS = 128,
    OSD_SHALLOW_POINTS = 4,
    OSD_DIRECT_THREADS = 256,
    OSD_PLAIN_POINTS = 8,
    OSD_LINE_THREADS = 256,
    OSD_TANGENT_POINTS = 3,

    OSD_TESS_THREADS = 128,
    OSD_TESS_COUNT_THREADS = 1024,  /* of the one workgroup that adds up all the counts */
    OSD_TESS_ROOM_BYTES = 16 << 20, /* which bounds the workgroups that evaluate the surface */
    OSD_TESS_LEAST_GROUPS = 128,    /* of those, for a cage with fewer patches */
    OSD_TESS_MOST_GROUPS = 8192     /* that write triangles */
};

#endif
