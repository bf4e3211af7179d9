// What the commands print.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

#include "src/support/text.hpp"
#include "tests/support/paths.hpp"
#include "tests/tuner/toy.hpp"

namespace clhone::test {
namespace {

using Output = ToyTest;

class PseudoTerminal {
 public:
  explicit PseudoTerminal(unsigned short columns) {
    const winsize size{.ws_row = 24, .ws_col = columns};
    EXPECT_TRUE(grantpt(master_) == 0 && unlockpt(master_) == 0 && ioctl(master_, TIOCSWINSZ, &size) == 0);
  }
  PseudoTerminal(const PseudoTerminal&) = delete;
  ~PseudoTerminal() { close(master_); }

  [[nodiscard]] std::string name() const { return ptsname(master_); }

  /// All that is shown until its last user closes it.
  [[nodiscard]] std::string read_to_end() const {
    std::string shown;
    std::array<char, 4096> piece{};
    for (ssize_t size = 0; (size = read(master_, piece.data(), piece.size())) > 0;) {
      shown.append(piece.data(), static_cast<std::size_t>(size));
    }
    return shown;
  }

 private:
  int master_ = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
};

TEST_F(Output, DevicesListsLimitsAndOneDefault) {
  int defaults = 0;
  for (const Json& device : json_of(run_clhone({"devices", "--json"}))) {
    EXPECT_THAT(device.at("name").get<std::string>(), Not(IsEmpty()));
    for (const char* limit : {"max_work_group", "local_memory", "max_allocation"}) EXPECT_GT(device.at(limit), 0);
    if (device.at("default")) ++defaults;
  }
  EXPECT_EQ(defaults, 1);
  EXPECT_THAT(run_clhone({"devices"}).out, HasSubstr("(default)"));
}

TEST_F(Output, TuneQueryAndBenchAgreeUnderTheirFixedKeys) {
  write_modes({"slow", "fast"});
  const Json untuned = query();
  EXPECT_EQ(untuned.at("match"), "default");
  EXPECT_EQ(untuned.at("config").at("MODE"), "slow");
  EXPECT_FALSE(std::filesystem::exists(user_database()));

  const Json tuned = tune({kToy});
  EXPECT_EQ(tuned.at("problem"), kToy);
  EXPECT_EQ(tuned.at("config"), (Json{{"variant", "toy"}, {"MODE", "fast"}, {"ID", 0}}));
  EXPECT_GT(tuned.at("seconds").get<double>(), 0);
  EXPECT_EQ(tuned.at("trials"), 2);

  const Json exact = query();
  EXPECT_EQ(exact.at("config"), tuned.at("config"));
  EXPECT_EQ(exact.at("match"), "exact");
  EXPECT_EQ(exact.at("stale"), false);
  EXPECT_EQ(query("toy/op.toml:300").at("match"), "shape");

  const Json benched = json_of(run_clhone({"bench", kToy, "--json"})).at(0);
  EXPECT_EQ(benched.at("problem"), kToy);
  EXPECT_EQ(benched.at("correct"), true);
  EXPECT_EQ(benched.at("launches"), 1);
  EXPECT_GT(benched.at("seconds").get<double>(), 0);
  EXPECT_GT(benched.at("longest_launch_seconds").get<double>(), 0);
}

TEST_F(Output, BenchFailsOnAWrongResult) {
  write_modes({"wrong_sign"});
  EXPECT_EQ(json_of(run_clhone({"bench", kToy, "--json"}), 1).at(0).at("correct"), false);
}

TEST_F(Output, ReplayGivesTheFractionOfTheOptimum) {
  Json results;
  for (int x = 1; x <= 8; ++x) {
    results.push_back({{"configuration", {{"x", x}}},
                       {"invalidity", "correct"},
                       {"measurements", Json::array({{{"name", "time"}, {"value", x}}})}});
  }
  write("space.json", Json{{"results", results}}.dump());
  const auto fraction_after = [](const char* trials) -> double {
    return json_of(run_clhone({"replay", "space.json", "--trials", trials, "--seeds", "10", "--json"}))
        .at("fraction_of_optimum");
  };
  EXPECT_THAT(fraction_after("1"), AllOf(testing::Ge(1.0 / 8), testing::Lt(1.0)));
  EXPECT_EQ(fraction_after("8"), 1);
}

TEST_F(Output, InAPipeProgressIsAFewPlainLinesAndTheSummaryComparesWithTheDefault) {
  write_modes({"slow", "fast"});
  const Outcome outcome = run_clhone(Arguments{"tune", kToy} + in_order());
  EXPECT_THAT(outcome.err, AllOf(testing::StartsWith("tuning toy"), Not(HasSubstr("\r")), Not(HasSubstr("\x1b"))));
  EXPECT_LT(std::ranges::count(outcome.err, '\n'), 10);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("default .*FLOP/s\n +tuned .*x\\)\n +config +toy MODE=fast"));
}

TEST_F(Output, OnATerminalABarIsRedrawnWithinItsWidthAndThenCleared) {
  write_modes({"slow", "fast"});
  const PseudoTerminal terminal(70);
  const Process tuner("sh", {"-c", fmt::format(R"(exec "$0" "$@" 2>{})", terminal.name()), clhone_path(), "tune", kToy,
                             "--budget", "1h", "--json"});
  const std::string shown = terminal.read_to_end();
  EXPECT_THAT(json_of(tuner.wait()), SizeIs(1));

  EXPECT_THAT(shown, Not(HasSubstr("\n")));
  const std::vector<std::string_view> frames = split(shown, '\r');
  ASSERT_GE(frames.size(), 5U);
  EXPECT_THAT(frames, Each(SizeIs(testing::Lt(70U))));
  EXPECT_THAT(shown, testing::ContainsRegex("\r\\[[#.]+\\] [0-9]+ trials? \\| best [^\r]*FLOP/s"));
  EXPECT_THAT(shown, HasSubstr(" s left"));
  EXPECT_EQ(trimmed(frames[frames.size() - 2]), "");
}

}  // namespace
}  // namespace clhone::test
