# The package is laid out in python/ of the build folder, from where it can be imported.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/clhone)
clhone_sources(sources binding)
nanobind_add_module(clhone_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(clhone_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(clhone_python PRIVATE CLHONE_VERSION="${PROJECT_VERSION}")
target_link_libraries(clhone_python PRIVATE clhone_static)
if(LINUX)
  # Keeps its own copy of clhone, whatever other one the process has loaded.
  target_link_options(clhone_python PRIVATE LINKER:-Bsymbolic)
endif()
# nanobind's own sources are not held to this project's warnings and linters.
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF COMPILE_WARNING_AS_ERROR OFF)
target_compile_options(nanobind-static PRIVATE -w)

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/clhone clhone/*.py clhone/*.pyi clhone/py.typed)
foreach(file IN LISTS files)
  configure_file(clhone/${file} ${package}/${file} COPYONLY)
endforeach()
add_custom_target(clhone_python_package ALL COMMAND ${CMAKE_COMMAND} -E make_directory ${package}/bin
                  COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:clhone_cli> ${package}/bin)
add_dependencies(clhone_python_package clhone_python clhone_cli)

if(SKBUILD)
  install(TARGETS clhone_python LIBRARY DESTINATION clhone)
  install(TARGETS clhone_cli RUNTIME DESTINATION clhone/bin)
endif()

if(CLHONE_BUILD_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/test_*.py)
  foreach(test IN LISTS tests)
    cmake_path(GET test STEM name)
    add_test(NAME python.${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider ${test})
    set_tests_properties(python.${name} PROPERTIES ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR} TIMEOUT 300)
  endforeach()
endif()
