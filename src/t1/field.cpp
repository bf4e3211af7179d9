#include "src/t1/field.hpp"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "src/expression/suggestion.hpp"
#include "src/support/fail.hpp"
#include "src/support/json_fault.hpp"
#include "src/support/text.hpp"

namespace clhone::t1 {
namespace {

constexpr std::size_t kMostElements = 10'000;

}  // namespace

Field::Field(std::string_view text, std::string file) : file_(std::move(file)) {
  try {
    document_ = std::make_shared<const nlohmann::json>(nlohmann::json::parse(text));
  } catch (const nlohmann::json::exception& error) {
    fail("{}: it is not valid JSON: {}", file_, json_fault(error));
  }
  node_ = document_.get();
}

Field Field::child(const nlohmann::json* node, const std::string& step) const {
  Field field = *this;
  field.node_ = node != nullptr && !node->is_null() ? node : nullptr;
  field.path_ += step;
  return field;
}

Field Field::operator[](const std::string& key) const {
  const std::string step = (path_.empty() ? "" : ".") + key;
  if (node_ == nullptr) return child(nullptr, step);
  if (!node_->is_object()) complain("must be an object");
  if (const auto found = node_->find(key); found != node_->end()) return child(&*found, step);
  for (const auto& [name, member] : node_->get_ref<const nlohmann::json::object_t&>()) {
    if (name.size() == key.size() && lower_case(name) == lower_case(key)) return child(&member, step);
  }
  return child(nullptr, step);
}

Field Field::required(const std::string& key) const {
  refuse_slips_for({key});
  Field field = (*this)[key];
  if (!field) field.complain("is missing");
  return field;
}

void Field::refuse_slips_for(const std::vector<std::string>& keys) const {
  std::vector<std::string> absent = keys;
  std::erase_if(absent, [&](const std::string& key) { return static_cast<bool>((*this)[key]); });
  if (node_ == nullptr || absent.empty()) return;
  for (const auto& [name, member] : node_->get_ref<const nlohmann::json::object_t&>()) {
    const std::string suggestion = member.is_null() ? "" : did_you_mean(name, absent, 1);
    if (!suggestion.empty()) (*this)[name].complain("unknown key" + suggestion);
  }
}

std::vector<Field> Field::elements() const {
  if (node_ == nullptr) return {};
  if (!node_->is_array()) return {*this};
  if (node_->size() > kMostElements) complain(fmt::format("is longer than the limit of {}", kMostElements));
  std::vector<Field> result;
  for (const nlohmann::json& node : *node_) result.push_back(child(&node, fmt::format("[{}]", result.size())));
  return result;
}

bool Field::is_string() const { return node_ != nullptr && node_->is_string(); }

std::string Field::text() const {
  if (!is_string()) complain("must be a string");
  return std::string(trimmed(node_->get_ref<const std::string&>()));
}

double Field::number() const {
  const Value number = value();
  if (!number.is_number()) complain("must be a number");
  return number.as_float();
}

Value Field::value() const {
  if (node_ == nullptr) complain("is missing");
  if (node_->is_structured()) complain("must be a number or a string");
  if (node_->is_string()) {
    const std::optional<std::int64_t> number = parse_integer(text());
    return number ? Value(*number) : Value(text());
  }
  if (node_->is_boolean()) return node_->get<bool>();
  if (node_->is_number_float()) return node_->get<double>();
  if (node_->is_number_unsigned() && node_->get<std::uint64_t>() > std::numeric_limits<std::int64_t>::max()) {
    complain("does not fit in 63 bits");
  }
  return node_->get<std::int64_t>();
}

std::string Field::expression() const {
  if (is_string()) return text();
  if (node_ == nullptr || !node_->is_array()) return literal_of(value());
  std::vector<std::string> parts;
  for (const Field& element : elements()) parts.push_back(literal_of(element.value()));
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string Field::choice(const std::vector<std::string>& choices, std::string_view otherwise) const {
  if (node_ == nullptr) return std::string(otherwise);
  const auto found = std::ranges::find(choices, lower_case(text()), lower_case);
  if (found == choices.end()) {
    complain(fmt::format("'{:.60}' is none of {}{}", text(), fmt::join(choices, ", "), did_you_mean(text(), choices)));
  }
  return *found;
}

std::string Field::origin() const { return path_.empty() ? file_ : file_ + ": " + path_; }

void Field::complain(std::string_view message) const { fail("{}: {}", origin(), message); }

void Field::lack(std::string_view feature) const { complain(fmt::format("clhone does not support {}", feature)); }

std::string literal_of(const Value& value) {
  if (!value.is_string()) return value.str();
  std::string literal = "'";
  for (const char letter : value.as_string()) {
    if (letter == '\'' || letter == '\\') literal += '\\';
    literal += letter;
  }
  return literal + '\'';
}

}  // namespace clhone::t1
