#include <fmt/format.h>

#include "src/support/text.hpp"
#include "tuner/cli/common.hpp"
#include "tuner/measure/bench.hpp"

namespace clhone::cli {

int bench(const CommonOptions& common, const std::vector<std::string>& words) {
  Catalog catalog;
  std::vector<Problem> problems;
  problems.reserve(words.size());
  for (const std::string& word : words) problems.push_back(parse_problem(word, catalog));
  const Options options = runtime_options(common);
  const Device device = chosen_device(common);
  for (const Problem& problem : problems) Instance(problem).require_room_on(device.info);

  Engine engine(cl::Context(device.handle), device, options);
  Json results = Json::array();
  bool all_correct = true;
  for (const Problem& problem : problems) {
    const BenchResult result = clhone::bench(engine, problem);
    const Choice choice = engine.choice_in_use(problem);
    all_correct = all_correct && !result.fault;
    results.push_back({{"problem", to_string(problem)},
                       {"device", device.info.model().name},
                       {"seconds", result.seconds},
                       {"correct", !result.fault},
                       {"launches", result.launches},
                       {"longest_launch_seconds", result.longest_launch_seconds},
                       {"config", config_json(choice)},
                       {"match", name_of(choice.match)},
                       {"digest", result.digest}});
    if (result.fault) fmt::print(stderr, "clhone: {} gave a wrong result: {}\n", to_string(problem), *result.fault);
    if (common.json) continue;
    fmt::print("{} on {}\n  speed   {}\n  result  {}\n  config  {} ({} match)\n", to_string(problem),
               device.info.model().name, format_speed(problem, result.seconds), result.fault ? "WRONG" : "correct",
               config_text(choice), name_of(choice.match));
    fmt::print("  splits  {} launch{}, the longest {}\n", result.launches, result.launches == 1 ? "" : "es",
               format_duration(result.longest_launch_seconds));
  }
  if (common.json) print_json(results);
  return all_correct ? 0 : 1;
}

}  // namespace clhone::cli
