#include "src/runtime/offset_lists.hpp"

#include <numeric>

#include "tests/runtime/fixtures.hpp"

namespace clhone::test {
namespace {

using ListedBatches = WithRuntime<OnDevice>;

TEST_F(ListedBatches, KeepTheirOwnListsWhileTheyWaitOnSeveralQueues) {
  constexpr std::int64_t calls = 3 * OffsetListCache::kKeptEntries;
  std::vector<float> numbers(calls);
  std::iota(numbers.begin(), numbers.end(), 1.0F);
  const cl::Buffer inputs(context, numbers.begin(), numbers.end(), true);
  const std::array queues{queue, make_queue()};
  std::vector<cl::Buffer> outputs;
  cl::UserEvent gate(context);
  {
    Runtime runtime = start();
    // Each list is used on both queues, then overwritten, and most are dropped from the cache before they are read.
    std::array<std::int64_t, 2> offsets{};
    for (std::int64_t call = 0; call < calls; ++call) {
      offsets = {call / 2, calls - 1 - call / 2};
      outputs.emplace_back(context, CL_MEM_READ_WRITE, 2 * sizeof(float));
      runtime.gemm(queues[call % 2](),
                   {.m = 1,
                    .n = 1,
                    .k = 1,
                    .a = {.buffer = inputs(), .batch_offsets = offsets},
                    .b = {.buffer = inputs(), .batch_stride = 0},
                    .c = {outputs.back()()},
                    .batch = 2},
                   {&gate(), 1});
    }
  }
  gate.setStatus(CL_COMPLETE);
  for (std::int64_t call = 0; call < calls; ++call) {
    EXPECT_THAT(download(queues[call % 2], outputs[call]),
                testing::ElementsAre(numbers[call / 2], numbers[calls - 1 - call / 2]));
  }
}

TEST_F(ListedBatches, AreKeptUpToALimitOfBytes) {
  OffsetListCache cache(context);
  std::vector<std::int64_t> offsets(OffsetListCache::kKeptBytes / sizeof(std::int64_t) / 2);
  const Gemm gemm{.a = {.batch_offsets = offsets}};
  const std::weak_ptr first = cache.get(gemm);
  offsets.back() = 1;
  cache.get(gemm);
  EXPECT_FALSE(first.expired());
  offsets.back() = 2;
  cache.get(gemm);
  EXPECT_TRUE(first.expired());
}

}  // namespace
}  // namespace clhone::test
