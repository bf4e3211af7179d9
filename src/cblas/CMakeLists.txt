# It holds the runtime itself, so that LD_PRELOAD needs one file and no search path.
clhone_sources(sources .)
add_library(clhone_cblas SHARED ${sources})
add_library(clhone::cblas ALIAS clhone_cblas)
target_include_directories(clhone_cblas PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/include>)
target_link_libraries(clhone_cblas PRIVATE clhone_static ${CMAKE_DL_LIBS})
set_target_properties(clhone_cblas PROPERTIES EXPORT_NAME cblas VERSION ${PROJECT_VERSION}
                                              SOVERSION ${PROJECT_VERSION_MAJOR})
# Its runtime lasts as long as the process, so dlclose must leave it loaded.
target_link_options(clhone_cblas PRIVATE LINKER:--no-undefined LINKER:-z,nodelete
                                         LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
