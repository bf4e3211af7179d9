#include "src/spec/variant_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/support/text.hpp"

namespace clhone {
namespace {

SpecEntry values_entry(const SpecEntry& parameter) { return parameter.is_table() ? parameter["values"] : parameter; }

}  // namespace

VariantReader::VariantReader(SpecEntry spec, const Operation& operation, std::vector<SpecEntry> tables)
    : spec_(std::move(spec)), tables_(std::move(tables)), names_(operation.names) {
  for (const SpecEntry& entry : parameters_) entry.declare(names_, entry.identifier(true));
  for (const SpecEntry& table : tables_) {
    for (const SpecEntry& entry : table["variables"].members()) {
      const Expression expression = entry.expression(names_);
      variables_.push_back({expression, depends_on_parameters(expression, 0)});
      entry.declare(names_, entry.identifier(true));
    }
  }
  hashed_variables_.resize(variables_.size());
}

Variant VariantReader::read_space_and_build(std::string name) {
  Variant variant{.name = std::move(name),
                  .applies = untuned(spec_["applies"], "True", 0),
                  .preference = untuned(spec_["preference"], "1", 0),
                  .local_bytes = spec_["local_bytes"].expression(names_, "0"),
                  .variables = variables_,
                  .constraints = spec_["constraints"].expressions(names_),
                  .groups_per_tile = spec_["tile"]["groups"].expression(names_, "1")};
  for (std::size_t place = 0; place < parameters_.size(); ++place) {
    variant.parameters.push_back(read_parameter(place));
    if (variant.parameters.back().launch_only) cover("launch_only " + variant.parameters.back().name);
  }
  for (const SpecEntry& table : tables_) {
    for (const SpecEntry& entry : table["defines"].members()) {
      cover(entry.key());
      variant.defines.push_back({entry.identifier(true), hashed(entry.expression(names_))});
    }
  }
  for (const SpecEntry& entry : spec_["options"].elements()) {
    variant.options.push_back(hashed(entry.text().starts_with('-') ? entry.constant() : entry.expression(names_)));
  }
  return variant;
}

Parameter VariantReader::read_parameter(std::size_t place) const {
  const SpecEntry& entry = parameters_[place];
  const SpecEntry listed = values_entry(entry);
  if (entry.is_table()) entry.allow_only({"values", "default", "launch_only"});
  const Expression values = untuned(listed, nullptr, 0);
  const bool launch_only = entry.is_table() && entry["launch_only"].flag();
  if (entry.is_table() && entry["default"]) return {entry.key(), values, setting(entry["default"], place), launch_only};
  if (listed.is_array() && !listed.elements().empty()) {
    return {entry.key(), values, listed.elements().front().constant(), launch_only};
  }
  return {entry.key(), values, {fmt::format("({}\n)[0]", values.text()), names_, values.origin()}, launch_only};
}

Expression VariantReader::setting(const SpecEntry& entry, std::size_t parameter) const {
  const SpecEntry listed = values_entry(parameters_[parameter]);
  const auto is_same_word = [&](const SpecEntry& value) { return value.is_text() && value.text() == entry.text(); };
  if (entry.is_text() && listed.is_array() && std::ranges::any_of(listed.elements(), is_same_word)) {
    return entry.constant();
  }
  return untuned(entry, nullptr, parameter);
}

bool VariantReader::depends_on_parameters(const Expression& expression, std::size_t allowed_parameters) const {
  return std::ranges::any_of(expression.variables(), [&](std::size_t name) {
    if (name >= first_variable_) return variables_[name - first_variable_].depends_on_parameters;
    return name >= first_parameter_ + allowed_parameters;
  });
}

Expression VariantReader::untuned(const SpecEntry& entry, const char* otherwise, std::size_t known) const {
  Expression expression = entry.expression(names_, otherwise);
  if (depends_on_parameters(expression, known)) entry.complain("uses a parameter that has no value yet");
  return expression;
}

Expression VariantReader::hashed(Expression expression) {
  cover(expression.text());
  for (const std::size_t name : expression.variables()) {
    if (name >= first_variable_ && !hashed_variables_[name - first_variable_]) {
      hashed_variables_[name - first_variable_] = true;
      hashed(variables_[name - first_variable_].expression);
    }
  }
  return expression;
}

std::vector<Expression> VariantReader::all_hashed(const SpecEntry& entry) {
  std::vector<Expression> expressions = entry.expressions(names_);
  for (const Expression& expression : expressions) hashed(expression);
  return expressions;
}

void VariantReader::cover(std::string_view text) { hashed_.append(1, '\n').append(text); }

std::string VariantReader::hash_with(const std::string& source) const {
  return hash_of(source + hashed_).substr(0, 16);
}

}  // namespace clhone
