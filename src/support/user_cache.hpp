#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "src/support/os.hpp"

namespace clhone {

/// Files that save work and may vanish at any time, in the user's cache folder. Trouble with the folder costs one
/// warning, and then nothing is cached. Safe from several threads and processes.
class UserCache {
 public:
  /// The least recently used entries go once all together pass this.
  static constexpr std::uintmax_t kMaxBytes = 256 << 20;

  /// Nothing for an entry that is missing or damaged.
  std::optional<std::string> get(std::string_view key);
  void put(std::string_view key, std::string_view content);
  void remove(std::string_view key);

 private:
  std::optional<std::filesystem::path> file_of(std::string_view key);
  void give_up(std::string_view reason);

  std::mutex mutex_;
  std::optional<std::filesystem::path> folder_ = os::user_cache_folder();
};

}  // namespace clhone
