#include "db/nearest.hpp"

#include <algorithm>
#include <queue>
#include <tuple>
#include <utility>

#include "db/database.hpp"
#include "db/encoding.hpp"
#include "db/ranking.hpp"
#include "db/winner_index.hpp"

namespace clhone::db {
namespace {

constexpr std::int64_t max_entries_per_box = 16;
constexpr std::size_t max_entries_held = 1U << 17U;

void sort_nearest_first(std::vector<Trial>& winners, const std::vector<Size>& target) {
  const auto rank = [&](const Trial& trial) {
    return std::tuple_cat(std::tuple(distance(trial.problem.sizes, target), !trial.finalist),
                          std::tie(trial.seconds, trial.problem, trial.config, trial.setting));
  };
  std::ranges::sort(winners, [&](const Trial& a, const Trial& b) { return rank(a) < rank(b); });
}

}  // namespace

/// Yields a family's entries by distance, and equally distant ones by sizes, so that a shape's entries are adjacent.
class NearestSearch::Walk {
 public:
  Walk(NearestSearch& search, std::int64_t family, const std::vector<Size>& target, double max_distance)
      : search_(search), family_(family), target_(target), max_distance_(max_distance) {
    offer(search.root_of(family), Box(target));
  }

  /// Null after the last.
  const Entry* next() {
    while (!boxes_.empty() && (entries_.empty() || boxes_.top().bound <= entries_.top().distance)) open_nearest_box();
    if (entries_.empty()) return nullptr;
    const Entry* entry = entries_.top().entry;
    entries_.pop();
    return entry;
  }

 private:
  struct WaitingBox {
    double bound;
    Node* node;
    Box box;
    bool operator>(const WaitingBox& other) const { return bound > other.bound; }
  };
  struct WaitingEntry {
    double distance;
    const Entry* entry;
    bool operator>(const WaitingEntry& other) const {
      return std::tie(distance, entry->sizes) > std::tie(other.distance, other.entry->sizes);
    }
  };
  template <class Waiting>
  using NearestFirst = std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>>;

  void offer(Node& node, const Box& box) {
    if (node.loaded && !node.halves && node.entries.empty()) return;
    if (const double bound = box.distance_bound(); bound <= max_distance_) boxes_.push({bound, &node, box});
  }

  void open_nearest_box() {
    const WaitingBox nearest = boxes_.top();
    boxes_.pop();
    Node& node = *nearest.node;
    if (!node.loaded) search_.load(node, family_, nearest.box);
    if (node.halves) {
      offer(node.halves->front(), nearest.box.half(0, target_));
      offer(node.halves->back(), nearest.box.half(1, target_));
    }
    for (const Entry& entry : node.entries) {
      if (const double away = distance(entry.sizes, target_); away <= max_distance_) entries_.push({away, &entry});
    }
  }

  NearestSearch& search_;
  std::int64_t family_;
  const std::vector<Size>& target_;
  double max_distance_;
  NearestFirst<WaitingBox> boxes_;
  NearestFirst<WaitingEntry> entries_;
};

std::vector<Trial> NearestSearch::find(const DeviceModel& device, const ProblemKey& problem, double max_distance,
                                       std::size_t shapes) {
  std::vector<Trial> winners;
  const auto family = find_family(connection_, device, problem);
  if (!family) return winners;
  Walk walk(*this, *family, problem.sizes, max_distance);
  std::size_t shapes_found = 0;
  while (const Entry* entry = walk.next()) {
    const bool new_shape = winners.empty() || winners.back().problem.sizes != entry->sizes;
    if (new_shape && shapes_found == shapes) break;
    auto contest = read_contest(connection_, entry->contest);
    // After an edit by hand the index may lead elsewhere.
    if (!contest || contest->setting.device != device || !same_family(contest->problem, problem) ||
        contest->problem.sizes != entry->sizes) {
      continue;
    }
    if (auto winner = read_winner(connection_, entry->contest, entry->trial)) {
      winners.push_back(trial_of(std::move(*contest), std::move(*winner)));
      if (new_shape) ++shapes_found;
    }
  }
  sort_nearest_first(winners, problem.sizes);
  return winners;
}

NearestSearch::Node& NearestSearch::root_of(std::int64_t family) {
  const unsigned version = connection_.data_version();
  if (std::exchange(data_version_, version) != version || entries_held_ > max_entries_held) {
    roots_.clear();
    entries_held_ = 0;
  }
  return roots_[family];
}

void NearestSearch::load(Node& node, std::int64_t family, const Box& box) {
  if (!box.is_one_cell() &&
      Query(connection_, "SELECT 1 FROM winners WHERE family = ? AND cell BETWEEN ? AND ? LIMIT 1 OFFSET ?", family,
            box.first_cell(), box.last_cell(), max_entries_per_box)
          .next()) {
    node.halves = std::make_unique<std::array<Node, 2>>();
  } else {
    Query rows(connection_, "SELECT sizes, contest, trial FROM winners WHERE family = ? AND cell BETWEEN ? AND ?",
               family, box.first_cell(), box.last_cell());
    std::vector<Entry> entries;
    while (rows.next()) {
      if (auto sizes = decode_sizes(rows.text(0)))
        entries.push_back({std::move(*sizes), rows.integer(1), rows.integer(2)});
    }
    entries_held_ += entries.size();
    node.entries = std::move(entries);
  }
  node.loaded = true;
}

}  // namespace clhone::db
