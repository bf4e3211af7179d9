#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tuner/init/macros.hpp"

namespace clhone::init {

struct KernelArgument {
  enum class Kind { scalar, local, in, out, inout };

  std::string name;
  std::string type;
  Kind kind = Kind::scalar;
};

/// A kernel's signature, and what its body suggests of its launch.
class KernelText {
 public:
  KernelText(std::string name, Tokens attributes, std::vector<Tokens> arguments, Tokens body)
      : name_(std::move(name)),
        attributes_(std::move(attributes)),
        arguments_(std::move(arguments)),
        body_(std::move(body)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t argument_count() const { return arguments_.size(); }
  /// Throws Error for a type that a spec cannot pass.
  [[nodiscard]] std::vector<KernelArgument> arguments(const Macros& macros) const;

  [[nodiscard]] std::size_t dimensions() const;
  /// Whether it may depend on the size of its groups.
  [[nodiscard]] bool cooperates() const;
  [[nodiscard]] bool mentions(const std::string& name) const { return words_.contains(name); }
  /// Of `reqd_work_group_size`; none without.
  [[nodiscard]] std::vector<Tokens> required_group() const;

  /// The variable that is set from the work-item's place along an axis.
  [[nodiscard]] std::string variable_of_axis(std::size_t axis) const;
  /// The first of `sizes` that a variable is compared with, or nothing.
  [[nodiscard]] std::string bound_of(const std::string& variable, const std::vector<std::string>& sizes) const;

  /// Of an index like `row * size + column`.
  struct RowIndex {
    std::string row;
    std::string size;
  };
  [[nodiscard]] std::optional<RowIndex> row_index_of(const std::string& buffer,
                                                     const std::vector<std::string>& sizes) const;

 private:
  [[nodiscard]] KernelArgument::Kind access_of(const std::string& buffer) const;

  std::string name_;
  Tokens attributes_;
  std::vector<Tokens> arguments_;
  Tokens body_;
  std::set<std::string> words_{body_.begin(), body_.end()};
};

std::vector<KernelText> find_kernels(const Tokens& code);

}  // namespace clhone::init
