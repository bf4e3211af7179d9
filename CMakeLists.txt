cmake_minimum_required(VERSION 3.25)
project(clhone VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "OpenCL auto-tuner with a persistent tuning database")

# Inside another project, the default is the library alone.
include(CMakeDependentOption)
option(CLHONE_BUILD_TUNER "Build the clhone command" ${PROJECT_IS_TOP_LEVEL})
option(CLHONE_INSTALL "Install clhone" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(CLHONE_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL} CLHONE_BUILD_TUNER OFF)
cmake_dependent_option(CLHONE_BUILD_BENCHMARKS "Build the benchmarks" OFF CLHONE_BUILD_TUNER OFF)
cmake_dependent_option(CLHONE_BUILD_PYTHON "Build the Python package" OFF CLHONE_BUILD_TUNER OFF)
option(CLHONE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(db)
add_subdirectory(src)
if(CLHONE_BUILD_TUNER)
  add_subdirectory(tuner)
endif()

if(CLHONE_INSTALL)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/DebianPackage.cmake)
  endif()
endif()

if(CLHONE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
elseif(CLHONE_BUILD_BENCHMARKS)
  add_subdirectory(tests/bench)
  add_subdirectory(tests/bench_db)
endif()

if(CLHONE_BUILD_PYTHON)
  add_subdirectory(python)
endif()
