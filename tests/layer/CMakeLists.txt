clhone_sources(sources .)
add_library(clhone_test_layer MODULE ${sources})
# It reaches the driver through the table that the loader hands it, so it does not link the loader.
target_include_directories(clhone_test_layer PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(clhone_test_layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(clhone_test_layer PRIVATE Threads::Threads)
