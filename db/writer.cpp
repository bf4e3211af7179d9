#include "db/writer.hpp"

#include <fmt/core.h>

#include <utility>

#include "db/encoding.hpp"
#include "db/files.hpp"
#include "db/ranking.hpp"
#include "db/schema.hpp"

namespace clhone::db {
namespace {

struct StoredRow {
  std::int64_t id;
  bool is_new;
};

template <class... Values>
StoredRow find_or_add(Connection& connection, const char* select, const char* insert, const Values&... values) {
  if (const auto id = Query(connection, select, values...).first()) return {*id, false};
  return {Query(connection, insert, values...).insert(), true};
}

std::int64_t find_or_add_device(Connection& connection, const DeviceModel& device) {
  if (const auto id = find_device(connection, device)) return *id;
  return Query(connection, "INSERT INTO devices (kind, vendor, name, architecture, compute_units) VALUES (?,?,?,?,?)",
               device.kind, device.vendor, device.name, device.architecture, device.compute_units)
      .insert();
}

std::int64_t find_or_add_setting(Connection& connection, std::int64_t device, const Setting& setting) {
  return find_or_add(connection, "SELECT id FROM settings WHERE (device, platform, driver) = (?,?,?)",
                     "INSERT INTO settings (device, platform, driver) VALUES (?,?,?)", device, setting.platform,
                     setting.driver)
      .id;
}

StoredRow find_or_add_contest(Connection& connection, std::int64_t setting, const Contest& contest) {
  const ProblemKey& key = contest.problem;
  const StoredRow problem =
      find_or_add(connection, "SELECT id FROM problems WHERE (operation, traits, sizes) = (?,?,?)",
                  "INSERT INTO problems (operation, traits, sizes) VALUES (?,?,?)", key.operation, key.traits,
                  encode_sizes(key.sizes));
  return find_or_add(connection, "SELECT id FROM contests WHERE (setting, problem, variant, source_hash) = (?,?,?,?)",
                     "INSERT INTO contests (setting, problem, variant, source_hash) VALUES (?,?,?,?)", setting,
                     problem.id, contest.variant, contest.source_hash);
}

}  // namespace

Writer::Writer(Connection& connection) : connection_(connection), transaction_(connection, Transaction::Mode::write) {
  migrate(connection);
}

std::int64_t Writer::enter(const Contest& contest) {
  if (current_ && current_->contest == contest) return current_->key.contest;
  settle_winner();

  const bool same_setting = current_ && current_->contest.setting == contest.setting;
  const auto device = same_setting ? current_->device : find_or_add_device(connection_, contest.setting.device);
  const auto setting = same_setting ? current_->setting : find_or_add_setting(connection_, device, contest.setting);
  const auto family = same_setting && same_family(current_->contest.problem, contest.problem)
                          ? current_->key.family
                          : find_or_add_family(connection_, device, contest.problem);
  const StoredRow row = find_or_add_contest(connection_, setting, contest);
  current_ = Current{contest, device, setting, {family, row.id, contest.problem}, row.is_new};
  if (const auto winner = row.is_new ? std::nullopt : find_winner(connection_, current_->key)) {
    current_->stored_winner = *winner;
    current_->winner = read_winner(connection_, row.id, *winner);
  }
  return row.id;
}

bool Writer::add(const Contest& contest, const Measurement& measurement) {
  enter(contest);
  Current& current = current_.value();
  if (const std::string_view fault = time_fault(measurement); !fault.empty()) {
    refuse(connection_.file(), fmt::format("cannot store a trial of {}: {}", to_string(contest.problem), fault));
  }
  const std::int64_t id =
      Query(connection_,
            "INSERT OR IGNORE INTO trials (contest, parameters, outcome, seconds, finalist, measured_at, message) "
            "VALUES (?,?,?,?,?,?,?)",
            current.key.contest, measurement.parameters, std::string(name_of(measurement.outcome)),
            is_failure(measurement.outcome) ? std::nullopt : measurement.seconds, measurement.finalist ? 1 : 0,
            measurement.measured_at, measurement.message)
          .insert();
  if (id == 0) return false;
  challenge_winner(current, measurement, id);
  current.is_empty = false;
  return true;
}

// Only news about the winner's own config can promote a third, so only that calls for reading the whole contest.
void Writer::challenge_winner(Current& current, const Measurement& measurement, std::int64_t id) {
  if (current.winner && current.winner->parameters == measurement.parameters) current.winner_in_doubt = true;
  if (current.winner_in_doubt || !outranks(measurement, current.winner)) return;
  if (current.is_empty) {
    current.winner.emplace(measurement).id = id;
  } else if (auto entry = derive_entry(connection_, current.key.contest, measurement.parameters);
             entry && outranks(*entry, current.winner)) {
    current.winner = std::move(entry);
  }
}

void Writer::settle_winner() {
  if (!current_) return;
  if (current_->winner_in_doubt) current_->winner = derive_winner(connection_, current_->key.contest);
  if ((current_->winner ? current_->winner->id : 0) != current_->stored_winner) {
    store_winner(connection_, current_->key, current_->winner);
  }
}

void Writer::commit() {
  settle_winner();
  transaction_.commit();
}

}  // namespace clhone::db
