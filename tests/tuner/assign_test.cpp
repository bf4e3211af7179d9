#include <gmock/gmock.h>

#include <set>

#include "tuner/tune/workload.hpp"

namespace clhone {
namespace {

class Assign : public testing::Test {
 public:
  Demand demand(const std::string& word, std::optional<double> calls = {}) {
    return {parse_problem(word, catalog_), calls};
  }

  static std::vector<Assignment> share_out(const std::vector<Demand>& demands, Shard shard = {}) {
    return assign(demands, {.setting = {.device = {.compute_units = 4}}}, shard);
  }

 private:
  Catalog catalog_;
};

TEST_F(Assign, ProblemsWithoutCountsShareEvenlyInTheirOrder) {
  const auto shares = share_out({demand("gemm:8x8x8"), demand("gemm:4096x4096x4096")});
  ASSERT_EQ(shares.size(), 2U);
  EXPECT_EQ(to_string(shares[0].problem), "gemm:8x8x8");
  EXPECT_DOUBLE_EQ(shares[0].weight, shares[1].weight);
}

TEST_F(Assign, TheBudgetGoesWhereTheTimeGoesAndRareProblemsKeepSome) {
  const auto shares =
      share_out({demand("gemm:9x9x9", 1), demand("gemm:4096x4096x4096", 1), demand("gemm:512x512x512", 1e5)});
  ASSERT_EQ(shares.size(), 3U);
  EXPECT_EQ(to_string(shares[0].problem), "gemm:512x512x512");
  EXPECT_EQ(to_string(shares[2].problem), "gemm:9x9x9");
  EXPECT_GT(shares[0].weight, 0.75);
  EXPECT_GT(shares[2].weight, 0.05);
  EXPECT_NEAR(shares[0].weight + shares[1].weight + shares[2].weight, 1, 1e-9);
}

TEST_F(Assign, JoinsProblemsThatAreStoredUnderOneKey) {
  EXPECT_THAT(share_out({demand("gemm:8x9x10"), demand("gemm:8x9x10,lda=64"), demand("gemm:9x8x10,layout=col")}),
              testing::SizeIs(1));
}

TEST_F(Assign, ShardsAreDisjointAndCoverEveryProblem) {
  const std::vector<Demand> demands{demand("gemm:1x1x1"), demand("gemm:2x2x2"), demand("gemm:3x3x3")};
  for (std::size_t count = 1; count <= 10; ++count) {
    std::map<std::string, std::vector<Shard>> parts;
    for (std::size_t index = 0; index < count; ++index) {
      const auto own = share_out(demands, {index, count});
      EXPECT_FALSE(own.empty());
      for (const Assignment& assignment : own) parts[to_string(assignment.problem)].push_back(assignment.configs);
    }
    ASSERT_EQ(parts.size(), demands.size());
    for (const auto& [problem, shards] : parts) {
      for (std::size_t i = 0; i < shards.size(); ++i) {
        EXPECT_THAT(shards[i], testing::FieldsAre(i, shards.size())) << problem << " in " << count;
      }
    }
  }
}

TEST_F(Assign, ShardsMayBeNumberedFromZeroOrOne) {
  for (const int first : {0, 1}) {
    std::set<std::size_t> indices;
    for (int i = first; i < first + 3; ++i) indices.insert(parse_shard(std::to_string(i) + "/3").index);
    EXPECT_THAT(indices, testing::ElementsAre(0, 1, 2));
  }
}

}  // namespace
}  // namespace clhone
