#include "vulkan/memory.h"

#include "vulkan/queue.h"

#include <inttypes.h>
#include <string.h>

/* Arrays start on a multiple of a GPU's cache line. The alarm has the staging buffer's first. */
enum { LINE_BYTES = 256, STAGING_BYTES = 4 << 20 };

static uint64_t whole_lines(uint64_t bytes) { return (bytes + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES; }

/* Vulkan lists the types so that the first with some properties is the plainest. OSD_NONE if there is none. */
static uint32_t memory_type(const osd_vulkan *v, uint32_t allowed, VkMemoryPropertyFlags wanted) {
    for (uint32_t i = 0; i < v->memory_types.memoryTypeCount; ++i)
        if ((allowed >> i & 1) != 0 && (v->memory_types.memoryTypes[i].propertyFlags & wanted) == wanted) return i;
    return OSD_NONE;
}

/* Every device has a type with `needed` for every buffer. */
static VkResult bind_memory(const osd_vulkan *v, VkMemoryPropertyFlags needed, VkMemoryPropertyFlags better,
                            osd_vulkan_memory *m) {
    VkDevice device = v->handles.device;
    VkMemoryRequirements needs;
    v->api.GetBufferMemoryRequirements(device, m->buffer, &needs);
    const uint32_t best = memory_type(v, needs.memoryTypeBits, needed | better);
    const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size,
                                       best != OSD_NONE ? best : memory_type(v, needs.memoryTypeBits, needed)};
    if (needs.size > v->memory_types.memoryHeaps[v->memory_types.memoryTypes[info.memoryTypeIndex].heapIndex].size)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    const VkResult result = v->api.AllocateMemory(device, &info, NULL, &memory);
    if (result != VK_SUCCESS) return result;
    m->memory = memory;
    return v->api.BindBufferMemory(device, m->buffer, memory, 0);
}

static osd_status allocate(osd_vulkan *v, uint64_t size_bytes, VkMemoryPropertyFlags needed,
                           VkMemoryPropertyFlags better, osd_vulkan_memory *out, osd_error *error) {
    *out = (osd_vulkan_memory){0};
    if (size_bytes > v->most_allocation_bytes)
        return OSD_FAIL(error, OSD_ERROR_LIMIT, "%s cannot make a buffer of %" PRIu64 " bytes; its limit is %" PRIu64,
                        v->properties.deviceName, size_bytes, v->most_allocation_bytes);
    const VkBufferCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = whole_lines(size_bytes), /* shaders load whole words and quads */
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT};
    osd_vulkan_memory made = {0};
    OSD_TRY(
        osd_vulkan_check(v->api.CreateBuffer(v->handles.device, &info, NULL, &made.buffer), "make a buffer", error));
    const osd_status status = osd_vulkan_check(bind_memory(v, needed, better, &made), "allocate a buffer", error);
    if (status != OSD_OK) {
        osd_vulkan_free(v, &made);
        return status;
    }
    const VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, made.buffer};
    made.address = v->api.GetBufferDeviceAddress(v->handles.device, &address);
    v->held_bytes += made.size_bytes = size_bytes;
    *out = made;
    return OSD_OK;
}

osd_status osd_vulkan_allocate(osd_vulkan *v, uint64_t size_bytes, osd_vulkan_memory *out, osd_error *error) {
    return allocate(v, size_bytes, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, out, error);
}

void osd_vulkan_free(osd_vulkan *v, const osd_vulkan_memory *memory) {
    v->api.DestroyBuffer(v->handles.device, memory->buffer, NULL);
    v->api.FreeMemory(v->handles.device, memory->memory, NULL);
    v->held_bytes -= memory->size_bytes;
}

uint64_t osd_vulkan_free_bytes(const osd_vulkan *v) {
    const VkMemoryType *type = &v->memory_types.memoryTypes[memory_type(v, ~0u, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)];
    const uint64_t size = v->memory_types.memoryHeaps[type->heapIndex].size;
    return size > v->held_bytes ? size - v->held_bytes : 0;
}

/* ---- Copies ---- */

osd_status osd_vulkan_staging_open(osd_vulkan *v, osd_error *error) {
    OSD_TRY(allocate(v, v->most_allocation_bytes < STAGING_BYTES ? v->most_allocation_bytes : STAGING_BYTES,
                     VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                     VK_MEMORY_PROPERTY_HOST_CACHED_BIT, &v->staging, error));
    void *mapped = NULL;
    OSD_TRY(osd_vulkan_check(v->api.MapMemory(v->handles.device, v->staging.memory, 0, VK_WHOLE_SIZE, 0, &mapped),
                             "map a buffer", error));
    v->mapped = mapped, *v->mapped = 0;
    return OSD_OK;
}

/* It follows all earlier work on the queue, which may be the host's. */
static osd_status copy(osd_vulkan *v, VkBuffer from, VkBuffer to, VkBufferCopy region, osd_error *error) {
    VkCommandBuffer commands = NULL;
    OSD_TRY(osd_vulkan_queue_commands(v, &commands, error));
    const VkMemoryBarrier before = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                                    VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
    v->api.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1,
                              &before, 0, NULL, 0, NULL);
    v->api.CmdCopyBuffer(commands, from, to, 1, &region);
    return OSD_OK;
}

/* Takes as much of `*size` as fits in the rest of the staging buffer, and gives its offset there. */
static osd_status take_staging(osd_vulkan *v, size_t *size, size_t *offset, osd_error *error) {
    const size_t room = (size_t)v->staging.size_bytes - LINE_BYTES;
    if (v->staged_bytes == room) OSD_TRY(osd_vulkan_queue_finish(v, error));
    if (*size > room - v->staged_bytes) *size = room - v->staged_bytes;
    *offset = LINE_BYTES + v->staged_bytes;
    v->staged_bytes += (size_t)whole_lines(*size);
    return OSD_OK;
}

osd_status osd_vulkan_write(osd_vulkan *v, VkBuffer buffer, uint64_t offset, const void *host, size_t size,
                            osd_error *error) {
    for (size_t done = 0, part = size, at = 0; done < size; done += part, part = size - done) {
        OSD_TRY(take_staging(v, &part, &at, error));
        memcpy((char *)v->mapped + at, (const char *)host + done, part);
        OSD_TRY(copy(v, v->staging.buffer, buffer, (VkBufferCopy){at, offset + done, part}, error));
    }
    return OSD_OK;
}

osd_status osd_vulkan_read(osd_vulkan *v, VkBuffer buffer, uint64_t offset, void *host, size_t size, osd_error *error) {
    for (size_t done = 0, part = size, at = 0; done < size; done += part, part = size - done) {
        OSD_TRY(take_staging(v, &part, &at, error));
        OSD_TRY(copy(v, buffer, v->staging.buffer, (VkBufferCopy){offset + done, at, part}, error));
        OSD_TRY(osd_vulkan_queue_finish(v, error));
        memcpy((char *)host + done, (const char *)v->mapped + at, part);
    }
    return OSD_OK;
}

/* ---- Tables ---- */

void osd_vulkan_tables_add(osd_vulkan_tables *tables, void *pointer, const void *host, uint64_t size_bytes) {
    const osd_vulkan_array array = {pointer, host, .size_bytes = size_bytes};
    if (!OSD_PUSH(tables->pool, tables->arrays, array)) tables->ran_out = true;
}

/* Each allocation takes the next arrays for as long as they fit. */
static osd_status place_arrays(osd_vulkan *v, osd_vulkan_tables *tables, osd_error *error) {
    osd_vulkan_array *arrays = tables->arrays.items;
    for (uint32_t i = 0; i < tables->arrays.count;) {
        uint64_t size = 0;
        do {
            arrays[i].block = tables->blocks.count, arrays[i].offset = size;
            size += whole_lines(arrays[i].size_bytes + (size == 0)); /* since no buffer may be empty */
        } while (++i < tables->arrays.count && size + arrays[i].size_bytes <= v->most_allocation_bytes);
        if (!OSD_RESERVE(tables->pool, tables->blocks, 1u)) return OSD_NO_MEMORY(error);
        OSD_TRY(osd_vulkan_allocate(v, size, &tables->blocks.items[tables->blocks.count], error));
        ++tables->blocks.count;
    }
    return OSD_OK;
}

osd_status osd_vulkan_tables_upload(osd_vulkan *v, osd_vulkan_tables *tables, osd_error *error) {
    _Static_assert(sizeof(void *) == sizeof(VkDeviceAddress), "the shaders read the tables' pointers as addresses");
    if (tables->ran_out) return OSD_NO_MEMORY(error);
    OSD_TRY(place_arrays(v, tables, error));
    const osd_vulkan_array *arrays = tables->arrays.items, *end = arrays + tables->arrays.count;
    for (const osd_vulkan_array *a = arrays; a < end; ++a) {
        const VkDeviceAddress address = tables->blocks.items[a->block].address + a->offset;
        memcpy(a->pointer, &address, sizeof address);
    }
    for (const osd_vulkan_array *a = arrays; a < end; ++a)
        if (a->host != NULL)
            OSD_TRY(osd_vulkan_write(v, tables->blocks.items[a->block].buffer, a->offset, a->host,
                                     (size_t)a->size_bytes, error));
    return osd_vulkan_queue_finish(v, error);
}

void osd_vulkan_tables_free(osd_vulkan *v, const osd_vulkan_tables *tables) {
    osd_vulkan_queue_finish(v, NULL);
    for (uint32_t i = 0; i < tables->blocks.count; ++i) osd_vulkan_free(v, &tables->blocks.items[i]);
}
