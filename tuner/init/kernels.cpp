#include "tuner/init/kernels.hpp"

#include <algorithm>

#include "src/support/fail.hpp"
#include "src/support/text.hpp"

namespace clhone::init {
namespace {

using Kind = KernelArgument::Kind;

constexpr std::string_view kPlaceFunctions = "get_global_id get_group_id get_local_id";

Tokens tokens_between(const Tokens& tokens, std::size_t first, std::size_t end) {
  const auto at = [&](std::size_t index) {
    return tokens.begin() + static_cast<std::ptrdiff_t>(std::min(index, tokens.size()));
  };
  return {at(first), at(end)};
}

/// With the typedefs and macros in it replaced. A type that is left to `-D` is taken for float.
Tokens expanded(Tokens tokens, const Macros& macros) {
  constexpr int most_replacements = 64;
  int replacements = 0;
  for (std::size_t i = 0; i < tokens.size() && replacements < most_replacements; ++i) {
    if (std::ranges::count(macros.open_types, tokens[i]) != 0) tokens[i] = "float";
    const auto meaning = macros.meanings.find(tokens[i]);
    if (meaning == macros.meanings.end()) continue;
    const auto place = tokens.erase(tokens.begin() + static_cast<std::ptrdiff_t>(i--));
    tokens.insert(place, meaning->second.begin(), meaning->second.end());
    ++replacements;
  }
  return tokens;
}

bool has_any(const Tokens& tokens, std::string_view words) {
  return std::ranges::any_of(tokens, [&](const std::string& token) { return is_one_of(token, words); });
}

/// Empty for any but a number or a vector.
std::string number_type_in(const Tokens& declaration) {
  if (has_any(declaration, "struct union")) return {};
  const auto found = std::ranges::find_if(declaration, is_number_type);
  const bool is_unsigned = has_any(declaration, "unsigned");
  if (found == declaration.end()) return is_unsigned ? "uint" : "";
  return (is_unsigned ? "u" : "") + *found;
}

}  // namespace

std::vector<KernelArgument> KernelText::arguments(const Macros& macros) const {
  std::vector<KernelArgument> arguments;
  for (const Tokens& tokens : arguments_) {
    const auto brackets = static_cast<std::size_t>(std::ranges::find(tokens, "[") - tokens.begin());
    if (brackets < 2) continue;
    const Tokens written = tokens_between(tokens, 0, brackets - 1);
    const Tokens declaration = expanded(written, macros);
    KernelArgument argument{tokens[brackets - 1], number_type_in(declaration)};
    if (argument.type.empty() || !is_identifier(argument.name)) {
      fail("{} takes '{} {}', and a spec can pass only numbers, vectors and pointers to them", name_,
           fmt::join(written, " "), argument.name);
    }
    const auto star = static_cast<std::size_t>(std::ranges::find(declaration, "*") - declaration.begin());
    if (star < declaration.size() || brackets < tokens.size()) {
      argument.kind = has_any(declaration, "local __local") ? Kind::local
                      : has_any(tokens_between(declaration, 0, star), "const constant __constant")
                          ? Kind::in
                          : access_of(argument.name);
    }
    arguments.push_back(std::move(argument));
  }
  return arguments;
}

Kind KernelText::access_of(const std::string& buffer) const {
  bool reads = false;
  bool writes = false;
  for (std::size_t i = 0; i < body_.size(); ++i) {
    if (body_[i] != buffer) continue;
    // Whatever is given the pointer may do either.
    if (token_at(body_, i + 1) != "[" || is_one_of(token_at(body_, i - 1), "& ++ --")) return Kind::inout;
    const std::string& next = token_at(body_, closing_of(body_, i + 1) + 1);
    if (is_one_of(next, "+= -= *= /= %= |= &= ^= ++ -- .")) return Kind::inout;
    (next == "=" ? writes : reads) = true;
  }
  return !writes ? Kind::in : reads ? Kind::inout : Kind::out;
}

std::size_t KernelText::dimensions() const {
  std::size_t count = 1;
  for (std::size_t i = 0; i < body_.size(); ++i) {
    const std::string& axis = token_at(body_, i + 2);
    if (is_one_of(body_[i], kPlaceFunctions))
      count = std::max<std::size_t>(count, axis == "2" ? 3 : axis == "1" ? 2 : 1);
  }
  return count;
}

bool KernelText::cooperates() const { return has_any(body_, "get_local_id get_group_id barrier"); }

std::vector<Tokens> KernelText::required_group() const {
  const auto found = std::ranges::find(attributes_, "reqd_work_group_size");
  if (found == attributes_.end()) return {};
  return bracketed_list(attributes_, static_cast<std::size_t>(found - attributes_.begin()) + 1);
}

std::string KernelText::variable_of_axis(std::size_t axis) const {
  std::string assigned;
  for (std::size_t i = 0; i < body_.size(); ++i) {
    if (body_[i] == "=") assigned = token_at(body_, i - 1);
    if (body_[i] == ";") assigned.clear();
    if (is_one_of(body_[i], "get_global_id get_group_id") && token_at(body_, i + 2) == fmt::to_string(axis))
      return assigned;
  }
  return {};
}

std::string KernelText::bound_of(const std::string& variable, const std::vector<std::string>& sizes) const {
  for (std::size_t i = 0; i + 2 < body_.size(); ++i) {
    if (body_[i] == variable && is_one_of(body_[i + 1], "< >=") && std::ranges::count(sizes, body_[i + 2]) != 0)
      return body_[i + 2];
  }
  return {};
}

std::optional<KernelText::RowIndex> KernelText::row_index_of(const std::string& buffer,
                                                             const std::vector<std::string>& sizes) const {
  for (std::size_t i = 0; i + 1 < body_.size(); ++i) {
    if (body_[i] != buffer || body_[i + 1] != "[") continue;
    for (const std::size_t end = closing_of(body_, ++i); i + 1 < end; ++i) {
      if (body_[i] != "*") continue;
      if (std::ranges::count(sizes, body_[i + 1]) != 0) return RowIndex{body_[i - 1], body_[i + 1]};
      if (std::ranges::count(sizes, body_[i - 1]) != 0) return RowIndex{body_[i + 1], body_[i - 1]};
    }
  }
  return std::nullopt;
}

std::vector<KernelText> find_kernels(const Tokens& code) {
  std::vector<KernelText> kernels;
  std::size_t start = 0;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i] == "__attribute__") {
      i = closing_of(code, i + 1);
    } else if (code[i] == ";") {
      start = i + 1;
    } else if (code[i] == "(" || code[i] == "{") {
      std::size_t opening = code[i] == "(" ? closing_of(code, i) + 1 : i;
      while (token_at(code, opening) == "__attribute__") opening = closing_of(code, opening + 1) + 1;
      const std::size_t end = token_at(code, opening) == "{" ? closing_of(code, opening) : opening - 1;
      const Tokens head = tokens_between(code, start, opening);
      if (code[i] == "(" && end >= opening && has_any(head, "kernel __kernel")) {
        kernels.emplace_back(token_at(code, i - 1), head, bracketed_list(code, i), tokens_between(code, opening, end));
      }
      i = end;
      start = end + 1;
    }
  }
  return kernels;
}

}  // namespace clhone::init
