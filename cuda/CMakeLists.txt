function(osier_cuda_objects name absent)
    if(OSIER_HAS_CUDA)
        add_library(${name} OBJECT ${ARGN})
        target_link_libraries(${name} PRIVATE CUDA::cudart_static)
    else()
        add_library(${name} OBJECT ${absent})
        target_compile_options(${name} PRIVATE -Wno-unused-parameter)
    endif()
    target_link_libraries(${name} PRIVATE osier_common)
endfunction()

osier_cuda_objects(osier_cuda absent.c
    backend.c buffer.c evaluator.c graph.c indices.c launchers.c queries.c sampler.c shared_memory.c
    gradient_kernels.cu grid_border_kernels.cu grid_face_kernel.cu
    leap_kernel.cu level_kernels.cu list_kernels.cu normal_kernel.cu probe_kernel.cu
    sample_kernels.cu shallow_kernel.cu stable_kernel.cu staged_kernel.cu
    tessellate_kernels.cu tessellate_outputs.cu)
osier_cuda_objects(osier_fit_cuda fit/absent.c
    fit/backend.c fit/icp_kernels.cu fit/order_kernels.cu fit/search_kernels.cu)
osier_cuda_objects(osier_bake_cuda bake/absent.c bake/launcher.c bake/kernels.cu)
osier_cuda_objects(osier_texture_cuda texture/absent.c texture/launchers.c texture/kernels.cu)
if(OSIER_HAS_CUDA)
    # This one file uses CUB, and is why libosier-fit needs libstdc++. Before CUDA 12.8, CUB's headers hold `throw`. It
    # also caches facts about devices in static variables, which two threads may reach at once.
    set_source_files_properties(fit/order_kernels.cu PROPERTIES
        COMPILE_OPTIONS -Xcompiler=-fexceptions,-fthreadsafe-statics)
    # The copies of a vertex are evaluated in different places, and must get the same bits.
    set_source_files_properties(tessellate_outputs.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
    set_source_files_properties(probe_kernel.cu PROPERTIES COMPILE_OPTIONS --use_fast_math)
    target_sources(osier_common PRIVATE device.c)
    target_link_libraries(osier_common PRIVATE CUDA::cudart_static)
endif()
