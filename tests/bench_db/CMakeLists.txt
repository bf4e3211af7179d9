if(CLHONE_BUILD_BENCHMARKS)
  add_executable(bench_database bench_database.cpp)
  target_link_libraries(bench_database PRIVATE clhone_db fmt::fmt)
endif()
