#include "src/spec/problem.hpp"

#include "src/spec/catalog.hpp"
#include "src/spec/instance.hpp"
#include "tests/support/device/messages.hpp"

namespace clhone::test {
namespace {

class ProblemWord : public testing::Test {
 protected:
  Problem parse(std::string_view word) { return parse_problem(word, catalog_); }
  std::string shortest(std::string_view word) { return to_string(parse(word)); }
  db::ProblemKey key(std::string_view word) { return Instance(parse(word)).key(); }
  std::string refusal(std::string_view word) {
    return error_of([&] { key(word); });
  }

 private:
  Catalog catalog_;
};

TEST_F(ProblemWord, GivesSizesInOrderOrByName) {
  EXPECT_EQ(parse("gemm:3x5x7"), parse("gemm:k=7,m=3,n=5"));
  EXPECT_THAT(key("gemm:3x5x7").sizes,
              testing::ElementsAre(db::Size{"m", 3}, db::Size{"n", 5}, db::Size{"k", 7}, db::Size{"batch", 1}));
}

TEST_F(ProblemWord, ForgivesLetterCaseAndSpaces) {
  EXPECT_EQ(shortest(" GEMM : 3 X 5 x 7 , TransB = T ,"), "gemm:3x5x7,transb=t");
}

TEST_F(ProblemWord, LeavesDefaultsOutWhenWritten) {
  EXPECT_EQ(shortest("gemm:m=3,n=5,k=7,batch=1,type=f32,transa=n,layout=row"), "gemm:3x5x7");
}

TEST_F(ProblemWord, SurvivesBeingWrittenAndReadWithAnyMixOfOptions) {
  const std::array options{",batch=9", ",transa=t", ",transb=t", ",layout=col", ",lda=64", ",stride_b=0", ",ldc=99"};
  for (unsigned mix = 0; mix < 1U << options.size(); ++mix) {
    std::string word = "gemm:3x2000000000x7";
    for (std::size_t i = 0; i < options.size(); ++i) word += (mix >> i & 1) != 0 ? options[i] : "";
    EXPECT_EQ(shortest(word), word);
    EXPECT_EQ(parse(shortest(word)), parse(word));
  }
}

TEST_F(ProblemWord, OfAStoredKeyGivesThatKeyBack) {
  const db::ProblemKey stored = key("gemm:3x5x7,batch=2,transa=t,layout=col");
  EXPECT_EQ(key(db::to_string(stored)), stored);
}

TEST_F(ProblemWord, InColumnMajorSharesTheKeyOfItsMirrorImage) {
  EXPECT_EQ(key("gemm:3x5x7,transa=t,layout=col"), key("gemm:5x3x7,transb=t"));
  EXPECT_NE(key("gemm:3x5x7,layout=col"), key("gemm:3x5x7"));
}

TEST_F(ProblemWord, IsTunedWithoutItsStrides) {
  EXPECT_EQ(to_string(without_layout(parse("gemm:3x5x7,transb=t,lda=64,stride_c=99"))), "gemm:3x5x7,transb=t");
  EXPECT_EQ(key("gemm:3x5x7,lda=64"), key("gemm:3x5x7"));
}

TEST_F(ProblemWord, ThatIsMalformedIsRefusedWithTheCause) {
  const std::vector<std::pair<std::string, std::string>> causes{
      {"", "an operation, a colon and sizes"},
      {"gemm", "an operation, a colon and sizes"},
      {"gemm:", "m is missing"},
      {"gemm:m=1,n=2", "k is missing"},
      {"gemmm:1x2x3", "'gemmm' is not an operation"},
      {"gemm:1x2", "m x n x k"},
      {"gemm:1x2x3x4", "m x n x k"},
      {"gemm:1xx3", "n is ''"},
      {"gemm:0x2x3", "m is '0'"},
      {"gemm:1x-2x3", "n is '-2'"},
      {"gemm:1x2x3.5", "k is '3.5'"},
      {"gemm:1x2x2000000001", "from 1 to 2000000000"},
      {"gemm:1x2x99999999999999999999", "k is '99999999999999999999'"},
      {"gemm:1x2x3,m=4", "m is given twice"},
      {"gemm:1x2x3,tranb=t", "'tranb' is none of"},
      {"gemm:1x2x3,a_alignment=1", "'a_alignment' is none of"},
      {"gemm:1x2x3,transa=yes", "transa is 'yes'"},
      {"gemm:1x2x3,type=i8", "type is 'i8'"},
      {"nowhere/operation.toml:1", "cannot read nowhere/operation.toml"}};
  for (const auto& [word, cause] : causes) EXPECT_THAT(refusal(word), Mentions("problem '" + word + "'", cause));
  EXPECT_THAT(refusal(std::string(100'000, 'x')), Mentions("characters", "at most"));
}

TEST_F(ProblemWord, WithImpossibleStridesIsRefusedInTheCallersTerms) {
  EXPECT_THAT(refusal("gemm:3x5x7,lda=6"), Mentions("lda is 6", "at least 7"));
  EXPECT_THAT(refusal("gemm:3x5x7,lda=2,layout=col"), Mentions("lda is 2", "at least 3"));
  EXPECT_THAT(refusal("gemm:3x5x7,ldb=6,transb=t"), Mentions("ldb is 6", "at least 7"));
  EXPECT_THAT(refusal("gemm:3x5x7,batch=2,stride_c=14"), Mentions("stride_c is 14", "overlap"));
  EXPECT_THAT(refusal("gemm:2000000000x2000000000x1,batch=2000000000"), Mentions("a is", "too large"));
}

TEST_F(ProblemWord, MayInterleaveTheOutputsOfABatch) {
  EXPECT_EQ(Instance(parse("gemm:3x5x7,batch=2,ldc=10,stride_c=5")).output().span, 30);
}

}  // namespace
}  // namespace clhone::test
