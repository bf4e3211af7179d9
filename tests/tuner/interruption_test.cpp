// Ctrl-C and SIGKILL lose no finished trial, and leave no process.
#include <csignal>
#include <fstream>
#include <random>
#include <regex>
#include <set>
#include <thread>

#include "db/upkeep.hpp"
#include "tests/support/paths.hpp"
#include "tests/tuner/toy.hpp"

namespace clhone::test {
namespace {

/// The parameters of each trial that a tune has logged as finished.
std::set<std::string> reported_by(const Process& tuner) {
  static const std::regex line(R"(: toy (MODE=\w+ ID=\d+): )");
  const std::string log = tuner.err();
  std::set<std::string> reported;
  for (std::sregex_iterator match(log.begin(), log.end(), line), end; match != end; ++match)
    reported.insert((*match)[1]);
  return reported;
}

class Interruption : public ToyTest {
 public:
  Interruption() {
    use_layer();
    set_environment("CLHONE_LOG", "info");
  }

  static Arguments patient_tune() { return {"tune", kToy, "--json", "--run-timeout", "1h", "--build-timeout", "1h"}; }

  /// Returns once the tune has finished `fast`, and is stuck in `endless`.
  [[nodiscard]] bool reaches_endless_kernel() const {
    return eventually([&] {
      const std::vector<LayerCall> calls = read_layer_log(layer_log());
      const std::vector<LayerCall> builds = toy_builds("MODE=endless");
      return !builds.empty() && std::ranges::any_of(calls, [&](const LayerCall& call) {
        return call.details.starts_with("toy global") && call.microseconds > builds.back().microseconds;
      });
    });
  }

  [[nodiscard]] bool leaves_no_process() const {
    const bool all_gone = eventually([&] { return processes().empty(); });
    for (const pid_t survivor : processes()) kill(survivor, SIGKILL);
    return all_gone;
  }

  void expect_orderly_end_after(const std::function<void(const Process&)>& interrupt) const {
    write_modes({"fast", "endless"});
    const Process tuner(clhone_path(), patient_tune() + in_order());
    ASSERT_TRUE(reaches_endless_kernel());
    interrupt(tuner);
    const Outcome outcome = tuner.wait();

    EXPECT_EQ(json_of(outcome, 130).at(0)["config"]["MODE"], "fast");
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("interrupted"), HasSubstr("best so far")));
    EXPECT_THAT(processes(), IsEmpty());
    EXPECT_THAT(outcomes(), ElementsAre(Pair("fast", "ok")));
    EXPECT_EQ(query()["match"], "exact");
    const db::Trial trial = stored_trials().front();
    EXPECT_THAT(db::Database::write(user_database()).unfinished_attempts(trial.setting, trial.problem), IsEmpty());
  }
};

TEST_F(Interruption, CtrlCKeepsTheBestSoFarAndSaysSo) {
  expect_orderly_end_after([](const Process& tuner) { tuner.signal(SIGINT); });
}

TEST_F(Interruption, CtrlCToTheWholeGroupBlamesNoConfig) {
  expect_orderly_end_after([](const Process& tuner) { tuner.signal_group(SIGINT); });
}

TEST_F(Interruption, ASchedulersSignalToEveryProcessBlamesNoConfig) {
  expect_orderly_end_after([this](const Process& tuner) {
    for (const pid_t process : processes()) {
      if (process != tuner.id()) kill(process, SIGTERM);
    }
    tuner.signal(SIGTERM);
  });
}

TEST_F(Interruption, TheBestSoFarReplacesAnEarlierWinner) {
  write_modes({"slow"});
  tune({kToy});
  write_modes({"slow", "fast", "endless"});
  const Process tuner(clhone_path(), patient_tune() + in_order());
  ASSERT_TRUE(reaches_endless_kernel());
  tuner.signal(SIGINT);

  EXPECT_EQ(tuner.wait().status, 130);
  EXPECT_EQ(query()["config"]["MODE"], "fast");
}

TEST_F(Interruption, NoWorkerInAnEndlessKernelOutlivesAKilledTuner) {
  write_modes({"fast", "endless"});
  const Process tuner(clhone_path(), patient_tune() + in_order());
  ASSERT_TRUE(reaches_endless_kernel());
  ASSERT_THAT(processes(), SizeIs(2));
  tuner.signal(SIGKILL);
  EXPECT_TRUE(leaves_no_process());
}

TEST_F(Interruption, NoWorkerInAHungCompilerOutlivesAKilledTuner) {
  write_modes({"fast"}, 2);
  const Process tuner(clhone_path(), patient_tune() + Arguments{"--workers", "2"}, {{"LAYER_HANG_BUILD", "MODE="}});
  ASSERT_TRUE(eventually([&] { return toy_builds().size() == 2; }));
  ASSERT_THAT(processes(), SizeIs(3));
  tuner.signal(SIGKILL);
  EXPECT_TRUE(leaves_no_process());
}

TEST_F(Interruption, NoPausedWorkerOutlivesAKilledTuner) {
  write_modes({"slow"}, 200);
  const Process tuner(clhone_path(), patient_tune() + Arguments{"--workers", "2"});
  const auto is_stopped = [](pid_t process) {
    std::string status;
    std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), status);
    return status.find(") T ") != std::string::npos;
  };
  ASSERT_TRUE(eventually([&] {
    tuner.signal(SIGSTOP);
    // One of them is the tuner.
    if (std::ranges::count_if(processes(), is_stopped) == 2) return true;
    tuner.signal(SIGCONT);
    return false;
  }));
  tuner.signal(SIGKILL);
  EXPECT_TRUE(leaves_no_process());
}

TEST_F(Interruption, KillsAtRandomMomentsLeaveASoundDatabaseEveryFinishedTrialAndNoProcess) {
  // Builds that the layer fails end at once, so that many kills fall near a commit.
  set_environment("LAYER_FAIL_BUILD", "MODE=slow");
  set_environment("LAYER_LOG", std::nullopt);
  write_variant("toy", R"toml(
constraints = ["MODE == 'slow' or ID < 7"]
[parameters]
MODE = { values = "['fast', 'slow']", default = "'fast'" }
ID   = { values = "range(5000)", default = 0 })toml");

  std::mt19937 random(1);
  std::set<std::string> finished;
  for (int kills = 0; kills < 50; ++kills) {
    SCOPED_TRACE(kills);
    const Process tuner(clhone_path(), patient_tune() + Arguments{"--strategy", "exhaustive", "--workers", "2"});
    // Half fall while it starts, and half among its trials, however slow the machine is.
    const bool among_trials = random() % 2 == 0;
    ASSERT_TRUE(!among_trials || eventually([&] { return !reported_by(tuner).empty(); })) << tuner.err();
    std::this_thread::sleep_for(std::chrono::microseconds(random() % (among_trials ? 80'000 : 200'000)));
    tuner.signal(SIGKILL);
    ASSERT_EQ(tuner.wait().status, 128 + SIGKILL) << tuner.err();
    ASSERT_TRUE(leaves_no_process());

    for (const std::string& config : reported_by(tuner)) ASSERT_TRUE(finished.insert(config).second) << config;
    if (!std::filesystem::exists(user_database())) continue;
    db::Database database = db::Database::read(user_database(), std::chrono::minutes(1));
    ASSERT_THAT(db::check(database), IsEmpty());
    std::set<std::string> stored;
    for (const db::Trial& trial : stored_trials()) stored.insert(trial.config.parameters);
    ASSERT_TRUE(std::ranges::includes(stored, finished));
  }
  EXPECT_GE(finished.size(), 20U);
}

}  // namespace
}  // namespace clhone::test
