find_package(PkgConfig QUIET)
find_package(OpenGL QUIET COMPONENTS OpenGL EGL)
include(CheckLanguage)
check_language(CXX)
if(PkgConfig_FOUND)
    pkg_check_modules(Viewer QUIET IMPORTED_TARGET glfw3 glew cglm imgui stb)
endif()
if(NOT Viewer_FOUND OR NOT OpenGL_EGL_FOUND OR NOT CMAKE_CXX_COMPILER)
    message(STATUS "Osier: osier-view is left out; it needs GLFW, GLEW, EGL, cglm, Dear ImGui, stb and a C++ compiler")
    return()
endif()
enable_language(CXX)
add_executable(osier-view
    actions.c adaptive.c camera.c document.c edges.c headless.c history.c images.c input.c main.c materials.c
    model.c overlay.c
    panel.cpp panel_gl.cpp relief.c render.c scan.c selection.c sequence.c shaders.c tasks.c window.c)
target_compile_definitions(osier-view PRIVATE GLEW_NO_GLU)
target_link_libraries(osier-view PRIVATE osier_app PkgConfig::Viewer OpenGL::EGL m)
osier_install_program(osier-view)
