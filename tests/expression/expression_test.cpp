#include "src/expression/expression.hpp"

#include <gmock/gmock.h>

#include <initializer_list>
#include <utility>

#include "clhone/error.hpp"
#include "src/expression/limits.hpp"
#include "src/expression/suggestion.hpp"

namespace clhone {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

const std::vector<std::string> variable_names{"TILE_M", "device.vendor", "sizes", "unused"};
const std::vector<Value> variable_values{64, "NVIDIA", Value::List{3, 5}};

Value result_of(const std::string& text) {
  return Expression(text, variable_names, "tiled.toml:7").evaluate(variable_values);
}

/// Each case is an expression, and a part of the message that refuses it.
void expect_errors(std::initializer_list<std::pair<std::string, const char*>> cases) {
  for (const auto& refused : cases) {
    EXPECT_THAT([&] { result_of(refused.first); },
                ThrowsMessage<Error>(AllOf(StartsWith("tiled.toml:7: "), HasSubstr(refused.second))))
        << refused.first.substr(0, 80);
  }
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  for (std::size_t i = 0; i < times; ++i) result += text;
  return result;
}

TEST(Expression, ReadsVariablesByTheirPositionAmongTheNames) {
  EXPECT_EQ(result_of("TILE_M * sizes[1] if device.vendor == 'NVIDIA' else 0").as_int(), 320);
}

TEST(Expression, ListsEachVariableThatItUsesOnce) {
  EXPECT_THAT(Expression("sizes[0] + TILE_M * TILE_M", variable_names).variables(), ElementsAre(0, 2));
}

TEST(Expression, ALoopVariableHidesANameOnlyInsideItsComprehension) {
  EXPECT_THAT(Expression("[TILE_M for TILE_M in sizes]", variable_names).variables(), ElementsAre(2));
  EXPECT_EQ(result_of("[TILE_M for TILE_M in sizes] + [TILE_M]").str(), "[3, 5, 64]");
}

TEST(Expression, TakesNewlinesAsSpaceAndTuplesAsLists) { EXPECT_EQ(result_of("\n(1,)\n+ [2]\n").str(), "[1, 2]"); }

TEST(Expression, RefusesAMistypedNameBeforeEvaluation) {
  EXPECT_THAT([] { Expression("1 or TILE_N", variable_names); },
              ThrowsMessage<Error>("in \"1 or TILE_N\": unknown name 'TILE_N'; did you mean 'TILE_M'?"));
}

TEST(Expression, SaysWhatIsWrongWithItsSyntax) {
  expect_errors({
      {"", "expected a value at the end"},
      {"(1 + 2", "expected ')' at the end"},
      {"1 2", "expected an operator before '2'"},
      {"1 if 2", "expected 'else'"},
      {"1 not 2", "expected 'in'"},
      {"1 + not 2", "expected a value before 'not'"},
      {"[1 for 2 in sizes]", "expected a name"},
      {"1 && 2", "write 'and'"},
      {"TILE_M = 2", "write '=='"},
      {"true", "did you mean 'True'?"},
      {"ceildiv(1, 2)", "unknown function 'ceildiv'; did you mean 'ceil_div'?"},
      {"ceil_div(1)", "cannot take 1 argument"},
      {"'open", "no closing quote"},
      {"1.5f", "not a number"},
      {"010", "leading zero"},
      {"1 $ 2", "unexpected '$'"},
  });
}

TEST(Expression, SaysWhyItHasNoValue) {
  expect_errors({
      {"1 // 0", "division by zero"},
      {"1 % 0", "division by zero"},
      {"1 / 0", "division by zero"},
      {"1.0 // 0", "division by zero"},
      {"0 ** -1", "division by zero"},
      {"(-1) ** 0.5", "not a real number"},
      {"1 << -1", "negative shift"},
      {"1.0 & 1", "needs integers"},
      {"TILE_M + device.vendor", "expected a number, got the str 'NVIDIA'"},
      {"sizes < 1", "cannot order list and int"},
      {"sizes[2]", "index 2 is out of range"},
      {"sizes[1.0]", "expected an integer"},
      {"1 in TILE_M", "expected a list"},
      {"min([])", "empty"},
      {"range(1, 2, 0)", "cannot be zero"},
      {"int('1.5')", "cannot convert"},
      {"int(1e19)", "cannot convert"},
      {"unused", "no value"},
  });
}

TEST(Expression, RefusesIntegerOverflow) {
  for (const char* text : {"9223372036854775808", "2**62 + 2**62", "(-2)**63 - 1", "2**32 * 2**31", "2**63", "1 << 63",
                           "1 << 64", "(-2)**63 // -1", "abs((-2)**63)", "10**10**10"}) {
    expect_errors({{text, "does not fit in 64 bits"}});
  }
}

TEST(Expression, RefusesWhatPassesItsLimits) {
  expect_errors({
      {repeated(" ", expression::max_text_bytes) + "1", "bytes"},
      {repeated("(", 30'000), "deep"},
      {repeated("-", 30'000), "deep"},
      {repeated("1+", 30'000) + "1", "deep"},
      {repeated("1 or ", 10'000) + "1", "deep"},
      {repeated("1 if 1 else ", 5'000) + "1", "deep"},
      {"sizes" + repeated("[0]", 10'000), "deep"},
      {"[1 for x in [1]" + repeated(" if 1", 10'000) + "]", "deep"},
      {"[x for x in [1]" + repeated(" for x in [[[[[[x]]]]]]", 100) + "]", "deep"},
      {"range(10**12)", "longer than"},
      {"range(10**6) + [1]", "longer than"},
      {"[x for x in ['a']" + repeated(" for x in [x + x]", 60) + "]", "longer than"},
      {"[x for x in [1]" + repeated(" for x in [[x, x]]", 60) + "]", "steps"},
      {"[0 for i in range(10**5) for j in range(10**5) if False]", "steps"},
  });
}

TEST(Expression, AcceptsLongListsAndChains) {
  EXPECT_EQ(result_of("len([" + repeated("1, ", 10'000) + "])").as_int(), 10'000);
  EXPECT_EQ(result_of(repeated("1 + ", 150) + "1").as_int(), 151);
}

TEST(DidYouMean, NamesTheClosestOrNothing) {
  const std::vector<std::string> names{"m", "tune", "TILE_M", "TILE_MN"};
  EXPECT_EQ(did_you_mean("tile_m", names), "; did you mean 'TILE_M'?");
  EXPECT_EQ(did_you_mean("tnue", names), "; did you mean 'tune'?");
  EXPECT_EQ(did_you_mean("x", names), "");
  EXPECT_EQ(did_you_mean("STAGES", names), "");
}

}  // namespace
}  // namespace clhone
