#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "src/t1/field.hpp"

namespace clhone::t1 {

/// The TOML of a spec, with the field that each line came from.
class Draft {
 public:
  /// An expression or a word, and where it came from.
  using Item = std::pair<std::string, Field>;

  /// The first line stands for the whole file.
  explicit Draft(const Field& root) { add("", root); }

  /// The keys that are set from here on go into this table, such as "[[steps]]"; with "" to the top of the file.
  void open(const std::string& heading, const Field& from);
  /// To a string.
  void set(std::string_view key, std::string_view text, const Field& from);
  /// To a list of strings.
  void set(std::string_view key, const std::vector<Item>& items, const Field& from);
  /// To a number or a boolean, or to a list of numbers.
  void set_literal(std::string_view key, std::string_view toml, const Field& from);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::vector<std::string> origins() const;

 private:
  struct Line {
    std::string text;
    std::string origin;
  };

  void add(std::string text, const Field& from);

  std::vector<Line> lines_;
  std::size_t top_lines_ = 0;
  bool at_top_ = true;
};

}  // namespace clhone::t1
