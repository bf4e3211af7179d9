#include "db/winner_index.hpp"

#include <algorithm>

#include "db/encoding.hpp"
#include "db/ranking.hpp"
#include "db/shape_space.hpp"

namespace clhone::db {
namespace {

std::string size_names_of(const ProblemKey& problem) {
  std::string names;
  for (const Size& size : problem.sizes) names += escape(size.name, ",") + ',';
  return names;
}

std::optional<std::int64_t> find_family_of(Connection& connection, std::int64_t device, const ProblemKey& problem) {
  return Query(connection, "SELECT id FROM families WHERE (device, operation, traits, size_names) = (?,?,?,?)", device,
               problem.operation, problem.traits, size_names_of(problem))
      .first();
}

}  // namespace

WinnerKey::WinnerKey(std::int64_t family_id, std::int64_t contest_id, const ProblemKey& problem)
    : family(family_id), cell(cell_of(problem.sizes)), sizes(encode_sizes(problem.sizes)), contest(contest_id) {}

bool same_family(const ProblemKey& a, const ProblemKey& b) {
  return a.operation == b.operation && a.traits == b.traits &&
         std::ranges::equal(a.sizes, b.sizes, {}, &Size::name, &Size::name);
}

std::optional<std::int64_t> find_family(Connection& connection, const DeviceModel& device, const ProblemKey& problem) {
  const auto device_id = find_device(connection, device);
  return device_id ? find_family_of(connection, *device_id, problem) : std::nullopt;
}

std::int64_t find_or_add_family(Connection& connection, std::int64_t device, const ProblemKey& problem) {
  if (const auto family = find_family_of(connection, device, problem)) return *family;
  return Query(connection, "INSERT INTO families (device, operation, traits, size_names) VALUES (?,?,?,?)", device,
               problem.operation, problem.traits, size_names_of(problem))
      .insert();
}

std::optional<std::int64_t> find_winner(Connection& connection, const WinnerKey& key) {
  return Query(connection, "SELECT trial FROM winners WHERE (family, cell, sizes, contest) = (?,?,?,?)", key.family,
               key.cell, key.sizes, key.contest)
      .first();
}

std::optional<std::int64_t> find_winner(Connection& connection, std::int64_t id, const Contest& contest) {
  const auto family = find_family(connection, contest.setting.device, contest.problem);
  return family ? find_winner(connection, {*family, id, contest.problem}) : std::nullopt;
}

void store_winner(Connection& connection, const WinnerKey& key, const std::optional<Measurement>& winner) {
  if (winner) {
    Query(connection, "REPLACE INTO winners (family, cell, sizes, contest, trial) VALUES (?,?,?,?,?)", key.family,
          key.cell, key.sizes, key.contest, winner->id)
        .run();
  } else {
    Query(connection, "DELETE FROM winners WHERE (family, cell, sizes, contest) = (?,?,?,?)", key.family, key.cell,
          key.sizes, key.contest)
        .run();
  }
}

void rebuild_winner_index(Connection& connection) {
  connection.execute("DELETE FROM winners; DELETE FROM families");
  for_each_contest(connection, {}, [&](std::int64_t id, const Contest& contest) {
    const auto device = find_device(connection, contest.setting.device);
    if (!device) return;
    const WinnerKey key(find_or_add_family(connection, *device, contest.problem), id, contest.problem);
    store_winner(connection, key, derive_winner(connection, id));
  });
}

}  // namespace clhone::db
