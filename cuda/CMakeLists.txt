if(OSIER_HAS_CUDA)
    add_library(osier_cuda OBJECT
        buffer.c device.c evaluator.c indices.c launchers.c sampler.c
        gradient_kernels.cu leap_kernel.cu level_kernels.cu list_kernels.cu normal_kernel.cu sample_kernels.cu
        shallow_kernel.cu stable_kernel.cu)
    target_link_libraries(osier_cuda PRIVATE CUDA::cudart_static)
else()
    add_library(osier_cuda OBJECT absent.c)
    target_compile_options(osier_cuda PRIVATE -Wno-unused-parameter)
endif()
target_link_libraries(osier_cuda PRIVATE osier_core)
