#include <fmt/core.h>

#include "db/encoding.hpp"
#include "db/ranking.hpp"
#include "db/schema.hpp"
#include "db/upkeep.hpp"
#include "db/winner_index.hpp"

namespace clhone::db {
namespace {

void check_integrity(Connection& connection, const FaultVisitor& report) {
  for (Query rows(connection, "PRAGMA integrity_check"); rows.next();) {
    if (rows.text(0) != "ok") report(fmt::format("damaged: {}", escape(rows.text(0))));
  }
}

void check_rows_and_winners(Connection& connection, const FaultVisitor& report) {
  std::int64_t unexplained_winners = Query(connection, "SELECT count(*) FROM winners").first().value_or(0);
  const auto check_contest = [&](std::int64_t id, const Contest& contest) {
    const auto report_here = [&](const std::string& fault) {
      report(fmt::format("{}, {}, variant {}: {}", contest.setting.device.name, to_string(contest.problem),
                         contest.variant, fault));
    };
    for_each_measurement(
        connection, id, [](const Measurement&) {}, report_here);
    const auto stored = find_winner(connection, id, contest);
    const auto derived = derive_winner(connection, id);
    if (stored) --unexplained_winners;
    if (stored != (derived ? std::optional(derived->id) : std::nullopt)) {
      report_here("the stored winner is out of step with the trials");
    }
  };
  for_each_contest(connection, {}, check_contest, report);
  report_orphans(connection, report);
  if (unexplained_winners != 0) report(fmt::format("{} stored winners belong to no problem", unexplained_winners));
}

}  // namespace

std::vector<std::string> check(Database& database) {
  const Snapshot snapshot(database.connection());
  std::vector<std::string> faults;
  if (!snapshot.has_tables()) return faults;
  const auto report = [&](const std::string& fault) { faults.push_back(fault); };
  try {
    check_integrity(database.connection(), report);
    check_rows_and_winners(database.connection(), report);
  } catch (const Error& error) {
    report(error.what());
  }
  return faults;
}

}  // namespace clhone::db
