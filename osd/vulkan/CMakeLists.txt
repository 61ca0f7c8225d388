if(OSIER_VULKAN)
    if(NOT CMAKE_CROSSCOMPILING) # a cross build is told where the headers are
        find_path(Vulkan_INCLUDE_DIR vulkan/vulkan_core.h HINTS ENV VULKAN_SDK PATH_SUFFIXES include)
    endif()
    find_program(Vulkan_GLSLANG_VALIDATOR_EXECUTABLE glslangValidator HINTS ENV VULKAN_SDK PATH_SUFFIXES bin)
    find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
endif()
if(NOT (OSIER_VULKAN AND Vulkan_INCLUDE_DIR AND Vulkan_GLSLANG_VALIDATOR_EXECUTABLE AND Python3_FOUND))
    if(OSIER_VULKAN)
        message(STATUS "Osier: Vulkan's headers, glslangValidator or Python is missing, so that backend is left out")
    endif()
    add_library(osier_vulkan OBJECT absent.c)
    target_compile_options(osier_vulkan PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-Wno-unused-parameter>)
    target_link_libraries(osier_vulkan PRIVATE osier_common)
    return()
endif()

set(OSIER_HAS_VULKAN ON PARENT_SCOPE)
add_library(osier_vulkan OBJECT api.c backend.c dispatch.c evaluator.c indices.c instance.c memory.c open.c queue.c
    tessellate.c $<IF:$<BOOL:${WIN32}>,windows,posix>/loader.c)
target_include_directories(osier_vulkan SYSTEM PRIVATE ${Vulkan_INCLUDE_DIR})
target_link_libraries(osier_vulkan PRIVATE osier_common)

file(GLOB shader_inputs CONFIGURE_DEPENDS translate/*.py shaders/*.glsl shaders/*.h ../kernels/*.h ../base/common.h
    ../base/frame.h ../base/vec.h ../include/osd/*.h)

# Embeds osd_NAME_spirv. Further arguments are macros.
function(osier_shader name source)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    add_custom_command(OUTPUT ${output}
        COMMAND Python3::Interpreter -B -m translate ${Vulkan_GLSLANG_VALIDATOR_EXECUTABLE} shaders/${source} ${output} ${ARGN}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} DEPENDS shaders/${source} ${shader_inputs} VERBATIM)
    target_sources(osier_vulkan PRIVATE ${output})
endfunction()

osier_shader(rows rows.comp)
osier_shader(stencils stencils.comp)
osier_shader(prefetch prefetch.comp)
osier_shader(leap leap.comp)
foreach(pass note unfold probe probe_in_room count vertices triangles)
    string(TOUPPER ${pass} macro)
    osier_shader(${pass} tessellate.comp ${macro})
endforeach()
