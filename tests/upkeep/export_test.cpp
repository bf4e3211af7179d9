// db export to CSV and T4.
#include <fmt/format.h>

#include "tests/upkeep/fixture.hpp"

namespace clhone::test {
namespace {

class ForeignExport : public UpkeepTest {
 public:
  static Json t4(Arguments arguments = {}) {
    arguments.insert(arguments.begin(), {"db", "export", "-", "--format", "t4"});
    return Json::parse(output(arguments));
  }

  /// The cell of a trial's message, and those after it.
  std::string csv_from_message(const std::string& message) {
    std::filesystem::remove(user_database());
    store({failed("tiled", message)});
    const std::string text = output({"db", "export", "-", "--format", "csv", "--all-trials"});
    return text.substr(text.find("+00:00,") + 7);
  }
};

TEST_F(ForeignExport, CsvHasALineForEachTrialAndAColumnForEachParameter) {
  db::Trial first = timed("tiled TILE=8 SHIFT=-1.5", 0.002);
  first.measured_at = 1'709'251'199'000'042;
  first.config.source_hash = "abc";
  store({first, timed("tiled TILE=16 SHIFT=0", 0.003), timed("direct WIDTH=float4", 0.004)});

  EXPECT_EQ(json({"db", "export", "all.CSV", "--all-trials"}).at("trials"), 3);
  const std::string text = content_of("all.CSV");
  EXPECT_THAT(text, StartsWith("device,compute_units,platform,driver,problem,variant,source_hash,outcome,seconds,"
                               "finalist,measured_at,message,parameters,SHIFT,TILE,WIDTH\r\n"));
  EXPECT_THAT(text, HasSubstr(fmt::format("\nRoadrunner 900,40,Acme OpenCL,1.0,\"{}\",tiled,abc,ok,0.002,0,"
                                          "2024-02-29 23:59:59.000042+00:00,,TILE=8 SHIFT=-1.5,-1.5,8,\r\n",
                                          db::to_string(first.problem))));
  EXPECT_THAT(text, HasSubstr(",WIDTH=float4,,,float4\r\n"));
}

TEST_F(ForeignExport, CsvHoldsTheWinnersUnlessAskedForAll) {
  store({timed("tiled TILE=8", 0.002), timed("tiled TILE=16", 0.003)});
  EXPECT_THAT(output({"db", "export", "-", "--format", "csv"}), AllOf(HasSubstr("TILE=8"), Not(HasSubstr("TILE=16"))));
}

TEST_F(ForeignExport, NoCsvCellIsAFormula) {
  EXPECT_EQ(csv_from_message("=1+1"), "'=1+1,\r\n");
  EXPECT_EQ(csv_from_message("+1"), "'+1,\r\n");
  EXPECT_EQ(csv_from_message("-1+1"), "'-1+1,\r\n");
  EXPECT_EQ(csv_from_message("\t@SUM(A1)"), " '@SUM(A1),\r\n");
  EXPECT_EQ(csv_from_message("x;=A1\r\n=A2"), "\"x;'=A1  =A2\",\r\n");
  EXPECT_EQ(csv_from_message("a \"b\",=c"), "\"a \"\"b\"\",=c\",\r\n");
  EXPECT_EQ(csv_from_message("-2e-3"), "-2e-3,\r\n");
}

TEST_F(ForeignExport, T4HasAResultForEachConfigInTheOrderTried) {
  db::Trial slow = timed("tiled TILE=64", 0.5);
  slow.outcome = db::Outcome::too_slow;
  const db::Trial fast = timed("tiled TILE=8", 0.002);
  db::Trial retimed = timed("tiled TILE=8", 0.004);
  retimed.finalist = true;
  store({slow, fast, retimed, timed("tiled TILE=4", 0.001), failed("tiled TILE=4")});

  const Json results = t4().at("results");
  ASSERT_THAT(results, SizeIs(3));
  EXPECT_EQ(results[0].at("invalidity"), "timeout");
  EXPECT_EQ(results[0].at("correctness"), 0);
  EXPECT_EQ(results[1], Json::parse(R"({"timestamp": "1970-01-01 00:00:02.000000+00:00", "configuration": {"TILE": 8},
    "times": {"runtimes": [2, 4]}, "invalidity": "correct", "correctness": 1, "objectives": ["time"],
    "measurements": [{"name": "time", "value": 4, "unit": "ms"}]})"));
  EXPECT_EQ(results[2].at("invalidity"), "correctness");
}

TEST_F(ForeignExport, ReplayReadsTheT4OfSeveralVariants) {
  store({timed("tiled TILE=8", 0.004), timed("tiled TILE=16", 0.002), timed("direct WIDTH=4", 0.001)});
  output({"db", "export", "results.json"});
  EXPECT_EQ(Json::parse(content_of("results.json")).at("results").at(2).at("configuration"),
            Json::parse(R"({"variant": "direct", "TILE": null, "WIDTH": 4})"));
  EXPECT_EQ(json({"replay", "results.json", "--trials", "3"}).at("fraction_of_optimum"), 1);
}

TEST_F(ForeignExport, T4LeavesOutEarlierDriversAndSources) {
  db::Setting earlier = kRoadrunner;
  earlier.driver = "0.9";
  store({on(earlier, timed("tiled TILE=2", 1)), stale(timed("tiled TILE=4", 1)), timed("tiled TILE=8", 1)});
  const Json file = t4();
  ASSERT_THAT(file.at("results"), SizeIs(1));
  EXPECT_EQ(file.at("results")[0].at("configuration").at("TILE"), 8);
  EXPECT_EQ(file.at("metadata").at("driver"), "1.0");
}

TEST_F(ForeignExport, T4NeedsOneProblemAndOneDevice) {
  store({timed("tiled TILE=8", 1), timed("tiled TILE=4", 1, "gemm:8x8x8"), on(kCoyote, timed("tiled TILE=2", 1))});
  write("kept.json", "as it was");
  EXPECT_THAT(refusal({"db", "export", "kept.json", "--device", "road"}), HasSubstr("choose with --problem"));
  EXPECT_THAT(refusal({"db", "export", "kept.json", "--problem", kSquare}), HasSubstr("choose with --device"));
  EXPECT_THAT(refusal({"db", "export", "kept.json", "--problem", "gemm:9x9x9"}), HasSubstr("nothing in"));
  EXPECT_EQ(content_of("kept.json"), "as it was");
  EXPECT_EQ(t4({"--problem", kSquare, "--device", "coyote"}).at("results").at(0).at("configuration").at("TILE"), 2);
}

TEST_F(ForeignExport, NeverReplacesTheDatabase) {
  store({timed("tiled TILE=8", 1)});
  EXPECT_THAT(refusal({"db", "export", user_database(), "--format", "csv"}), HasSubstr("name another file"));
  EXPECT_THAT(trials_of(user_database()), SizeIs(1));
}

}  // namespace
}  // namespace clhone::test
