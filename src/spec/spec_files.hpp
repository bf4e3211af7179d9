#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace clhone {

/// Where specs and kernel sources are read from.
class SpecFiles {
 public:
  enum class Place { embedded, disk };

  explicit SpecFiles(Place place) : place_(place) {}

  [[nodiscard]] std::string text(const std::filesystem::path& file) const;

  /// OpenCL source with each `#include "file"` replaced by that file.
  [[nodiscard]] std::string source(const std::filesystem::path& file) const;

  /// The other .toml files in the folder of this one, in order of name.
  [[nodiscard]] std::vector<std::filesystem::path> specs_beside(const std::filesystem::path& file) const;

 private:
  void append_source(const std::filesystem::path& file, int depth, std::string& result) const;

  Place place_;
};

}  // namespace clhone
