#include "src/spec/spec_files.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "src/support/embedded.hpp"
#include "src/support/fail.hpp"
#include "src/support/files.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

constexpr std::size_t kMaxSourceBytes = 4 << 20;
constexpr std::size_t kMaxIncludeDepth = 16;

/// What follows these words, with any blanks between them, at the start of a line.
std::optional<std::string_view> after_words(std::string_view line, std::initializer_list<std::string_view> words) {
  for (const std::string_view word : words) {
    line = trimmed(line);
    if (!line.starts_with(word)) return std::nullopt;
    line.remove_prefix(word.size());
  }
  return line;
}

std::string_view first_word(std::string_view text) {
  text = trimmed(text);
  return text.substr(0, text.find_first_of(" \t/("));
}

/// Whether the next line starts inside a block comment.
bool ends_in_comment(std::string_view line, bool in_comment) {
  for (bool in_string = false; line.size() > 1; line.remove_prefix(1)) {
    if (!in_comment && line.front() == '"') in_string = !in_string;
    if (in_string) continue;
    if (!in_comment && line.starts_with("//")) break;
    if (!line.starts_with(in_comment ? "*/" : "/*")) continue;
    in_comment = !in_comment;
    line.remove_prefix(1);
  }
  return in_comment;
}

std::string without_returns(std::string text) {
  std::erase(text, '\r');
  return text;
}

std::string quoted_name(const std::filesystem::path& file) {
  std::string name = text_of(file.filename());
  std::erase_if(name, [](char letter) { return letter == '"' || letter == '\\' || letter == '\n' || letter == '\r'; });
  return '"' + name + '"';
}

/// Makes the compiler's messages name the file and line that people see.
std::string line_marker(const std::filesystem::path& file, int line) {
  return fmt::format("#line {} {}\n", line, quoted_name(file));
}

}  // namespace

/// Puts includes in place. It cannot tell which conditions hold, so it leaves those to the compiler.
class SpecFiles::Expander {
 public:
  Expander(const SpecFiles& files, std::span<const std::string> tuned)
      : files_(files), tuned_(tuned.begin(), tuned.end()) {}

  std::string expand(const std::filesystem::path& file) && {
    append(file.lexically_normal(), files_.text(file));
    return std::move(result_);
  }

 private:
  void append(const std::filesystem::path& file, const std::string& content) {
    if (open_.size() > kMaxIncludeDepth) fail("{}: includes nest more than {} deep", text_of(file), kMaxIncludeDepth);
    open_.push_back(file);
    int number = 0;
    bool in_comment = false;
    std::string guard;
    result_ += line_marker(file, 1);
    for (std::string_view line : split(content, '\n')) {
      ++number;
      if (line.ends_with('\r')) line.remove_suffix(1);
      const std::string_view code = in_comment ? "" : line;
      in_comment = ends_in_comment(line, in_comment);
      if (after_words(code, {"#", "if"})) ++conditions_;
      if (after_words(code, {"#", "endif"})) --conditions_;
      refuse_override(code, number);
      if (const auto rest = after_words(code, {"#", "include"})) {
        include(trimmed(*rest), number);
        result_ += in_comment ? line_marker(file, number) + "/*\n" : line_marker(file, number + 1);
      } else if (guard.empty() && after_words(code, {"#", "pragma", "once"})) {
        guard = "CLHONE_ONCE_" + hash_of(without_returns(content));
        result_ += fmt::format("#ifndef {0}\n#define {0}\n{1}", guard, line_marker(file, number + 1));
        ++conditions_;
        ++onces_;
      } else {
        result_.append(line).push_back('\n');
      }
      if (result_.size() > kMaxSourceBytes) {
        fail("{}: the source and its includes pass the limit of {}", text_of(file), format_bytes(kMaxSourceBytes));
      }
    }
    if (!guard.empty()) {
      result_ += "#endif\n";
      --conditions_;
      --onces_;
    }
    open_.pop_back();
  }

  /// Compilers let a `#define` win over `-D`.
  void refuse_override(std::string_view code, int line) {
    if (const auto rest = after_words(code, {"#", "undef"})) tuned_.erase(first_word(*rest));
    const auto rest = after_words(code, {"#", "define"});
    if (!rest || conditions_ > onces_ || !tuned_.contains(first_word(*rest))) return;
    fail("{0}:{1}: this #define overrides the parameter {2}; put it under #ifndef {2}", text_of(open_.back()), line,
         first_word(*rest));
  }

  /// None is left to the compiler, as neither a hash nor the test for splitting would see what it read.
  void include(std::string_view operand, int line) {
    if (!operand.starts_with('"') && !operand.starts_with('<')) {
      result_ += "#error clhone cannot follow an include by macro; choose among the files with #if\n";
      return;
    }
    const std::string_view name = operand.substr(1, operand.find_first_of("\">", 1) - 1);
    const std::filesystem::path file = (open_.back().parent_path() / path_from(name)).lexically_normal();
    // Headers that include each other have guards, under which the second visit gives nothing.
    if (conditions_ > 0 && std::ranges::count(open_, file) != 0) return;
    std::string content;
    try {
      content = files_.text(file);
    } catch (const Error& error) {
      if (conditions_ <= 0) fail("{}:{}: {}", text_of(open_.back()), line, error.what());
      result_ += fmt::format("#error cannot read {}\n", quoted_name(file));
      return;
    }
    append(file, content);
  }

  const SpecFiles& files_;
  std::set<std::string_view> tuned_;
  std::string result_;
  std::vector<std::filesystem::path> open_;
  int conditions_ = 0;  ///< The `#if`s around the current line.
  int onces_ = 0;       ///< Those of them that stand for `#pragma once`.
};

SpecFiles SpecFiles::with(const std::filesystem::path& file, std::string text) const {
  if (text.size() > kMaxSourceBytes) {
    fail("{} is larger than the limit of {}", text_of(file), format_bytes(kMaxSourceBytes));
  }
  SpecFiles files = *this;
  files.in_memory_[file.lexically_normal()] =
      std::make_shared<const std::string>(without_byte_order_mark(std::move(text)));
  return files;
}

std::string SpecFiles::text(const std::filesystem::path& file) const {
  if (const auto held = in_memory_.find(file.lexically_normal()); held != in_memory_.end()) return *held->second;
  if (place_ == Place::disk) return read_text_file(file, kMaxSourceBytes);
  const std::string path = file.lexically_normal().generic_string();
  const auto found = std::ranges::find(embedded_files(), path, &EmbeddedFile::path);
  if (found == embedded_files().end()) fail("{} is not built in", path);
  return std::string(found->content);
}

std::string SpecFiles::source(const std::filesystem::path& file, std::span<const std::string> tuned) const {
  return Expander(*this, tuned).expand(file);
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
