if(NOT CLHONE_INSTALL OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

file(GLOB scripts CONFIGURE_DEPENDS *_test.sh)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/(.*)_test.sh" "Package.\\1" name ${script})
  add_test(NAME ${name} COMMAND ${script} ${PROJECT_BINARY_DIR})
  # They are among the longest, so they start first.
  set_tests_properties(${name} PROPERTIES LABELS package TIMEOUT 600 SKIP_RETURN_CODE 77 COST 100
                                          ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endforeach()
