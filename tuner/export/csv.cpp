#include "tuner/export/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <set>
#include <vector>

#include "src/support/fail.hpp"

namespace clhone::exports {
namespace {

constexpr std::size_t kMostParameterColumns = 1000;

/// An apostrophe goes before whatever could open a formula: at the start, and after a semicolon, where spreadsheets
/// of many countries cut a line whatever its quotes. Control characters, at which some cut it too, become spaces.
std::string csv_cell(std::string_view text) {
  if (text.find_first_not_of("0123456789+-.eE") == std::string_view::npos &&
      (!text.starts_with('-') || nlohmann::json::accept(text)) && !text.starts_with('+')) {
    return std::string(text);
  }
  std::string cell;
  bool at_start = true;
  for (char letter : text) {
    if (static_cast<unsigned char>(letter) < ' ') letter = ' ';
    if (at_start && std::string_view("=+-@").find(letter) != std::string_view::npos) cell += '\'';
    cell.append(letter == '"' ? 2 : 1, letter);
    at_start = letter == ';' || (at_start && (letter == ' ' || letter == '"'));
  }
  return cell.find_first_of(",;\"") == std::string::npos ? cell : '"' + cell + '"';
}

void write_csv_line(std::vector<std::string> cells, std::ostream& out) {
  std::ranges::transform(cells, cells.begin(), csv_cell);
  out << fmt::format("{}\r\n", fmt::join(cells, ","));
}

}  // namespace

std::size_t write_csv(const Rows& rows, std::ostream& out) {
  std::set<std::string> parameters;
  rows([&](const db::Trial& trial) {
    const auto values = parameters_json(trial.config.parameters);
    for (const auto& item : values.items()) parameters.insert(item.key());
    if (parameters.size() > kMostParameterColumns) {
      fail("the trials have over {} parameters; select fewer with --operation", kMostParameterColumns);
    }
  });
  std::vector<std::string> heading{"device",      "compute_units", "platform",  "driver",  "problem",
                                   "variant",     "source_hash",   "outcome",   "seconds", "finalist",
                                   "measured_at", "message",       "parameters"};
  heading.insert(heading.end(), parameters.begin(), parameters.end());
  write_csv_line(heading, out);

  std::size_t count = 0;
  rows([&](const db::Trial& trial) {
    const db::Setting& setting = trial.setting;
    std::vector<std::string> cells{setting.device.name,
                                   fmt::to_string(setting.device.compute_units),
                                   setting.platform,
                                   setting.driver,
                                   db::to_string(trial.problem),
                                   trial.config.variant,
                                   trial.config.source_hash,
                                   std::string(db::name_of(trial.outcome)),
                                   trial.seconds ? fmt::to_string(*trial.seconds) : "",
                                   trial.finalist ? "1" : "0",
                                   timestamp_of(trial.measured_at),
                                   trial.message,
                                   trial.config.parameters};
    const auto values = parameters_json(trial.config.parameters);
    for (const std::string& name : parameters) {
      const auto value = values.find(name);
      cells.push_back(value == values.end() ? "" : value->is_string() ? value->get<std::string>() : value->dump());
    }
    write_csv_line(std::move(cells), out);
    ++count;
  });
  return count;
}

}  // namespace clhone::exports
