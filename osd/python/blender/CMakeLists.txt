# One zip serves as an extension for Blender 4.2 and later, and as an add-on for earlier ones.
string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" platform)
string(REGEX REPLACE "x86_64|amd64" x64 platform ${platform})
string(REPLACE aarch64 arm64 platform ${platform})
string(REPLACE darwin macos platform ${platform})
configure_file(blender_manifest.toml.in blender_manifest.toml @ONLY)

file(GLOB addon CONFIGURE_DEPENDS *.py)
file(GLOB package CONFIGURE_DEPENDS ../osier/*.py)
file(GLOB usd CONFIGURE_DEPENDS ../osier/usd/*.py)
set(zip ${PROJECT_BINARY_DIR}/osier-blender.zip)
if(OSIER_GPUS STREQUAL "local") # so that it is not handed out as the add-on for every GPU
    set(zip ${PROJECT_BINARY_DIR}/osier-blender-local.zip)
endif()
add_custom_command(OUTPUT ${zip}
    COMMAND ${CMAKE_COMMAND} -E rm -rf osier_blender
    COMMAND ${CMAKE_COMMAND} -E make_directory osier_blender/osier/usd
    COMMAND ${CMAKE_COMMAND} -E copy ${addon} blender_manifest.toml osier_blender
    COMMAND ${CMAKE_COMMAND} -E copy ${package} osier_blender/osier
    COMMAND ${CMAKE_COMMAND} -E copy ${usd} osier_blender/osier/usd
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:osier_shared> osier_blender/osier/libosier${CMAKE_SHARED_LIBRARY_SUFFIX}
    COMMAND ${CMAKE_COMMAND} -E tar cf ${zip} --format=zip osier_blender
    DEPENDS osier_shared ${addon} ${package} ${usd} ${CMAKE_CURRENT_BINARY_DIR}/blender_manifest.toml)
add_custom_target(osier-blender ALL DEPENDS ${zip})
