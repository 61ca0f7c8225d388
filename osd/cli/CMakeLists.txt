add_library(osier_options OBJECT options.c output.c)
target_include_directories(osier_options PUBLIC .)
target_link_libraries(osier_options PUBLIC osier_static)

add_executable(osier main.c info.c layer.c subdivide.c tables.c)
target_link_libraries(osier PRIVATE osier_options)
