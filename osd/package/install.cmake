# What `cmake --install`, CPack and the Python wheel hold.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# A program prints its own manual page and completion, so they cannot fall behind its flags.
function(osier_install_program name)
    if(NOT OSIER_INSTALL)
        return()
    endif()
    install(TARGETS ${name})
    if(NOT CMAKE_CROSSCOMPILING AND NOT OSIER_SANITIZE)
        add_custom_command(TARGET ${name} POST_BUILD
            COMMAND $<TARGET_FILE:${name}> --man > ${name}.1
            COMMAND $<TARGET_FILE:${name}> --completion > ${name}.bash)
        install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
        install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.bash RENAME ${name}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    endif()
endfunction()

if(SKBUILD) # a wheel has no symbolic links
    install(FILES $<TARGET_FILE:osier_shared> DESTINATION osier RENAME libosier${CMAKE_SHARED_LIBRARY_SUFFIX})
endif()
if(NOT OSIER_INSTALL)
    return()
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Osier)
install(TARGETS osier_shared EXPORT shared INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS osier_static EXPORT static INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(kind shared static)
    install(EXPORT ${kind} NAMESPACE Osier:: DESTINATION ${package_folder})
endforeach()
install(DIRECTORY osd/include/osd TYPE INCLUDE)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs meshes TYPE DOC PATTERN __pycache__ EXCLUDE)

configure_file(osd/package/OsierConfig.cmake.in OsierConfig.cmake @ONLY)
write_basic_package_version_file(OsierConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/OsierConfig.cmake ${PROJECT_BINARY_DIR}/OsierConfigVersion.cmake
    DESTINATION ${package_folder})

# Relative to itself, so that the archive can be unpacked anywhere.
foreach(folder LIBDIR INCLUDEDIR)
    file(RELATIVE_PATH relative_${folder} ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_${folder}})
endforeach()
if(OSIER_HAS_CUDA)
    set(private_libraries -lcudart_static -ldl -lrt)
endif()
list(TRANSFORM system_libraries PREPEND -l OUTPUT_VARIABLE system_flags)
string(JOIN " " private_libraries ${private_libraries} ${system_flags})
configure_file(osd/package/osier.pc.in osier.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/osier.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME osier)
set(CPACK_PACKAGE_VENDOR Osier)
set(CPACK_PACKAGE_CONTACT "The Osier project" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION "The library, its headers and its programs.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
include(CPack)
