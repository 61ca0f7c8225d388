/* Draws a swaying cage with Vulkan alone: draw_vulkan CAGE OUT.ppm. Each frame is tessellated into the renderer's own
 * buffers and drawn indirectly, so no count returns to the host, and all the frames are in flight together. The picture
 * has them from top to bottom, coloured by their normals. The exit status is 77 if there is no Vulkan device. */
#include "renderer.h"

#include <math.h>
#include <osd/vulkan.h>
#include <stdio.h>

enum { VERTICES, INDICES, COMMAND, CAGES, PIXELS, BUFFERS };
enum { FRAMES = 4, MOST_VERTICES = 1 << 18, MOST_TRIANGLES = 1 << 19, PICTURE_BYTES = 4 * SIDE * SIDE };

/* Centres the cage in a cube of side 1.4, and bends it sideways. */
static void pose(const osd_mesh_desc *cage, int frame, float *out) {
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY}, size = 0;
    const size_t count = 3 * (size_t)cage->vertex_count;
    for (size_t i = 0; i < count; ++i) {
        low[i % 3] = fminf(low[i % 3], cage->positions[i]), high[i % 3] = fmaxf(high[i % 3], cage->positions[i]);
        size = fmaxf(size, high[i % 3] - low[i % 3]);
    }
    for (size_t i = 0; i < count; ++i) out[i] = 1.4f * (cage->positions[i] - (low[i % 3] + high[i % 3]) / 2) / size;
    for (size_t i = 0; i < count; i += 3) out[i] += 0.25f * sinf(3 * out[i + 1] + 1.5f * (float)frame);
}

static osd_status record_frame(const renderer *r, const buffer *buffers, osd_tessellator *tessellator,
                               const osd_tessellation_frame *frame, VkCommandBuffer commands, osd_error *error) {
    const VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    const VkPipelineStageFlags draw = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_VERTEX_INPUT_BIT;
    /* The last frame's draw must be done with the buffers, and this one's must wait for them. */
    record_barrier(commands, draw, 0, compute, VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
    const osd_status status = osd_vulkan_tessellator_record(tessellator, frame, commands, error);
    if (status != OSD_OK) return status;
    record_barrier(commands, compute, VK_ACCESS_SHADER_WRITE_BIT, draw,
                   VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_INDEX_READ_BIT |
                       VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT);
    record_picture_start(r, commands);
    vkCmdBindVertexBuffers(commands, 0, 1, &buffers[VERTICES].buffer, &(VkDeviceSize){0});
    vkCmdBindIndexBuffer(commands, buffers[INDICES].buffer, 0, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexedIndirect(commands, buffers[COMMAND].buffer, 0, 1, 0);
    return OSD_OK;
}

static osd_status animate(const renderer *r, const buffer *buffers, osd_device *device, const osd_mesh_desc *cage,
                          osd_tessellator *tessellator, osd_error *error) {
    uint64_t handles[BUFFERS];
    for (int i = 0; i < BUFFERS; ++i) handles[i] = osd_vulkan_buffer_handle(device, buffers[i].buffer);
    const osd_goal goal = {sizeof goal, OSD_GOAL_TOLERANCE, .amount = 0.5f / SIDE}; /* a quarter of a pixel */
    osd_tessellation_frame frame = {.struct_size = sizeof frame,
                                    .goal = &goal,
                                    .cage = {handles[CAGES], .length = 3},
                                    .vertex_capacity = MOST_VERTICES,
                                    .triangle_capacity = MOST_TRIANGLES,
                                    .positions = {handles[VERTICES], .length = 3, .stride = 6},
                                    .normals = {handles[VERTICES], .length = 3, .stride = 6, .offset = 3},
                                    .indices = {handles[INDICES], .length = 3},
                                    .counts = {handles[COMMAND], .length = sizeof(osd_tessellation_counts) / 4}};
    for (int i = 0; i < FRAMES; ++i, frame.cage.offset += 3 * (uint64_t)cage->vertex_count) {
        pose(cage, i, (float *)buffers[CAGES].mapped + frame.cage.offset); /* a frame in flight has its own cage */
        VkCommandBuffer commands = commands_begin(r);
        const osd_status status = record_frame(r, buffers, tessellator, &frame, commands, error);
        if (status != OSD_OK) return status;
        record_picture_end(r, commands, buffers[PIXELS], (size_t)i * PICTURE_BYTES);
        commands_submit(r, commands);
    }
    return OSD_OK;
}

static osd_status write_picture(osd_context *context, const char *path, const char *rgba, osd_error *error) {
    static char file[32 + FRAMES * PICTURE_BYTES];
    size_t size = (size_t)snprintf(file, 32, "P6 %d %d 255\n", SIDE, FRAMES * SIDE);
    for (int i = 0; i < FRAMES * PICTURE_BYTES; ++i)
        if (i % 4 != 3) file[size++] = rgba[i];
    return osd_file_write_bytes(context, path, file, size, error);
}

static osd_status draw(const renderer *r, osd_context *context, const osd_mesh *mesh, const char *path,
                       osd_error *error) {
    osd_mesh_desc cage = {.struct_size = sizeof cage};
    osd_mesh_describe(mesh, &cage, NULL);
    const VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkMemoryPropertyFlags seen = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const buffer buffers[BUFFERS] = {
        [VERTICES] = buffer_create(r, sizeof(float[6]) * MOST_VERTICES, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, local),
        [INDICES] = buffer_create(r, sizeof(uint32_t[3]) * MOST_TRIANGLES, VK_BUFFER_USAGE_INDEX_BUFFER_BIT, local),
        [COMMAND] = buffer_create(r, sizeof(osd_tessellation_counts), VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, local),
        [CAGES] = buffer_create(r, sizeof(float[3]) * cage.vertex_count * FRAMES, 0, seen),
        [PIXELS] = buffer_create(r, (size_t)FRAMES * PICTURE_BYTES, VK_BUFFER_USAGE_TRANSFER_DST_BIT, seen)};

    const osd_vulkan_device_desc host = {
        sizeof host, r->queue_family, vkGetInstanceProcAddr, r->instance, r->physical_device, r->device, r->queue};
    const osd_tessellator_desc creases = {sizeof creases, .split = OSD_SPLIT_CREASES};
    osd_device *device = NULL;
    osd_tessellator *tessellator = NULL;
    osd_status status = osd_vulkan_device_create(context, &host, &device, error);
    if (status == OSD_OK) status = osd_tessellator_create(device, mesh, &creases, &tessellator, error);
    if (status == OSD_OK) status = animate(r, buffers, device, &cage, tessellator, error);
    if (vkQueueWaitIdle(r->queue) != VK_SUCCESS)
        *error = (osd_error){status = OSD_ERROR_DEVICE, 0, "the device was lost"};
    if (status == OSD_OK) status = osd_device_wait(device, error); /* which says if a software device gave up */
    if (status == OSD_OK) status = write_picture(context, path, buffers[PIXELS].mapped, error);
    osd_tessellator_destroy(tessellator);
    osd_device_destroy(device);
    for (int i = 0; i < BUFFERS; ++i) buffer_destroy(r, buffers[i]);
    return status;
}

int main(int count, char **arguments) {
    if (count != 3) return fprintf(stderr, "usage: draw_vulkan CAGE OUT.ppm\n"), 2;
    renderer r;
    osd_error error;
    osd_context *context = NULL;
    osd_mesh *mesh = NULL;
    renderer_open(&r);
    osd_status status = osd_context_create(NULL, &context, &error);
    if (status == OSD_OK) status = osd_mesh_read(context, arguments[1], &mesh, &error);
    if (status == OSD_OK) status = draw(&r, context, mesh, arguments[2], &error);
    if (status != OSD_OK) fprintf(stderr, "%s\n", error.message);
    osd_mesh_destroy(mesh);
    osd_context_destroy(context);
    renderer_close(&r);
    return status != OSD_OK;
}
