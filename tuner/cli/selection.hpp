#pragma once

#include <filesystem>
#include <vector>

#include "db/database.hpp"
#include "tuner/cli/upkeep_commands.hpp"
#include "tuner/report/built_ins.hpp"

namespace clhone::cli {

/// Throws where the file is missing, or stays locked.
db::Database read_database(const std::filesystem::path& file);

/// The rows that --device and --operation select. An operation that is stored as another selects the rows of that one
/// which it could have become: `gemv` selects the GEMMs of one column.
class Selection {
 public:
  Selection(const UpkeepArguments& arguments, report::BuiltIns& built_ins);

  [[nodiscard]] bool is_everything() const { return filter_.device.empty() && filter_.operation.empty(); }
  /// It may let through problems that `includes` does not.
  [[nodiscard]] const db::Filter& wide_filter() const { return filter_; }
  [[nodiscard]] bool includes(const db::ProblemKey& problem) const;
  /// Throws Error where no filter is exact.
  [[nodiscard]] const db::Filter& exact_filter() const;

 private:
  std::string operation_;
  db::Filter filter_;
  std::vector<db::Size> fixed_sizes_;
};

}  // namespace clhone::cli
