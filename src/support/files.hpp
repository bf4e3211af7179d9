#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace clhone {

// Text in clhone is UTF-8, on every system.
std::filesystem::path path_from(std::string_view text);
std::string text_of(const std::filesystem::path& path);

std::string without_byte_order_mark(std::string text);

/// Throws Error where the file cannot be read or is larger than `max_bytes`.
std::string read_file(const std::filesystem::path& file, std::size_t max_bytes);
/// The same, without a leading byte order mark.
std::string read_text_file(const std::filesystem::path& file, std::size_t max_bytes);

/// Readers see the old content or the new, never a part. Throws Error.
void replace_file(const std::filesystem::path& file, std::string_view content);

}  // namespace clhone
