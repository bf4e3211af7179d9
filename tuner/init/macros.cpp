#include "tuner/init/macros.hpp"

#include <algorithm>
#include <set>

#include "src/support/text.hpp"

namespace clhone::init {
namespace {

constexpr std::string_view kStatementWords = "return else case goto do sizeof defined unroll";
constexpr std::string_view kTypeWords =
    "void bool unsigned signed size_t ptrdiff_t intptr_t uintptr_t event_t sampler_t const volatile restrict "
    "__restrict __restrict__";
constexpr std::string_view kOtherWords =
    "kernel global local constant private generic read_only write_only read_write static inline extern typedef struct "
    "union enum if for while switch default break continue true false NULL NAN INFINITY MAXFLOAT HUGE_VAL HUGE_VALF";
constexpr std::string_view kBuiltInPrefixes =
    "__ cl_ CL_ CLK_ CLHONE_ FLT_ DBL_ HALF_ FP_ M_PI M_E_ M_LN M_LOG M_SQRT M_1_ M_2_ CHAR_ SCHAR_ UCHAR_ SHRT_ "
    "USHRT_ "
    "INT_M UINT_M LONG_M ULONG_M memory_order memory_scope atomic_ image1d_ image2d_ image3d_";

bool is_built_in(const std::string& name) {
  static const std::vector<std::string_view> prefixes = split(kBuiltInPrefixes, ' ');
  return is_number_type(name) || is_one_of(name, kStatementWords) || is_one_of(name, kTypeWords) ||
         is_one_of(name, kOtherWords) || name == "M_E" ||
         std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

/// Other undeclared names are mostly pieces for a macro to paste together.
bool looks_like_a_macro(const std::string& name) {
  return name != lower_case(name) || has_part(name, "size tile block unroll factor use_");
}

/// "16", "(16u)".
std::optional<std::int64_t> whole_number_in(const Tokens& tokens) {
  const bool is_bracketed = tokens.size() == 3 && tokens[0] == "(";
  if (tokens.size() != 1 && !is_bracketed) return std::nullopt;
  const std::string_view text = tokens[is_bracketed ? 1 : 0];
  return parse_integer(text.substr(0, text.find_last_not_of("uUlL") + 1));
}

class MacroFinder {
 public:
  Macros find(const TokenizedSource& source) && {
    for (const Tokens& directive : source.directives) read_directive(directive);
    read_typedefs(source.code);
    read_uses(source.code, 0, false);
    for (const std::string& name : in_order_) {
      const auto fallback = fallbacks_.find(name);
      if (fallback == fallbacks_.end() && declared_.contains(name)) continue;
      if (types_.contains(name)) {
        macros_.open_types.push_back(name);
        continue;
      }
      if (fallback == fallbacks_.end() && !looks_like_a_macro(name)) continue;
      macros_.open.push_back({name, std::nullopt, !computed_with_.contains(name)});
      if (fallback != fallbacks_.end()) macros_.open.back().fallback = fallback->second;
    }
    return std::move(macros_);
  }

 private:
  void read_directive(const Tokens& directive) {
    const std::string& kind = token_at(directive, 0);
    if (kind == "ifndef") guards_.insert(token_at(directive, 1));
    if (kind == "if" && token_at(directive, 1) == "!" && token_at(directive, 2) == "defined") {
      guards_.insert(token_at(directive, token_at(directive, 3) == "(" ? 4 : 3));
    }
    if (kind == "if" || kind == "elif") read_uses(directive, 1, true);
    if (kind == "pragma" && token_at(directive, 1) == "unroll") read_uses(directive, 2, false);
    if (kind == "define" && directive.size() > 1) read_definition(directive);
  }

  void read_definition(const Tokens& directive) {
    const std::string& name = directive[1];
    const bool is_new = declared_.insert(name).second;
    if (token_at(directive, 2) == "#(") {
      for (const Tokens& parameter : bracketed_list(directive, 2)) declared_.insert(token_at(parameter, 0));
      return read_uses(directive, closing_of(directive, 2), false);
    }
    const Tokens body(directive.begin() + 2, directive.end());
    macros_.meanings.emplace(name, body);
    const auto number = whole_number_in(body);
    if (!number) return read_uses(body, 0, false);
    if (is_new && guards_.contains(name)) {
      fallbacks_.emplace(name, *number);
      note(name);
    } else if (is_new) {
      macros_.fixed.emplace_back(name, *number);
    }
  }

  void read_typedefs(const Tokens& code) {
    for (auto at = code.begin(); (at = std::find(at, code.end(), "typedef")) != code.end();) {
      const auto first = ++at;
      at = std::find(at, code.end(), ";");
      if (at - first > 1) macros_.meanings.emplace(*(at - 1), Tokens(first, at - 1));
    }
  }

  [[nodiscard]] bool ends_a_type(const Tokens& tokens, std::size_t i) const {
    const std::string& token = token_at(tokens, i);
    if (token != "*") return token == "}" || (is_identifier(token) && !is_one_of(token, kStatementWords));
    const std::string& pointee = token_at(tokens, i - 1);
    return is_number_type(pointee) || is_one_of(pointee, kTypeWords) || types_.contains(pointee);
  }

  void read_uses(const Tokens& tokens, std::size_t first, bool is_condition) {
    for (std::size_t i = first; i < tokens.size(); ++i) {
      const std::string& name = tokens[i];
      if (name == "__attribute__" && !is_one_of(token_at(tokens, i + 3), "reqd_work_group_size"))
        i = closing_of(tokens, i + 1);
      if (name == "enum") i = declare_enumerators(tokens, i);
      if (!is_identifier(name) || is_built_in(name)) continue;
      const std::string& before = i > first ? tokens[i - 1] : token_at(tokens, tokens.size());
      const std::string& after = token_at(tokens, i + 1);
      if (is_one_of(before, ". -> ## # defined goto") || after == "##" || token_at(tokens, i - 2) == "defined")
        continue;
      const bool is_qualified = is_one_of(before, "const global __global local __local constant __constant volatile");
      if (is_identifier(after) || (is_qualified && after == "*")) {
        types_.insert(name);
        if (before == "struct") declared_.insert(name);
        note(name);
      } else if (is_one_of(after, "( [ . -> = += ++ {") || (i > first && ends_a_type(tokens, i - 1))) {
        declared_.insert(name);
      } else {
        if (!is_condition) computed_with_.insert(name);
        note(name);
      }
    }
  }

  /// Returns where they end.
  std::size_t declare_enumerators(const Tokens& tokens, std::size_t keyword) {
    const std::size_t opening = keyword + (token_at(tokens, keyword + 1) == "{" ? 1 : 2);
    if (token_at(tokens, opening) != "{") return keyword;
    for (const Tokens& enumerator : bracketed_list(tokens, opening)) declared_.insert(token_at(enumerator, 0));
    return opening;
  }

  void note(const std::string& name) {
    if (noted_.insert(name).second) in_order_.push_back(name);
  }

  Macros macros_;
  std::vector<std::string> in_order_;
  std::set<std::string> noted_;
  std::set<std::string> declared_;
  std::set<std::string> guards_;
  std::set<std::string> types_;
  std::set<std::string> computed_with_;
  std::map<std::string, std::int64_t> fallbacks_;
};

}  // namespace

Macros find_macros(const TokenizedSource& source) { return MacroFinder().find(source); }

bool is_number_type(std::string_view token) {
  const std::size_t digits = std::min(token.find_first_of("0123456789"), token.size());
  return is_one_of(token.substr(0, digits), "char uchar short ushort int uint long ulong half float double") &&
         (digits == token.size() || is_one_of(token.substr(digits), "2 3 4 8 16"));
}

}  // namespace clhone::init
