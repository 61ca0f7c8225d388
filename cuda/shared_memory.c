#include "shared_memory.h"

#include <cuda.h>

typedef struct memory_calls {
    CUresult (*granularity)(size_t *size, const CUmemAllocationProp *kind, CUmemAllocationGranularity_flags which);
    CUresult (*create)(CUmemGenericAllocationHandle *memory, size_t size, const CUmemAllocationProp *kind,
                       unsigned long long flags);
    CUresult (*release)(CUmemGenericAllocationHandle memory);
    CUresult (*reserve)(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr wanted,
                        unsigned long long flags);
    CUresult (*unreserve)(CUdeviceptr address, size_t size);
    CUresult (*map)(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle memory,
                    unsigned long long flags);
    CUresult (*unmap)(CUdeviceptr address, size_t size);
    CUresult (*set_access)(CUdeviceptr address, size_t size, const CUmemAccessDesc *access, size_t count);
    CUresult (*export_handle)(void *handle, CUmemGenericAllocationHandle memory, CUmemAllocationHandleType type,
                              unsigned long long flags);
} memory_calls;

static osd_status find_calls(memory_calls *calls, osd_error *error) {
    OSD_TRY(osd_cuda_find_call("cuMemGetAllocationGranularity", &calls->granularity, error));
    OSD_TRY(osd_cuda_find_call("cuMemCreate", &calls->create, error));
    OSD_TRY(osd_cuda_find_call("cuMemRelease", &calls->release, error));
    OSD_TRY(osd_cuda_find_call("cuMemAddressReserve", &calls->reserve, error));
    OSD_TRY(osd_cuda_find_call("cuMemAddressFree", &calls->unreserve, error));
    OSD_TRY(osd_cuda_find_call("cuMemMap", &calls->map, error));
    OSD_TRY(osd_cuda_find_call("cuMemUnmap", &calls->unmap, error));
    OSD_TRY(osd_cuda_find_call("cuMemSetAccess", &calls->set_access, error));
    return osd_cuda_find_call("cuMemExportToShareableHandle", &calls->export_handle, error);
}

/* Once it is mapped, the mapping keeps the memory, and its handle is not needed. */
static CUresult map_and_export(const memory_calls *calls, const CUmemAllocationProp *kind, CUdeviceptr address,
                               size_t size, int32_t *descriptor) {
    const CUmemAccessDesc access = {kind->location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle memory = 0;
    CUresult result = calls->create(&memory, size, kind, 0);
    if (result != CUDA_SUCCESS) return result;
    result = calls->map(address, size, 0, memory, 0);
    if (result == CUDA_SUCCESS) {
        result = calls->set_access(address, size, &access, 1);
        if (result == CUDA_SUCCESS) result = calls->export_handle(descriptor, memory, kind->requestedHandleTypes, 0);
        if (result != CUDA_SUCCESS) calls->unmap(address, size);
    }
    calls->release(memory);
    return result;
}

osd_status osd_cuda_shared_allocate(uint32_t device, size_t *size, void **data, int32_t *descriptor, osd_error *error) {
    static const char action[] = "allocate a shared buffer"; /* the driver numbers its errors as the runtime does */
    const CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                      .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = (int)device}};
    memory_calls calls;
    size_t page = 0;
    CUdeviceptr address = 0;
    OSD_TRY(find_calls(&calls, error));
    OSD_TRY(
        osd_cuda_check((cudaError_t)calls.granularity(&page, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM), action, error));
    if (*size > SIZE_MAX - page) return osd_cuda_failure(cudaErrorMemoryAllocation, action, error);
    *size = *size != 0 ? (*size + page - 1) / page * page : page;
    OSD_TRY(osd_cuda_check((cudaError_t)calls.reserve(&address, *size, 0, 0, 0), action, error));
    const CUresult result = map_and_export(&calls, &kind, address, *size, descriptor);
    if (result != CUDA_SUCCESS) calls.unreserve(address, *size);
    *data = (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): the driver's addresses are numbers
    return osd_cuda_check((cudaError_t)result, action, error);
}

cudaError_t osd_cuda_shared_free(void *data, size_t size) {
    memory_calls calls;
    if (find_calls(&calls, NULL) != OSD_OK) return cudaErrorInsufficientDriver;
    cudaDeviceSynchronize();
    const CUresult result = calls.unmap((uintptr_t)data, size);
    return (cudaError_t)(result != CUDA_SUCCESS ? result : calls.unreserve((uintptr_t)data, size));
}
