/* Buffers, and copies between them and the host. The caller holds the device's monitor. */
#ifndef OSD_VULKAN_MEMORY_H
#define OSD_VULKAN_MEMORY_H

#include "vulkan/state.h"

/* Makes the staging buffer. */
osd_status osd_vulkan_staging_open(osd_vulkan *v, osd_error *error);

/* In the device's own memory. A failure leaves `out` empty. */
osd_status osd_vulkan_allocate(osd_vulkan *v, uint64_t size_bytes, osd_vulkan_memory *out, osd_error *error);
/* No command that uses it may be pending. */
void osd_vulkan_free(osd_vulkan *v, const osd_vulkan_memory *memory);
/* The size of the heap that buffers come from, less what they take. Vulkan 1.2 cannot tell what others hold. */
uint64_t osd_vulkan_free_bytes(const osd_vulkan *v);

/* A write is only in the queue when it returns, though `host` is done with. A read waits. */
osd_status osd_vulkan_write(osd_vulkan *v, VkBuffer buffer, uint64_t offset, const void *host, size_t size,
                            osd_error *error);
osd_status osd_vulkan_read(osd_vulkan *v, VkBuffer buffer, uint64_t offset, void *host, size_t size, osd_error *error);

/* ---- Tables ---- */

typedef struct osd_vulkan_array {
    void *pointer; /* to the pointer that is to become its device address */
    const void *host;
    uint64_t size_bytes;
    uint32_t block;
    uint64_t offset; /* in that */
} osd_vulkan_array;

/* Arrays that go to the device together, in as few allocations as its limit allows. It starts with only a pool. */
typedef struct osd_vulkan_tables {
    osd_pool *pool;
    OSD_LIST(osd_vulkan_array) arrays;
    OSD_LIST(osd_vulkan_memory) blocks;
    bool ran_out;
} osd_vulkan_tables;

/* `host` is NULL for scratch memory. */
void osd_vulkan_tables_add(osd_vulkan_tables *tables, void *pointer, const void *host, uint64_t size_bytes);
/* Adds an array, unless it is NULL. */
#define OSD_VULKAN_ADD(tables, pointer, count)                                                                         \
    ((pointer) != NULL                                                                                                 \
         ? osd_vulkan_tables_add(tables, (void *)&(pointer), pointer, (uint64_t)(count) * sizeof *(pointer))           \
         : (void)0)

/* Replaces every pointer, and only then copies, so one array may hold the pointers to others. It waits. */
osd_status osd_vulkan_tables_upload(osd_vulkan *v, osd_vulkan_tables *tables, osd_error *error);
/* Waits for the queue, and frees the device's memory. */
void osd_vulkan_tables_free(osd_vulkan *v, const osd_vulkan_tables *tables);

#endif
