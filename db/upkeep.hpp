#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/database.hpp"

// Looking after whole databases. Each function throws Error, and then has changed nothing.

namespace clhone::db {

/// One line for each fault: damage, a row that makes no sense, a stored winner that the trials do not bear out.
/// `prune` repairs all but damage.
std::vector<std::string> check(Database& database);

struct MergeCounts {
  std::size_t added = 0;
  std::size_t already_present = 0;
};

/// Adds the trials of the inputs, SQLite or text, to `target`, which is created if missing. An input with a row
/// that makes no sense is refused.
MergeCounts merge(const std::filesystem::path& target, std::span<const std::filesystem::path> inputs);

enum class ExportFormat { sqlite, text };

struct ExportOptions {
  Filter filter;
  /// Otherwise the winners, and the few trials that stop an older export from overturning them in a merge.
  bool all_trials = false;
};

/// Replaces `file` in one step, unless it is the source. Returns the number of trials written.
std::size_t export_file(Database& source, const std::filesystem::path& file, ExportFormat format,
                        const ExportOptions& options = {});
/// The caller checks the stream.
std::size_t export_text(Database& source, std::ostream& out, const ExportOptions& options = {});

/// A winner that was added (no `before`), was removed (no `after`), or has another config or time.
struct Difference {
  std::optional<Trial> before;
  std::optional<Trial> after;
};

/// Pairs winners by setting, problem, variant and source hash, and sorts by the same.
std::vector<Difference> diff(Database& before, Database& after, const Filter& filter = {});

struct PruneOptions {
  Filter filter;                              ///< Limits the next three.
  bool drop_all = false;                      ///< Unfinished attempts too.
  std::function<bool(const Trial&)> drop_if;  ///< May be empty.
  bool drop_unneeded = false;                 ///< Of what then remains, all that an export of winners leaves out.
  bool dry_run = false;
};

struct PruneCounts {
  std::size_t kept = 0;
  std::size_t dropped = 0;
  std::size_t malformed = 0;  ///< Dropped besides, whatever the options.
};

/// Drops trials, derives the winners afresh, and shrinks the file; an Error in that last step leaves the rest done.
PruneCounts prune(const std::filesystem::path& file, const PruneOptions& options);

}  // namespace clhone::db
