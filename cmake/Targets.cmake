# Settings that every target of the project shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(NOT MSVC)
  # GCC 12 reports false overlaps inside std::string (-Wrestrict).
  add_compile_options(-Wall -Wextra -Wpedantic "$<$<COMPILE_LANGUAGE:C,CXX>:-Wshadow;-Wno-missing-field-initializers>"
                      $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
endif()
set(CMAKE_COMPILE_WARNING_AS_ERROR ${CLHONE_WARNINGS_AS_ERRORS})

# Sets `result` to the C++ sources in the given folders, relative to the current one.
function(clhone_sources result)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
