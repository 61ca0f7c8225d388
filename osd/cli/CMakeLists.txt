add_executable(osier main.c align.c bake.c compress.c devices.c fit.c info.c maps.c scene.c subdivide.c survey.c tables.c
    tessellate.c tools.c)
target_link_libraries(osier PRIVATE osier_app)
# On Windows a program gets an import library and a debug file too, whose names would be those of the DLL.
set_target_properties(osier PROPERTIES ARCHIVE_OUTPUT_NAME osier-program PDB_NAME osier-program)
osier_install_program(osier)
