add_subdirectory(search)

clhone_sources(sources space measure workers tune report export init)
add_library(clhone_tuner STATIC ${sources})
target_link_libraries(clhone_tuner PUBLIC clhone_static clhone_search
                                   PRIVATE Boost::filesystem nlohmann_json::nlohmann_json)

clhone_sources(sources cli)
add_executable(clhone_cli ${sources})
set_target_properties(clhone_cli PROPERTIES OUTPUT_NAME clhone)
target_compile_definitions(clhone_cli PRIVATE CLHONE_VERSION="${PROJECT_VERSION}")
target_link_libraries(clhone_cli PRIVATE clhone_tuner CLI11::CLI11 nlohmann_json::nlohmann_json)
