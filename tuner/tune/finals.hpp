#pragma once

#include <map>
#include <optional>
#include <vector>

#include "db/records.hpp"
#include "tuner/tune/standings.hpp"

namespace clhone {

/// Judges configs that are timed in turn, round after round, so that drift affects them all alike.
class Finals {
 public:
  using Round = std::map<db::ConfigKey, double>;

  /// The incumbent stays the winner unless another is clearly faster.
  Finals(std::vector<db::ConfigKey> entrants, std::optional<db::ConfigKey> incumbent)
      : entrants_(std::move(entrants)), incumbent_(std::move(incumbent)) {}

  [[nodiscard]] const std::vector<db::ConfigKey>& entrants() const { return entrants_; }
  [[nodiscard]] std::size_t rounds() const { return rounds_.size(); }

  void disqualify(const db::ConfigKey& config);
  /// With a time for each entrant.
  void add(Round round) { rounds_.push_back(std::move(round)); }

  /// Whether more rounds are unlikely to change the winner, or to matter if they did.
  [[nodiscard]] bool is_settled() const;

  // These need a round and an entrant.
  [[nodiscard]] db::ConfigKey winner() const;
  [[nodiscard]] double seconds_of(const db::ConfigKey& config) const;

 private:
  /// The median and its standard error, over the rounds, of the log of how much faster `a` is than `b`.
  [[nodiscard]] std::pair<double, double> lead(const db::ConfigKey& a, const db::ConfigKey& b) const;
  [[nodiscard]] db::ConfigKey fastest() const;

  std::vector<db::ConfigKey> entrants_;
  std::optional<db::ConfigKey> incumbent_;
  std::vector<Round> rounds_;
};

/// The finals of earlier winners, the fastest few, and the defaults if they passed. The incumbent is the stored
/// winner, or else the config that lookups `served`, or else the defaults.
Finals finals_among(const Standings& standings, const std::optional<db::ConfigKey>& defaults,
                    const std::optional<db::ConfigKey>& served = std::nullopt);

}  // namespace clhone
