#include "db/text_format.hpp"

#include <fmt/core.h>

#include <array>
#include <fstream>
#include <initializer_list>
#include <utility>

#include "db/encoding.hpp"
#include "db/files.hpp"

namespace clhone::db {
namespace {

constexpr std::string_view format_name = "clhone-database ";
constexpr int text_version = 1;
constexpr std::string_view last_line = "end";
constexpr std::string_view empty_field = "-";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// No field is empty or ends in a space, so an editor that trims lines changes nothing.
std::string encode_field(std::string_view text) {
  if (text.empty()) return std::string(empty_field);
  if (text == empty_field || text.back() == ' ') {
    const std::string_view last = text.substr(text.size() - 1);
    return escape(text.substr(0, text.size() - 1)) + escape(last, last);
  }
  return escape(text);
}

void print_line(std::ostream& out, std::string line, std::initializer_list<std::string_view> fields) {
  for (const std::string_view field : fields) (line += '\t') += encode_field(field);
  line += '\n';
  out.write(line.data(), std::ssize(line));
}

/// The shortest text that reads back as the same double.
std::string shortest_text(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

class TextParser {
 public:
  TextParser(const std::filesystem::path& name, const TrialVisitor& visit) : name_(name), visit_(visit) {}

  void parse_line(std::string_view line) {
    ++line_number_;
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
    if (line.empty() || line[line.find_first_not_of(" \t")] == '#') return;
    if (!inside_) return parse_header(line);
    if (line == last_line) {
      inside_ = has_setting_ = false;
      return;
    }
    fields_ = split(line, '\t');
    if (fields_[0] == "setting") return parse_setting();
    if (fields_[0] == "trial") return parse_trial();
    fail("expected 'setting', 'trial' or 'end', and tabs between fields");
  }

  void finish() const {
    if (inside_) fail("the text is truncated: its last line must be 'end'");
  }

 private:
  [[noreturn]] void fail(std::string_view what) const { refuse(name_, fmt::format("line {}: {}", line_number_, what)); }

  template <class Value>
  Value require(std::optional<Value> value, std::size_t field, std::string_view what) const {
    if (!value) fail(fmt::format("field {}, '{}', is not {}", field + 1, fields_[field], what));
    return std::move(*value);
  }

  void require_fields(std::size_t count) const {
    if (fields_.size() == count) return;
    fail(fmt::format("a {} has {} fields separated by tabs, not {}", fields_[0], count, fields_.size()));
  }

  [[nodiscard]] std::string text(std::size_t field) const {
    return fields_[field] == empty_field ? "" : require(unescape(fields_[field]), field, "properly escaped");
  }

  [[nodiscard]] std::int64_t integer(std::size_t field) const {
    return require(parse_number<std::int64_t>(fields_[field]), field, "an integer");
  }

  void parse_header(std::string_view line) {
    const auto version = line.starts_with(format_name) ? parse_number<int>(line.substr(format_name.size())) : 0;
    if (!version || *version < 1) {
      fail(fmt::format("not a clhone database, whose text begins '{}{}'", format_name, text_version));
    }
    if (*version > text_version) fail(fmt::format("this is the newer format {}; upgrade clhone", *version));
    inside_ = true;
  }

  void parse_setting() {
    require_fields(8);
    contest_.setting = {{text(1), text(2), text(3), text(4), integer(5)}, text(6), text(7)};
    has_setting_ = true;
  }

  void parse_trial() {
    if (!has_setting_) fail("a trial must follow a setting");
    require_fields(12);
    contest_.problem = {text(1), text(2), require(decode_sizes(text(3)), 3, "a list of sizes such as m=16,n=32")};
    contest_.variant = text(4);
    contest_.source_hash = text(5);
    Measurement measurement{.parameters = text(6),
                            .outcome = require(outcome_named(fields_[7]), 7, "an outcome"),
                            .finalist = fields_[9] == "finalist",
                            .measured_at = integer(10),
                            .message = text(11)};
    if (fields_[8] != empty_field) measurement.seconds = require(parse_number<double>(fields_[8]), 8, "a time");
    if (!measurement.finalist && fields_[9] != empty_field) fail("field 10 must be 'finalist' or '-'");
    if (const std::string_view fault = time_fault(measurement); !fault.empty()) fail(fault);
    visit_(contest_, measurement);
  }

  const std::filesystem::path& name_;
  const TrialVisitor& visit_;
  std::size_t line_number_ = 0;
  std::vector<std::string_view> fields_;
  bool inside_ = false;
  bool has_setting_ = false;
  Contest contest_;
};

}  // namespace

void parse_text(std::istream& text, const std::filesystem::path& name, const TrialVisitor& visit) {
  TextParser parser(name, visit);
  for (std::string line; std::getline(text, line);) parser.parse_line(line);
  if (text.bad() || !text.eof()) refuse(name, "cannot be read");
  parser.finish();
}

void parse_text_file(const std::filesystem::path& file, const TrialVisitor& visit) {
  std::ifstream text(file, std::ios::binary);
  parse_text(text, file, visit);
}

TextPrinter::TextPrinter(std::ostream& out) : out_(out) {
  print_line(out_, fmt::format("{}{}", format_name, text_version), {});
}

void TextPrinter::print(const Contest& contest, const Measurement& measurement) {
  if (setting_ != contest.setting) {
    setting_ = contest.setting;
    const DeviceModel& device = contest.setting.device;
    print_line(out_, "\nsetting",
               {device.kind, device.vendor, device.name, device.architecture, std::to_string(device.compute_units),
                contest.setting.platform, contest.setting.driver});
  }
  print_line(out_, "trial",
             {contest.problem.operation, contest.problem.traits, encode_sizes(contest.problem.sizes), contest.variant,
              contest.source_hash, measurement.parameters, name_of(measurement.outcome),
              measurement.seconds ? shortest_text(*measurement.seconds) : "", measurement.finalist ? "finalist" : "",
              std::to_string(measurement.measured_at), measurement.message});
}

void TextPrinter::finish() { print_line(out_, fmt::format("\n{}", last_line), {}); }

}  // namespace clhone::db
