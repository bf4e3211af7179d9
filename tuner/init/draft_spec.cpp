#include "tuner/init/draft_spec.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "src/expression/suggestion.hpp"
#include "src/spec/operation.hpp"
#include "src/support/fail.hpp"
#include "src/support/text.hpp"
#include "tuner/init/kernels.hpp"

namespace clhone::init {
namespace {

using Words = std::vector<std::string>;
using ArgumentKind = KernelArgument::Kind;

bool is_named_like_a_reference(const KernelText& kernel) {
  return has_part(kernel.name(), "reference _ref naive plain");
}

bool is_named_like_a_size(const std::string& name) {
  return is_one_of(lower_case(name), "n m k w h nx ny nz") ||
         (has_part(name, "size num count len dim width height depth rows cols columns elements") &&
          !has_part(name, "filter kernel mask window tile block iter"));
}

std::string toml_list(const Words& texts) {
  Words items(texts.size());
  std::ranges::transform(texts, items.begin(), toml_string);
  return fmt::format("[{}]", fmt::join(items, ", "));
}

/// The same arithmetic in Python's syntax.
std::string expression_from(const Tokens& tokens) {
  std::string text;
  for (const std::string& token : tokens) {
    text += token == "/" ? " // " : is_one_of(token, "* + - % << >>") ? fmt::format(" {} ", token) : token;
  }
  return text;
}

class SpecDrafter {
 public:
  SpecDrafter(const KernelText& kernel, Macros macros)
      : kernel_(kernel), macros_(std::move(macros)), arguments_(kernel.arguments(macros_)) {
    choose_sizes();
    choose_global();
    choose_local();
    std::erase_if(macros_.fixed, [&](const auto& macro) {
      return is_size(macro.first) || !(kernel_.mentions(macro.first) || shapes_groups(macro.first));
    });
  }

  std::string draft(const std::string& source_path, const std::vector<KernelText>& kernels) && {
    line("# A draft for the kernel {}. Correct each line marked CHECK, which is a guess.", kernel_.name());
    line("source = {}\n", toml_string(source_path));
    Words sizes;
    const std::int64_t usual = std::array{1 << 20, sizes_.size() > 2 ? 512 : 1024, 128}.at(global_.size() - 1);
    for (const std::string& name : sizes_)
      sizes.push_back(fmt::format("{} = {}", name, global_.size() == 1 && sizes_.size() > 1 ? 1024 : usual));
    line("# The problem, unless one is given after the spec's name and a colon.");
    line("sizes = {{ {} }}  # CHECK\n", fmt::join(sizes, ", "));
    line("# What a config must satisfy, in Python's syntax, such as \"TILE % WORK == 0\".");
    line("constraints = []");
    write_arguments();
    write_parameters();
    write_fixed_macros();
    line("\n[[steps]]\nkernel = {}", toml_string(kernel_.name()));
    line("global = {}  # CHECK: the work-items along each axis, which are rounded up to whole groups",
         toml_list(global_));
    line("local  = {}{}", toml_list(local_), local_is_guessed_ ? "  # CHECK: the size of a group" : "");
    write_reference(kernels);
    return std::move(text_);
  }

 private:
  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }

  [[nodiscard]] bool is_size(const std::string& name) const { return std::ranges::count(sizes_, name) != 0; }

  [[nodiscard]] bool shapes_groups(const std::string& macro) const {
    return std::ranges::any_of(local_,
                               [&](const std::string& extent) { return extent.find(macro) != std::string::npos; });
  }

  [[nodiscard]] std::string unused_name(std::string name) const {
    while (kernel_.mentions(name) || std::ranges::count(arguments_, name, &KernelArgument::name) != 0 ||
           std::ranges::count(macros_.open, name, &OpenMacro::name) != 0 || macros_.meanings.contains(name)) {
      name += '_';
    }
    return name;
  }

  void choose_sizes() {
    for (const KernelArgument& argument : arguments_) {
      if (argument.kind != ArgumentKind::scalar || !is_one_of(argument.type, "int uint long ulong")) continue;
      bool is_bound = false;
      for (std::size_t axis = 0; axis < kernel_.dimensions(); ++axis) {
        is_bound = is_bound || !kernel_.bound_of(kernel_.variable_of_axis(axis), {argument.name}).empty();
      }
      if (sizes_.size() < kMaxSizes && (is_bound || is_named_like_a_size(argument.name)))
        sizes_.push_back(argument.name);
    }
    if (sizes_.empty()) sizes_.push_back(unused_name("n"));
  }

  /// An axis runs over the size that its variable is compared with, or else over one that is named for it.
  void choose_global() {
    constexpr std::array usual_names{"width w cols columns nx n", "height h rows ny m", "depth nz"};
    for (std::size_t axis = 0; axis < kernel_.dimensions(); ++axis) {
      const std::string variable = kernel_.variable_of_axis(axis);
      const std::size_t role = has_part(variable, "row") ? 1 : has_part(variable, "col") ? 0 : axis;
      const auto named = std::ranges::find_if(
          sizes_, [&](const std::string& size) { return is_one_of(lower_case(size), usual_names.at(role)); });
      const std::string bound = kernel_.bound_of(variable, sizes_);
      global_.push_back(!bound.empty()          ? bound
                        : named != sizes_.end() ? *named
                                                : sizes_[std::min(axis, sizes_.size() - 1)]);
    }
  }

  /// The macro that is likeliest to be a group's extent, or nothing.
  [[nodiscard]] std::string group_macro(std::size_t axis) const {
    Words names;
    for (const OpenMacro& macro : macros_.open) {
      if (!macro.is_switch) names.push_back(macro.name);
    }
    for (const auto& [name, value] : macros_.fixed) names.push_back(name);
    const auto likelihood = [&](const std::string& name) {
      const int by_kind = has_part(name, "group block local wg") ? 2 : has_part(name, "tile") || name == "TS" ? 1 : 0;
      return by_kind == 0 ? 0 : 2 * by_kind + (lower_case(name).back() == "xyz"[axis] ? 1 : 0);
    };
    const auto best = std::ranges::max_element(names, {}, likelihood);
    return best != names.end() && likelihood(*best) > 0 ? *best : "";
  }

  /// Whether a spec's expression could use every name in it.
  [[nodiscard]] bool is_evaluable(const Tokens& tokens) const {
    return std::ranges::all_of(tokens, [&](const std::string& token) {
      return !is_identifier(token) || std::ranges::count(macros_.open, token, &OpenMacro::name) != 0 ||
             std::ranges::any_of(macros_.fixed, [&](const auto& macro) { return macro.first == token; });
    });
  }

  void choose_local() {
    const std::vector<Tokens> required = kernel_.required_group();
    for (std::size_t axis = 0; axis < global_.size(); ++axis) {
      const bool is_required = axis < required.size() && is_evaluable(required[axis]);
      const bool is_free = required.empty() && !kernel_.cooperates();
      local_is_guessed_ = local_is_guessed_ || (!is_required && !is_free);
      local_.push_back(is_required ? expression_from(required[axis]) : is_free ? "" : group_macro(axis));
      if (local_.back().empty())
        local_.back() = launch_only_.emplace_back(unused_name(fmt::format("GROUP_{}", "XYZ"[axis])));
    }
  }

  [[nodiscard]] Words shape_of(const std::string& buffer) const {
    const auto index = kernel_.row_index_of(buffer, sizes_);
    if (!index || global_.size() > 2) return {global_.rbegin(), global_.rend()};
    for (std::size_t axis = 0; axis < global_.size(); ++axis) {
      if (index->row == kernel_.variable_of_axis(axis)) return {global_[axis], index->size};
    }
    if (const std::string bound = kernel_.bound_of(index->row, sizes_); !bound.empty()) return {bound, index->size};
    const auto inner =
        std::ranges::find_if(sizes_, [&](const std::string& size) { return std::ranges::count(global_, size) == 0; });
    return {inner != sizes_.end() ? *inner : global_.back(), index->size};
  }

  [[nodiscard]] std::string entry_of(const KernelArgument& argument) const {
    const std::string type = toml_string(argument.type);
    if (argument.kind == ArgumentKind::local) {
      return fmt::format("{{ type = {}, local = \"{}\" }}  # CHECK", type, fmt::join(local_, " * "));
    }
    if (argument.kind == ArgumentKind::scalar) {
      return is_size(argument.name) ? type : fmt::format("{{ type = {}, value = 1 }}  # CHECK", type);
    }
    const char* access = argument.kind == ArgumentKind::in    ? ""
                         : argument.kind == ArgumentKind::out ? ", access = \"out\""
                                                              : ", access = \"inout\"";
    return fmt::format("{{ type = {}, shape = {}{} }}  # CHECK", type, toml_list(shape_of(argument.name)), access);
  }

  void write_arguments() {
    line("\n# In the kernel's order. A shape ends with the contiguous extent. Inputs are random, unless they have");
    line("# range = [0, 9], fill = \"i % 4\" or file = \"data.npy\". An \"out\" buffer must be written in full.");
    line("[arguments]");
    for (const KernelArgument& argument : arguments_) line("{} = {}", argument.name, entry_of(argument));
  }

  [[nodiscard]] std::set<std::int64_t> values_to_try(const OpenMacro& macro) const {
    const std::int64_t usual = macro.fallback.value_or(0);
    if (macro.is_switch) return {0, 1, usual};
    if (usual > 1 && usual < std::int64_t{1} << 32) {
      return {usual % 4 == 0 ? usual / 4 : usual, usual % 2 == 0 ? usual / 2 : usual, usual, 2 * usual, 4 * usual};
    }
    if (macro.fallback) return usual == 1 ? std::set<std::int64_t>{1, 2, 4, 8} : std::set<std::int64_t>{usual, 1};
    if (!shapes_groups(macro.name)) return {1, 2, 4, 8};
    return global_.size() == 1 ? std::set<std::int64_t>{32, 64, 128, 256} : std::set<std::int64_t>{4, 8, 16, 32};
  }

  void write_parameters() {
    line("\n# What to tune. Each is compiled in with -D, unless it is launch_only. None may change the result.");
    line("[parameters]");
    for (const OpenMacro& macro : macros_.open) {
      const std::string values = fmt::format("[{}]", fmt::join(values_to_try(macro), ", "));
      line("{} = {}  # CHECK", macro.name,
           macro.fallback ? fmt::format("{{ values = {}, default = {} }}", values, *macro.fallback) : values);
    }
    for (const std::string& name : launch_only_) {
      const char* values = global_.size() == 1 ? "[32, 64, 128, 256, 512], default = 64"
                           : name == local_[0] ? "[8, 16, 32, 64, 128], default = 16"
                                               : "[1, 2, 4, 8, 16]";
      line("{} = {{ values = {}, launch_only = true }}", name, values);
    }
  }

  void write_fixed_macros() {
    if (!macros_.fixed.empty()) {
      line("\n# The source sets these with #define. To tune one, put that under #ifndef, and move it to [parameters].");
      line("[variables]");
      for (const auto& [name, value] : macros_.fixed) line("{} = {}", name, value);
    }
    if (!macros_.open_types.empty()) line("\n# Types that the source leaves open.\n[defines]");
    for (const std::string& name : macros_.open_types) line("{} = \"'float'\"  # CHECK", name);
  }

  void write_reference(const std::vector<KernelText>& kernels) {
    const auto reference = std::ranges::find_if(kernels, [&](const KernelText& other) {
      return &other != &kernel_ && is_named_like_a_reference(other) &&
             other.argument_count() == kernel_.argument_count();
    });
    if (reference != kernels.end()) {
      line("\n# Every config's results are compared with this kernel's.\n[reference]");
      line("kernel = {}\nglobal = {}  # CHECK", toml_string(reference->name()), toml_list(global_));
    } else {
      line(
          "\n# Configs are compared with the default one, which shows only that they agree. To know that they are "
          "right,");
      line("# give an output expected = \"result.npy\", or write a plain kernel with the same arguments:");
      line("# [reference]\n# kernel = \"{}_plain\"\n# global = {}", kernel_.name(), toml_list(global_));
    }
    for (auto other = kernels.begin(); other != kernels.end(); ++other) {
      if (&*other != &kernel_ && other != reference)
        line("\n# To run {} as well, add [[steps]] for it.", other->name());
    }
  }

  const KernelText& kernel_;
  Macros macros_;
  std::vector<KernelArgument> arguments_;
  Words sizes_;
  Words global_;
  Words local_;
  Words launch_only_;
  bool local_is_guessed_ = false;
  std::string text_;
};

}  // namespace

std::string draft_spec(const DraftRequest& request) {
  const TokenizedSource source = tokenize_source(request.source);
  const std::vector<KernelText> kernels = find_kernels(source.code);
  if (kernels.empty()) {
    fail("it has no function marked 'kernel'{}",
         std::ranges::count(source.code, "__global__") != 0 ? "; it looks like CUDA, and clhone runs only OpenCL" : "");
  }
  Words names(kernels.size());
  std::ranges::transform(kernels, names.begin(), &KernelText::name);
  auto kernel = request.kernel.empty() ? std::ranges::find_if_not(kernels, is_named_like_a_reference)
                                       : std::ranges::find(kernels, request.kernel, &KernelText::name);
  if (kernel == kernels.end() && !request.kernel.empty()) {
    fail("it has no kernel '{}', only {}{}", request.kernel, fmt::join(names, ", "),
         did_you_mean(request.kernel, names));
  }
  if (kernel == kernels.end()) kernel = kernels.begin();
  return SpecDrafter(*kernel, find_macros(source)).draft(request.source_path, kernels);
}

}  // namespace clhone::init
