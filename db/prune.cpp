#include <unordered_set>

#include "db/files.hpp"
#include "db/ranking.hpp"
#include "db/schema.hpp"
#include "db/upkeep.hpp"
#include "db/winner_index.hpp"

namespace clhone::db {
namespace {

using RowIds = std::unordered_set<std::int64_t>;

std::vector<std::int64_t> ids_except(Query&& rows, const RowIds& kept) {
  std::vector<std::int64_t> ids;
  while (rows.next()) {
    if (!kept.contains(rows.integer(0))) ids.push_back(rows.integer(0));
  }
  return ids;
}

void keep_only_trials(Connection& connection, std::int64_t contest, const RowIds& kept) {
  for (const auto id : ids_except(Query(connection, "SELECT id FROM trials WHERE contest = ?", contest), kept)) {
    Query(connection, "DELETE FROM trials WHERE id = ?", id).run();
  }
}

/// Also drops what then has no use, or belongs to nothing.
void keep_only_contests(Connection& connection, const RowIds& kept) {
  for (const auto id : ids_except(Query(connection, "SELECT id FROM contests"), kept)) {
    Query(connection, "DELETE FROM contests WHERE id = ?", id).run();
  }
  connection.execute(
      "DELETE FROM trials WHERE contest NOT IN (SELECT id FROM contests);"
      "DELETE FROM attempts WHERE contest NOT IN (SELECT id FROM contests);"
      "DELETE FROM contests WHERE id NOT IN (SELECT contest FROM trials UNION SELECT contest FROM attempts);"
      "DELETE FROM problems WHERE id NOT IN (SELECT problem FROM contests);"
      "DELETE FROM settings WHERE id NOT IN (SELECT setting FROM contests);"
      "DELETE FROM devices WHERE id NOT IN (SELECT device FROM settings)");
}

PruneCounts drop_trials(Connection& connection, const PruneOptions& options) {
  const auto stored = static_cast<std::size_t>(Query(connection, "SELECT count(*) FROM trials").first().value_or(0));
  std::size_t well_formed = 0;
  std::size_t kept = 0;
  RowIds contests;
  for_each_contest(connection, {}, [&](std::int64_t id, const Contest& contest) {
    const bool selected = options.filter.matches(contest.setting, contest.problem);
    if (!(selected && options.drop_all)) contests.insert(id);
    RowIds trials;
    for_each_measurement(connection, id, [&](const Measurement& measurement) {
      ++well_formed;
      if (selected && (options.drop_all || (options.drop_if && options.drop_if(trial_of(contest, measurement)))))
        return;
      trials.insert(measurement.id);
    });
    keep_only_trials(connection, id, trials);
    if (selected && options.drop_unneeded) {
      trials.clear();
      for_each_decisive(connection, id, [&](const Measurement& measurement) { trials.insert(measurement.id); });
      keep_only_trials(connection, id, trials);
    }
    kept += trials.size();
  });
  keep_only_contests(connection, contests);
  return {kept, well_formed - kept, stored - well_formed};
}

}  // namespace

PruneCounts prune(const std::filesystem::path& file, const PruneOptions& options) {
  require_file(file);
  const auto connection = open_for_writing(file);
  Transaction transaction(*connection, Transaction::Mode::write);
  migrate(*connection);
  const PruneCounts counts = drop_trials(*connection, options);
  if (options.dry_run) return counts;
  rebuild_winner_index(*connection);
  transaction.commit();
  connection->execute("VACUUM");
  return counts;
}

}  // namespace clhone::db
