clhone_sources(sources .)
add_library(clhone_search STATIC ${sources})
target_include_directories(clhone_search PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src/include)
target_link_libraries(clhone_search PRIVATE Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB)
