clhone_sources(sources .)
add_library(clhone_expression STATIC ${sources})
target_include_directories(clhone_expression PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src/include)
target_link_libraries(clhone_expression PUBLIC fmt::fmt)
