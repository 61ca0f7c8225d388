#include "vulkan/dispatch.h"

#include "vulkan/tuning.h"

#include <string.h>

osd_status osd_vulkan_pipelines_open(osd_vulkan *v, osd_error *error) {
    const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, OSD_PUSH_BYTES};
    const VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .pushConstantRangeCount = 1,
                                             .pPushConstantRanges = &range};
    VkPipelineLayout layout = VK_NULL_HANDLE;
    OSD_TRY(osd_vulkan_check(v->api.CreatePipelineLayout(v->handles.device, &info, NULL, &layout), "load the shaders",
                             error));
    v->layout = layout;
    return OSD_OK;
}

void osd_vulkan_pipelines_close(osd_vulkan *v) {
    for (uint32_t i = 0; i < v->pipelines.count; ++i)
        v->api.DestroyPipeline(v->handles.device, v->pipelines.items[i].pipeline, NULL);
    v->api.DestroyPipelineLayout(v->handles.device, v->layout, NULL);
}

uint32_t osd_vulkan_threads(const osd_vulkan *v, uint32_t wanted) {
    const VkPhysicalDeviceLimits *limits = &v->properties.limits;
    return osd_min(wanted, osd_min(limits->maxComputeWorkGroupInvocations, limits->maxComputeWorkGroupSize[0]));
}

static VkResult compile(const osd_vulkan *v, const osd_vulkan_variant *variant, VkPipeline *out) {
    uint32_t constants[2 + OSD_VULKAN_SETTINGS] = {variant->threads, v->cuts_loops};
    memcpy(constants + 2, variant->settings, sizeof variant->settings);
    VkSpecializationMapEntry entries[OSD_COUNT_OF(constants)];
    for (uint32_t i = 0; i < OSD_COUNT_OF(constants); ++i)
        entries[i] = (VkSpecializationMapEntry){i, i * (uint32_t)sizeof *constants, sizeof *constants};
    const VkSpecializationInfo settings = {OSD_COUNT_OF(constants), entries, sizeof constants, constants};
    const VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = variant->shader->size_bytes, .pCode = variant->shader->words};
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main",
                                                  .pSpecializationInfo = &settings},
                                        .layout = v->layout};
    VkResult result = v->api.CreateShaderModule(v->handles.device, &code, NULL, &info.stage.module);
    if (result != VK_SUCCESS) return result;
    result = v->api.CreateComputePipelines(v->handles.device, VK_NULL_HANDLE, 1, &info, NULL, out);
    v->api.DestroyShaderModule(v->handles.device, info.stage.module, NULL);
    return result;
}

osd_status osd_vulkan_kernel_of(osd_vulkan *v, osd_vulkan_variant variant, osd_vulkan_kernel *out, osd_error *error) {
    uint32_t i = 0;
    while (i < v->pipelines.count && memcmp(&v->pipelines.items[i].variant, &variant, sizeof variant) != 0) ++i;
    if (i == v->pipelines.count) {
        if (!OSD_RESERVE(&v->pool, v->pipelines, 1u)) return OSD_NO_MEMORY(error);
        OSD_TRY(osd_vulkan_check(compile(v, &variant, &v->pipelines.items[i].pipeline), "compile a shader", error));
        v->pipelines.items[v->pipelines.count++].variant = variant;
    }
    *out = (osd_vulkan_kernel){v->pipelines.items[i].pipeline, variant.threads};
    return OSD_OK;
}

osd_status osd_vulkan_rows_kernel(osd_vulkan *v, osd_rows_kind kind, osd_vulkan_kernel *out, osd_error *error) {
    const osd_vulkan_variant variant = {&osd_rows_spirv, osd_vulkan_threads(v, OSD_ROW_THREADS), .settings = {kind}};
    return osd_vulkan_kernel_of(v, variant, out, error);
}

/* ---- Recording ---- */

void osd_record_dispatch(osd_recorder *r, osd_vulkan_kernel kernel, osd_launch *job, size_t job_bytes,
                         uint32_t groups_x, uint32_t groups_y) {
    const osd_vulkan *v = r->vulkan;
    const uint32_t *most = v->properties.limits.maxComputeWorkGroupCount;
    OSD_ASSERT(job_bytes <= OSD_PUSH_BYTES && kernel.pipeline != VK_NULL_HANDLE);
    if (groups_x == 0 || groups_y == 0) return;
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                                     VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    if (!r->is_ordered)
        v->api.CmdPipelineBarrier(r->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                  VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
    r->is_ordered = true;
    v->api.CmdBindPipeline(r->commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.pipeline);
    for (uint32_t y = 0, height = 0; y < groups_y; y += height)
        for (uint32_t x = 0, width = 0; x < groups_x; x += width) {
            width = osd_min(groups_x - x, most[0]), height = osd_min(groups_y - y, most[1]);
            *job = (osd_launch){(uint32_t *)(uintptr_t)v->staging.address, {x, y}}; // NOLINT(performance-no-int-to-ptr)
            v->api.CmdPushConstants(r->commands, v->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, (uint32_t)job_bytes, job);
            v->api.CmdDispatch(r->commands, width, height, 1);
        }
}

void osd_record_rows(osd_recorder *r, osd_vulkan_kernel kernel, osd_rows_job job, uint32_t width) {
    job.span = osd_min(width, OSD_ROW_SPAN);
    osd_record_dispatch(r, kernel, &job.launch, sizeof job,
                        osd_divide_up(job.end - job.begin, kernel.threads / job.span), osd_divide_up(width, job.span));
}
