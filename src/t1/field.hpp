#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "src/expression/value.hpp"

namespace clhone::t1 {

/// A value in a T1 file, which may be absent or null. Every complaint about it names the file and the way to it.
class Field {
 public:
  /// Parses a file's text.
  Field(std::string_view text, std::string file);

  explicit operator bool() const { return node_ != nullptr; }
  /// The key may be in any letter case.
  [[nodiscard]] Field operator[](const std::string& key) const;
  /// Complains where it is absent, and of a key that looks like a slip for it.
  [[nodiscard]] Field required(const std::string& key) const;
  /// Complains of a key that looks like a slip for one that is absent. Other unknown keys are common, and harmless.
  void refuse_slips_for(const std::vector<std::string>& keys) const;

  /// Of a list; of anything else, itself; none where it is absent.
  [[nodiscard]] std::vector<Field> elements() const;
  [[nodiscard]] bool is_string() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;
  /// A number, a boolean or a string. A whole number in quotes is that number.
  [[nodiscard]] Value value() const;
  /// A string is an expression; a number, a boolean or a list stands for itself.
  [[nodiscard]] std::string expression() const;
  /// Its text as `choices` spell it, or `otherwise` where it is absent.
  [[nodiscard]] std::string choice(const std::vector<std::string>& choices, std::string_view otherwise) const;

  /// "conv.json: KernelSpecification.Arguments[2].Size".
  [[nodiscard]] std::string origin() const;
  [[noreturn]] void complain(std::string_view message) const;
  /// Of a feature of T1 that clhone does not have.
  [[noreturn]] void lack(std::string_view feature) const;

 private:
  [[nodiscard]] Field child(const nlohmann::json* node, const std::string& step) const;

  std::shared_ptr<const nlohmann::json> document_;
  const nlohmann::json* node_ = nullptr;
  std::string file_;
  std::string path_;
};

/// The expression that gives a value.
std::string literal_of(const Value& value);

}  // namespace clhone::t1
