#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <random>

#include "db/upkeep.hpp"

namespace clhone::db {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAreArray;

void PrintTo(const Trial& trial, std::ostream* out);

inline const Setting card{{"gpu", "Acme", "Roadrunner 9", "r9", 40}, "Acme OpenCL", "1.0"};
ProblemKey gemm(std::int64_t m, std::int64_t n = 64);

/// Trials of gemm(64) on the card, each later than the last.
Trial timed(const std::string& parameters, double seconds);
Trial finalist(const std::string& parameters, double seconds);
Trial failed(const std::string& parameters);
Trial of_problem(const ProblemKey& problem, Trial trial);

/// Drawn from so few configs and times that repeats, ties and reversals are common.
std::vector<Trial> random_trials(std::mt19937& random, int count);

std::vector<Trial> winners_of(Database& database, const Filter& filter = {});
std::vector<Trial> trials_of(Database& database, const Filter& filter = {});
std::string text_of(Database& database, const ExportOptions& options = {.all_trials = true});
/// A new database that never waits for a disk.
Database scratch_database(const fs::path& file);

std::string contents_of(const fs::path& file);
void write_file(const fs::path& file, std::string_view contents);
/// As someone would with the sqlite3 shell.
void edit(const fs::path& file, const std::string& sql);

/// Runs `work` in a child process, which exits with 0 unless an expectation failed or `work` threw.
pid_t start_child(const std::function<void()>& work);
bool child_succeeded(pid_t child);

testing::Matcher<std::function<void()>> fails_with(const std::string& text, Error::Kind kind = Error::Kind::unusable);

class DatabaseTest : public testing::Test {
 protected:
  DatabaseTest();
  ~DatabaseTest() override;

  fs::path make(const std::string& name, const std::vector<Trial>& trials) const;
  [[nodiscard]] std::vector<std::string> file_names() const;
  /// As an application would find them in `file`.
  [[nodiscard]] std::vector<Trial> lookup(const ProblemKey& problem = gemm(64)) const;

  fs::path folder;
  fs::path file;  ///< "tuning.db" in the folder.
};

}  // namespace clhone::db
