cmake_minimum_required(VERSION 3.25)
project(clhone_example LANGUAGES CXX)

set(CLHONE_GIT_URL "" CACHE STRING "Build clhone from this repository, rather than use an installed one")
set(CLHONE_GIT_TAG main CACHE STRING "The commit, tag or branch to build")

if(CLHONE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(clhone GIT_REPOSITORY ${CLHONE_GIT_URL} GIT_TAG ${CLHONE_GIT_TAG})
  FetchContent_MakeAvailable(clhone)
elseif(NOT TARGET clhone::clhone)
  find_package(clhone 0.1 REQUIRED)
endif()

add_executable(clhone_example multiply.cpp)
target_link_libraries(clhone_example PRIVATE clhone::clhone)
