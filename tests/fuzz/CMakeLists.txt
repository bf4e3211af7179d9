# Every build compiles the readers' harness; the preset `fuzz` links it with libFuzzer, and scripts/fuzz runs that.
add_library(clhone_fuzz_readers STATIC readers.cpp)
target_link_libraries(clhone_fuzz_readers PUBLIC clhone_core)

if(CLHONE_BUILD_FUZZERS)
  clhone_sources(init_sources ${PROJECT_SOURCE_DIR}/tuner/init)
  target_sources(clhone_fuzz_readers PRIVATE ${init_sources})
  foreach(reader expression spec problem t1 npy kernel)
    add_executable(fuzz_${reader} entry.cpp)
    target_compile_definitions(fuzz_${reader} PRIVATE CLHONE_FEED=feed_${reader})
    target_link_libraries(fuzz_${reader} PRIVATE clhone_fuzz_readers -fsanitize=fuzzer)
  endforeach()
endif()
