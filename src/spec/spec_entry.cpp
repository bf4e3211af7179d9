#include "src/spec/spec_entry.hpp"

#include <algorithm>

#include "src/expression/suggestion.hpp"
#include "src/support/fail.hpp"
#include "src/support/files.hpp"

namespace clhone {

SpecEntry::SpecEntry(const SpecFiles& files, const std::filesystem::path& file) : file_(text_of(file)) {
  try {
    document_ = std::make_shared<const toml::table>(toml::parse(files.text(file)));
  } catch (const toml::parse_error& error) {
    fail("{}:{}: {}", file_, error.source().begin.line, error.description());
  }
  node_ = document_.get();
}

SpecEntry SpecEntry::child(const toml::node* node, std::string_view key) const {
  SpecEntry entry = *this;
  entry.node_ = node;
  entry.key_ = key;
  if (node != nullptr) entry.line_ = node->source().begin.line;
  return entry;
}

const toml::table* SpecEntry::table() const {
  if (node_ != nullptr && !node_->is_table()) complain("must be a table");
  return node_ != nullptr ? node_->as_table() : nullptr;
}

SpecEntry SpecEntry::operator[](std::string_view key) const {
  return child(table() != nullptr ? table()->get(key) : nullptr, key);
}

std::vector<SpecEntry> SpecEntry::members() const {
  std::vector<SpecEntry> result;
  if (table() == nullptr) return result;
  for (const auto& [key, node] : *table()) result.push_back(child(&node, key.str()));
  std::sort(result.begin(), result.end(),
            [](const SpecEntry& a, const SpecEntry& b) { return a.node_->source().begin < b.node_->source().begin; });
  return result;
}

std::vector<SpecEntry> SpecEntry::elements() const {
  std::vector<SpecEntry> result;
  if (node_ == nullptr) return result;
  if (!node_->is_array()) complain("must be an array");
  for (const toml::node& node : *node_->as_array()) result.push_back(child(&node, key_));
  return result;
}

void SpecEntry::allow_only(const std::vector<std::string>& keys) const {
  for (const SpecEntry& member : members()) {
    if (std::ranges::count(keys, member.key_) == 0) member.complain("unknown key" + did_you_mean(member.key_, keys));
  }
}

std::string SpecEntry::text() const {
  if (node_ == nullptr) complain("is missing");
  if (!node_->is_string()) complain("must be a string");
  return node_->as_string()->get();
}

std::string SpecEntry::identifier(bool of_key) const {
  constexpr std::string_view letters = "0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  std::string name = of_key ? key_ : text();
  if (name.empty() || name.find_first_not_of(letters) != std::string::npos || name.front() <= '9') {
    complain(fmt::format("'{}' is not a name of letters, digits and underscores", name));
  }
  return name;
}

double SpecEntry::number(double otherwise) const {
  if (node_ == nullptr) return otherwise;
  if (!node_->is_number()) complain("must be a number");
  return node_->value_or(otherwise);
}

bool SpecEntry::flag() const {
  if (node_ != nullptr && !node_->is_boolean()) complain("must be true or false");
  return node_ != nullptr && node_->as_boolean()->get();
}

std::size_t SpecEntry::index_among(std::span<const std::string> names, bool of_key) const {
  const std::string name = of_key ? key_ : text();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    complain(fmt::format("'{}' is none of {}{}", name, fmt::join(names, ", "), did_you_mean(name, names)));
  }
  return static_cast<std::size_t>(found - names.begin());
}

std::string SpecEntry::literal() const {
  if (const auto* value = node_->as_integer()) return Value(value->get()).str();
  if (const auto* value = node_->as_floating_point()) return Value(value->get()).str();
  if (const auto* value = node_->as_boolean()) return Value(value->get()).str();
  if (node_->is_string()) return fmt::format("'{}'", identifier());
  std::vector<std::string> parts;
  for (const SpecEntry& element : elements()) parts.push_back(element.literal());
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

Expression SpecEntry::expression(std::span<const std::string> names, const char* otherwise) const {
  if (node_ == nullptr && otherwise != nullptr) return {otherwise, names, origin()};
  return {node_ == nullptr || node_->is_string() ? text() : literal(), names, origin()};
}

std::vector<Expression> SpecEntry::expressions(std::span<const std::string> names) const {
  std::vector<Expression> result;
  for (const SpecEntry& element : elements()) result.push_back(element.expression(names));
  return result;
}

std::string SpecEntry::origin() const { return fmt::format("{}:{}", file_, line_); }

void SpecEntry::complain(std::string_view message) const { fail("{}: {}: {}", origin(), key_, message); }

}  // namespace clhone
