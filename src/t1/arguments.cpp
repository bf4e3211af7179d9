#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "src/expression/expression.hpp"
#include "src/expression/suggestion.hpp"
#include "src/support/text.hpp"
#include "src/t1/translation.hpp"

namespace clhone::t1 {
namespace {

constexpr std::size_t kMostArguments = 64;
/// KTT's default threshold, and the difference below which its relative comparison always passes.
constexpr double kKttThreshold = 1e-4;

/// T1 names the floating-point types as OpenCL does. Its `int8` is a byte, not a vector.
std::string t1_type_of(const Field& field) {
  static const std::map<std::string, std::string> integers{
      {"bool", "uchar"}, {"int8", "char"},   {"uint8", "uchar"}, {"int16", "short"}, {"uint16", "ushort"},
      {"int32", "int"},  {"uint32", "uint"}, {"int64", "long"},  {"uint64", "ulong"}};
  std::string name = lower_case(field.text());
  if (name == "custom") field.lack("custom types");
  const auto found = integers.find(name);
  return found == integers.end() ? name : found->second;
}

/// Files write 0.0 and 64.0 for integers too.
Value fill_value_of(const Field& field) {
  if (!field) return 0;
  const double number = field.number();
  const bool is_whole = field.value().is_float() && number == std::trunc(number) && std::abs(number) < 0x1p53;
  return is_whole ? Value(static_cast<std::int64_t>(number)) : field.value();
}

std::string fill_type_of(const Field& argument) {
  const Field field = argument["FillType"];
  std::string type = field.choice({"Constant", "Random", "Generator", "BinaryRaw", "Script", "BinaryHDF"}, "Constant");
  if (type == "Script" || type == "BinaryHDF") field.lack(type + " data; save it as a raw file, and use BinaryRaw");
  return type;
}

/// An expected result, and the name of the argument that it is for.
struct Reference {
  Field data;
  Field target;
};

std::vector<Reference> references_of(const Field& kernel) {
  kernel.refuse_slips_for({"ReferenceArguments"});
  std::vector<Reference> references;
  for (const Field& data : kernel["ReferenceArguments"].elements())
    references.push_back({data, data.required("TargetName")});
  if (kernel["ReferenceData"])
    kernel["ReferenceData"].lack("this older form; list them in ReferenceArguments, each with its TargetName");
  return references;
}

class ArgumentTranslator {
 public:
  ArgumentTranslator(const Field& kernel, Parameters parameters, Draft& draft)
      : kernel_(kernel), parameters_(std::move(parameters)), draft_(draft), references_(references_of(kernel)) {}

  void translate() {
    const Field list = kernel_.required("Arguments");
    if (list.elements().size() > kMostArguments) list.complain(fmt::format("may have {} at most", kMostArguments));
    for (const Field& argument : list.elements()) translate(argument);
    if (references_.empty()) return;
    const Field& target = references_.front().target;
    target.complain(
        fmt::format("'{:.60}' names no further output{}", target.text(), did_you_mean(target.text(), names_)));
  }

 private:
  /// A spec needs a name that nothing else has, and T1 needs none.
  std::string name_for(const Field& field) {
    std::string name = field ? field.text() : "";
    if (!is_identifier(name)) name = fmt::format("argument_{}", names_.size());
    while (std::ranges::count(names_, name) + std::ranges::count(parameters_.names, name) != 0) name += '_';
    return names_.emplace_back(std::move(name));
  }

  void translate(const Field& argument) {
    argument.refuse_slips_for({"FillType", "FillValue", "AccessType"});
    draft_.open(fmt::format("[arguments.{}]", name_for(argument["Name"])), argument);
    draft_.set("type", t1_type_of(argument.required("Type")), argument["Type"]);
    const Field memory = argument.required("MemoryType");
    const std::string kind = memory.choice({"Scalar", "Vector", "Local", "Symbol"}, "");
    if (kind == "Symbol") memory.lack("symbols; pass it as an argument");
    if (kind == "Vector") return translate_buffer(argument);
    if (kind == "Local") return draft_.set("local", argument.required("Size").expression(), argument["Size"]);
    if (fill_type_of(argument) != "Constant") argument["FillType"].lack("a scalar that is not Constant");
    draft_.set("value", fill_value_of(argument.required("FillValue")).str(), argument["FillValue"]);
  }

  /// As in Kernel Tuner, a parameter stands for the list of its values here.
  [[nodiscard]] std::string size_of(const Field& field) const {
    Parameters scope = parameters_;
    if (field.expression().find("ProblemSize") != std::string::npos) {
      scope.names.emplace_back("ProblemSize");
      scope.values.push_back(Expression(problem_size_of(kernel_), {}, kernel_["ProblemSize"].origin()).evaluate({}));
    }
    return Expression(fmt::format("int({})", field.expression()), scope.names, field.origin())
        .evaluate(scope.values)
        .str();
  }

  void translate_buffer(const Field& argument) {
    if (argument["MemType"].choice({"Global", "Constant", "Texture"}, "") == "Texture")
      argument["MemType"].lack("textures");
    draft_.set("shape", size_of(argument.required("Size")), argument["Size"]);
    translate_fill(argument);
    const bool is_marked = argument["Output"] && argument["Output"].value().truthy();
    if (!is_marked && argument["AccessType"].choice({"ReadOnly", "WriteOnly", "ReadWrite"}, "") == "ReadOnly") return;
    // Not "out": a kernel may leave part of a WriteOnly buffer as it was filled.
    draft_.set("access", "inout", argument["AccessType"]);
    const auto reference = std::ranges::find_if(references_, [&](const Reference& each) {
      return argument["Name"] && each.target.text() == argument["Name"].text();
    });
    if (reference == references_.end()) return;
    translate_expected(reference->data);
    references_.erase(reference);
  }

  void translate_fill(const Field& argument) {
    const std::string type = fill_type_of(argument);
    const Field value = argument["FillValue"];
    if (type == "Constant") return draft_.set("fill", fill_value_of(value).str(), value);
    if (type != "Random") {
      const Field source = argument.required("DataSource");
      return draft_.set(type == "Generator" ? "fill" : "file", source.text(), source);
    }
    // KTT draws from 0 to FillValue, and Kernel Tuner around 0 whatever that is.
    if (!value || is_for_kernel_tuner(kernel_)) return;
    std::vector<Draft::Item> range{{"0", value}, {fill_value_of(value).str(), value}};
    if (value.number() < 0) std::swap(range[0], range[1]);
    draft_.set("range", range, value);
  }

  void translate_expected(const Field& reference) {
    const std::string type = fill_type_of(reference);
    if (type == "Random") reference["FillType"].lack("random expected results");
    if (type == "Constant") {
      draft_.set_literal("expected", fmt::to_string(fill_value_of(reference["FillValue"]).as_float()),
                         reference["FillValue"]);
    } else {
      const Field source = reference.required("DataSource");
      draft_.set(type == "Generator" ? "expected.fill" : "expected", source.text(), source);
    }

    const Field method = reference["ValidationMethod"];
    const Field threshold = reference["ValidationThreshold"];
    if (!method && !threshold) return;
    const std::string comparison =
        method.choice({"SideBySideComparison", "SideBySideRelativeComparison", "AbsoluteDifference"}, "");
    if (comparison == "AbsoluteDifference")
      method.lack("a limit on the sum of the differences; use SideBySideComparison");
    const bool is_relative = comparison == "SideBySideRelativeComparison";
    const double limit = threshold ? threshold.number() : kKttThreshold;
    draft_.set_literal("tolerance", Value(is_relative ? limit : 0).str(), threshold);
    draft_.set_literal("absolute_tolerance", Value(is_relative ? kKttThreshold : limit).str(), threshold);
  }

  const Field& kernel_;
  Parameters parameters_;
  Draft& draft_;
  std::vector<Reference> references_;
  std::vector<std::string> names_;
};

}  // namespace

void translate_arguments(const Field& kernel, Parameters parameters, Draft& draft) {
  ArgumentTranslator(kernel, std::move(parameters), draft).translate();
}

}  // namespace clhone::t1
