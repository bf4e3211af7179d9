#pragma once

#include <cstdint>
#include <optional>

#include "db/rows.hpp"
#include "db/winner_index.hpp"

namespace clhone::db {

/// A write transaction that stores trials and keeps the winner index in step. Fastest when a contest's trials come
/// together. Nothing is kept without `commit`.
class Writer {
 public:
  explicit Writer(Connection& connection);

  /// Stores the contest if it is new, and returns its id.
  std::int64_t enter(const Contest& contest);
  /// False if an equal trial is already stored.
  bool add(const Contest& contest, const Measurement& measurement);
  void commit();

 private:
  struct Current {
    Contest contest;
    std::int64_t device;
    std::int64_t setting;
    WinnerKey key;
    bool is_empty;
    std::int64_t stored_winner = 0;
    std::optional<Measurement> winner;
    bool winner_in_doubt = false;
  };

  void challenge_winner(Current& current, const Measurement& measurement, std::int64_t id);
  void settle_winner();

  Connection& connection_;
  Transaction transaction_;
  std::optional<Current> current_;
};

}  // namespace clhone::db
