#include "tuner/search/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <limits>
#include <utility>

#include "clhone/error.hpp"
#include "tuner/search/random.hpp"
#include "tuner/search/space_search.hpp"

namespace clhone::search {
namespace {

/// Positive, and infinite for a failure or for a time that no clock gives.
double comparable_seconds(std::optional<double> seconds) {
  if (!seconds || std::isnan(*seconds) || *seconds < 0) return std::numeric_limits<double>::infinity();
  return std::max(*seconds, 1e-15);
}

}  // namespace

struct Search::State {
  Strategy strategy = Strategy::model;
  std::vector<SpaceSearch> spaces;
  std::deque<Candidate> suggestions;

  SpaceSearch& space_of(const Candidate& candidate) {
    const auto is_index_into = [](std::size_t index, const auto& values) { return index < values.size(); };
    if (!is_index_into(candidate.space, spaces) ||
        !std::ranges::equal(candidate.point, spaces[candidate.space].sampler().space().values, is_index_into)) {
      throw Error{fmt::format("the search has no point [{}] in space {}; give one value index for each parameter",
                              fmt::join(candidate.point, ", "), candidate.space)};
    }
    return spaces[candidate.space];
  }

  /// The spaces that may have points left, the most deserving first. Only the model plays favourites.
  [[nodiscard]] std::vector<std::size_t> open_spaces() const {
    double best_seconds = std::numeric_limits<double>::infinity();
    std::size_t trials = 0;
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < spaces.size(); ++index) {
      best_seconds = std::min(best_seconds, spaces[index].standing().best_seconds());
      trials += spaces[index].standing().trials();
      if (!spaces[index].sampler().is_exhausted()) open.push_back(index);
    }
    std::ranges::stable_sort(open, std::greater{}, [&](std::size_t index) {
      const Standing& standing = spaces[index].standing();
      return strategy == Strategy::model ? standing.claim(best_seconds, trials)
                                         : -static_cast<double>(standing.trials());
    });
    return open;
  }

  std::optional<Candidate> choose() {
    while (!suggestions.empty()) {
      Candidate candidate = std::move(suggestions.front());
      suggestions.pop_front();
      if (spaces[candidate.space].sampler().is_fresh(candidate.point)) return candidate;
    }
    // A space whose points are hard to find yields its turn, and is searched at length only when all are.
    for (auto open = open_spaces(); !open.empty(); open = open_spaces()) {
      for (const std::size_t index : open) {
        if (auto point = spaces[index].propose(strategy)) return Candidate{index, std::move(*point)};
      }
    }
    return std::nullopt;
  }
};

Search::Search(std::vector<Space> spaces, Strategy strategy, std::uint64_t seed) : state_{std::make_unique<State>()} {
  state_->strategy = strategy;
  Random seeds{seed};
  for (Space& space : spaces) state_->spaces.emplace_back(std::move(space), seeds.bits());
}

Search::Search(Search&&) noexcept = default;
Search::~Search() = default;

void Search::suggest(const Candidate& candidate) {
  if (state_->space_of(candidate).sampler().is_fresh(candidate.point)) state_->suggestions.push_back(candidate);
}

std::optional<Candidate> Search::ask() {
  auto candidate = state_->choose();
  if (candidate) state_->spaces[candidate->space].begin_trial(candidate->point);
  return candidate;
}

void Search::tell(const Candidate& candidate, std::optional<double> seconds) {
  state_->space_of(candidate).end_trial(candidate.point, comparable_seconds(seconds));
}

}  // namespace clhone::search
