#include "tests/bench/scoreboard.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>

namespace clhone::bench {
namespace {

/// Over the problems that the entrant could run; NaN where there are none.
double geometric_mean(std::span<const RaceResult> results, std::size_t entrant, double Finish::*figure) {
  double logarithms = 0;
  double count = 0;
  for (const RaceResult& result : results) {
    if (const std::optional<Finish>& finish = result.finishes[entrant]) {
      logarithms += std::log((*finish).*figure);
      ++count;
    }
  }
  return std::exp(logarithms / count);
}

std::string microseconds(double seconds) { return fmt::format("{:.{}f}", seconds * 1e6, seconds < 1e-3 ? 1 : 0); }

std::vector<std::string> all_notes(const Field& field, std::span<const RaceResult> results) {
  std::vector<std::string> notes = field.absent;
  for (const RaceResult& result : results) notes.insert(notes.end(), result.notes.begin(), result.notes.end());
  return notes;
}

void print_cells(const std::vector<std::string>& cells) {
  fmt::print("| {} |\n", fmt::join(cells, " | "));
  std::fflush(stdout);
}

}  // namespace

void print_table_head(const Device& device, const Field& field) {
  fmt::print("## {}, driver {}\n\n", device.handle.getInfo<CL_DEVICE_NAME>(),
             device.handle.getInfo<CL_DRIVER_VERSION>());
  for (const Entrant& entrant : field.entrants) fmt::print("- {} {}\n", entrant.name, entrant.peer->version());
  fmt::print(
      "\nMedian microseconds for a call. A ratio is the median of the peer's time over clhone's in the same round:\n"
      "above 1, clhone is faster. Errors are the largest relative to |A||B|, in the order of the columns.\n\n");
  std::vector<std::string> cells{"problem", "clhone", "GFLOP/s"};
  for (const Entrant& entrant : std::span(field.entrants).subspan(1))
    cells.insert(cells.end(), {entrant.name, "ratio"});
  cells.emplace_back("errors");
  print_cells(cells);
  print_cells(std::vector<std::string>(cells.size(), "---"));
}

void print_table_row(const RaceResult& result) {
  std::vector<std::string> cells{result.problem};
  std::vector<std::string> errors;
  for (const std::optional<Finish>& finish : result.finishes) {
    if (!finish) {
      cells.insert(cells.end(), {"skipped", ""});
      errors.emplace_back("-");
      continue;
    }
    const bool is_clhone = errors.empty();
    cells.push_back(microseconds(finish->seconds) + (finish->setting.empty() ? "" : " (" + finish->setting + ")"));
    cells.push_back(is_clhone ? fmt::format("{:.1f}", result.flops / finish->seconds / 1e9)
                              : fmt::format("{:.3f}", finish->ratio));
    errors.push_back(fmt::format("{:.1e}", finish->error));
  }
  cells.push_back(fmt::format("{}{}", fmt::join(errors, ", "), result.correct ? "" : " WRONG"));
  print_cells(cells);
}

void print_table_foot(const Field& field, std::span<const RaceResult> results) {
  std::vector<std::string> cells{"geometric mean"};
  for (std::size_t entrant = 0; entrant < field.entrants.size(); ++entrant) {
    cells.push_back(microseconds(geometric_mean(results, entrant, &Finish::seconds)));
    cells.push_back(entrant == 0 ? "" : fmt::format("{:.3f}", geometric_mean(results, entrant, &Finish::ratio)));
  }
  cells.emplace_back();
  print_cells(cells);
  if (const auto notes = all_notes(field, results); !notes.empty()) fmt::print("\n- {}\n", fmt::join(notes, "\n- "));
}

void print_json(const Device& device, const Field& field, std::span<const RaceResult> results) {
  using Json = nlohmann::ordered_json;
  Json report{{"device", device.handle.getInfo<CL_DEVICE_NAME>()},
              {"driver", device.handle.getInfo<CL_DRIVER_VERSION>()}};
  for (std::size_t entrant = 0; entrant < field.entrants.size(); ++entrant) {
    report["peers"][field.entrants[entrant].name] = {
        {"version", field.entrants[entrant].peer->version()},
        {"geometric_mean_seconds", geometric_mean(results, entrant, &Finish::seconds)},
        {"geometric_mean_ratio", geometric_mean(results, entrant, &Finish::ratio)}};
  }
  for (const RaceResult& result : results) {
    Json row{{"problem", result.problem}, {"flops", result.flops}, {"correct", result.correct}};
    for (std::size_t entrant = 0; entrant < field.entrants.size(); ++entrant) {
      const std::optional<Finish>& finish = result.finishes[entrant];
      if (!finish) continue;
      row[field.entrants[entrant].name] = {{"seconds", finish->seconds},
                                           {"ratio", finish->ratio},
                                           {"error", finish->error},
                                           {"setting", finish->setting}};
    }
    report["results"].push_back(row);
  }
  report["notes"] = all_notes(field, results);
  fmt::print("{}\n", report.dump(2));
}

}  // namespace clhone::bench
