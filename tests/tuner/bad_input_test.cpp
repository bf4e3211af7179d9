// Bad input gets a message that names the cause, a non-zero exit, and no change to the database.
#include <sqlite3.h>

#include "db/database.hpp"
#include "tests/support/paths.hpp"
#include "tests/tuner/toy.hpp"

namespace clhone::test {
namespace {

class BadInput : public ToyTest {
 public:
  BadInput() { write_modes({"fast"}); }

  void make_database() const {
    const db::Trial trial{.setting = {{"cpu", "vendor", "name", "architecture", 1}, "platform", "driver"},
                          .problem = {"toy", "", {{"n", 1}}},
                          .config = {"toy", "hash", "ID=0"},
                          .seconds = 1};
    db::Database::write(user_database()).add({&trial, 1});
  }

  void execute(const char* sql) const {
    std::filesystem::create_directories(user_database().parent_path());
    sqlite3* connection = nullptr;
    sqlite3_open(user_database().c_str(), &connection);
    EXPECT_EQ(sqlite3_exec(connection, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(connection);
  }

  void expect_refusal(const Arguments& arguments, const std::string& cause, const Environment& environment = {}) const {
    SCOPED_TRACE(testing::PrintToString(arguments));
    const bool existed = std::filesystem::exists(user_database());
    const std::string before = content_of(user_database());
    const Outcome outcome = run_clhone(arguments, environment);
    EXPECT_THAT(outcome.status, testing::AnyOf(1, 2));
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(std::filesystem::exists(user_database()), existed);
    EXPECT_TRUE(content_of(user_database()) == before);
  }

  void expect_all_to_refuse(const Arguments& arguments, const std::string& cause,
                            const Environment& environment = {}) const {
    for (const char* command : {"tune", "query", "bench", "space"}) {
      expect_refusal(Arguments{command} + arguments, cause, environment);
    }
  }

  void expect_unusable_database(const std::string& cause) const {
    for (const char* command : {"tune", "query", "bench"}) {
      expect_refusal({command, kToy, "--db", user_database()}, cause);
    }
  }
};

TEST_F(BadInput, AMalformedProblem) {
  expect_all_to_refuse({"gemm:8x8"}, "'8x8'");
  make_database();
  for (const auto& [problem, cause] : {std::pair("gemn:8x8x8", "'gemm'"),
                                       {"gemm", "colon"},
                                       {"gemm:8x0x8", "n is '0'"},
                                       {"gemm:8x8x-8", "k is '-8'"},
                                       {"gemm:8x8x99999999999999999999", "k is"},
                                       {"gemm:m=8,n=8", "k is missing"},
                                       {"gemm:8x8x8,m=9", "twice"},
                                       {"gemm:8x8x8,transa=x", "transa"},
                                       {"gemm:8x8x8,colour=red", "colour"},
                                       {"absent.toml:8", "absent.toml"}}) {
    expect_refusal({"tune", kToy, problem}, cause);
  }
}

TEST_F(BadInput, LetterCaseAndSpacesAreForgiven) {
  EXPECT_EQ(json_of(run_clhone({"query", " GEMM: 8 X 9 x 10, TransB = T ", "--json"}))["problem"],
            "gemm:8x9x10,transb=t");
}

TEST_F(BadInput, AnUnknownDevice) { expect_all_to_refuse({kToy, "--device", "abacus"}, "no device matches 'abacus'"); }

TEST_F(BadInput, NoOpenClPlatform) {
  const Environment bare{{"OCL_ICD_VENDORS", path("home")}, {"OCL_ICD_FILENAMES", std::nullopt}};
  expect_all_to_refuse({kToy}, "no OpenCL platform", bare);
  expect_refusal({"devices"}, "no OpenCL platform", bare);
}

TEST_F(BadInput, AProblemTooLargeForTheDevice) {
  for (const char* command : {"tune", "bench"}) {
    expect_refusal({command, "gemm:2000000x2000000x8"}, "too large");
  }
}

TEST_F(BadInput, ALeadingDimensionTooShort) { expect_all_to_refuse({"gemm:8x8x8,lda=7"}, "lda is 7"); }

TEST_F(BadInput, AnOptionOutOfRange) {
  for (const auto& [option, value] : {std::pair("--budget", "soon"),
                                      {"--budget", "0"},
                                      {"--budget", "nan"},
                                      {"--trials", "0"},
                                      {"--trials", "-1"},
                                      {"--workers", "0"},
                                      {"--strategy", "luck"},
                                      {"--shard", "4/3"},
                                      {"--shard", "2"},
                                      {"--max-launch", "-1ms"},
                                      {"--run-timeout", "0s"}}) {
    expect_refusal({"tune", kToy, option, value}, option);
  }
}

TEST_F(BadInput, AWorkloadFileThatIsMissingOrEmpty) {
  expect_refusal({"tune", "--from", "absent.txt"}, "absent.txt");
  write("empty.txt", "# Nothing yet.\n");
  expect_refusal({"tune", "--from", "empty.txt"}, "lists no problem");
}

TEST_F(BadInput, AMistypedDatabaseIsNotCreatedByLooking) {
  for (const char* command : {"query", "bench"}) expect_refusal({command, kToy, "--db", "tunning.db"}, "tunning.db");
  EXPECT_FALSE(std::filesystem::exists(path("tunning.db")));
}

TEST_F(BadInput, NoHomeFolder) {
  expect_refusal({"tune", kToy}, "--db", {{"HOME", std::nullopt}, {"XDG_DATA_HOME", std::nullopt}});
}

TEST_F(BadInput, ATruncatedDatabase) {
  make_database();
  std::filesystem::resize_file(user_database(), std::filesystem::file_size(user_database()) / 2);
  expect_unusable_database("damaged");
}

TEST_F(BadInput, AnotherProgramsDatabase) {
  execute("CREATE TABLE recipes (name TEXT)");
  expect_unusable_database("not a clhone");
}

TEST_F(BadInput, ADatabaseInANewerFormat) {
  make_database();
  execute("PRAGMA user_version = 1000");
  expect_unusable_database("newer");
}

TEST_F(BadInput, ADatabaseThatCannotGrow) {
  make_database();
  const std::string before = content_of(user_database());
  const Outcome outcome =
      run("sh", {"-c", R"(trap '' XFSZ; ulimit -f 2; exec "$0" "$@")", clhone_path(), "tune", kToy});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr(user_database()));
  EXPECT_TRUE(content_of(user_database()) == before);
}

}  // namespace
}  // namespace clhone::test
