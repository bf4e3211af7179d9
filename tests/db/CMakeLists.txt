find_package(SQLiteCpp REQUIRED)

clhone_add_tests(db_tests clhone_db SQLiteCpp SQLite::SQLite3)
target_compile_definitions(db_tests PRIVATE CLHONE_DB_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
