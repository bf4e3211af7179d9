#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>

#include "db/rows.hpp"

// The text form of a database; docs/database.md describes it.

namespace clhone::db {

/// Streams the trials of a text export. A bad line is an Error that gives `name` and the line's number.
void parse_text(std::istream& text, const std::filesystem::path& name, const TrialVisitor& visit);
void parse_text_file(const std::filesystem::path& file, const TrialVisitor& visit);

class TextPrinter {
 public:
  explicit TextPrinter(std::ostream& out);
  void print(const Contest& contest, const Measurement& measurement);
  void finish();

 private:
  std::ostream& out_;
  std::optional<Setting> setting_;
};

}  // namespace clhone::db
