#include "src/expression/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "clhone/error.hpp"
#include "src/expression/evaluation.hpp"
#include "src/expression/parser.hpp"
#include "src/expression/suggestion.hpp"

namespace clhone {
namespace {

using expression::Node;

/// Gives each variable of a tree its index.
struct NameResolver {
  std::span<const std::string> names;
  std::vector<std::string> loop_names;
  std::set<std::size_t> used;

  void resolve(Node& node) {
    if (node.kind == Node::Kind::variable) {
      resolve_variable(node);
    } else if (node.kind == Node::Kind::loop) {
      resolve(node.children[0]);
      loop_names.push_back(node.value.as_string());
      resolve(node.children[1]);
      loop_names.pop_back();
    } else {
      for (Node& child : node.children) resolve(child);
    }
  }

  void resolve_variable(Node& node) {
    const std::string& name = node.value.as_string();
    if (const auto bound = std::find(loop_names.rbegin(), loop_names.rend(), name); bound != loop_names.rend()) {
      node.kind = Node::Kind::loop_variable;
      node.index = loop_names.rend() - bound - 1;
      return;
    }
    node.index = std::find(names.begin(), names.end(), name) - names.begin();
    if (node.index == names.size()) refuse(name);
    used.insert(node.index);
  }

  [[noreturn]] void refuse(const std::string& name) const {
    std::vector<std::string> known = loop_names;
    known.insert(known.end(), names.begin(), names.end());
    known.insert(known.end(), {"True", "False"});
    throw Error(fmt::format("unknown name '{:.60}'{}", name, did_you_mean(name, known)));
  }
};

[[noreturn]] void throw_located(const std::string& origin, std::string_view text, std::string_view problem) {
  constexpr std::size_t shown = 160;
  throw Error(fmt::format("{}{}in \"{}{}\": {}", origin, origin.empty() ? "" : ": ", text.substr(0, shown),
                          text.size() > shown ? "..." : "", problem));
}

}  // namespace

struct Expression::Parsed {
  std::string text;
  std::string origin;
  Node root;
  std::vector<std::size_t> variables;
};

Expression::Expression(std::string_view text, std::span<const std::string> names, std::string origin) {
  Parsed parsed{.text = std::string(text), .origin = std::move(origin)};
  NameResolver resolver{.names = names};
  try {
    parsed.root = expression::parse(text);
    resolver.resolve(parsed.root);
  } catch (const Error& error) {
    throw_located(parsed.origin, text, error.what());
  }
  parsed.variables.assign(resolver.used.begin(), resolver.used.end());
  parsed_ = std::make_shared<const Parsed>(std::move(parsed));
}

Value Expression::evaluate(std::span<const Value> values) const {
  try {
    if (!variables().empty() && variables().back() >= values.size()) throw Error("a variable has no value");
    return expression::evaluate_tree(parsed_->root, values);
  } catch (const Error& error) {
    throw_located(origin(), text(), error.what());
  }
}

const std::vector<std::size_t>& Expression::variables() const { return parsed_->variables; }
const std::string& Expression::text() const { return parsed_->text; }
const std::string& Expression::origin() const { return parsed_->origin; }

}  // namespace clhone
