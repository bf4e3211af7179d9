cmake_minimum_required(VERSION 3.25)
project(clhone_fortran_example LANGUAGES C Fortran)

if(NOT TARGET clhone::fortran)
  find_package(clhone 0.1 REQUIRED)
endif()

add_executable(clhone_fortran_example batch.f90)
target_link_libraries(clhone_fortran_example PRIVATE clhone::fortran)
