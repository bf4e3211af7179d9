// Counts through operator new, which clhone uses and drivers, with their malloc or a C++ library of their own, do not.

#include <cstdlib>
#include <new>

#include "tests/runtime/fixtures.hpp"

namespace {
thread_local std::size_t allocations_of_thread = 0;
}

void* operator new(std::size_t bytes, const std::nothrow_t& /*unused*/) noexcept {
  ++allocations_of_thread;
  return std::malloc(std::max<std::size_t>(bytes, 1));
}
void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*unused*/) noexcept { std::free(memory); }

namespace clhone::test {
namespace {

using WarmCall = WithRuntime<OnDevice>;

TEST_F(WarmCall, AllocatesNothingWholeOrSplit) {
  if (device.info.setting.platform != "Portable Computing Language") {
    GTEST_SKIP() << "only PoCL is known to enqueue without operator new";
  }
  const Product product(context, {.m = 2, .n = 64, .k = 1100});
  for (const Options& options : {Options{}, finest_split()}) {
    Runtime runtime = start(options);
    const auto allocations_of_call = [&] {
      const std::size_t before = allocations_of_thread;
      cl::Event done;
      runtime.gemm(queue(), product.call, {}, &done());
      const std::size_t made = allocations_of_thread - before;
      done.wait();
      return made;
    };
    EXPECT_GT(allocations_of_call(), 0);
    EXPECT_EQ(allocations_of_call(), 0);
  }
}

}  // namespace
}  // namespace clhone::test
