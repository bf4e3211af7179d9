#pragma once

#include <string>
#include <vector>

#include "src/spec/operation.hpp"
#include "src/spec/spec_entry.hpp"

namespace clhone {

/// Reads the keys that every variant has, and gathers the text that its source hash covers.
class VariantReader {
 public:
  /// The variables and defines are those of all `tables`, in order.
  VariantReader(SpecEntry spec, const Operation& operation, std::vector<SpecEntry> tables);

  /// What its expressions may use.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// All but the source and the launches.
  Variant read_space_and_build(std::string name);

  /// An expression that is needed when only the first `known` parameters have values.
  [[nodiscard]] Expression untuned(const SpecEntry& entry, const char* otherwise, std::size_t known) const;
  /// A value for the parameter at this place: one of its listed words, or else an expression.
  [[nodiscard]] Expression setting(const SpecEntry& entry, std::size_t parameter) const;

  /// Makes the hash cover an expression and the variables that it uses.
  Expression hashed(Expression expression);
  std::vector<Expression> all_hashed(const SpecEntry& entry);
  void cover(std::string_view text);
  [[nodiscard]] std::string hash_with(const std::string& source) const;

 private:
  [[nodiscard]] bool depends_on_parameters(const Expression& expression, std::size_t allowed_parameters) const;
  [[nodiscard]] Parameter read_parameter(std::size_t place) const;

  SpecEntry spec_;
  std::vector<SpecEntry> tables_;
  std::vector<SpecEntry> parameters_ = spec_["parameters"].members();
  std::vector<std::string> names_;
  std::size_t first_parameter_ = names_.size();
  std::size_t first_variable_ = first_parameter_ + parameters_.size();
  std::vector<Variable> variables_;
  std::vector<bool> hashed_variables_;
  std::string hashed_;
};

}  // namespace clhone
