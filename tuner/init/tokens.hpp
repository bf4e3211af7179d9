#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clhone::init {

using Tokens = std::vector<std::string>;

/// OpenCL C without its comments, and with every string emptied. No macro is expanded and no condition decided.
struct TokenizedSource {
  Tokens code;
  std::vector<Tokens> directives;  ///< Without their `#`. The bracket of a function-like macro is the token "#(".
};

/// Throws Error.
TokenizedSource tokenize_source(std::string_view source);

/// Empty outside the tokens, so that a neighbour may be asked for anywhere.
const std::string& token_at(const Tokens& tokens, std::size_t index);

/// The index of the bracket that closes the one at `opening`, or else the number of tokens.
std::size_t closing_of(const Tokens& tokens, std::size_t opening);

/// What the brackets at `opening` hold, cut at the commas outside any further brackets.
std::vector<Tokens> bracketed_list(const Tokens& tokens, std::size_t opening);

/// Whether the token is among the words, which spaces set apart.
bool is_one_of(std::string_view token, std::string_view words);
/// Whether the name, in lower case, holds one of the parts, which spaces set apart.
bool has_part(std::string_view name, std::string_view parts);

}  // namespace clhone::init
