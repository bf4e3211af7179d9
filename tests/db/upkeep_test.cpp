#include "tests/db/fixture.hpp"

namespace clhone::db {
namespace {

using Merge = DatabaseTest;
using Export = DatabaseTest;
using Diff = DatabaseTest;
using Prune = DatabaseTest;

Trial on_other_card(Trial trial) {
  trial.setting.device.name = "Coyote";
  return trial;
}

TEST_F(Merge, AnyOrderAndAnyRepeatGiveTheSameText) {
  std::mt19937 random(1);
  std::vector inputs{make("a.db", random_trials(random, 50)), make("b.db", random_trials(random, 50)),
                     folder / "c.txt"};
  Database third = Database::read(make("c.db", random_trials(random, 50)), 0ms);
  export_file(third, inputs[2], ExportFormat::text, {.all_trials = true});
  std::string first;
  do {
    fs::remove(file);
    const MergeCounts once = merge(file, inputs);
    const MergeCounts twice = merge(file, inputs);
    EXPECT_EQ(twice.added, 0);
    EXPECT_EQ(twice.already_present, once.added + once.already_present);
    Database merged = Database::read(file, 0ms);
    EXPECT_THAT(trials_of(merged), SizeIs(once.added));
    EXPECT_THAT(check(merged), IsEmpty());
    const std::string text = text_of(merged) + text_of(merged, {});
    if (first.empty()) first = text;
    EXPECT_EQ(text, first);
  } while (std::ranges::next_permutation(inputs).found);
}

TEST_F(Merge, OneBadInputChangesNothingAndLeavesNothing) {
  const std::vector inputs{make("good.db", {timed("B", 1)}), folder / "bad.txt"};
  write_file(inputs[1], "clhone-database 1\nnonsense\n");
  const std::string before = contents_of(make("tuning.db", {timed("A", 2)}));
  EXPECT_THAT([&] { merge(file, inputs); }, fails_with("bad.txt: line 2"));
  EXPECT_THAT([&] { merge(folder / "new" / "new.db", inputs); }, fails_with("bad.txt: line 2"));
  EXPECT_THAT([&] { merge(folder / "new.db", std::vector{folder / "typo"}); },
              fails_with("typo", Error::Kind::missing));
  EXPECT_TRUE(contents_of(file) == before);
  EXPECT_THAT(file_names(), ElementsAre("bad.txt", "good.db", "tuning.db"));
}

TEST_F(Merge, TheTargetMayBeAmongTheInputs) {
  EXPECT_EQ(merge(file, std::vector{make("other.db", {timed("B", 1)}), make("tuning.db", {timed("A", 2)})}).added, 1);
}

TEST_F(Export, WinnersSurviveAMergeWithAnyPartOfTheirSource) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    auto trials = random_trials(random, 60);
    Database source = Database::read(make("source.db", trials), 0ms);
    const std::string text = text_of(source, {});
    Database exported = Database::from_text(text);
    EXPECT_EQ(text_of(exported, {}), text);
    trials.resize(seed);
    Database part = Database::read(make("part.db", trials), 0ms);
    Database both = Database::from_text(text_of(part) + text);
    EXPECT_EQ(winners_of(both), winners_of(source));
  }
}

TEST_F(Export, CanBeLimitedToADeviceAndAnOperation) {
  const Trial wanted = on_other_card(timed("A", 1));
  Database source = Database::read(
      make("source.db", {timed("A", 1), wanted, on_other_card(timed("B", 2)), of_problem({"gemv", "", {}}, wanted)}),
      0ms);
  for (const ExportFormat format : {ExportFormat::sqlite, ExportFormat::text}) {
    EXPECT_EQ(export_file(source, file, format, {.filter = {"YOT", "gemm"}}), 1);
    Database exported = Database::read(file, 0ms);
    EXPECT_THAT(trials_of(exported), ElementsAre(wanted));
  }
  EXPECT_THAT(file_names(), ElementsAre("source.db", "tuning.db"));
}

TEST_F(Export, RefusesItsOwnSourceUnderAnyName) {
  Database source = Database::read(make("tuning.db", {timed("A", 1)}), 0ms);
  fs::create_symlink(file, folder / "link");
  for (const fs::path& name : {file, folder / "link", folder / "." / "tuning.db"}) {
    EXPECT_THAT([&] { export_file(source, name, ExportFormat::text); }, fails_with("being exported"));
  }
}

TEST_F(Export, SortsSizesAsNumbersAndLetsTheVisitorRead) {
  Database database = scratch_database(file);
  for (const int m : {1024, 8, 128}) database.add(std::vector{of_problem(gemm(m), timed("A", 1))});
  std::vector<std::int64_t> sizes;
  database.for_each_trial({}, [&](const Trial& trial) {
    EXPECT_THAT(database.trials(card, trial.problem), ElementsAre(trial));
    sizes.push_back(trial.problem.sizes[0].value);
  });
  EXPECT_THAT(sizes, ElementsAre(8, 128, 1024));
}

TEST_F(Diff, ListsWinnersRemovedChangedAndAdded) {
  const auto at = [](int m, const std::string& parameters, double seconds) {
    return of_problem(gemm(m), timed(parameters, seconds));
  };
  const std::vector old{at(1, "A", 1), at(2, "A", 1), at(3, "A", 1), at(4, "A", 1)};
  const std::vector now{at(2, "B", 1), at(3, "A", 2), at(4, "A", 1), at(5, "A", 1)};
  Database before = Database::read(make("before.db", old), 0ms);
  Database after = Database::read(make("after.db", now), 0ms);
  using testing::FieldsAre;
  EXPECT_THAT(diff(before, after), ElementsAre(FieldsAre(old[0], std::nullopt), FieldsAre(old[1], now[0]),
                                               FieldsAre(old[2], now[1]), FieldsAre(std::nullopt, now[3])));
  EXPECT_THAT(diff(before, after, {.operation = "gemv"}), IsEmpty());
}

TEST_F(Prune, DroppingTheUnneededKeepsTheWinnersAndShrinksTheFile) {
  std::mt19937 random(1);
  auto trials = random_trials(random, 40);
  for (int i = 0; i < 500; ++i) trials.push_back(timed("SLOW=" + std::to_string(i), 5 + i));
  Database database = Database::read(make("tuning.db", trials), 0ms);
  const auto winners = winners_of(database);
  const std::size_t stored = trials_of(database).size();
  const std::string before = contents_of(file);

  const PruneCounts foreseen = prune(file, {.drop_unneeded = true, .dry_run = true});
  EXPECT_TRUE(contents_of(file) == before);
  const PruneCounts counts = prune(file, {.drop_unneeded = true});
  EXPECT_EQ(counts.dropped, foreseen.dropped);
  EXPECT_EQ(counts.kept + counts.dropped, stored);
  EXPECT_THAT(trials_of(database), SizeIs(counts.kept));
  EXPECT_EQ(winners_of(database), winners);
  EXPECT_THAT(check(database), IsEmpty());
  EXPECT_LT(fs::file_size(file), before.size());
}

TEST_F(Prune, AFilterLimitsWhatIsDropped) {
  const Trial kept = on_other_card(timed("A", 1));
  Database database = Database::write(make("tuning.db", {timed("A", 1), kept}));
  database.begin_attempt(card, gemm(64), kept.config);
  EXPECT_EQ(prune(file, {.filter = {.device = "road"}, .drop_all = true}).dropped, 1);
  EXPECT_THAT(trials_of(database), ElementsAre(kept));
  EXPECT_THAT(database.devices(), ElementsAre(kept.setting.device));
  EXPECT_THAT(database.unfinished_attempts(card, gemm(64)), IsEmpty());
}

TEST_F(Prune, APredicateComesFirstSoTheNextBestSurvives) {
  const Trial next = timed("B", 2);
  make("tuning.db", {timed("A", 1), next, timed("C", 3)});
  const auto is_stale = [](const Trial& trial) { return trial.config.parameters == "A"; };
  EXPECT_EQ(prune(file, {.drop_if = is_stale, .drop_unneeded = true}).dropped, 2);
  EXPECT_THAT(lookup(), ElementsAre(next));
}

}  // namespace
}  // namespace clhone::db
