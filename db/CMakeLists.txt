find_package(SQLiteCpp REQUIRED)

clhone_sources(sources .)
add_library(clhone_db STATIC ${sources})
target_include_directories(clhone_db PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(clhone_db PRIVATE SQLiteCpp SQLite::SQLite3 fmt::fmt)
