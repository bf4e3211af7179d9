#pragma once

#include <functional>
#include <vector>

#include "src/support/numbers.hpp"

namespace clhone::bench {

/// The median of what each contender returns, as they take turns for that long and for at least three rounds.
/// One round beforehand does not count, and the order is reversed in every other one.
inline std::vector<double> medians_in_turn(const std::vector<std::function<double()>>& contenders, double seconds) {
  for (const auto& contender : contenders) contender();
  std::vector<std::vector<double>> samples(contenders.size());
  const double end = now() + seconds;
  for (int round = 0; round < 3 || now() < end; ++round) {
    for (std::size_t place = 0; place < contenders.size(); ++place) {
      const std::size_t turn = round % 2 == 0 ? place : contenders.size() - 1 - place;
      samples[turn].push_back(contenders[turn]());
    }
  }
  std::vector<double> medians(samples.size());
  std::ranges::transform(samples, medians.begin(), median);
  return medians;
}

/// The time of one among that many calls.
template <typename Call>
double seconds_per_call(const Call& call, int count = 1) {
  const double start = now();
  for (int i = 0; i < count; ++i) call();
  return (now() - start) / count;
}

/// The time of a call right after one like it, which leaves out a GPU's switch from another contender's context.
template <typename Call>
double seconds_of_repeat(const Call& call) {
  call();
  return seconds_per_call(call);
}

}  // namespace clhone::bench
