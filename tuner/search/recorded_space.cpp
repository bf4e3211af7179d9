#include "tuner/search/recorded_space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <istream>
#include <map>
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

#include "clhone/error.hpp"
#include "src/support/json_fault.hpp"
#include "tuner/search/gzip_input.hpp"

namespace clhone::search {
namespace {

using Json = nlohmann::json;

constexpr int max_json_depth = 64;
constexpr std::size_t max_recorded_parameters = 256;

std::optional<double> time_of(const Json& result) {
  const auto measurements = result.find("measurements");
  if (result.value("invalidity", Json{}) != "correct" || measurements == result.end()) return std::nullopt;
  for (const Json& measurement : *measurements) {
    if (!measurement.is_object() || measurement.value("name", Json{}) != "time") continue;
    const Json value = measurement.value("value", Json{});
    if (value.is_number() && value > 0) return value.get<double>();
  }
  return std::nullopt;
}

/// Collects results, numbering each parameter's values as they first appear.
class Recorder {
 public:
  void add(const Json& result) {
    const auto config = result.find("configuration");
    if (config == result.end() || !config->is_object()) reject("has no \"configuration\" object");
    if (results_.empty()) name_parameters(*config);
    if (config->size() > parameters_.size()) reject("has more parameters than the first result");

    Point point;
    point.reserve(parameters_.size());
    for (auto& [name, numbering] : parameters_) {
      const auto value = config->find(name);
      if (value == config->end()) reject(fmt::format("lacks the parameter \"{}\", which the first result has", name));
      point.push_back(numbering.try_emplace(*value, numbering.size()).first->second);
    }
    results_.emplace_back(std::move(point), time_of(result));
  }

  [[noreturn]] void reject(std::string_view fault) const {
    throw Error{fmt::format("result {} {}", results_.size() + 1, fault)};
  }

  RecordedSpace finish() && {
    if (results_.empty()) throw Error{"it has no \"results\" list with a result in it; is it a T4 file?"};
    if (std::ranges::none_of(results_, [](const auto& result) { return result.second.has_value(); })) {
      throw Error{R"(no result is "correct" and has a positive measurement named "time")"};
    }
    RecordedSpace space;
    for (const auto& [name, numbering] : parameters_) {
      space.values.push_back(sort_values(space.parameters.size(), numbering));
      space.parameters.push_back(name);
    }
    for (auto& [point, time] : results_) {
      auto& kept = space.times[std::move(point)];
      if (time && (!kept || *time < *kept)) kept = time;
    }
    return space;
  }

 private:
  using Numbering = std::map<Json, std::size_t>;

  void name_parameters(const Json& config) {
    if (config.size() > max_recorded_parameters) {
      reject(fmt::format("has more than {} parameters", max_recorded_parameters));
    }
    for (const auto& item : config.items()) parameters_.try_emplace(item.key());
  }

  /// Renumbers one parameter in every result, so that the order of the results does not affect a replay.
  std::vector<double> sort_values(std::size_t parameter, const Numbering& numbering) {
    const bool is_numeric = std::ranges::all_of(numbering, [](const auto& entry) { return entry.first.is_number(); });
    std::vector<double> values;
    std::vector<std::size_t> ranks(numbering.size());
    for (const auto& [value, number] : numbering) {
      ranks[number] = values.size();
      values.push_back(is_numeric ? value.get<double>() : static_cast<double>(values.size()));
    }
    for (auto& [point, time] : results_) point[parameter] = ranks[point[parameter]];
    return values;
  }

  std::map<std::string, Numbering> parameters_;
  std::vector<std::pair<Point, std::optional<double>>> results_;
};

RecordedSpace parse_results(GzipInput& input) {
  using Event = Json::parse_event_t;
  constexpr int section_depth = 1;
  constexpr int result_depth = 2;
  constexpr int field_depth = 3;

  Recorder recorder;
  bool in_results = false;
  // The parser drops whatever this returns false for, so it never holds more than one result.
  const auto keep = [&](int depth, Event event, const Json& parsed) {
    if (depth > max_json_depth) throw Error{fmt::format("it nests deeper than {} levels", max_json_depth)};
    if (depth == section_depth && event == Event::key) in_results = parsed == "results";
    if (!in_results) return depth == 0;
    if (depth == section_depth && event == Event::object_start) throw Error{"its \"results\" are not a list"};
    if (depth == field_depth && event == Event::key) {
      const auto& key = parsed.get_ref<const std::string&>();
      return key == "configuration" || key == "invalidity" || key == "measurements";
    }
    if (depth != result_depth || event == Event::object_start) return true;
    if (event != Event::object_end) recorder.reject("is not an object");
    recorder.add(parsed);
    input.end_record();
    return false;
  };
  std::istream stream{&input};
  [[maybe_unused]] const Json remainder = Json::parse(stream, keep);
  return std::move(recorder).finish();
}

}  // namespace

RecordedSpace read_recorded_space(const std::filesystem::path& path) {
  try {
    GzipInput input{path};
    return parse_results(input);
  } catch (const Json::exception& error) {
    throw Error{fmt::format("cannot replay {}: it is not valid JSON: {}", path.string(), json_fault(error))};
  } catch (const Error& error) {
    throw Error{fmt::format("cannot replay {}: {}", path.string(), error.what())};
  }
}

}  // namespace clhone::search
