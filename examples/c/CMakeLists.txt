cmake_minimum_required(VERSION 3.25)
project(clhone_c_example LANGUAGES C)

if(NOT TARGET clhone::clhone)
  find_package(clhone 0.1 REQUIRED)
endif()

add_executable(clhone_c_example multiply.c)
target_link_libraries(clhone_c_example PRIVATE clhone::clhone)
