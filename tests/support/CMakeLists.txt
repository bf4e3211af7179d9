clhone_sources(sources .)
add_library(clhone_test_support STATIC ${sources})
target_include_directories(clhone_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(clhone_test_support PUBLIC GTest::gtest)
target_compile_options(clhone_test_support PRIVATE -O0)
add_dependencies(clhone_test_support clhone_test_layer)

add_subdirectory(device)
