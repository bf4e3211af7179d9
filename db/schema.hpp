#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>

#include "db/connection.hpp"

// The file format: recognising it, creating it and migrating it.

namespace clhone::db {

/// How long writers, and commands that need a whole file, wait for a lock.
inline constexpr std::chrono::minutes long_patience{10};

/// Whether the file begins like text rather than like SQLite. Refuses another program's SQLite file before SQLite
/// can touch it, as it would to recover a journal.
bool holds_text(Connection& connection);

/// Refuses a file that is foreign, newer or truncated.
void verify_file(Connection& connection);

/// Creates a missing file, but leaves its tables to the first write.
std::unique_ptr<Connection> open_for_writing(const std::filesystem::path& file);

/// Creates the tables, or brings them up to date, within the caller's write transaction.
void migrate(Connection& connection);

/// A read transaction on a database of the current format, or on one with no tables yet.
class Snapshot {
 public:
  explicit Snapshot(Connection& connection);
  [[nodiscard]] bool has_tables() const { return has_tables_; }

 private:
  Transaction transaction_;
  bool has_tables_;
};

}  // namespace clhone::db
