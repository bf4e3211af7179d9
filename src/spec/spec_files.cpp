#include "src/spec/spec_files.hpp"

#include <algorithm>
#include <optional>

#include "src/support/embedded.hpp"
#include "src/support/fail.hpp"
#include "src/support/files.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

constexpr std::size_t kMaxSourceBytes = 4 << 20;
constexpr int kMaxIncludeDepth = 16;

std::optional<std::string_view> included_by(std::string_view line) {
  for (const std::string_view word : {"#", "include", "\""}) {
    line = trimmed(line);
    if (!line.starts_with(word)) return std::nullopt;
    line.remove_prefix(word.size());
  }
  return line.substr(0, line.find('"'));
}

/// Makes the compiler's messages name the file and line that people see.
std::string line_marker(const std::filesystem::path& file, int line) {
  std::string name = text_of(file.filename());
  std::erase_if(name, [](char letter) { return letter == '"' || letter == '\\' || letter == '\n' || letter == '\r'; });
  return fmt::format("#line {} \"{}\"\n", line, name);
}

}  // namespace

std::string SpecFiles::text(const std::filesystem::path& file) const {
  if (place_ == Place::disk) return read_text_file(file, kMaxSourceBytes);
  const std::string path = file.lexically_normal().generic_string();
  const auto found = std::ranges::find(embedded_files(), path, &EmbeddedFile::path);
  if (found == embedded_files().end()) fail("{} is not built in", path);
  return std::string(found->content);
}

std::string SpecFiles::source(const std::filesystem::path& file) const {
  std::string result;
  append_source(file, 0, result);
  return result;
}

void SpecFiles::append_source(const std::filesystem::path& file, int depth, std::string& result) const {
  if (depth > kMaxIncludeDepth) fail("{}: includes nest more than {} deep", text_of(file), kMaxIncludeDepth);
  const std::string content = text(file);
  int number = 1;
  result += line_marker(file, number);
  for (std::string_view line : split(content, '\n')) {
    ++number;
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (const auto included = included_by(line)) {
      append_source(file.parent_path() / path_from(*included), depth + 1, result);
      result += line_marker(file, number);
    } else {
      result.append(line).push_back('\n');
    }
    if (result.size() > kMaxSourceBytes) {
      fail("{}: the source and its includes pass the limit of {}", text_of(file), format_bytes(kMaxSourceBytes));
    }
  }
}

std::vector<std::filesystem::path> SpecFiles::specs_beside(const std::filesystem::path& file) const {
  const std::filesystem::path folder = file.parent_path();
  std::vector<std::filesystem::path> found;
  if (place_ == Place::disk) {
    for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder)) {
      found.push_back(folder / entry.path().filename());
    }
  } else {
    for (const EmbeddedFile& entry : embedded_files()) found.emplace_back(entry.path);
  }
  std::erase_if(found, [&](const std::filesystem::path& other) {
    return other.parent_path() != folder || other.extension() != ".toml" || other == file;
  });
  std::ranges::sort(found);
  return found;
}

}  // namespace clhone
