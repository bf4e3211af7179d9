#include "src/expression/evaluation.hpp"

#include <array>
#include <optional>

#include "src/expression/limits.hpp"

namespace clhone::expression {
namespace {

class Evaluation {
 public:
  explicit Evaluation(std::span<const Value> variables) : variables_(variables) {}

  Value compute(const Node& node) {
    budget_.spend(1);
    const std::vector<Node>& children = node.children;
    switch (node.kind) {
      case Node::Kind::constant:
        return paid_for(node.value);
      case Node::Kind::variable:
        return paid_for(variables_[node.index]);
      case Node::Kind::loop_variable:
        return paid_for(*loop_variables_[node.index]);
      case Node::Kind::binary:
        return binary(node);
      case Node::Kind::chain:
        return chain(children);
      case Node::Kind::logical_not:
        return !compute(children[0]).truthy();
      case Node::Kind::logical_and:
      case Node::Kind::logical_or:
        return short_circuit(node);
      case Node::Kind::conditional:
        return compute(children[compute(children[0]).truthy() ? 1 : 2]);
      case Node::Kind::subscript:
        return element(children[0], children[1]);
      case Node::Kind::call:
        return paid_for(call(node));
      case Node::Kind::list:
        return paid_for(compute_each(children));
      default:
        return paid_for(comprehension(children[0]));
    }
  }

 private:
  const Value& paid_for(const Value& value) {
    if (!value.is_number()) budget_.spend_on(value);
    return value;
  }

  /// The value of `node`, without a copy where it already exists, else kept in `storage`.
  const Value& borrow(const Node& node, std::optional<Value>& storage) {
    budget_.spend(1);
    if (node.kind == Node::Kind::constant) return paid_for(node.value);
    if (node.kind == Node::Kind::variable) return paid_for(variables_[node.index]);
    return paid_for(storage.emplace(compute(node)));
  }

  Value binary(const Node& node) {
    std::optional<Value> left_storage;
    std::optional<Value> right_storage;
    const Value& left = borrow(node.children[0], left_storage);
    return operate(node.op, left, borrow(node.children[1], right_storage));
  }

  bool chain(const std::vector<Node>& operands) {
    std::array<std::optional<Value>, 2> storage;
    const Value* left = &borrow(operands[0], storage[0]);
    for (std::size_t i = 1; i < operands.size(); ++i) {
      const Value& right = borrow(operands[i], storage[i % 2]);
      if (!operate(operands[i].joined_by, *left, right).truthy()) return false;
      left = &right;
    }
    return true;
  }

  Value short_circuit(const Node& node) {
    Value left = compute(node.children[0]);
    if (left.truthy() == (node.kind == Node::Kind::logical_or)) return left;
    return compute(node.children[1]);
  }

  Value element(const Node& sequence, const Node& index) {
    std::optional<Value> storage;
    const Value& elements = borrow(sequence, storage);
    return subscript(elements, compute(index).as_int());
  }

  Value call(const Node& node) {
    std::array<Value, 4> arguments;
    if (node.children.size() > arguments.size()) return node.function(compute_each(node.children));
    for (std::size_t i = 0; i < node.children.size(); ++i) arguments[i] = compute(node.children[i]);
    return node.function(std::span(arguments).first(node.children.size()));
  }

  Value::List compute_each(const std::vector<Node>& nodes) {
    Value::List values;
    values.reserve(nodes.size());
    for (const Node& node : nodes) values.push_back(compute(node));
    return values;
  }

  Value::List comprehension(const Node& loop) {
    Value::List results;
    collect(loop, results);
    return results;
  }

  void collect(const Node& clause, Value::List& results) {
    if (clause.kind == Node::Kind::loop) {
      const Value sequence = to_list(compute(clause.children[0]));
      for (const Value& item : sequence.as_list()) {
        loop_variables_.push_back(&item);
        collect(clause.children[1], results);
        loop_variables_.pop_back();
      }
    } else if (clause.kind == Node::Kind::filter) {
      if (compute(clause.children[0]).truthy()) collect(clause.children[1], results);
    } else {
      check_length(results.size() + 1);
      results.push_back(compute(clause));
    }
  }

  std::span<const Value> variables_;
  std::vector<const Value*> loop_variables_;
  StepBudget budget_;
};

}  // namespace

Value evaluate_tree(const Node& root, std::span<const Value> variables) { return Evaluation(variables).compute(root); }

}  // namespace clhone::expression
