#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/expression/expression.hpp"
#include "src/spec/spec_files.hpp"

namespace clhone {

/// A value in a spec file, which may be absent. Every complaint about it names the file, the line and the key.
class SpecEntry {
 public:
  /// Parses a file.
  SpecEntry(const SpecFiles& files, const std::filesystem::path& file);

  explicit operator bool() const { return node_ != nullptr; }
  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] SpecEntry operator[](std::string_view key) const;

  /// The entries of a table in the order of the file, or the elements of an array; none where it is absent.
  [[nodiscard]] std::vector<SpecEntry> members() const;
  [[nodiscard]] std::vector<SpecEntry> elements() const;

  /// Refuses a table with any other keys.
  void allow_only(const std::vector<std::string>& keys) const;

  [[nodiscard]] std::string text() const;
  /// Text, or with `of_key` the entry's key, that is a name in C.
  [[nodiscard]] std::string identifier(bool of_key = false) const;
  [[nodiscard]] double number(double otherwise) const;
  [[nodiscard]] bool flag() const;
  /// The place of its text among `names`.
  [[nodiscard]] std::size_t index_among(std::span<const std::string> names, bool of_key = false) const;

  /// A string is an expression; a number, a boolean or an array stands for itself.
  [[nodiscard]] Expression expression(std::span<const std::string> names, const char* otherwise = nullptr) const;
  [[nodiscard]] std::vector<Expression> expressions(std::span<const std::string> names) const;

  [[noreturn]] void complain(std::string_view message) const;

 private:
  [[nodiscard]] SpecEntry child(const toml::node* node, std::string_view key) const;
  [[nodiscard]] const toml::table* table() const;
  [[nodiscard]] std::string origin() const;
  [[nodiscard]] std::string literal() const;

  std::shared_ptr<const toml::table> document_;
  const toml::node* node_ = nullptr;
  std::string file_;
  std::string key_;
  toml::source_index line_ = 1;
};

}  // namespace clhone
