// db merge and prune.
#include <fmt/format.h>

#include <set>
#include <tuple>

#include "db/upkeep.hpp"
#include "src/support/fail.hpp"
#include "src/support/files.hpp"
#include "src/support/log.hpp"
#include "tuner/cli/common.hpp"
#include "tuner/cli/selection.hpp"
#include "tuner/report/winners.hpp"

namespace clhone::cli {
namespace {

using TriedConfig = std::tuple<db::ConfigKey, db::ProblemKey, db::Setting>;

std::set<TriedConfig, std::less<>> failed_configs(const std::filesystem::path& file, const db::Filter& filter) {
  std::set<TriedConfig, std::less<>> failed;
  read_database(file).for_each_trial(filter, [&](const db::Trial& trial) {
    if (db::is_failure(trial.outcome)) failed.emplace(trial.config, trial.problem, trial.setting);
  });
  return failed;
}

}  // namespace

int db_merge(const CommonOptions& common, const UpkeepArguments& arguments) {
  std::vector<std::filesystem::path> inputs(arguments.inputs.size());
  std::ranges::transform(arguments.inputs, inputs.begin(), path_from);
  const std::filesystem::path file = database_path(common);
  const auto [added, already_present] = db::merge(file, inputs);
  for (const std::filesystem::path& input : inputs) {
    std::error_code ignored;
    if (std::filesystem::file_size(input, ignored) == 0) log::warning(text_of(input) + " is empty, and added nothing");
  }
  if (common.json) {
    print_json({{"database", text_of(file)}, {"added", added}, {"already_present", already_present}});
  } else {
    fmt::print("Added {} to {}; it already had {}.\n", report::counted(added, "trial"), text_of(file), already_present);
  }
  return 0;
}

int db_prune(const CommonOptions& common, const UpkeepArguments& arguments) {
  report::BuiltIns built_ins;
  const Selection selection(arguments, built_ins);
  if (arguments.all && selection.is_everything()) {
    fail("--all needs --device or --operation; to drop everything, delete the file");
  }
  const std::filesystem::path file = database_path(common);
  const db::Filter& filter = selection.exact_filter();
  // A failed config's good trials go too: alone, they could make it the winner.
  std::set<TriedConfig, std::less<>> failed;
  if (arguments.failures) failed = failed_configs(file, filter);
  const auto is_named = [&](const db::Trial& trial) {
    return (arguments.stale && built_ins.is_stale(trial)) ||
           failed.contains(std::tie(trial.config, trial.problem, trial.setting));
  };
  const auto [kept, dropped, malformed] = db::prune(file, {.filter = filter,
                                                           .drop_all = arguments.all,
                                                           .drop_if = is_named,
                                                           .drop_unneeded = !arguments.stale && !arguments.failures,
                                                           .dry_run = arguments.dry_run});
  if (common.json) {
    print_json({{"kept", kept}, {"dropped", dropped}, {"malformed", malformed}, {"dry_run", arguments.dry_run}});
  } else {
    fmt::print("{} {}{}, leaving {}.\n", arguments.dry_run ? "Would drop" : "Dropped",
               report::counted(dropped, "trial"),
               malformed > 0 ? " and " + report::counted(malformed, "malformed row") : "", kept);
  }
  return 0;
}

}  // namespace clhone::cli
