#include <map>
#include <utility>

#include "db/rows.hpp"
#include "db/upkeep.hpp"

namespace clhone::db {

std::vector<Difference> diff(Database& before, Database& after, const Filter& filter) {
  std::map<Contest, Difference> pairs;
  before.for_each_winner(filter, [&](const Trial& winner) { pairs[contest_of(winner)].before = winner; });
  after.for_each_winner(filter, [&](const Trial& winner) {
    const auto pair = pairs.try_emplace(contest_of(winner)).first;
    const std::optional<Trial>& old = pair->second.before;
    if (old && old->config == winner.config && old->seconds == winner.seconds) {
      pairs.erase(pair);
    } else {
      pair->second.after = winner;
    }
  });
  std::vector<Difference> differences;
  differences.reserve(pairs.size());
  for (auto& [contest, difference] : pairs) differences.push_back(std::move(difference));
  return differences;
}

}  // namespace clhone::db
