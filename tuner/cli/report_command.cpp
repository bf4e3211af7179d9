#include <fmt/format.h>

#include <map>

#include "db/files.hpp"
#include "src/support/fail.hpp"
#include "src/support/files.hpp"
#include "src/support/log.hpp"
#include "tuner/cli/common.hpp"
#include "tuner/cli/selection.hpp"
#include "tuner/report/page.hpp"

namespace clhone::cli {
namespace {

std::vector<DeviceInfo> present_devices() {
  std::vector<DeviceInfo> present;
  try {
    for (const Device& device : list_devices().usable) present.push_back(device.info);
  } catch (const std::exception& error) {
    log::info(fmt::format("the report cannot tell the defaults: {}", describe(error)));
  }
  return present;
}

}  // namespace

int write_report(const CommonOptions& common, const UpkeepArguments& arguments) {
  report::BuiltIns built_ins;
  const Selection selection(arguments, built_ins);
  Catalog catalog;
  std::map<db::ProblemKey, std::string> named;
  for (const std::string& word : arguments.inputs) named.emplace(Instance(parse_problem(word, catalog)).key(), word);

  const std::filesystem::path source = database_path(common);
  const std::filesystem::path output = path_from(arguments.output);
  db::Database database = read_database(source);
  if (db::regular_file_exists(output) && db::same_file(output, source)) {
    fail("{} is the database; name another file for the report", arguments.output);
  }

  auto unseen = named;
  const auto wanted = [&](const db::ProblemKey& problem) {
    if (!selection.includes(problem)) return false;
    unseen.erase(problem);
    return named.empty() || named.contains(problem);
  };
  const auto summaries = report::summarise(database, selection.wide_filter(), wanted, built_ins, present_devices());
  if (!unseen.empty()) fail("{} has no trials of {}; see 'clhone db list'", text_of(source), unseen.begin()->second);
  if (summaries.empty() && !selection.is_everything())
    fail("nothing in {} matches; see 'clhone db list'", text_of(source));

  replace_file(output, report::page_of(summaries, text_of(source.filename()), format_speed));
  if (common.json) {
    print_json({{"file", arguments.output}, {"problems", summaries.size()}});
  } else {
    fmt::print("Wrote {} to {}.\n", report::counted(summaries.size(), "problem"), arguments.output);
  }
  return 0;
}

}  // namespace clhone::cli
