#include "tuner/space/tuning_space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace clhone {
namespace {

constexpr double kMostWalked = 5e6;
constexpr double kSampled = 5e5;

/// Numbers as they are; anything else by its place.
std::vector<double> coordinates_of(const Value::List& values) {
  const bool numeric = std::ranges::all_of(values, &Value::is_number);
  std::vector<double> coordinates;
  for (const Value& value : values) {
    coordinates.push_back(numeric ? value.as_float() : static_cast<double>(coordinates.size()));
  }
  return coordinates;
}

}  // namespace

void TuningSpace::VariantSpace::choose(const search::Point& point) {
  for (std::size_t i = 0; i < point.size(); ++i) chosen[i] = values[i][point[i]];
}

std::optional<Objection> TuningSpace::VariantSpace::objection_at(const search::Point& point) {
  choose(point);
  scope.set_parameters(chosen);
  return find_objection(scope);
}

TuningSpace::TuningSpace(const Instance& instance, const DeviceInfo& device) {
  for (const Config& defaults : default_configs(instance, device)) {
    VariantSpace space{Scope(defaults, instance, device), {}, defaults.values};
    for (const Parameter& parameter : defaults.variant->parameters) {
      space.values.push_back(space.scope.values_of(parameter));
    }
    variants_.push_back(std::move(space));
  }
}

std::vector<search::Space> TuningSpace::search_spaces(const std::function<bool(const search::Point&)>& keep) {
  std::vector<search::Space> spaces;
  for (VariantSpace& variant : variants_) {
    search::Space& space = spaces.emplace_back();
    for (const Value::List& values : variant.values) space.values.push_back(coordinates_of(values));
    space.is_valid = [&variant, keep](const search::Point& point) {
      return keep(point) && !variant.objection_at(point);
    };
  }
  return spaces;
}

Config TuningSpace::config_at(const search::Candidate& candidate) const {
  VariantSpace variant = variants_.at(candidate.space);
  variant.choose(candidate.point);
  return {&variant.scope.variant(), variant.chosen};
}

search::Candidate TuningSpace::candidate_of(const Config& config) const {
  search::Candidate candidate;
  while (&variants_.at(candidate.space).scope.variant() != config.variant) ++candidate.space;
  for (const Value::List& values : variants_[candidate.space].values) {
    const auto found = std::ranges::find(values, config.values[candidate.point.size()]);
    candidate.point.push_back(static_cast<std::size_t>(found - values.begin()));
  }
  return candidate;
}

std::vector<Census> TuningSpace::census() {
  std::vector<Census> result;
  for (VariantSpace& variant : variants_) {
    Census census{.variant = variant.scope.variant().name, .total = 1};
    for (const Value::List& values : variant.values) census.total *= static_cast<double>(values.size());
    census.estimated = census.total > kMostWalked;
    const auto visits = static_cast<std::size_t>(census.estimated ? kSampled : census.total);
    const double weight = census.total / static_cast<double>(visits);

    std::mt19937_64 random;
    std::map<const Expression*, double> by_constraint;
    search::Point point(variant.values.size());
    for (std::size_t visit = 0; visit < visits; ++visit) {
      for (std::size_t i = 0, rest = visit; i < point.size(); rest /= variant.values[i++].size()) {
        point[i] = (census.estimated ? random() : rest) % variant.values[i].size();
      }
      const auto objection = variant.objection_at(point);
      (objection ? census.pruned[objection->reason] : census.valid) += weight;
      if (objection && objection->constraint != nullptr) by_constraint[objection->constraint] += weight;
    }
    for (const auto& [constraint, count] : by_constraint) census.pruned_by_constraint[constraint->text()] += count;
    result.push_back(std::move(census));
  }
  return result;
}

std::string explain_emptiness(const std::vector<Census>& census) {
  if (census.empty()) return "no variant applies to it on this device";
  std::vector<std::string> reasons;
  for (const Census& variant : census) {
    for (const auto& [constraint, count] : variant.pruned_by_constraint) {
      reasons.push_back(fmt::format("{:.0f} of {} break the constraint '{}'", count, variant.variant, constraint));
    }
    for (const auto& [reason, count] : variant.pruned) {
      if (reason == Objection::Reason::constraint) continue;
      reasons.push_back(fmt::format("{:.0f} of {} exceed the device's {}", count, variant.variant, name_of(reason)));
    }
  }
  return fmt::format("no config is valid: {}", fmt::join(reasons, "; "));
}

}  // namespace clhone
