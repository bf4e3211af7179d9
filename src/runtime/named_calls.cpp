#include "src/runtime/named_calls.hpp"

#include <algorithm>
#include <bitset>

#include "src/expression/suggestion.hpp"

namespace clhone {
namespace {

constexpr std::size_t kKeptWords = 8192;

Operands::Scalar scalar_from(const NamedArgument& argument, const ElementType& type) {
  if (const auto* real = std::get_if<double>(&argument.value)) return Operands::scalar_of(*real, type);
  if (const auto* whole = std::get_if<std::int64_t>(&argument.value)) {
    // The upper half of a ulong arrives wrapped around.
    return Operands::scalar_of(*whole, type.name == "ulong" ? element_type("long") : type);
  }
  const auto* bytes = std::get_if<std::span<const std::byte>>(&argument.value);
  if (bytes == nullptr) fail("it is a scalar, but was given a buffer");
  if (std::ssize(*bytes) != type.bytes)
    fail("{} has {} bytes, but {} were given", type.name, type.bytes, bytes->size());
  Operands::Scalar scalar{};
  std::ranges::copy(*bytes, scalar.begin());
  return scalar;
}

}  // namespace

class NamedCalls::Signature {
 public:
  explicit Signature(const Problem& problem) : problem_(problem) {
    const Instance instance(problem);
    if (!problem.operation->rewrites.empty()) {
      fail("{} has a call of its own; launch is for kernels with a spec file", problem.operation->label);
    }
    defaults_ = Operands::with_default_scalars(instance);
    for (const BufferSpec& buffer : instance.operation().buffers) names_.push_back(buffer.name);
    for (const ScalarSpec& scalar : instance.operation().scalars) {
      names_.push_back(scalar.name);
      scalar_types_.push_back(&instance.scalar_type(scalar_types_.size()));
    }
  }

  [[nodiscard]] const Problem& problem() const { return problem_; }

  [[nodiscard]] Operands bind(std::span<const NamedArgument> arguments) const {
    Operands operands = defaults_;
    const std::size_t buffers = problem_.operation->buffers.size();
    std::bitset<kMaxBuffers + kMaxScalars> given;
    for (const NamedArgument& argument : arguments) {
      try {
        const auto place = static_cast<std::size_t>(std::ranges::find(names_, argument.name) - names_.begin());
        if (place == names_.size()) {
          fail("a call gives only {}, and the rest follow from the spec{}", fmt::join(names_, ", "),
               did_you_mean(argument.name, names_));
        }
        if (given[place]) fail("it is given twice");
        given.set(place);
        if (place >= buffers) {
          operands.scalars[place - buffers] = scalar_from(argument, *scalar_types_[place - buffers]);
        } else if (const auto* memory = std::get_if<cl_mem>(&argument.value)) {
          operands.buffers[place].memory = *memory;
        } else {
          fail("it is a buffer, but was given a scalar");
        }
      } catch (const Error& error) {
        fail("{}: the argument '{}': {}", problem_.operation->label, argument.name, error.what());
      }
    }
    for (std::size_t place = 0; place < buffers; ++place) {
      if (!given[place]) fail("{}: the buffer '{}' is not given", problem_.operation->label, names_[place]);
    }
    return operands;
  }

 private:
  Problem problem_;
  Operands defaults_;
  std::vector<std::string> names_;  ///< The buffers, then the scalars.
  std::vector<const ElementType*> scalar_types_;
};

NamedCalls::NamedCalls(Engine& engine) : engine_(engine), signatures_(kKeptWords) {}

NamedCalls::~NamedCalls() = default;

void NamedCalls::run(std::string_view word, std::span<const NamedArgument> arguments, const Submission& submission) {
  const auto signature = signatures_.get(
      std::string(word), [&] { return std::make_shared<const Signature>(parse_problem(word, engine_.catalog())); });
  engine_.run(signature->problem(), signature->bind(arguments), submission);
}

}  // namespace clhone
