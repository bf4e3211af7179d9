// Outputs that share elements with an input or with each other, and those that only interleave.

#include <random>
#include <set>

#include "clhone/host.hpp"
#include "src/host/block.hpp"
#include "src/runtime/offset_lists.hpp"
#include "tests/support/device/messages.hpp"
#include "tests/support/device/on_device.hpp"

namespace clhone::test {
namespace {

std::set<const std::byte*> bytes_of(const HostBlock& block) {
  std::set<const std::byte*> bytes;
  for (std::int64_t matrix = 0; matrix < block.matrices; ++matrix) {
    const std::int64_t place =
        block.places.empty() ? matrix * block.matrix_stride : block.places[static_cast<std::size_t>(matrix)];
    for (std::int64_t line = 0; line < block.lines; ++line) {
      const std::byte* start = block.first + (place + line * block.line_stride) * block.element_bytes;
      for (std::int64_t i = 0; i < block.length * block.element_bytes; ++i) bytes.insert(start + i);
    }
  }
  return bytes;
}

bool share_a_byte(const HostBlock& one, const HostBlock& other) {
  std::set<const std::byte*> both = bytes_of(one);
  return !std::ranges::all_of(bytes_of(other), [&](const std::byte* byte) { return both.insert(byte).second; });
}

class RandomBlocks : public testing::Test {
 protected:
  std::int64_t below(std::int64_t end) { return static_cast<std::int64_t>(random_()) % end; }

  std::array<std::byte, 1024> memory{};

 private:
  std::minstd_rand random_{1};
};

TEST_F(RandomBlocks, OverlapJustWhereTheyShareAByte) {
  for (int round = 0; round < 5000; ++round) {
    const std::array places{below(60), below(60), below(60)};
    std::array<HostBlock, 2> blocks;
    for (HostBlock& block : blocks) {
      block = {memory.data() + 200 + below(60), 2, 1 + below(3), 1 + below(4), 1 + below(3), below(25) - 12, below(30)};
      if (below(3) == 0) block.places = std::span(places).last(static_cast<std::size_t>(block.matrices));
    }
    ASSERT_EQ(blocks[0].overlaps(blocks[1]), share_a_byte(blocks[0], blocks[1])) << round;
  }
}

TEST_F(RandomBlocks, ListedWithGapsCollideJustWhereTheyShareAnElement) {
  for (int round = 0; round < 5000; ++round) {
    const std::array places{below(90), below(90), below(90), below(90)};
    const std::int64_t length = 1 + below(3);
    const HostBlock all{memory.data(), 1, length, 2 + below(4), 4, length + 1 + below(12), 0, places};
    const OffsetLists lists(
        {.m = all.lines, .n = length, .c = {.leading_dimension = all.line_stride, .batch_offsets = places}});
    ASSERT_EQ(lists.colliding_outputs.has_value(), std::ssize(bytes_of(all)) < all.packed_bytes()) << round;
  }
}

using Overlap = OnDevice;

TEST_F(Overlap, WithAnInputIsRefusedButInterleavingIsNot) {
  HostRuntime host(context(), device.handle());
  std::vector<float> both(32, 1);
  const cl::Buffer buffer(context, CL_MEM_COPY_HOST_PTR, both.size() * sizeof(float), both.data());
  Gemm call{.m = 4, .n = 4, .k = 4, .a = {nullptr, 8}, .b = {nullptr, 8}, .c = {nullptr, 8, 3}};
  const auto on_host = [&] { host.gemm(call, both.data(), both.data(), both.data()); };
  EXPECT_THAT(error_of(on_host), Mentions("output c overlaps the input a"));
  EXPECT_THAT(error_of([&] {
                host.gemv({.m = 2, .n = 2, .y = {nullptr, -2}}, &both[8], &both[2], both.data());
              }),
              Mentions("output y overlaps the input x"));
  call.c.offset = 4;
  on_host();
  EXPECT_EQ(std::ranges::count(both, 4), 16);

  const auto on_device = [&] { host.runtime().gemm(queue(), call); };
  call.a.buffer = call.b.buffer = call.c.buffer = buffer();
  on_device();
  queue.finish();
  call.a = {buffer()};
  call.b = {.buffer = buffer(), .offset = 1};
  call.c = {.buffer = buffer(), .offset = 16};
  EXPECT_THAT(error_of(on_device), Mentions("output c overlaps the input b"));
}

TEST_F(Overlap, OfListedOutputsDependsOnTheirShape) {
  Runtime runtime(context(), device.handle());
  const cl::Buffer input(context, CL_MEM_READ_WRITE, 256);
  const cl::Buffer output(context, CL_MEM_READ_WRITE, 256);
  const std::array<std::int64_t, 2> offsets{0, 8};
  Gemm call{.m = 4, .n = 4, .k = 4, .a = {input()}, .b = {input()}, .c = {output(), 12, 0, {}, offsets}, .batch = 2};
  runtime.gemm(queue(), call);
  queue.finish();
  call.c.leading_dimension = 8;
  EXPECT_THAT(error_of([&] { runtime.gemm(queue(), call); }), Mentions("0 and 8", "overlap"));
}

}  // namespace
}  // namespace clhone::test
