#include "src/spec/scope.hpp"

#include <algorithm>
#include <set>

#include "src/support/fail.hpp"

namespace clhone {
namespace {

std::vector<std::pair<const char*, Value>> launch_values(const DeviceInfo& device) {
  return {{"resumes", false},
          {"finishes", true},
          {"device.kind", device.model().kind},
          {"device.vendor", device.model().vendor},
          {"device.architecture", device.model().architecture},
          {"device.compute_units", device.model().compute_units},
          {"device.max_work_group", device.max_work_group},
          {"device.local_memory", device.local_memory},
          {"device.local_memory_is_dedicated", device.local_memory_is_dedicated},
          {"device.vector_width", device.vector_width},
          {"device.has_fma", device.has_fma}};
}

std::string single_word(std::string text, std::string_view punctuation) {
  const bool plain = std::ranges::all_of(text, [&](char letter) {
    return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           punctuation.find(letter) != std::string_view::npos;
  });
  if (!plain || text.empty()) {
    fail("'{}' cannot be given to the compiler: only letters, digits and {} can", text, punctuation);
  }
  return text;
}

}  // namespace

std::vector<std::string> launch_names() {
  std::vector<std::string> names;
  for (const auto& [name, value] : launch_values({})) names.emplace_back(name);
  return names;
}

std::string define_text(const Value& value) {
  return single_word(value.is_bool() ? fmt::to_string(value.as_int()) : value.str(), "_.+-");
}

Scope::Scope(const Variant& variant, const Instance& instance, const DeviceInfo& device)
    : operation_(&instance.operation()), variant_(&variant), device_(&device), values_(instance.values()) {
  for (auto& [name, value] : launch_values(device)) values_.push_back(std::move(value));
  values_.resize(values_.size() + variant.parameters.size() + variant.variables.size());
  evaluate_variables(false);
}

Scope::Scope(const Config& config, const Instance& instance, const DeviceInfo& device)
    : Scope(*config.variant, instance, device) {
  set_parameters(config.values);
}

void Scope::evaluate_variables(bool depending_on_parameters) {
  std::size_t slot = values_.size() - variant_->variables.size();
  for (const Variable& variable : variant_->variables) {
    if (variable.depends_on_parameters == depending_on_parameters) values_[slot] = (*this)(variable.expression);
    ++slot;
  }
}

void Scope::set_parameters(std::span<const Value> values) {
  std::ranges::copy(values, values_.begin() + std::ssize(operation_->names));
  if (values.size() == variant_->parameters.size()) evaluate_variables(true);
}

void Scope::set_slice(const Sizes& sizes, bool resumes, bool finishes) {
  std::copy_n(sizes.begin(), operation_->size_count, values_.begin());
  values_[operation_->value_count] = resumes;
  values_[operation_->value_count + 1] = finishes;
  evaluate_variables(false);
  evaluate_variables(true);
}

std::int64_t Scope::integer(const Expression& expression, std::int64_t least) const {
  const Value value = (*this)(expression);
  if (!(value.is_int() || value.is_bool()) || value.as_int() < least) {
    fail("{}: '{}' is {}, but must be a whole number of at least {}", expression.origin(), expression.text(),
         value.str(), least);
  }
  return value.as_int();
}

Value::List Scope::values_of(const Parameter& parameter) const {
  const Value listed = (*this)(parameter.values);
  if (!listed.is_list() || listed.as_list().empty()) {
    fail("{}: the values of {} must be a list with something in it", parameter.values.origin(), parameter.name);
  }
  Value::List values = listed.as_list();
  std::set<std::string> seen;
  std::erase_if(values, [&](const Value& value) { return !seen.insert(define_text(value)).second; });
  return values;
}

std::string Scope::build_options() const {
  std::vector<std::string> options;
  std::size_t slot = operation_->names.size();
  for (const Parameter& parameter : variant_->parameters) {
    options.push_back(fmt::format("-D{}={}", parameter.name, define_text(values_[slot++])));
  }
  for (const auto& [name, expression] : variant_->defines) {
    options.push_back(fmt::format("-D{}={}", name, define_text((*this)(expression))));
  }
  for (const Expression& option : variant_->options) {
    if (const Value text = (*this)(option); text.truthy()) options.push_back(single_word(text.str(), "_.+-="));
  }
  return fmt::format("{}", fmt::join(options, " "));
}

Tiling Scope::tiling() const {
  Tiling tiling{{}, integer(variant_->groups_per_tile, 1), variant_->uncut};
  tiling.tile.fill(1);
  std::ranges::transform(variant_->tile, tiling.tile.begin(),
                         [&](const Expression& extent) { return integer(extent, 1); });
  return tiling;
}

std::int64_t Scope::bytes_of(const Scratch& scratch) const {
  constexpr std::int64_t beyond_any_device = std::int64_t{1} << 56;
  return std::min(integer(scratch.elements, 0), beyond_any_device) *
         element_type((*this)(scratch.type).as_string()).bytes;
}

std::int64_t Scope::local_memory_limit() const {
  return variant_->local_memory_limit ? integer(*variant_->local_memory_limit, 0) : device_->local_memory;
}

std::string Scope::fallback_name() const { return variant_->fallback ? (*this)(*variant_->fallback).as_string() : ""; }

}  // namespace clhone
