# What the viewer and the benchmark share with `osier`.
add_library(osier_options STATIC files.c frames.c help.c layer.c meter.c options.c output.c subdivide.c tools.c values.c)
target_include_directories(osier_options PUBLIC .)
target_link_libraries(osier_options PUBLIC osier_fit_static osier_texture_static)

add_executable(osier main.c align.c bake.c compress.c fit.c info.c tables.c)
target_link_libraries(osier PRIVATE osier_options)
osier_install_program(osier)
