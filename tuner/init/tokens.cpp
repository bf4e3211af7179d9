#include "tuner/init/tokens.hpp"

#include <algorithm>

#include "src/support/fail.hpp"
#include "src/support/text.hpp"

namespace clhone::init {
namespace {

bool is_word_letter(char letter) {
  return letter == '_' || (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

std::size_t length_of_quoted(std::string_view rest) {
  std::size_t length = 1;
  while (length < rest.size() && rest[length] != rest[0] && rest[length] != '\n')
    length += rest[length] == '\\' ? 2 : 1;
  return std::min(length + 1, rest.size());
}

std::size_t length_of_token(std::string_view rest) {
  if (rest[0] == '"' || rest[0] == '\'') return length_of_quoted(rest);
  if (!is_word_letter(rest[0])) {
    return is_one_of(rest.substr(0, 2), "== != <= >= += -= *= /= %= |= &= ^= ++ -- -> && || << >> ##") ? 2 : 1;
  }
  const bool is_number = rest[0] <= '9';
  const auto continues = [&](char letter) { return is_word_letter(letter) || (is_number && letter == '.'); };
  return static_cast<std::size_t>(std::ranges::find_if_not(rest, continues) - rest.begin());
}

/// Of a comment, a blank or an escaped end of line; else 0.
std::size_t length_of_gap(std::string_view rest) {
  if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  if (rest.starts_with("\\\n")) return 2;
  return rest[0] != '\n' && static_cast<unsigned char>(rest[0]) <= ' ' ? 1 : 0;
}

int depth_change_at(const std::string& token) {
  if (token == "#(") return 1;
  const char letter = token.front();
  return letter == '(' || letter == '[' || letter == '{' ? 1 : letter == ')' || letter == ']' || letter == '}' ? -1 : 0;
}

/// It bounds the time to match them, and is what clang allows.
void limit_bracket_depth(const Tokens& tokens) {
  constexpr int most = 256;
  int depth = 0;
  for (const std::string& token : tokens) {
    depth = std::max(0, depth + depth_change_at(token));
    if (depth > most) fail("its brackets nest more than {} deep", most);
  }
}

}  // namespace

TokenizedSource tokenize_source(std::string_view source) {
  TokenizedSource result;
  Tokens* target = &result.code;
  for (std::size_t length = 0; !source.empty(); source.remove_prefix(length)) {
    if (length = length_of_gap(source); length > 0) continue;
    length = length_of_token(source);
    if (source[0] == '\n') {
      target = &result.code;
    } else if (source[0] == '#' && target == &result.code) {
      target = &result.directives.emplace_back();
    } else {
      target->emplace_back(source[0] == '"' || source[0] == '\'' ? "\"\"" : source.substr(0, length));
      if (target->size() == 2 && target->front() == "define" && source.substr(length).starts_with('(')) {
        target->emplace_back("#(");
        ++length;
      }
    }
  }
  limit_bracket_depth(result.code);
  return result;
}

const std::string& token_at(const Tokens& tokens, std::size_t index) {
  static const std::string none;
  return index < tokens.size() ? tokens[index] : none;
}

std::size_t closing_of(const Tokens& tokens, std::size_t opening) {
  int depth = 0;
  for (std::size_t i = opening; i < tokens.size(); ++i) {
    depth += depth_change_at(tokens[i]);
    if (depth <= 0) return i;
  }
  return tokens.size();
}

std::vector<Tokens> bracketed_list(const Tokens& tokens, std::size_t opening) {
  std::vector<Tokens> items(1);
  const std::size_t end = closing_of(tokens, opening);
  int depth = 0;
  for (std::size_t i = opening + 1; i < end; ++i) {
    depth += depth_change_at(tokens[i]);
    if (depth == 0 && tokens[i] == ",") {
      items.emplace_back();
    } else {
      items.back().push_back(tokens[i]);
    }
  }
  if (items.back().empty()) items.pop_back();
  return items;
}

bool is_one_of(std::string_view token, std::string_view words) {
  if (token.empty() || token.find(' ') != std::string_view::npos) return false;
  for (std::size_t at = 0; (at = words.find(token, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + token.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

bool has_part(std::string_view name, std::string_view parts) {
  const std::string lowered = lower_case(name);
  return std::ranges::any_of(split(parts, ' '),
                             [&](std::string_view part) { return lowered.find(part) != std::string::npos; });
}

}  // namespace clhone::init
