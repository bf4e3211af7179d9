#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace clhone::db {

std::string to_utf8(const std::filesystem::path& path);

/// Throws an Error of kind `unusable`, as "file: what".
[[noreturn]] void refuse(const std::filesystem::path& file, std::string_view what);

/// Whether the file exists. Refuses anything there that is not a regular file, or cannot be examined.
bool regular_file_exists(const std::filesystem::path& file);

/// Throws an Error of kind `missing` if it does not.
void require_file(const std::filesystem::path& file);

bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

void create_folder_of(const std::filesystem::path& file);

/// Names a file in which to prepare `destination`. Unless published, it goes, with any folders made for it.
class StagedFile {
 public:
  explicit StagedFile(const std::filesystem::path& destination);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  void publish();
  /// False, changing nothing, if the destination or its journal exists.
  [[nodiscard]] bool publish_if_absent();

 private:
  [[nodiscard]] bool has_journal() const;

  std::filesystem::path destination_;
  std::filesystem::path existing_folder_;
  std::filesystem::path path_;
};

}  // namespace clhone::db
