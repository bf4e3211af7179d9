clhone_add_tests(search_tests clhone_search)
target_link_libraries(search_tests PRIVATE ZLIB::ZLIB)
