// Benching against the host's BLAS, and over a range of sizes.
#include "clhone/error.hpp"
#include "tests/tuner/toy.hpp"
#include "tuner/measure/host_blas.hpp"
#include "tuner/measure/size_range.hpp"

namespace clhone::test {
namespace {

using HostBench = ToyTest;

TEST(SizeRanges, AreSampledFromEndToEndInEverySizeThatHoldsThem) {
  const SizeRange range = SizeRange::in("gemm:16..2048x16..2048x64").value();
  EXPECT_EQ(range.word_at(48), "gemm:48x48x64");
  EXPECT_THAT(range.samples(), SizeIs(AllOf(testing::Ge(12), testing::Le(20))));
  EXPECT_EQ(range.samples().front(), 16);
  EXPECT_EQ(range.samples().back(), 2048);
  EXPECT_THAT(SizeRange::in("gemv:1..3x8").value().samples(), ElementsAre(1, 2, 3));
  EXPECT_FALSE(SizeRange::in("../op.toml:256"));
  for (const char* word :
       {"gemv:8..4x8", "gemv:..4x8", "gemv:4..x8", "gemv:0..4x8", "gemv:1..4x1..8", "gemv:1..4..8x8"}) {
    EXPECT_THROW(SizeRange::in(word), Error) << word;
  }
}

TEST(SizeRanges, BreakEvenIsWhereTheLeadLasts) {
  std::vector<std::int64_t> sizes{1, 10, 100, 1000};
  const auto is_ahead = [](std::int64_t size) { return size == 1 || size >= 37; };
  EXPECT_EQ(break_even(sizes, is_ahead), 100);
  EXPECT_EQ(break_even(sizes, [](std::int64_t) { return true; }), 1);
  EXPECT_EQ(break_even(sizes, [](std::int64_t size) { return size < 1000; }), std::nullopt);
  while (const auto size = next_bisection(sizes, is_ahead)) sizes.insert(std::ranges::upper_bound(sizes, *size), *size);
  EXPECT_EQ(break_even(sizes, is_ahead), 37);
}

TEST_F(HostBench, SaysWhatIsMissing) {
  const auto error_with = [](const char* library) {
    return run_clhone({"bench", "gemm:8x8x8", "--host"}, {{"CLHONE_HOST_BLAS", library}}).err;
  };
  EXPECT_THAT(error_with("./absent.so"), AllOf(HasSubstr("absent.so"), HasSubstr("CLHONE_HOST_BLAS")));
  EXPECT_THAT(error_with("libm.so.6"), HasSubstr("has no cblas_sgemm"));
}

TEST_F(HostBench, TimesAndChecksTheBlasOverRanges) {
  try {
    const HostBlas installed;
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  EXPECT_THAT(run_clhone({"bench", "gemm:8x8x8,type=i32", "--host"}).err, HasSubstr("lacks the type i32"));
  const Json results = json_of(run_clhone({"bench", "gemm:5x7x9,transa=t,layout=col,batch=2..3",
                                           "gemv:8..9x5,type=c32,trans=c,incx=-2,incy=3", "--host", "--json"}));
  EXPECT_THAT(results, SizeIs(4));
  for (const Json& result : results) {
    EXPECT_EQ(result.at("correct"), true);
    for (const char* key : {"seconds", "host_seconds", "seconds_with_transfers"}) EXPECT_GT(result.at(key), 0);
    EXPECT_TRUE(result.at("break_even").contains("with_transfers"));
  }
}

}  // namespace
}  // namespace clhone::test
