#include "db/schema.hpp"

#include <fmt/core.h>

#include <array>
#include <string_view>

#include "db/files.hpp"

namespace clhone::db {
namespace {

constexpr std::int64_t application_id = 0x636c686e;
constexpr std::string_view application_id_bytes = "clhn";
constexpr std::size_t application_id_offset = 68;
constexpr std::string_view sqlite_magic{"SQLite format 3\0", 16};
constexpr std::string_view foreign_file = "is another program's SQLite file, not a clhone database";

// Step N takes format N to N + 1. A released step never changes.
// AUTOINCREMENT keeps a new row from inheriting the trials of one that was deleted by hand.
constexpr std::array migrations{R"(
CREATE TABLE devices (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  kind TEXT NOT NULL, vendor TEXT NOT NULL, name TEXT NOT NULL, architecture TEXT NOT NULL,
  compute_units INTEGER NOT NULL,
  UNIQUE (kind, vendor, name, architecture, compute_units));
CREATE TABLE settings (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  device INTEGER NOT NULL REFERENCES devices, platform TEXT NOT NULL, driver TEXT NOT NULL,
  UNIQUE (device, platform, driver));
CREATE TABLE problems (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  operation TEXT NOT NULL, traits TEXT NOT NULL, sizes TEXT NOT NULL,
  UNIQUE (operation, traits, sizes));
CREATE TABLE contests ( -- The configs of a contest compete for one place among the winners.
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  setting INTEGER NOT NULL REFERENCES settings, problem INTEGER NOT NULL REFERENCES problems,
  variant TEXT NOT NULL, source_hash TEXT NOT NULL,
  UNIQUE (setting, problem, variant, source_hash));
CREATE TABLE trials (
  id INTEGER PRIMARY KEY,
  contest INTEGER NOT NULL REFERENCES contests, parameters TEXT NOT NULL,
  outcome TEXT NOT NULL, seconds REAL, finalist INTEGER NOT NULL, measured_at INTEGER NOT NULL,
  message TEXT NOT NULL);
CREATE UNIQUE INDEX trials_by_config
  ON trials (contest, parameters, measured_at, outcome, finalist, ifnull(seconds, 0), message);
CREATE TABLE attempts (
  contest INTEGER NOT NULL REFERENCES contests, parameters TEXT NOT NULL, unfinished INTEGER NOT NULL,
  PRIMARY KEY (contest, parameters)) WITHOUT ROWID;
CREATE TABLE families ( -- Derived. The shapes of a family can stand in for one another.
  id INTEGER PRIMARY KEY,
  device INTEGER NOT NULL, operation TEXT NOT NULL, traits TEXT NOT NULL, size_names TEXT NOT NULL,
  UNIQUE (device, operation, traits, size_names));
CREATE TABLE winners ( -- Derived. cell is the place of the sizes on a Z-order curve.
  family INTEGER NOT NULL, cell INTEGER NOT NULL, sizes TEXT NOT NULL,
  contest INTEGER NOT NULL, trial INTEGER NOT NULL,
  PRIMARY KEY (family, cell, sizes, contest)) WITHOUT ROWID;
)"};
constexpr std::int64_t current_format = migrations.size();
static_assert(current_format == 1, "Database::read must now migrate a copy of an older file in memory");

/// 0 for a file with nothing in it yet.
std::int64_t format_of(Connection& connection) {
  const std::int64_t format = Query(connection, "PRAGMA user_version").first().value_or(0);
  if (Query(connection, "PRAGMA application_id").first() != application_id) {
    if (Query(connection, "SELECT 1 FROM sqlite_master").next()) refuse(connection.file(), foreign_file);
    return 0;
  }
  if (format < 1) refuse(connection.file(), "is damaged: it has no format version");
  if (format > current_format) {
    refuse(connection.file(), fmt::format("has the newer format {}, and this clhone reads up to {}; upgrade clhone",
                                          format, current_format));
  }
  return format;
}

}  // namespace

bool holds_text(Connection& connection) {
  const std::string head = connection.file_head(application_id_offset + application_id_bytes.size());
  // Empty, or the first page is written last and its writer is not there yet.
  if (head[0] == '\0') return false;
  if (!sqlite_magic.starts_with(head.c_str())) return true;
  if (head.ends_with(application_id_bytes)) return false;
  refuse(connection.file(), connection.file_size() < std::ssize(head) ? "is truncated" : foreign_file);
}

void verify_file(Connection& connection) {
  const Snapshot snapshot(connection);
  if (!snapshot.has_tables()) return;
  // SQLite notices missing pages, but pads a short last one.
  if (connection.file_size() % Query(connection, "PRAGMA page_size").first().value_or(1) != 0) {
    refuse(connection.file(), "is truncated");
  }
}

std::unique_ptr<Connection> open_for_writing(const std::filesystem::path& file) {
  auto connection = std::make_unique<Connection>(file, Connection::Access::create, long_patience);
  if (holds_text(*connection)) {
    refuse(file, "is not a clhone database that can be written; if it is a text export, merge it into one");
  }
  verify_file(*connection);
  if (connection->is_write_protected()) refuse(file, "cannot be written: it is read-only");
  // Deleting the journal is the commit, and only EXTRA makes that survive the machine going down.
  connection->execute("PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA");
  return connection;
}

void migrate(Connection& connection) {
  const std::int64_t format = format_of(connection);
  if (format == current_format) return;
  for (const char* step : std::span(migrations).subspan(static_cast<std::size_t>(format))) connection.execute(step);
  connection.execute(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, current_format).c_str());
}

Snapshot::Snapshot(Connection& connection)
    : transaction_(connection, Transaction::Mode::read), has_tables_(format_of(connection) != 0) {}

}  // namespace clhone::db
