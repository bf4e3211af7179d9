#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/spec/config.hpp"
#include "src/spec/pruning.hpp"
#include "src/spec/scope.hpp"
#include "tuner/search/search.hpp"

namespace clhone {

/// How many configs a variant has, and why some are pruned. Each counts under its first reason alone.
struct Census {
  std::string variant;
  double total = 0;
  double valid = 0;
  std::map<Objection::Reason, double> pruned;
  std::map<std::string, double> pruned_by_constraint;
  bool estimated = false;  ///< From a sample, as the space is too large to walk.
};

/// The configs of every variant that applies to a problem on a device, as the search sees them.
class TuningSpace {
 public:
  TuningSpace(const Instance& instance, const DeviceInfo& device);

  /// The spaces refer to this object. `keep` narrows them to some of their valid configs.
  [[nodiscard]] std::vector<search::Space> search_spaces(const std::function<bool(const search::Point&)>& keep);

  [[nodiscard]] Config config_at(const search::Candidate& candidate) const;
  /// Of a config whose variant applies and whose values are in the spec.
  [[nodiscard]] search::Candidate candidate_of(const Config& config) const;

  [[nodiscard]] std::vector<Census> census();

 private:
  struct VariantSpace {
    Scope scope;
    std::vector<Value::List> values;
    std::vector<Value> chosen;

    void choose(const search::Point& point);
    std::optional<Objection> objection_at(const search::Point& point);
  };

  std::vector<VariantSpace> variants_;
};

/// Why no config is valid: for each variant, the reasons that prune its configs.
std::string explain_emptiness(const std::vector<Census>& census);

}  // namespace clhone
