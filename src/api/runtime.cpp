#include "clhone/clhone.hpp"
#include "src/runtime/blas.hpp"
#include "src/runtime/engine.hpp"

namespace clhone {
namespace {

/// Lets only clhone's own error type out.
template <typename Function>
auto guarded(const Function& function) {
  try {
    return function();
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    throw Error(describe(error));
  }
}

}  // namespace

struct Runtime::State {
  State(cl_context context, cl_device_id device, const Options& options)
      : engine(cl::Context(context, true), inspect(cl::Device(device, true)), options),
        gemm(engine.catalog().find("gemm")) {}

  Engine engine;
  const Operation& gemm;
};

Runtime::Runtime(cl_context context, cl_device_id device, const Options& options) {
  if (context == nullptr || device == nullptr) throw Error("a runtime needs a context and a device, and one is null");
  state_ = guarded([&] { return std::make_unique<State>(context, device, options); });
}

Runtime::Runtime(Runtime&&) noexcept = default;
Runtime& Runtime::operator=(Runtime&&) noexcept = default;
Runtime::~Runtime() = default;

void Runtime::gemm(cl_command_queue queue, const Gemm& call, std::span<const cl_event> wait_for, cl_event* done) {
  guarded([&] {
    const Call general = call_of(call, state_->gemm);
    state_->engine.run(general.problem, general.operands, {queue, wait_for, done});
  });
}

void Runtime::prepare(const Gemm& call) {
  guarded([&] {
    const Call general = call_of(call, state_->gemm);
    state_->engine.prepare(general.problem, general.operands);
  });
}

void Runtime::prepare(std::string_view problem) {
  guarded([&] { state_->engine.prepare(parse_problem(problem, state_->engine.catalog()), {}); });
}

Choice Runtime::lookup(std::string_view problem) {
  return guarded([&] { return state_->engine.lookup(parse_problem(problem, state_->engine.catalog())); });
}

}  // namespace clhone
