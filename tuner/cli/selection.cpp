#include "tuner/cli/selection.hpp"

#include <algorithm>

#include "src/support/fail.hpp"
#include "src/support/text.hpp"

namespace clhone::cli {

db::Database read_database(const std::filesystem::path& file) {
  return db::Database::read(file, std::chrono::minutes(1));
}

Selection::Selection(const UpkeepArguments& arguments, report::BuiltIns& built_ins)
    : operation_(arguments.operation), filter_{arguments.device, arguments.operation} {
  // "0" is part of "H100", but was not meant so; "4090" was.
  if (filter_.device.size() <= 2 && parse_integer(filter_.device)) {
    fail("--device {} looks like an index, which a database does not have; give part of the name", filter_.device);
  }
  const Operation* operation = built_ins.find(lower_case(operation_));
  if (operation == nullptr) return;
  filter_.operation = operation->name;
  for (const Rewrite& rewrite : operation->rewrites) {
    if (rewrite.target == nullptr) continue;
    filter_.operation = rewrite.target->name;
    for (const auto& [index, value] : rewrite.values) {
      if (index >= rewrite.target->size_count || !value.variables().empty()) continue;
      fixed_sizes_.push_back({rewrite.target->names[index], value.evaluate({}).as_int()});
    }
  }
}

bool Selection::includes(const db::ProblemKey& problem) const {
  return std::ranges::all_of(fixed_sizes_,
                             [&](const db::Size& size) { return std::ranges::count(problem.sizes, size) != 0; });
}

const db::Filter& Selection::exact_filter() const {
  if (fixed_sizes_.empty()) return filter_;
  fail("a {0} is stored as a {1} with {2}={3}, and this command cannot set those apart; --operation {1} selects both",
       operation_, filter_.operation, fixed_sizes_[0].name, fixed_sizes_[0].value);
}

}  // namespace clhone::cli
