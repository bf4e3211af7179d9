#include "src/t1/draft.hpp"

#include <fmt/format.h>

#include "src/support/text.hpp"

namespace clhone::t1 {

void Draft::add(std::string text, const Field& from) {
  const std::size_t place = at_top_ ? top_lines_++ : lines_.size();
  lines_.insert(lines_.begin() + static_cast<std::ptrdiff_t>(place), {std::move(text), from.origin()});
}

void Draft::open(const std::string& heading, const Field& from) {
  at_top_ = heading.empty();
  if (!at_top_) add(heading, from);
}

void Draft::set(std::string_view key, std::string_view text, const Field& from) {
  set_literal(key, toml_string(text), from);
}

void Draft::set(std::string_view key, const std::vector<Item>& items, const Field& from) {
  set_literal(key, "[", from);
  for (const auto& [text, field] : items) add(toml_string(text) + ',', field);
  add("]", from);
}

void Draft::set_literal(std::string_view key, std::string_view toml, const Field& from) {
  add(fmt::format("{} = {}", key, toml), from);
}

std::string Draft::text() const {
  std::string text;
  for (const Line& line : lines_) text.append(line.text).push_back('\n');
  return text;
}

std::vector<std::string> Draft::origins() const {
  std::vector<std::string> origins;
  origins.reserve(lines_.size());
  for (const Line& line : lines_) origins.push_back(line.origin);
  return origins;
}

}  // namespace clhone::t1
