#include "src/spec/spec_reader.hpp"

#include <algorithm>

#include "src/spec/catalog.hpp"
#include "src/spec/scope.hpp"
#include "src/spec/spec_entry.hpp"
#include "src/support/fail.hpp"
#include "src/support/files.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

using Names = std::vector<std::string>;

template <typename Named>
Names names_of(const std::vector<Named>& items) {
  Names names;
  for (const Named& item : items) names.push_back(item.name);
  return names;
}

void declare(Names& names, const SpecEntry& entry, const std::string& name) {
  if (std::ranges::count(names, name) != 0) entry.complain(fmt::format("the name '{}' is taken", name));
  names.push_back(name);
}

void limit_count(const SpecEntry& entry, std::size_t count, std::size_t least, std::size_t most) {
  if (count < least || count > most) entry.complain(fmt::format("has {} entries; {} to {} may be", count, least, most));
}

void read_problem_values(const SpecEntry& spec, Operation& operation) {
  Names& names = operation.names;
  for (const SpecEntry& size : spec["sizes"].elements()) declare(names, size, size.identifier());
  operation.size_count = names.size();
  limit_count(spec["sizes"], names.size(), 1, kMaxSizes);
  for (const SpecEntry& size : spec[spec["shorthand"] ? "shorthand" : "sizes"].elements()) {
    operation.shorthand.push_back(size.index_among(names));
  }
  if (spec["reduction"]) operation.reduction = spec["reduction"].index_among(names);

  for (const SpecEntry& entry : spec["traits"].members()) {
    Trait trait{entry.identifier(true), {}};
    for (const SpecEntry& value : entry.elements()) trait.values.push_back(value.identifier());
    if (trait.values.empty()) entry.complain("has no values");
    declare(names, entry, trait.name);
    operation.traits.push_back(std::move(trait));
  }
}

void read_operands(const SpecEntry& spec, Operation& operation) {
  Names& names = operation.names;
  const Names sizes_and_traits = names;
  for (const SpecEntry& entry : spec["buffers"].members()) {
    entry.allow_only({"type", "axes", "strides", "increment", "conjugated", "output"});
    const std::size_t first = names.size();
    for (const SpecEntry& stride : entry["strides"].elements()) declare(names, stride, stride.identifier());
    if (entry["increment"]) declare(names, entry["increment"], entry["increment"].identifier());
    limit_count(entry["strides"], names.size() - first, 0, kMaxAxes - 1);
    operation.buffers.push_back({entry.identifier(true), entry["type"].expression(sizes_and_traits),
                                 entry["axes"].expression(sizes_and_traits),
                                 entry["conjugated"].expression(sizes_and_traits, "False"), first, names.size() - first,
                                 names.size(), entry["output"].flag(), static_cast<bool>(entry["increment"])});
    declare(names, entry, entry.key() + "_alignment");
  }
  limit_count(spec["buffers"], operation.buffers.size(), 1, kMaxBuffers);
  if (std::ranges::count(operation.buffers, true, &BufferSpec::output) != 1) {
    spec["buffers"].complain("exactly one must have output = true");
  }
  operation.value_count = names.size();
  if (names.size() > kMaxProblemValues) {
    spec["buffers"].complain(fmt::format("sizes, traits, buffers and strides number over {}", kMaxProblemValues));
  }

  for (const SpecEntry& entry : spec["scalars"].members()) {
    entry.allow_only({"type", "default"});
    operation.scalars.push_back(
        {entry.identifier(true), entry["type"].expression(sizes_and_traits), entry["default"].number(0)});
  }
  limit_count(spec["scalars"], operation.scalars.size(), 0, kMaxScalars);
}

/// What a rewrite does not mention keeps its name.
Rewrite read_rewrite(const SpecEntry& entry, const Operation& operation, Catalog& catalog) {
  entry.allow_only({"when", "operation", "values", "buffers"});
  const std::span own(operation.names.data(), operation.value_count);
  Rewrite rewrite{entry["when"].expression(own, "True")};
  if (entry["operation"]) rewrite.target = &catalog.find(entry["operation"].identifier());
  const Operation& target = rewrite.target != nullptr ? *rewrite.target : operation;

  entry["buffers"].allow_only(names_of(target.buffers));
  const Names buffers = names_of(operation.buffers);
  for (const BufferSpec& buffer : target.buffers) {
    const SpecEntry source = entry["buffers"][buffer.name];
    rewrite.buffers.push_back(source.index_among(buffers, !source));
  }

  const Names values(target.names.begin(), target.names.begin() + static_cast<std::ptrdiff_t>(target.value_count));
  entry["values"].allow_only(values);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool is_kept = i < target.size_count + target.traits.size() && std::ranges::count(own, values[i]) != 0;
    if (const SpecEntry value = entry["values"][values[i]]; value || is_kept) {
      rewrite.values.emplace_back(i, value.expression(own, values[i].c_str()));
    }
  }
  return rewrite;
}

/// Reads one variant, and gathers the text that its source hash covers.
class VariantReader {
 public:
  VariantReader(const SpecFiles& files, const std::filesystem::path& file, const Operation& operation,
                const SpecEntry& operation_spec)
      : files_(files), file_(file), spec_(files, file), operation_(operation), operation_spec_(operation_spec) {}

  Variant read() {
    spec_.allow_only({"source", "applies", "preference", "local_bytes", "options", "constraints", "parameters",
                      "variables", "defines", "tile", "uncut", "scratch", "steps", "fallback", "transform", "limits"});
    for (const SpecEntry& entry : spec_["parameters"].members()) declare(names_, entry, entry.identifier(true));
    first_variable_ = names_.size();
    read_variables();
    Variant variant{.name = text_of(file_.stem()),
                    .source = files_.source(file_.parent_path() / path_from(spec_["source"].text())),
                    .applies = untuned(spec_["applies"], "True", 0),
                    .preference = untuned(spec_["preference"], "1", 0),
                    .local_bytes = spec_["local_bytes"].expression(names_, "0"),
                    .parameters = read_parameters(),
                    .variables = variables_,
                    .constraints = spec_["constraints"].expressions(names_),
                    .groups_per_tile = spec_["tile"]["groups"].expression(names_, "1")};
    read_build(variant);
    read_launches(variant);
    read_vendor_keys(variant);
    variant.source_hash = hash_of(variant.source + hashed_).substr(0, 16);
    return variant;
  }

 private:
  [[nodiscard]] bool depends_on_parameters(const Expression& expression, std::size_t allowed_parameters) const {
    return std::ranges::any_of(expression.variables(), [&](std::size_t name) {
      if (name >= first_variable_) return variables_[name - first_variable_].depends_on_parameters;
      return name >= operation_.names.size() + allowed_parameters;
    });
  }

  /// An expression that is needed when only the first `known` parameters have values.
  [[nodiscard]] Expression untuned(const SpecEntry& entry, const char* otherwise, std::size_t known) const {
    Expression expression = entry.expression(names_, otherwise);
    if (depends_on_parameters(expression, known)) entry.complain("uses a parameter that has no value yet");
    return expression;
  }

  /// Makes the hash cover an expression and the variables that it uses.
  Expression hashed(Expression expression) {
    hashed_ += '\n' + expression.text();
    for (const std::size_t name : expression.variables()) {
      if (name >= first_variable_ && !hashed_variables_[name - first_variable_]) {
        hashed_variables_[name - first_variable_] = true;
        hashed(variables_[name - first_variable_].expression);
      }
    }
    return expression;
  }

  std::vector<Expression> all_hashed(const SpecEntry& entry) {
    std::vector<Expression> expressions = entry.expressions(names_);
    for (const Expression& expression : expressions) hashed(expression);
    return expressions;
  }

  void read_variables() {
    for (const SpecEntry& table : {operation_spec_["variables"], spec_["variables"]}) {
      for (const SpecEntry& entry : table.members()) {
        const Expression expression = entry.expression(names_);
        variables_.push_back({expression, depends_on_parameters(expression, 0)});
        declare(names_, entry, entry.identifier(true));
      }
    }
    hashed_variables_.resize(variables_.size());
  }

  [[nodiscard]] std::vector<Parameter> read_parameters() const {
    std::vector<Parameter> parameters;
    for (const SpecEntry& entry : spec_["parameters"].members()) {
      entry.allow_only({"values", "default"});
      parameters.push_back(
          {entry.key(), untuned(entry["values"], nullptr, 0), untuned(entry["default"], nullptr, parameters.size())});
    }
    return parameters;
  }

  void read_build(Variant& variant) {
    for (const SpecEntry& table : {operation_spec_["defines"], spec_["defines"]}) {
      for (const SpecEntry& entry : table.members()) {
        hashed_ += '\n' + entry.key();
        variant.defines.push_back({entry.identifier(true), hashed(entry.expression(names_))});
      }
    }
    variant.options = all_hashed(spec_["options"]);
  }

  void read_launches(Variant& variant) {
    Names sizes(names_.begin(), names_.begin() + static_cast<std::ptrdiff_t>(operation_.size_count));
    for (const SpecEntry& size : spec_["uncut"].elements()) variant.uncut.at(size.index_among(sizes)) = true;
    for (const std::string& size : sizes) variant.tile.push_back(hashed(spec_["tile"][size].expression(names_, "1")));
    sizes.emplace_back("groups");
    spec_["tile"].allow_only(sizes);

    for (const SpecEntry& entry : spec_["scratch"].members()) {
      entry.allow_only({"type", "elements", "zeroed", "kept_zero"});
      variant.scratch.push_back({entry.identifier(true), hashed(entry["type"].expression(names_)),
                                 hashed(entry["elements"].expression(names_)), entry["zeroed"].flag(),
                                 entry["kept_zero"].flag()});
      hashed_ += variant.scratch.back().zeroed ? "\nzeroed" : "";
    }

    for (const SpecEntry& entry : spec_["steps"].elements()) {
      entry.allow_only({"kernel", "when", "local", "groups", "arguments", "survey"});
      Step step{
          entry["kernel"].identifier(), hashed(entry["when"].expression(names_, "True")), all_hashed(entry["local"]),
          all_hashed(entry["groups"]),  read_arguments(entry["arguments"], variant),      entry["survey"].flag()};
      limit_count(entry["local"], step.local.size(), 1, kMaxAxes);
      limit_count(entry["groups"], step.groups.size(), step.local.size(), step.local.size());
      hashed_ += '\n' + step.kernel;
      variant.steps.push_back(std::move(step));
    }
    if (variant.steps.empty()) spec_["steps"].complain("is missing");
  }

  void read_vendor_keys(Variant& variant) {
    if (spec_["fallback"]) variant.fallback = hashed(spec_["fallback"].expression(names_));
    if (variant.fallback && std::ranges::none_of(variant.steps, &Step::survey)) {
      spec_["fallback"].complain("needs a step with survey = true, to settle the flag of a call in several slices");
    }
    for (const SpecEntry& entry : spec_["transform"].elements()) {
      entry.allow_only({"before", "after"});
      const BinaryEdit& edit =
          variant.transform.emplace_back(BinaryEdit{entry["before"].text(), entry["after"].text()});
      if (edit.before.empty()) entry["before"].complain("is empty");
      hashed_ += '\n' + edit.before + '\n' + edit.after;
    }
    spec_["limits"].allow_only({"local_memory"});
    if (const SpecEntry limit = spec_["limits"]["local_memory"]) variant.local_memory_limit = limit.expression(names_);
  }

  /// A step's own list, or else the operation's followed by all scratch.
  std::vector<Argument> read_arguments(const SpecEntry& own, const Variant& variant) {
    std::vector<Argument> arguments;
    for (const SpecEntry& entry : (own ? own : operation_spec_["arguments"]).elements()) {
      arguments.push_back(read_argument(entry, variant));
    }
    for (std::size_t i = 0; !own && i < variant.scratch.size(); ++i) arguments.push_back({Argument::Kind::scratch, i});
    return arguments;
  }

  Argument read_argument(const SpecEntry& entry, const Variant& variant) {
    const std::string text = entry.text();
    hashed_ += '\n' + text;
    if (text == "places") return {Argument::Kind::places};
    for (std::size_t i = 0; i < operation_.buffers.size(); ++i) {
      if (text == operation_.buffers[i].name) return {Argument::Kind::buffer, i};
      if (text == operation_.buffers[i].name + "_offset") return {Argument::Kind::offset, i};
      if (text == operation_.buffers[i].name + "_place") return {Argument::Kind::place, i};
    }
    for (std::size_t i = 0; i < operation_.scalars.size(); ++i) {
      if (text == operation_.scalars[i].name) return {Argument::Kind::scalar, i};
    }
    for (std::size_t i = 0; i < variant.scratch.size(); ++i) {
      if (text == variant.scratch[i].name) return {Argument::Kind::scratch, i};
    }
    return {Argument::Kind::integer, 0, hashed(entry.expression(names_))};
  }

  const SpecFiles& files_;
  const std::filesystem::path& file_;
  SpecEntry spec_;
  const Operation& operation_;
  const SpecEntry& operation_spec_;
  Names names_ = operation_.names;
  std::size_t first_variable_ = 0;
  std::vector<Variable> variables_;
  std::vector<bool> hashed_variables_;
  std::string hashed_;
};

}  // namespace

Operation read_operation(const SpecFiles& files, const std::filesystem::path& file, Catalog& catalog) {
  const SpecEntry spec(files, file);
  spec.allow_only({"name", "sizes", "shorthand", "reduction", "flops", "arguments", "traits", "rewrites", "buffers",
                   "variables", "scalars", "defines", "check"});
  Operation operation;
  operation.name = spec["name"].identifier();
  read_problem_values(spec, operation);
  if (spec["flops"]) operation.flops = spec["flops"].expression(operation.names);
  read_operands(spec, operation);
  for (const SpecEntry& entry : spec["rewrites"].elements()) {
    operation.rewrites.push_back(read_rewrite(entry, operation, catalog));
  }
  if (!operation.rewrites.empty() && operation.rewrites.back().target != nullptr &&
      !spec["rewrites"].elements().back()["when"]) {
    return operation;
  }
  if (std::ranges::count(operation.buffers, true, &BufferSpec::has_increment) != 0) {
    spec["buffers"].complain("only an operation that is always rewritten to another may have an increment");
  }
  for (const std::string& name : launch_names()) declare(operation.names, spec["sizes"], name);

  const SpecEntry check = spec["check"];
  const Names scalars = names_of(operation.scalars);
  check.allow_only({"scales_sum", "scales_output"});
  if (check["scales_sum"]) operation.scales_sum = check["scales_sum"].index_among(scalars);
  if (check["scales_output"]) operation.scales_output = check["scales_output"].index_among(scalars);

  for (const std::filesystem::path& variant : files.specs_beside(file)) {
    operation.variants.push_back(VariantReader(files, variant, operation, spec).read());
  }
  if (operation.variants.empty()) fail("{}: there is no variant's .toml file beside it", text_of(file));
  return operation;
}

}  // namespace clhone
