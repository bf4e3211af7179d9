#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "db/rows.hpp"

// The derived tables, which find winners by shape. All this needs a transaction around it.

namespace clhone::db {

/// A contest's key in the table of winners.
struct WinnerKey {
  std::int64_t family = 0;
  std::int64_t cell = 0;
  std::string sizes;
  std::int64_t contest = 0;

  WinnerKey(std::int64_t family_id, std::int64_t contest_id, const ProblemKey& problem);
};

/// A family is the problems of one device that differ only in the values of their sizes.
bool same_family(const ProblemKey& a, const ProblemKey& b);
std::optional<std::int64_t> find_family(Connection& connection, const DeviceModel& device, const ProblemKey& problem);
std::int64_t find_or_add_family(Connection& connection, std::int64_t device, const ProblemKey& problem);

/// The id of the winning trial.
std::optional<std::int64_t> find_winner(Connection& connection, const WinnerKey& key);
std::optional<std::int64_t> find_winner(Connection& connection, std::int64_t id, const Contest& contest);
void store_winner(Connection& connection, const WinnerKey& key, const std::optional<Measurement>& winner);

/// Derives both tables afresh from the trials.
void rebuild_winner_index(Connection& connection);

}  // namespace clhone::db
