#include <gtest/gtest.h>

#include <initializer_list>
#include <utility>

#include "src/expression/expression.hpp"

namespace clhone {
namespace {

/// Each case is an expression, and what Python 3 prints for it.
void expect_results(std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [text, printed] : cases) EXPECT_EQ(Expression(text, {}).evaluate({}).str(), printed) << text;
}

TEST(PythonSemantics, IntegerArithmeticRoundsAsPythonDoes) {
  expect_results({
      {"7 // 2", "3"},
      {"-7 // 2", "-4"},
      {"7 // -2", "-4"},
      {"-7 // -2", "3"},
      {"-7 % 3", "2"},
      {"7 % -3", "-2"},
      {"-6 % 3", "0"},
      {"7 / 2", "3.5"},
      {"8 / 2", "4.0"},
      {"2 ** 62", "4611686018427387904"},
      {"(-2) ** 63", "-9223372036854775808"},
      {"2 ** -1", "0.5"},
      {"0 ** 0", "1"},
      {"(-1) ** 10**18", "1"},
      {"-9 >> 1", "-5"},
      {"-1 >> 100", "-1"},
      {"-1 << 63", "-9223372036854775808"},
      {"0 << 100", "0"},
      {"~5", "-6"},
      {"0xff & 0x1e", "30"},
      {"True + True", "2"},
      {"True & False", "False"},
      {"-True", "-1"},
      {"(-2) ** 63 % -1", "0"},
  });
}

TEST(PythonSemantics, FloatsRoundAndPrintAsInPython) {
  expect_results({
      {"1 // 0.1", "9.0"},
      {"-7.5 // 2", "-4.0"},
      {"-7.5 % 2", "0.5"},
      {"7.5 % -2", "-0.5"},
      {"4.0 % -2", "-0.0"},
      {"32 % (64 / 8)", "0.0"},
      {"0.1 + 0.2", "0.30000000000000004"},
      {"1e15", "1000000000000000.0"},
      {"1e16", "1e+16"},
      {"1e-4", "0.0001"},
      {"1E-5", "1e-05"},
      {".5 + 2.", "2.5"},
      {"-0.0", "-0.0"},
      {"9 ** 0.5", "3.0"},
      {"1e308 * 10", "inf"},
  });
}

TEST(PythonSemantics, OperatorsBindAsInPython) {
  expect_results({
      {"1 + 2 * 3", "7"},
      {"(1 + 2) * 3", "9"},
      {"10 - 3 - 2", "5"},
      {"-2 ** 2", "-4"},
      {"2 ** 3 ** 2", "512"},
      {"2 ** -1 * 4", "2.0"},
      {"-3 % 2", "1"},
      {"1 << 2 + 1", "8"},
      {"1 | 6 ^ 3 & 5", "7"},
      {"3 & 1 == 1", "True"},
      {"not 1 == 2", "True"},
      {"not 0 and 0", "0"},
      {"1 or 0 and 0", "1"},
      {"0 and 0 or 2", "2"},
      {"1 if 0 else 2 if 0 else 3", "3"},
      {"1 + 1 if 0 else 5", "5"},
      {"-[1, 2][1] ** 2", "-4"},
      {"(1 +\n\t2)", "3"},
  });
}

TEST(PythonSemantics, ComparisonsChain) {
  expect_results({
      {"1 < 2 <= 2", "True"},
      {"3 > 2 > 1", "True"},
      {"1 < 3 < 2", "False"},
      {"1 < 1 + 1 < 2 + 1 < 3 + 1", "True"},
      {"(3 > 2) > 1", "False"},
      {"1 == 1.0 == True", "True"},
      {"1 != '1'", "True"},
      {"'a' < 'b'", "True"},
      {"[1, 2] < [1, 3]", "True"},
      {"[1] >= [1, 0]", "False"},
      {"2 in (1, 2)", "True"},
      {"2 not in [1, 2]", "False"},
      {"'VID' in 'NVIDIA'", "True"},
      {"not 3 in [1]", "True"},
  });
}

TEST(PythonSemantics, LogicShortCircuitsAndGivesAnOperand) {
  expect_results({
      {"0 or 'x'", "x"},
      {"2 and 3", "3"},
      {"[] and 1", "[]"},
      {"'' or 0.0", "0.0"},
      {"1 or 1 // 0", "1"},
      {"0 and 1 // 0", "0"},
      {"2 < 1 < 1 // 0", "False"},
      {"1 if True else 1 // 0", "1"},
  });
}

TEST(PythonSemantics, ListsAndStringsIndexAndJoin) {
  expect_results({
      {"[]", "[]"},
      {"[1, 'a', [2.0],]", "[1, 'a', [2.0]]"},
      {"[1] + [2, 3]", "[1, 2, 3]"},
      {R"('f' + "32")", "f32"},
      {"[1, 2, 3][-1]", "3"},
      {"'abc'[1]", "b"},
      {"[[1, 2], [3]][0][1]", "2"},
      {R"('it\'s')", "it's"},
      {"list((1,))", "[1]"},
      {"list(())", "[]"},
  });
}

TEST(PythonSemantics, ComprehensionsFilterAndNest) {
  expect_results({
      {"[2**i for i in range(4)]", "[1, 2, 4, 8]"},
      {"[i for i in range(9) if i % 2 if i > 3]", "[5, 7]"},
      {"[i * j for i in [1, 2] for j in range(i + 1)]", "[0, 1, 0, 2, 4]"},
      {"[[j for j in range(i)] for i in (1, 2)]", "[[0], [0, 1]]"},
      {"[i for i in [[1, 2]] for i in i]", "[1, 2]"},
      {"[c for c in 'ab']", "['a', 'b']"},
      {"sum(i for i in range(5))", "10"},
  });
}

TEST(PythonSemantics, FunctionsMatchPython) {
  expect_results({
      {"min(3, 1, 2)", "1"},
      {"max([1, 2.5])", "2.5"},
      {"max(1, 2, 3, 9, 5)", "9"},
      {"max(1, 1.0)", "1"},
      {"abs(-3)", "3"},
      {"abs(-0.5)", "0.5"},
      {"len('abc') + len([1])", "4"},
      {"sum([1, 0.5])", "1.5"},
      {"int(-2.9)", "-2"},
      {"int(' +12 ')", "12"},
      {"float('0.5')", "0.5"},
      {"float(2)", "2.0"},
      {"str(1.0) + str(True)", "1.0True"},
      {"list('ab')", "['a', 'b']"},
      {"list(range(2, 9, 3))", "[2, 5, 8]"},
      {"list(range(5, 0, -2))", "[5, 3, 1]"},
      {"list(range(3, 1))", "[]"},
      {"any([0, 1])", "True"},
      {"all([0, 1])", "False"},
      {"all([])", "True"},
      {"ceil_div(9, 4)", "3"},
      {"ceil_div(8, 4)", "2"},
      {"ceil_div(-9, 4)", "-2"},
      {"round_up(9, 4)", "12"},
      {"round_up(0, 4)", "0"},
  });
}

}  // namespace
}  // namespace clhone
