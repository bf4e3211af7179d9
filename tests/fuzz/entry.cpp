#include <cstdint>

#include "clhone/error.hpp"
#include "tests/fuzz/readers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    clhone::test::CLHONE_FEED({reinterpret_cast<const char*>(data), size});
  } catch (const clhone::Error&) {
    // The right answer to bad input.
  }
  return 0;
}
