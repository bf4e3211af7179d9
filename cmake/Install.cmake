# What `cmake --install` copies. Kernels and shipped results are inside the binaries, and no file names its prefix.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS clhone EXPORT clhoneTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(CLHONE_BUILD_CBLAS)
  install(TARGETS clhone_cblas EXPORT clhoneTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endif()
target_sources(clhone_fortran INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/clhone.f90>)
install(TARGETS clhone_fortran EXPORT clhoneTargets)
install(DIRECTORY src/include/ TYPE INCLUDE)
install(DIRECTORY docs/ TYPE DOC)
if(CLHONE_BUILD_TUNER)
  install(TARGETS clhone_cli)
  install(PROGRAMS scripts/slurm-tune TYPE BIN RENAME clhone-slurm-tune)
endif()

block()
  set(generated ${PROJECT_BINARY_DIR}/package)

  set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clhone)
  write_basic_package_version_file(${generated}/clhoneConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  install(EXPORT clhoneTargets NAMESPACE clhone:: DESTINATION ${config_folder})
  install(FILES cmake/clhoneConfig.cmake ${generated}/clhoneConfigVersion.cmake DESTINATION ${config_folder})

  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
             OUTPUT_VARIABLE headers_from_libraries)
  configure_file(cmake/clhone.pc.in ${generated}/clhone.pc @ONLY)
  install(FILES ${generated}/clhone.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endblock()
