add_library(runtime_test_plugin MODULE application/plugin.cpp)
target_link_libraries(runtime_test_plugin PRIVATE clhone)

add_executable(runtime_test_host application/host.cpp)
target_compile_definitions(runtime_test_host PRIVATE CLHONE_SONAME="$<TARGET_SONAME_FILE_NAME:clhone>")
target_link_libraries(runtime_test_host PRIVATE ${CMAKE_DL_LIBS})

clhone_add_tests(runtime_tests clhone clhone_test_device SQLite::SQLite3)
add_dependencies(runtime_tests runtime_test_host runtime_test_plugin)
set_target_properties(runtime_tests runtime_test_plugin PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
