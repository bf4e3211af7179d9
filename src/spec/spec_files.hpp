#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace clhone {

/// Where specs and kernel sources are read from.
class SpecFiles {
 public:
  enum class Place { embedded, disk };

  explicit SpecFiles(Place place) : place_(place) {}

  /// The same files, and before them this one.
  [[nodiscard]] SpecFiles with(const std::filesystem::path& file, std::string text) const;

  [[nodiscard]] std::string text(const std::filesystem::path& file) const;

  /// OpenCL source with each `#include` replaced by its file. It may not override the macros that are `tuned`.
  [[nodiscard]] std::string source(const std::filesystem::path& file, std::span<const std::string> tuned = {}) const;

  /// The other .toml files in the folder of this one, in order of name.
  [[nodiscard]] std::vector<std::filesystem::path> specs_beside(const std::filesystem::path& file) const;

 private:
  class Expander;

  Place place_;
  std::map<std::filesystem::path, std::shared_ptr<const std::string>> in_memory_;
};

}  // namespace clhone
