#include <fmt/format.h>

#include <algorithm>

#include "src/expression/expression.hpp"
#include "src/support/text.hpp"
#include "src/t1/translation.hpp"

namespace clhone::t1 {
namespace {

constexpr std::size_t kMostParameters = 128;
constexpr std::size_t kMostValues = 10'000;

Value translate_values(const Field& field, Draft& draft) {
  std::string text = field.expression();
  Value values = Expression(text, {}, field.origin()).evaluate({});
  if (!values.is_list()) {
    text = fmt::format("[{}]", text);
    values = Value::List{values};
  }
  const Value::List& list = values.as_list();
  if (list.empty() || list.size() > kMostValues) {
    field.complain(fmt::format("has {} values; 1 to {} may be", list.size(), kMostValues));
  }
  if (std::ranges::any_of(list, &Value::is_list)) field.lack("values that are lists");
  draft.set("values", text, field);
  return values;
}

/// Real files have some that are lists of one, or not among the values.
void translate_default(const Field& field, const Value::List& values, Draft& draft) {
  const std::vector<Field> candidates = field.elements();
  if (candidates.empty()) return;
  const Field& candidate = candidates.front();
  const auto found = std::ranges::find_if(values, [wanted = candidate.value()](const Value& value) {
    return value == wanted || value.str() == wanted.str();
  });
  if (found != values.end()) draft.set("default", literal_of(*found), field);
}

}  // namespace

Parameters translate_space(const Field& space, Draft& draft) {
  space.refuse_slips_for({"Conditions"});
  std::vector<Draft::Item> constraints;
  for (const Field& condition : space["Conditions"].elements()) {
    const Field expression = condition.required("Expression");
    constraints.emplace_back(expression.expression(), expression);
  }
  draft.open("", space);
  draft.set("constraints", constraints, space["Conditions"]);

  const Field list = space.required("TuningParameters");
  if (list.elements().size() > kMostParameters) list.complain(fmt::format("may have {} at most", kMostParameters));
  Parameters parameters;
  for (const Field& parameter : list.elements()) {
    const Field name = parameter.required("Name");
    if (!is_identifier(name.text())) name.complain("must be a name of letters, digits and underscores");
    if (std::ranges::count(parameters.names, name.text()) != 0) name.complain("two parameters have this name");
    parameters.names.push_back(name.text());
    draft.open(fmt::format("[parameters.{}]", name.text()), name);
    parameters.values.push_back(translate_values(parameter.required("Values"), draft));
    translate_default(parameter["Default"], parameters.values.back().as_list(), draft);
  }
  return parameters;
}

}  // namespace clhone::t1
