#include "src/t1/t1.hpp"

#include <algorithm>

#include "src/spec/readers.hpp"
#include "src/support/fail.hpp"
#include "src/support/files.hpp"
#include "src/support/text.hpp"
#include "src/t1/translation.hpp"

namespace clhone::t1 {
namespace {

Operation read_draft(const Draft& draft, const SpecFiles& files, const std::filesystem::path& file) {
  return read_single_kernel(files, file, SpecEntry(draft.text(), file, draft.origins()));
}

/// With the work sizes if they make sense, as they tell which configs a device allows.
Operation read_without_source(Draft space, const Field& kernel, const SpecFiles& files,
                              const std::filesystem::path& file) {
  space.open("", kernel);
  space.set_literal("source", "false", kernel);
  try {
    Draft launched = space;
    translate_launch(kernel, launched);
    return read_draft(launched, files, file);
  } catch (const Error&) {
    return read_draft(space, files, file);
  }
}

}  // namespace

bool names_a_t1_file(std::string_view label) { return lower_case(label).ends_with(".json"); }

Operation read_problem(const SpecFiles& files, const std::filesystem::path& file) {
  const Field root(files.text(file), text_of(file));
  if (root["results"]) root.complain("it holds T4 results, which 'clhone replay' reads, and no T1 problem");
  Draft space(root);
  const Parameters parameters = translate_space(root.required("ConfigurationSpace"), space);
  try {
    const Field kernel = root.required("KernelSpecification");
    Draft whole = space;
    translate_build(kernel, parameters, files, file.parent_path(), whole);
    translate_launch(kernel, whole);
    translate_arguments(kernel, parameters, whole);
    return read_draft(whole, files, file);
  } catch (const Error& error) {
    Operation operation = read_without_source(space, root["KernelSpecification"], files, file);
    operation.obstacle = error.what();
    return operation;
  }
}

Budget read_budget(const SpecFiles& files, const std::filesystem::path& file) {
  Budget budget;
  for (const Field& entry : Field(files.text(file), text_of(file))["Budget"].elements()) {
    const std::string type =
        entry.required("Type").choice({"TuningDuration", "ConfigurationCount", "ConfigurationFraction"}, "");
    const Field value = entry.required("BudgetValue");
    constexpr double most = 1e8;
    if (value.number() <= 0 || value.number() > most) value.complain("must be above 0, and 1e8 at most");
    std::optional<double>& limit = type == "TuningDuration"       ? budget.seconds
                                   : type == "ConfigurationCount" ? budget.configs
                                                                  : budget.fraction_of_configs;
    limit = std::min(value.number(), limit.value_or(most));
  }
  return budget;
}

}  // namespace clhone::t1
