#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "db/rows.hpp"

// The winner rule. It depends on content alone, never on the order in which trials were stored.

namespace clhone::db {

/// Whether `a` is `ok` and ranks before `b`, or there is no `b`: finalists first, then by time.
bool outranks(const Measurement& a, const std::optional<Measurement>& b);

/// The trial by which a config competes, unless it failed or never ran well.
std::optional<Measurement> derive_entry(Connection& connection, std::int64_t contest, const std::string& parameters);

std::optional<Measurement> derive_winner(Connection& connection, std::int64_t contest);

/// The winner that the derived table names; or, if someone has spoilt that row, the one derived afresh.
std::optional<Measurement> read_winner(Connection& connection, std::int64_t contest, std::int64_t trial);

/// Visits the winner and, for each other config with a trial that would beat it, that trial and the one that
/// overrules it. Merged with any part of the contest these give the same winner, and reducing them again keeps all.
void for_each_decisive(Connection& connection, std::int64_t contest, const MeasurementVisitor& visit);

}  // namespace clhone::db
