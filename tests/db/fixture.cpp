#include "tests/db/fixture.hpp"

#include <sqlite3.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "db/connection.hpp"

namespace clhone::db {

void PrintTo(const Trial& trial, std::ostream* out) {
  *out << to_string(trial.problem) << ' ' << trial.config.variant << ' ' << trial.config.parameters << ' '
       << name_of(trial.outcome) << ' ' << trial.seconds.value_or(0) << (trial.finalist ? " finalist" : "") << " at "
       << trial.measured_at;
}

ProblemKey gemm(std::int64_t m, std::int64_t n) { return {"gemm", "type=f32", {{"m", m}, {"n", n}}}; }

Trial timed(const std::string& parameters, double seconds) {
  static std::int64_t clock = 0;
  return {card, gemm(64), {"tiled", "abc123", parameters}, Outcome::ok, seconds, false, ++clock, ""};
}

Trial finalist(const std::string& parameters, double seconds) {
  Trial trial = timed(parameters, seconds);
  trial.finalist = true;
  return trial;
}

Trial failed(const std::string& parameters) {
  Trial trial = timed(parameters, 1);
  trial.outcome = Outcome::wrong_result;
  trial.seconds.reset();
  return trial;
}

Trial of_problem(const ProblemKey& problem, Trial trial) {
  trial.problem = problem;
  return trial;
}

std::vector<Trial> random_trials(std::mt19937& random, int count) {
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  std::vector<Trial> trials;
  for (int i = 0; i < count; ++i) {
    const std::string parameters = "TILE=" + std::to_string(below(4));
    Trial trial = below(10) == 0 ? failed(parameters) : timed(parameters, 0.1 * (1 + below(6)));
    if (trial.seconds && below(10) == 0) trial.outcome = Outcome::too_slow;
    trial.finalist = below(4) == 0;
    trial.measured_at = below(20);
    trial.problem = gemm(64 << below(2));
    trial.config.variant = below(4) == 0 ? "plain" : "tiled";
    trial.setting.driver = below(4) == 0 ? "2.0" : "1.0";
    trials.push_back(trial);
  }
  return trials;
}

std::vector<Trial> winners_of(Database& database, const Filter& filter) {
  std::vector<Trial> winners;
  database.for_each_winner(filter, [&](const Trial& trial) { winners.push_back(trial); });
  return winners;
}

std::vector<Trial> trials_of(Database& database, const Filter& filter) {
  std::vector<Trial> trials;
  database.for_each_trial(filter, [&](const Trial& trial) { trials.push_back(trial); });
  return trials;
}

std::string text_of(Database& database, const ExportOptions& options) {
  std::ostringstream text;
  export_text(database, text, options);
  return text.str();
}

Database scratch_database(const fs::path& file) {
  static const std::string empty_database = [&] {
    fs::remove(file);
    Database::write(file);
    return contents_of(file);
  }();
  write_file(file, empty_database);
  Database database = Database::write(file);
  database.connection().execute("PRAGMA synchronous = OFF");
  return database;
}

std::string contents_of(const fs::path& file) {
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  return contents.str();
}

void write_file(const fs::path& file, std::string_view contents) { std::ofstream(file, std::ios::binary) << contents; }

void edit(const fs::path& file, const std::string& sql) {
  sqlite3* handle = nullptr;
  sqlite3_open(file.c_str(), &handle);
  EXPECT_EQ(sqlite3_exec(handle, ("PRAGMA synchronous = OFF;" + sql).c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
      << sqlite3_errmsg(handle);
  sqlite3_close(handle);
}

pid_t start_child(const std::function<void()>& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child != 0) return child;
  try {
    work();
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
  std::fflush(nullptr);
  _exit(testing::Test::HasFailure() ? 1 : 0);
}

bool child_succeeded(pid_t child) {
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

testing::Matcher<std::function<void()>> fails_with(const std::string& text, Error::Kind kind) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::kind, kind), testing::Property(&Error::what, HasSubstr(text))));
}

DatabaseTest::DatabaseTest() {
  std::string pattern = (fs::temp_directory_path() / "clhone-db-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  folder = pattern;
  file = folder / "tuning.db";
}

DatabaseTest::~DatabaseTest() {
  std::error_code ignored;
  fs::permissions(folder, fs::perms::owner_all, ignored);
  fs::remove_all(folder, ignored);
}

fs::path DatabaseTest::make(const std::string& name, const std::vector<Trial>& trials) const {
  scratch_database(folder / name).add(trials);
  return folder / name;
}

std::vector<std::string> DatabaseTest::file_names() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename().string());
  std::ranges::sort(names);
  return names;
}

std::vector<Trial> DatabaseTest::lookup(const ProblemKey& problem) const {
  return Database::read(file, 0ms).nearest_winners(card.device, problem, 6, 4);
}

}  // namespace clhone::db
