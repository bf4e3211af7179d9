if(NOT CLHONE_BUILD_CBLAS)
  return()
endif()

clhone_add_tests(interface_tests clhone_static clhone_test_device)
if(CMAKE_Fortran_COMPILER)
  add_library(fortran_calls SHARED application/fortran_calls.f90)
  target_link_libraries(fortran_calls PRIVATE clhone::fortran)
  set_target_properties(fortran_calls PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  add_dependencies(interface_tests fortran_calls)
endif()

add_executable(interface_application application/application.cpp)
target_include_directories(interface_application PRIVATE ${PROJECT_SOURCE_DIR}/src/include ${OpenCL_INCLUDE_DIRS})
target_link_libraries(interface_application PRIVATE ${CMAKE_DL_LIBS})
add_library(aborting_blas MODULE application/aborting_blas.c)

target_sources(interface_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/cblas/host_routines.cpp)
target_link_libraries(interface_tests PRIVATE clhone_tuner)
add_dependencies(interface_tests clhone clhone_cblas clhone_cli interface_application aborting_blas)

foreach(type s d c z)
  add_test(NAME Netlib.${type} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/netlib_test.sh ${PROJECT_BINARY_DIR} ${type}
                                       $<IF:$<STREQUAL:${type},s>,usual,plain>)
  set_tests_properties(Netlib.${type} PROPERTIES LABELS package TIMEOUT 600 SKIP_RETURN_CODE 77 COST 100)
endforeach()
