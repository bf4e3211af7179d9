// Trouble with databases and folders never stops a computation.

#include <unistd.h>

#include "db/upkeep.hpp"
#include "src/runtime/engine.hpp"
#include "tests/runtime/fixtures.hpp"
#include "tests/support/process.hpp"

namespace clhone::test {
namespace {

namespace fs = std::filesystem;

int refuse_locks(int /*file*/, int /*command*/, ...) {
  errno = ENOLCK;
  return -1;
}

class Trouble : public WithRuntime<OnDevice> {
 protected:
  /// The warnings of one runtime that meets two problems, and computes both right.
  std::vector<std::string> warnings(const Options& options = {}) {
    return warnings_of([&] {
      Runtime runtime = start(options);
      EXPECT_TRUE(multiplies(runtime));
      EXPECT_TRUE(multiplies(runtime, {.m = 36, .n = 67, .k = 19}));
    });
  }

  void expect_database_left_alone_with_one_warning(const char* cause) {
    const std::string before = content_of(user_database());
    EXPECT_THAT(warnings(), testing::ElementsAre(Mentions(user_database().string(), cause)));
    EXPECT_TRUE(content_of(user_database()) == before);
    EXPECT_EQ(files_in(user_database().parent_path()), 1);
  }

  static std::ptrdiff_t files_in(const fs::path& place) { return std::distance(fs::directory_iterator(place), {}); }
};

TEST_F(Trouble, OfATruncatedDatabaseCostsOneWarning) {
  store(user_database(), winner(kRaggedWord));
  fs::resize_file(user_database(), fs::file_size(user_database()) / 2);
  expect_database_left_alone_with_one_warning("truncated");
  EXPECT_THAT(start().lookup(kRaggedWord).explanation, testing::Contains(testing::HasSubstr("truncated")));
}

TEST_F(Trouble, OfAnotherProgramsDatabaseCostsOneWarning) {
  fs::create_directories(user_database().parent_path());
  execute_sql(user_database(), "CREATE TABLE recipes (name TEXT)");
  expect_database_left_alone_with_one_warning("another program");
}

TEST_F(Trouble, OfANewerFormatCostsOneWarning) {
  store(user_database(), winner(kRaggedWord));
  execute_sql(user_database(), "PRAGMA user_version = 1000");
  expect_database_left_alone_with_one_warning("newer format");
}

TEST_F(Trouble, OfAFileSystemWithoutLocksCostsOneWarning) {
  store(user_database(), winner(kRaggedWord));

  sqlite3_vfs* files = sqlite3_vfs_find(nullptr);
  ASSERT_EQ(files->xSetSystemCall(files, "fcntl", reinterpret_cast<sqlite3_syscall_ptr>(refuse_locks)), SQLITE_OK);
  expect_database_left_alone_with_one_warning("locks");
  files->xSetSystemCall(files, "fcntl", nullptr);
}

TEST_F(Trouble, OfANamedDatabaseThatIsMissingOrGarbageCostsOneWarningEach) {
  const std::string garbage(5000, 'x');
  EXPECT_THAT(warnings({"typo.db", {"sums"}, {std::as_bytes(std::span(garbage))}}),
              testing::ElementsAre(testing::HasSubstr("typo.db"), testing::HasSubstr("sums"),
                                   testing::HasSubstr("not a clhone database")));
  EXPECT_FALSE(fs::exists(path("typo.db")));
}

TEST_F(Trouble, OfHavingNoHomeCostsOneWarning) {
  for (const char* name : {"HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"}) set_environment(name, std::nullopt);
  EXPECT_THAT(warnings(), testing::ElementsAre(Mentions("no home", "CLHONE_DB")));
}

TEST_F(Trouble, OfACacheThatCannotBeMadeCostsOneWarning) {
  write("cache", "a file in the way");
  EXPECT_THAT(warnings(), testing::ElementsAre(Mentions("without a cache", path("cache").string())));
}

TEST_F(Trouble, OfARecordOnAFullDiskCostsOneWarning) {
  set_environment("CLHONE_RECORD", "/dev/full");
  EXPECT_THAT(warnings(), testing::ElementsAre(Mentions("CLHONE_RECORD", "/dev/full")));
}

TEST_F(Trouble, IsNotCausedByAnEmptyDatabaseOrAMissingTemporaryFolder) {
  write("data/clhone/tuning.db", "");
  store(machine_database(), winner(kRaggedWord));
  set_environment("TMPDIR", path("nowhere"));
  EXPECT_EQ(start().lookup(kRaggedWord).match, Match::exact);
  EXPECT_TRUE(multiplies());
  EXPECT_EQ(fs::file_size(user_database()), 0);
}

TEST_F(Trouble, IsNotCausedByAReadOnlyExportInAReadOnlyFolderOfAnotherUser) {
  store(path("tuned.db"), winner(kRaggedWord));
  db::Database tuned = db::Database::write(path("tuned.db"));
  fs::create_directory(path("shipped"));
  db::export_file(tuned, path("shipped/export.db"), db::ExportFormat::sqlite);
  fs::permissions(folder(), fs::perms(0755));
  fs::permissions(path("shipped/export.db"), fs::perms(0444));
  fs::permissions(path("shipped"), fs::perms(0555));

  const uid_t user = geteuid();
  if (user == 0 && seteuid(65534) != 0) GTEST_SKIP() << "root may write anything, and cannot become another user";
  Match match = Match::defaults;
  const auto look = [&] { match = start({.database = "shipped/export.db"}).lookup(kRaggedWord).match; };
  EXPECT_THAT(warnings_of(look), testing::IsEmpty());
  ASSERT_EQ(seteuid(user), 0);
  EXPECT_EQ(match, Match::exact);
  EXPECT_EQ(files_in(path("shipped")), 1);
}

TEST_F(Trouble, OfALockedDatabaseGivesDefaultsThatAreNotKept) {
  store(user_database(), tagged("64x64", 2));
  std::shared_ptr<sqlite3> lock = execute_sql(user_database(), "BEGIN EXCLUSIVE");
  EXPECT_THAT(warnings(), testing::ElementsAre(testing::HasSubstr("locked")));

  Engine engine(context, device, {});
  const Problem problem = parse_problem(row_sums("64x64"), engine.catalog());
  EXPECT_EQ(engine.choice_in_use(problem).match, Match::defaults);
  lock.reset();
  EXPECT_TRUE(eventually([&] { return engine.choice_in_use(problem).match == Match::exact; }));
}

}  // namespace
}  // namespace clhone::test
