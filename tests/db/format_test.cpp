#include <bit>
#include <cmath>
#include <locale>

#include "tests/db/fixture.hpp"

namespace clhone::db {
namespace {

using Text = DatabaseTest;
using Samples = DatabaseTest;

const std::string opening = "clhone-database 1\nsetting\tgpu\tAcme\tRoadrunner 9\tr9\t40\tAcme OpenCL\t1.0\n";
const std::string good_line = "trial\tgemm\ttype=f32\tm=64,n=64\ttiled\tabc123\tA=1\tok\t0.5\t-\t1000\t-\n";

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  return text.replace(text.find(old), old.size(), with);
}

TEST_F(Text, AnyNameAndAnyTimeSurvive) {
  const std::vector<std::string> awkward{"",  "-", " ",        "\t", "\r\n",         "\\",   "\\x41", "\"'",
                                         "#", ",", "<script>", "=",  "\xEF\xBB\xBF", "\xff", "end",   {'\0'}};
  std::mt19937_64 random(1);
  const auto name = [&] {
    const std::string& text = awkward[random() % awkward.size()];
    return text + (random() % 2 == 0 ? awkward[random() % awkward.size()] : "");
  };
  std::vector<Trial> trials;
  while (trials.size() < 300) {
    const auto seconds = std::bit_cast<double>(random() >> 1);
    const auto number = static_cast<std::int64_t>(random());
    if (!std::isfinite(seconds)) continue;
    trials.push_back({{{name(), name(), name(), name(), number}, name(), name()},
                      {name(), name(), {{name(), number}, {name(), 0}}},
                      {name(), name(), name()},
                      Outcome::ok,
                      seconds,
                      false,
                      number,
                      name()});
  }
  Database source = Database::read(make("tuning.db", trials), 0ms);
  Database copy = Database::from_text(text_of(source));
  EXPECT_THAT(trials_of(copy), UnorderedElementsAreArray(trials));
}

TEST_F(Text, ToleratesWhatEditorsAdd) {
  Database plain = Database::from_text(opening + good_line + "end\n");
  write_file(file, "\xEF\xBB\xBF# reviewed\r\n\r\n" + replaced(opening, "\n", "\r\n") + "  # note\n \n" +
                       replaced(good_line, "\n", " \r\n") + "end");
  EXPECT_EQ(lookup(), trials_of(plain));
  EXPECT_THAT(lookup(), SizeIs(1));
}

TEST_F(Text, ABadLineIsNamedByNumber) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"0.5", "nan"},  {"0.5", "-1"},   {"0.5", "0,5"},  {"0.5", "-"},     {"ok", "fine"},       {"m=64", "m"},
      {"A=1", "A\\q"}, {"A=1", "\\x4"}, {"\tok", " ok"}, {"1000", "soon"}, {"\t-\t", "\tyes\t"}, {"trial", "trail"}};
  for (const auto& [old, with] : mistakes) {
    const std::string text = opening + replaced(good_line, old, with) + "end\n";
    EXPECT_THAT([&] { Database::from_text(text); }, fails_with("line 3: ")) << with;
  }
  EXPECT_THAT([&] { Database::from_text("clhone-database 1\n" + good_line); }, fails_with("line 2: "));
  EXPECT_THAT([&] { Database::from_text(opening + good_line); }, fails_with("truncated"));
  EXPECT_THAT([&] { Database::from_text("clhone-database 2\n"); }, fails_with("newer format 2"));
}

TEST_F(Text, IgnoresTheLocale) {
  struct German : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new German));
  Database database = Database::from_text(opening + good_line + "end\n");
  EXPECT_THAT(text_of(database), HasSubstr(good_line));
  std::locale::global(before);
}

// The samples are a promise: never regenerate them. A new format adds its own.
TEST_F(Samples, FormatOneOpensWhole) {
  const fs::path samples = CLHONE_DB_SAMPLES;
  Database text = Database::read(samples / "format1.txt", 0ms);
  const auto expect_whole = [&](Database database) {
    EXPECT_EQ(trials_of(database), trials_of(text));
    EXPECT_THAT(trials_of(database), SizeIs(16));
    EXPECT_THAT(check(database), IsEmpty());
    EXPECT_THAT(database.unfinished_attempts(card, gemm(64)), SizeIs(1));
    const auto winners = database.nearest_winners(card.device, gemm(100), 6, 4);
    ASSERT_THAT(winners, SizeIs(2));
    EXPECT_EQ(winners[0].config.parameters, "TILE=32");
  };
  const std::string bytes = contents_of(samples / "format1.db");
  write_file(file, bytes);
  expect_whole(Database::read(file, 0ms));
  EXPECT_TRUE(contents_of(file) == bytes);
  expect_whole(Database::write(file));
}

}  // namespace
}  // namespace clhone::db
