#include <sqlite3.h>

#include "tests/upkeep/fixture.hpp"

namespace clhone::test {
namespace {

using std::filesystem::exists;

class DbCommand : public UpkeepTest {
 public:
  DbCommand() { remove_opencl(); }

  void store_two_devices() {
    store({timed("reference", 3), timed("reference", 4), on(kCoyote, timed("reference", 5)),
           on(kCoyote, timed("reference", 6))});
  }
};

TEST_F(DbCommand, ListShowsTheBestVariantOrAll) {
  store({timed("direct", 2e-3), timed("tiled TILE_M=32", 3e-3), timed("tiled TILE_M=64", 1e-3)});
  EXPECT_THAT(output({"db", "list"}),
              AllOf(HasSubstr("Roadrunner 900"), HasSubstr("gemm:64x64x64  1 ms"), HasSubstr("tiled TILE_M=64"),
                    Not(HasSubstr("direct")), Not(HasSubstr("stale"))));
  EXPECT_THAT(column({"db", "list", "--all"}, "seconds"), ElementsAre(1e-3, 2e-3));
}

TEST_F(DbCommand, ListMarksStaleRowsAndPrefersTheirReplacements) {
  store({stale(timed("tiled", 1)), timed("tiled", 2)});
  EXPECT_THAT(column({"db", "list", "--all"}, "stale"), ElementsAre(false, true));
  EXPECT_THAT(output({"db", "list", "--all"}), HasSubstr("(stale) tiled"));
}

TEST_F(DbCommand, ListEscapesControlCharacters) {
  db::Trial trial = timed("tiled A=\x1b[2J", 1);
  trial.setting.device.name = "two\nlines";
  store({trial});
  EXPECT_THAT(output({"db", "list"}), AllOf(HasSubstr("two\\nlines"), Not(HasSubstr("\x1b"))));
}

TEST_F(DbCommand, AUsersOperationIsNeitherStaleNorAFault) {
  db::Trial trial = timed("box RADIUS=2", 1);
  trial.problem = {"blur", "", {{"width", 9}}};
  store({trial});
  EXPECT_THAT(column({"db", "list", "--operation", "blur"}, "problem"), ElementsAre("blur:width=9"));
  EXPECT_EQ(json({"db", "check"})["ok"], true);
  EXPECT_EQ(json({"db", "prune", "--stale"})["dropped"], 0);
}

TEST_F(DbCommand, GemvSelectsTheGemmsOfOneColumnOrSaysWhyNot) {
  store({timed("tiled", 1), timed("dots", 2, "gemv:32x48")});
  EXPECT_THAT(column({"db", "list", "--operation", "gemv"}, "problem"), ElementsAre("gemm:32x1x48"));
  EXPECT_THAT(refusal({"db", "prune", "--all", "--operation", "gemv"}), HasSubstr("stored as a gemm with n=1"));
  EXPECT_THAT(refusal({"db", "export", "-", "--operation", "gemv"}), HasSubstr("stored as a gemm with n=1"));
  EXPECT_THAT(trials_of(user_database()), SizeIs(2));
}

TEST_F(DbCommand, DeviceFiltersWhereverItIsTyped) {
  store_two_devices();
  EXPECT_THAT(column({"db", "list", "--device", "COY"}, "device"), ElementsAre("Coyote"));
  EXPECT_THAT(column({"--device", "900", "db", "list"}, "device"), ElementsAre("Roadrunner 900"));
  EXPECT_THAT(refusal({"db", "prune", "--all", "--device", "0"}), HasSubstr("looks like an index"));
  EXPECT_THAT(refusal({"db", "merge", "x.db", "--device", "coy"}), HasSubstr("whole databases"));
}

TEST_F(DbCommand, TheDeviceVariableFiltersNothing) {
  store_two_devices();
  set_environment("CLHONE_DEVICE", "Coyote");
  EXPECT_THAT(json({"db", "list"}), SizeIs(2));
  EXPECT_EQ(json({"db", "export", "out.db"})["trials"], 2);
  EXPECT_EQ(json({"db", "merge", "out.db", "--db", "new.db"})["added"], 2);
  EXPECT_THAT(refusal({"db", "prune", "--all"}), HasSubstr("--all needs"));
  EXPECT_EQ(json({"db", "prune"})["dropped"], 2);
}

TEST_F(DbCommand, AMissingDatabaseIsAnErrorAndIsNotCreated) {
  EXPECT_THAT(output({"db", "list"}), HasSubstr("Nothing is tuned yet"));
  EXPECT_EQ(json({"db", "list"}), Json::array());
  EXPECT_THAT(refusal({"db", "list", "--db", "absent.db"}), HasSubstr("absent.db"));
  for (const Arguments& command : std::vector<Arguments>{{"db", "check"},
                                                         {"db", "export", "out"},
                                                         {"db", "diff", user_database()},
                                                         {"db", "prune"},
                                                         {"report", "-o", "out"}}) {
    EXPECT_THAT(refusal(command), HasSubstr("tuning.db")) << command[1];
  }
  EXPECT_FALSE(exists(user_database().parent_path()) || exists("absent.db") || exists("out"));
}

TEST_F(DbCommand, ReadingChangesNoByte) {
  store_two_devices();
  const std::string before = content_of(user_database());
  for (const Arguments& command : std::vector<Arguments>{{"db", "list"},
                                                         {"db", "check"},
                                                         {"db", "export", "-"},
                                                         {"db", "diff", user_database()},
                                                         {"db", "prune", "--dry-run"},
                                                         {"report", "-o", "out"}}) {
    output(command);
  }
  EXPECT_THAT(refusal({"db", "export", user_database()}), HasSubstr("another file"));
  EXPECT_THAT(refusal({"report", "-o", user_database()}), HasSubstr("another file"));
  EXPECT_EQ(content_of(user_database()), before);
}

TEST_F(DbCommand, CheckPassesWhatTheSpecAllowsOnSomeDevice) {
  const db::Setting cpu{{"cpu", "Acme", "Tortoise", "", 4}, "Acme OpenCL", "1.0"};
  store({timed("tiled", 1), stale(timed("reference", 1)), on(cpu, timed("dots VECTOR_WIDTH=4", 1, "gemv:512x512"))});
  EXPECT_EQ(json({"db", "check"}), (Json{{"ok", true}, {"winners", 3}, {"stale", 1}, {"faults", Json::array()}}));
}

TEST_F(DbCommand, CheckNamesWinnersThatTheSpecRefuses) {
  store({timed("tiled TILE_M=7777", 1), timed("reference COLOUR=1", 1), timed("vanished", 1)});
  const Outcome outcome = run_clhone({"db", "check"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("7777 is not among the values of TILE_M"), HasSubstr("no parameter COLOUR"),
                                 HasSubstr("no such variant"), HasSubstr("3 faults")));
}

TEST_F(DbCommand, PruneRepairsARowThatCheckFinds) {
  store({timed("reference", 1), timed("reference", 2)});
  sqlite3* connection = nullptr;
  sqlite3_open(user_database().c_str(), &connection);
  EXPECT_EQ(sqlite3_exec(connection, "UPDATE trials SET seconds = -1 WHERE seconds = 2", nullptr, nullptr, nullptr), 0);
  sqlite3_close(connection);
  EXPECT_EQ(run_clhone({"db", "check"}).status, 1);
  EXPECT_EQ(json({"db", "prune"})["malformed"], 1);
  EXPECT_EQ(json({"db", "check"})["ok"], true);
}

TEST_F(DbCommand, ExportChoosesItsFormatByNameUnlessTold) {
  store_two_devices();
  const auto exported = [](const Arguments& command) {
    output(command);
    return content_of(command[2]);
  };
  const std::string text = output({"db", "export", "-"});
  EXPECT_THAT(text, StartsWith("clhone-database"));
  EXPECT_EQ(exported({"db", "export", "a.txt"}), text);
  EXPECT_EQ(exported({"db", "export", "a.TSV"}), text);
  EXPECT_EQ(exported({"db", "export", "a.out", "--format", "text"}), text);
  EXPECT_THAT(exported({"db", "export", "a.db"}), StartsWith("SQLite"));
  EXPECT_THAT(exported({"db", "export", "b.txt", "--format", "sqlite"}), StartsWith("SQLite"));
  EXPECT_THAT(refusal({"db", "export", "-", "--format", "sqlite"}), HasSubstr("only text"));
}

TEST_F(DbCommand, ExportFiltersAndRefusesAFilterThatMatchesNothing) {
  store_two_devices();
  output({"db", "export", "out.db", "--device", "coyote"});
  EXPECT_THAT(refusal({"db", "export", "out.db", "--device", "koyote"}), HasSubstr("nothing was exported"));
  EXPECT_THAT(column({"db", "list", "--db", "out.db"}, "device"), ElementsAre("Coyote"));
}

TEST_F(DbCommand, AllTrialsMergeBackWholeAndOnce) {
  store({timed("tiled", 1), timed("tiled", 2), failed("direct", "two\nlines")});
  output({"db", "export", "all.txt", "--all-trials"});
  const Json counts = json({"db", "merge", "all.txt", user_database(), "--db", "copy.db"});
  EXPECT_EQ(counts["added"], 3);
  EXPECT_EQ(counts["already_present"], 3);
  EXPECT_EQ(trials_of("copy.db"), trials_of(user_database()));
}

TEST_F(DbCommand, AMergeWithOneBadInputChangesNothing) {
  store_in("good.db", {timed("tiled", 1)});
  write("bad.txt", "not a database");
  EXPECT_THAT(refusal({"db", "merge", "good.db", "bad.txt"}), HasSubstr("bad.txt"));
  EXPECT_FALSE(exists(user_database()));
  output({"db", "merge", "good.db"});
  EXPECT_THAT(trials_of(user_database()), SizeIs(1));
}

TEST_F(DbCommand, MergeWarnsOfAnEmptyInput) {
  const Outcome outcome = run_clhone({"db", "merge", write("empty.txt", "")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("empty.txt is empty"));
}

TEST_F(DbCommand, DiffShowsWhatWasAddedRemovedAndChanged) {
  store_in("old.db", {timed("direct", 5), timed("tiled A=1 B=1", 2)});
  store({timed("reference", 9), timed("tiled A=2 B=1", 1)});
  EXPECT_THAT(column({"db", "diff", "old.db"}, "change"), ElementsAre("removed", "added", "changed"));
  EXPECT_THAT(output({"db", "diff", "old.db"}), HasSubstr("2 s -> 1 s (-50.0%)  tiled A=1 -> A=2\n"));
  EXPECT_THAT(json({"db", "diff", "old.db", "old.db"}), IsEmpty());
}

TEST_F(DbCommand, PruneKeepsEveryWinnerEvenAStaleOne) {
  store({timed("tiled A=1", 1), timed("tiled A=2", 2), failed("tiled A=3"), stale(timed("direct", 3))});
  const Json winners = json({"db", "list", "--all"});
  EXPECT_EQ(json({"db", "prune", "--dry-run"})["dropped"], 2);
  EXPECT_EQ(json({"db", "prune"})["dropped"], 2);
  EXPECT_EQ(json({"db", "list", "--all"}), winners);
}

TEST_F(DbCommand, PruneStaleDropsNothingElse) {
  const std::vector fresh{timed("tiled A=1", 1), timed("tiled A=2", 2)};
  store({fresh[0], fresh[1], stale(timed("direct", 3))});
  output({"db", "prune", "--stale"});
  EXPECT_EQ(trials_of(user_database()), fresh);
}

TEST_F(DbCommand, PruneFailuresDoesNotCrownAConfigThatOnceFailed) {
  const std::vector sound{timed("tiled A=1", 2), timed("tiled A=2", 3)};
  store({sound[0], sound[1], timed("tiled A=3", 1), failed("tiled A=3")});
  output({"db", "prune", "--failures"});
  EXPECT_EQ(trials_of(user_database()), sound);
}

TEST_F(DbCommand, PruneAllDropsWhatIsSelected) {
  store_two_devices();
  EXPECT_EQ(json({"db", "prune", "--all", "--device", "coyote"})["kept"], 2);
  EXPECT_THAT(column({"db", "list"}, "device"), ElementsAre("Roadrunner 900"));
}

}  // namespace
}  // namespace clhone::test
