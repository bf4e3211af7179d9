#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace clhone::test {

/// Empty for a file that is missing.
std::string content_of(const std::filesystem::path& file);

/// Gives a test an empty temporary folder to work in, and an environment with nothing of the user's: its own HOME and
/// XDG folders, no shipped results, and of clhone's variables only CLHONE_DEVICE. Child processes inherit it.
/// All tests share one PoCL kernel cache, in the build folder.
class Sandbox : public testing::Test {
 public:
  Sandbox();
  ~Sandbox() override;

  /// Also the working folder.
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path path(std::string_view name) const { return folder_ / name; }
  /// Creates the file's folders too.
  std::filesystem::path write(std::string_view name, std::string_view content) const;

  // Where the environment sends clhone. None exists at first.
  [[nodiscard]] std::filesystem::path user_database() const { return path("data/clhone/tuning.db"); }
  [[nodiscard]] std::filesystem::path machine_database() const { return path("machine/clhone/tuning.db"); }
  [[nodiscard]] std::filesystem::path cache_folder() const { return path("cache/clhone"); }

  /// Until the test ends. Nothing unsets the variable.
  void set_environment(const std::string& name, const std::optional<std::string>& value);

  /// Puts the test layer under child processes, and under this one if it has made no OpenCL call yet.
  void use_layer();
  [[nodiscard]] std::filesystem::path layer_log() const { return path("layer.log"); }

 private:
  std::filesystem::path folder_;
  std::filesystem::path former_working_folder_ = std::filesystem::current_path();
  std::map<std::string, std::optional<std::string>> former_environment_;
};

}  // namespace clhone::test
