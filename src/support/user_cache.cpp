#include "src/support/user_cache.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include "src/support/fail.hpp"
#include "src/support/files.hpp"
#include "src/support/log.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

constexpr std::size_t kChecksumBytes = 32;
constexpr std::uintmax_t kDiskBlock = 4096;

void evict_from(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::vector<std::tuple<std::filesystem::file_time_type, std::uintmax_t, std::filesystem::path>> entries;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    std::error_code vanished;
    const std::uintmax_t bytes = entry.file_size(vanished);
    if (!vanished) entries.emplace_back(entry.last_write_time(ignored), std::max(bytes, kDiskBlock), entry.path());
  }
  std::ranges::sort(entries, std::greater<>());
  std::uintmax_t total = 0;
  for (const auto& [time, bytes, file] : entries) {
    total += bytes;
    if (total > UserCache::kMaxBytes) std::filesystem::remove(file, ignored);
  }
}

}  // namespace

std::optional<std::filesystem::path> UserCache::file_of(std::string_view key) {
  if (!folder_) return std::nullopt;
  const std::filesystem::path entries = *folder_ / "entries";
  try {
    // Binaries are code, so they are never taken from a folder that someone else can write, or swap for their own.
    os::make_private_folder(*folder_);
    os::make_private_folder(entries);
  } catch (const Error& error) {
    give_up(error.what());
    return std::nullopt;
  }
  return entries / hash_of(key);
}

void UserCache::give_up(std::string_view reason) {
  log::warning(fmt::format("going on without a cache: {}", reason));
  folder_.reset();
}

std::optional<std::string> UserCache::get(std::string_view key) {
  const std::scoped_lock lock(mutex_);
  const auto file = file_of(key);
  if (!file) return std::nullopt;
  std::string stored;
  try {
    stored = read_file(*file, kMaxBytes);
  } catch (const Error&) {
    return std::nullopt;
  }
  std::string content = stored.substr(std::min(kChecksumBytes, stored.size()));
  if (!stored.starts_with(hash_of(content))) return std::nullopt;
  std::error_code ignored;
  std::filesystem::last_write_time(*file, std::filesystem::file_time_type::clock::now(), ignored);
  return content;
}

void UserCache::put(std::string_view key, std::string_view content) {
  const std::scoped_lock lock(mutex_);
  const auto file = file_of(key);
  if (!file) return;
  try {
    replace_file(*file, hash_of(content).append(content));
    evict_from(file->parent_path());
  } catch (const std::exception& error) {
    give_up(error.what());
  }
}

void UserCache::remove(std::string_view key) {
  const std::scoped_lock lock(mutex_);
  std::error_code ignored;
  if (const auto file = file_of(key)) std::filesystem::remove(*file, ignored);
}

}  // namespace clhone
