add_subdirectory(expression)

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/kernels/*.toml ${PROJECT_SOURCE_DIR}/kernels/*.txt
     ${PROJECT_SOURCE_DIR}/db/tuned/*.txt)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
set(embedded_source ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
add_custom_command(
  OUTPUT ${embedded_source}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}" -DOUTPUT=${embedded_source}
          -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  VERBATIM)
set_source_files_properties(${embedded_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The library's internals, which the tuner and the tests link too.
clhone_sources(sources support device spec t1 launch check lookup runtime)
add_library(clhone_core STATIC ${sources} ${embedded_source})
target_compile_definitions(clhone_core PUBLIC CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120
                                              CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_ENABLE_EXCEPTIONS)
target_link_libraries(clhone_core PUBLIC clhone_expression clhone_db OpenCL::OpenCL Threads::Threads
                                  PRIVATE spdlog::spdlog tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json
                                          ${CMAKE_DL_LIBS})

# The public interfaces, compiled once for libclhone.so and for the programs that hold them themselves.
clhone_sources(sources api host)
add_library(clhone_api OBJECT ${sources})
target_compile_definitions(clhone_api PRIVATE CLHONE_EXPORTS)
target_link_libraries(clhone_api PUBLIC clhone_core PRIVATE tomlplusplus::tomlplusplus)

add_library(clhone_static STATIC)
target_link_libraries(clhone_static PUBLIC clhone_api)

add_library(clhone SHARED)
add_library(clhone::clhone ALIAS clhone)
target_compile_features(clhone PUBLIC cxx_std_20)
target_include_directories(clhone PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(clhone PUBLIC OpenCL::OpenCL PRIVATE clhone_api)
set_target_properties(clhone PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(LINUX)
  target_link_options(clhone PRIVATE LINKER:--no-undefined
                                     LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
endif()

# A compiled Fortran module suits one compiler alone, so the target that links this one compiles it.
add_library(clhone_fortran INTERFACE)
add_library(clhone::fortran ALIAS clhone_fortran)
set_target_properties(clhone_fortran PROPERTIES EXPORT_NAME fortran)
target_sources(clhone_fortran INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include/clhone.f90>)
target_link_libraries(clhone_fortran INTERFACE clhone)

if(CLHONE_BUILD_CBLAS)
  add_subdirectory(cblas)
endif()
