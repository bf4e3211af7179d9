# It runs for ten minutes, so it is no test of CTest's.
add_executable(soak soak.cpp)
target_link_libraries(soak PRIVATE clhone_static clhone_test_device)
target_compile_options(soak PRIVATE -O0)
add_dependencies(soak clhone_cli)
