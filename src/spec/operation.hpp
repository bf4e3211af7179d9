#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "src/expression/expression.hpp"

// What the specs say, as data. docs/specs.md describes each field.
namespace clhone {

inline constexpr std::size_t kMaxSizes = 6;
inline constexpr std::size_t kMaxBuffers = 8;
inline constexpr std::size_t kMaxScalars = 8;
inline constexpr std::size_t kMaxAxes = 3;
inline constexpr std::size_t kMaxProblemValues = 32;

using Sizes = std::array<std::int64_t, kMaxSizes>;

struct NamedExpression {
  std::string name;
  Expression expression;
};

struct Argument {
  enum class Kind { buffer, offset, places, place, scalar, scratch, integer, flag, call };

  Kind kind;
  std::size_t index = 0;            ///< Of the buffer, scalar or scratch.
  std::optional<Expression> value;  ///< Of an integer, for each slice.
};

struct Step {
  std::string kernel;
  Expression when;
  std::vector<Expression> local;
  std::vector<Expression> groups;
  std::vector<Argument> arguments;
  bool survey = false;  ///< It settles the flag of a call in several slices, before any other step runs.
};

struct Parameter {
  std::string name;
  Expression values;
  Expression default_value;
};

struct Variable {
  Expression expression;
  bool depends_on_parameters = false;
};

struct Scratch {
  std::string name;
  Expression type;
  Expression elements;
  bool zeroed = false;     ///< Before each slice that does not resume.
  bool kept_zero = false;  ///< It starts zero, and every slice leaves it so.
};

/// Every `before` in a program's binary becomes `after`.
struct BinaryEdit {
  std::string before;
  std::string after;
};

/// One way to compute an operation. Its expressions use the operation's names, then its parameters and variables.
struct Variant {
  std::string name;
  std::string source;       ///< With its includes in place.
  std::string source_hash;  ///< Of all that decides what a config runs.
  Expression applies;
  Expression preference;
  Expression local_bytes;
  std::vector<Parameter> parameters;
  std::vector<Variable> variables;
  std::vector<Expression> constraints;
  std::vector<NamedExpression> defines;  ///< The operation's too.
  std::vector<Expression> options;
  std::vector<Expression> tile;  ///< For each size.
  Expression groups_per_tile;
  std::array<bool, kMaxSizes> uncut{};
  std::vector<Scratch> scratch;
  std::vector<Step> steps;
  /// The name of the variant whose defaults run in this one's place when a step raises the flag, or ''.
  std::optional<Expression> fallback;
  std::vector<BinaryEdit> transform;
  std::optional<Expression> local_memory_limit;  ///< In place of the one that the driver reports.

  /// It relies on what no driver promises.
  [[nodiscard]] bool needs_self_check() const { return !transform.empty() || local_memory_limit; }
};

struct Trait {
  std::string name;
  std::vector<std::string> values;  ///< The first is the default.
};

struct BufferSpec {
  std::string name;
  Expression type;
  Expression axes;  ///< The names of sizes, the contiguous one first.
  Expression conjugated;
  std::size_t first_stride;  ///< Its strides, one for each further axis, are problem values from here on.
  std::size_t stride_count;
  std::size_t alignment;  ///< The problem value that holds its alignment; the one after its strides.
  bool output = false;
  bool has_increment = false;  ///< It is a vector, whose one stride is of either sign.
};

struct ScalarSpec {
  std::string name;
  Expression type;
  double default_value = 0;
};

struct Operation;

/// Turns a problem into an equal one that kernels are written for.
struct Rewrite {
  Expression when;
  const Operation* target = nullptr;  ///< Another operation, if any.
  /// For each of the target's buffers, the one whose memory and strides it takes.
  std::vector<std::size_t> buffers;
  /// The target's problem values that are not left at their defaults, or as the buffers bring them.
  std::vector<std::pair<std::size_t, Expression>> values;
};

/// What is computed: output = scales_sum * (the inputs' product, summed over `reduction`) + scales_output * output.
struct Operation {
  std::string name;
  std::string label;  ///< How a problem names it: by its name, or by its file.

  /// What expressions may use: the problem's values (sizes, traits, then each buffer's strides and alignment),
  /// then those of `launch_names`.
  std::vector<std::string> names;
  std::size_t size_count = 0;
  std::size_t value_count = 0;
  std::vector<std::size_t> shorthand;  ///< The sizes of "64x64x64"; the others default to 1.
  std::optional<std::size_t> reduction;
  std::vector<Trait> traits;
  std::vector<Rewrite> rewrites;  ///< Applied in order.

  std::vector<BufferSpec> buffers;
  std::vector<ScalarSpec> scalars;
  std::optional<std::size_t> scales_sum;
  std::optional<std::size_t> scales_output;
  std::optional<Expression> flops;
  std::vector<Variant> variants;

  [[nodiscard]] bool is_trait(std::size_t value) const {
    return value >= size_count && value < size_count + traits.size();
  }
};

}  // namespace clhone
