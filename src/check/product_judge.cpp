#include "src/check/product_judge.hpp"

#include <algorithm>

#include "src/launch/rejection.hpp"
#include "src/support/fail.hpp"

namespace clhone {
namespace {

constexpr std::int64_t kGuardElements = 1024;

}  // namespace

ProductJudge::ProductJudge(Workbench& workbench, cl::CommandQueue queue, const Instance& instance, std::uint64_t seed)
    : workbench_(workbench),
      queue_(std::move(queue)),
      instance_(instance),
      faults_(workbench.context(), CL_MEM_READ_WRITE, 2 * sizeof(cl_uint)) {
  instance.require_room_on(workbench.info());
  const Reference reference(instance_, seed);
  for (std::size_t i = 0; i < instance_.views().size(); ++i) buffers_.push_back(make_buffer(i, reference));
  plain_ = make_scenario(reference, std::nullopt, std::nullopt);
  const ElementType& type = *instance_.output().type;
  const double imaginary = type.parts == 2 ? 0.25 : 0;
  scaled_ = type.is_integer() ? make_scenario(reference, -3, 2)
                              : make_scenario(reference, std::complex(-0.75, imaginary), std::complex(0.5, -imaginary));
  fill_inputs();
}

ProductJudge::TestBuffer ProductJudge::make_buffer(std::size_t index, const Reference& reference) {
  const View& view = instance_.views()[index];
  const std::int64_t spare = workbench_.info().max_allocation / view.type->bytes - view.span - kMaxAlignment;
  const std::int64_t guard = std::clamp<std::int64_t>(spare / 2 / kMaxAlignment * kMaxAlignment, 0, kGuardElements);
  const std::int64_t parts = view.type->parts;
  TestBuffer buffer{.view = &view, .offset = (guard + instance_.typical_offset(index)) * parts};
  buffer.length = buffer.offset + (view.span + guard) * parts;
  buffer.memory = cl::Buffer(workbench_.context(), CL_MEM_READ_WRITE,
                             static_cast<std::size_t>(buffer.length * view.type->part_bytes()));
  buffer.pattern = upload(reference.pattern(index));

  const auto period = reference.period_of(view);
  std::int64_t inner_span = 1;
  for (std::size_t axis = 0; axis < kMaxAxes; ++axis) {
    const bool moves = axis < view.axes.size() && view.axes[axis].stride != 0 && view.axes[axis].extent != 1;
    buffer.extent.s[axis] = (moves ? view.axes[axis].extent : 1) * (axis == 0 ? parts : 1);
    buffer.stride.s[axis] = moves && axis > 0 ? std::abs(view.axes[axis].stride) * parts : inner_span;
    buffer.period.s[axis] = period.at(axis) * (axis == 0 ? parts : 1);
    if (buffer.stride.s[axis] < inner_span) {
      fail("test data needs the matrices of {} to lie one after another, or all in one place", view.name);
    }
    inner_span += std::max<std::int64_t>(buffer.extent.s[axis] - 1, 0) * buffer.stride.s[axis];
  }

  buffer.extent.s[kMaxAxes] = view.origin > 0 ? 1 : 0;

  buffer.program = checking_program(workbench_, "pattern.cl", view.type->part_bytes());
  return buffer;
}

ProductJudge::Scenario ProductJudge::make_scenario(const Reference& reference,
                                                   std::optional<std::complex<double>> scales_sum,
                                                   std::optional<std::complex<double>> scales_output) {
  Scenario scenario{Operands::with_default_scalars(instance_)};
  for (const TestBuffer& buffer : buffers_) {
    scenario.operands.buffers.at(buffer.view->operand) = {buffer.memory(), buffer.offset / buffer.view->type->parts};
  }
  const Operation& operation = instance_.operation();
  const auto settle = [&](std::optional<std::size_t> scalar, std::optional<std::complex<double>> wanted,
                          std::complex<double> without) {
    if (!scalar) return without;
    const std::complex<double> value =
        wanted.value_or(operation.scalars[*scalar].default_value.evaluate({}).as_float());
    instance_.scalar_type(*scalar).write(value, scenario.operands.scalars.at(*scalar).data());
    return value;
  };
  const std::complex<double> of_output = settle(operation.scales_output, scales_output, 0);
  const Reference::Bounds bounds = reference.bounds(settle(operation.scales_sum, scales_sum, 1), of_output);
  scenario.reads_output = of_output != 0.0;
  scenario.low = upload(bounds.low);
  scenario.high = upload(bounds.high);
  return scenario;
}

cl::Buffer ProductJudge::upload(const Reference::Pattern& pattern) const {
  cl::Buffer buffer(workbench_.context(), CL_MEM_READ_ONLY, pattern.size());
  queue_.enqueueWriteBuffer(buffer, CL_TRUE, 0, pattern.size(), pattern.data());
  return buffer;
}

void ProductJudge::launch(const char* name, const TestBuffer& buffer, const std::vector<cl::Buffer>& more) {
  const std::scoped_lock lock(buffer.program->mutex());
  cl::Kernel kernel = buffer.program->kernel(name).handle();
  cl_uint position = 0;
  const auto set = [&](const auto&... values) { (kernel.setArg(position++, values), ...); };
  set(buffer.length, buffer.offset, buffer.extent, buffer.stride, buffer.period, buffer.view->type->poison,
      buffer.memory);
  for (const cl::Buffer& argument : more) set(argument);
  sweep(workbench_, queue_, kernel, buffer.length);
}

void ProductJudge::fill_inputs() {
  for (const TestBuffer& buffer : buffers_) {
    if (!buffer.view->output) launch("spread", buffer, {buffer.pattern});
  }
}

void ProductJudge::compare(const TestBuffer& buffer, const cl::Buffer& low, const cl::Buffer& high) {
  static constexpr std::array<cl_uint, 2> none{kNoFault, kNoFault};
  std::array<cl_uint, 2> faults{};
  queue_.enqueueWriteBuffer(faults_, CL_FALSE, 0, sizeof none, none.data());
  launch("compare", buffer, {low, high, faults_});
  queue_.enqueueReadBuffer(faults_, CL_TRUE, 0, sizeof faults, faults.data());

  const std::string& name = buffer.view->name;
  if (faults[1] != kNoFault) {
    throw Rejection(db::Outcome::out_of_bounds, fmt::format("it wrote outside {}, {} elements from its start", name,
                                                            (faults[1] - buffer.offset) / buffer.view->type->parts));
  }
  if (faults[0] == kNoFault) return;
  if (!buffer.view->output) throw Rejection(db::Outcome::out_of_bounds, "it wrote into the input " + name);
  throw Rejection(db::Outcome::wrong_result, name + describe_element(buffer, faults[0], low, high));
}

std::string ProductJudge::describe_element(const TestBuffer& buffer, std::int64_t position, const cl::Buffer& low,
                                           const cl::Buffer& high) const {
  if (position == kNoFault - 1) return " is wrong beyond its first four billion elements";
  const ElementType& type = *buffer.view->type;
  const auto element = [&](const cl::Buffer& memory, std::int64_t index) {
    Operands::Scalar bytes{};
    queue_.enqueueReadBuffer(memory, CL_TRUE, static_cast<std::size_t>(index * type.part_bytes()),
                             static_cast<std::size_t>(type.part_bytes()), bytes.data());
    return type.decode(bytes.data());
  };
  std::string place;
  std::int64_t rest = position - buffer.offset;
  std::int64_t in_pattern = 0;
  for (std::size_t axis = buffer.view->axes.size(); axis-- > 0; rest %= buffer.stride.s[axis]) {
    std::int64_t index = rest / buffer.stride.s[axis];
    if (buffer.view->axes[axis].stride < 0) index = buffer.extent.s[axis] - 1 - index;
    in_pattern = in_pattern * buffer.period.s[axis] + index % buffer.period.s[axis];
    if (buffer.view->axes[axis].extent > 1) place += fmt::format("[{}]", axis == 0 ? index / type.parts : index);
  }
  return fmt::format("{} is {:.7g}, not {:.7g}", place, element(buffer.memory, position),
                     (element(low, in_pattern) + element(high, in_pattern)) / 2);
}

const ProductJudge::TestBuffer& ProductJudge::output() const {
  return *std::ranges::find(buffers_, &instance_.output(), &TestBuffer::view);
}

void ProductJudge::restore(Scalars scalars) {
  launch("spread", output(), {scenario(scalars).reads_output ? output().pattern : cl::Buffer()});
}

void ProductJudge::check_outputs(Scalars scalars) { compare(output(), scenario(scalars).low, scenario(scalars).high); }

void ProductJudge::check_inputs() {
  for (const TestBuffer& buffer : buffers_) {
    if (!buffer.view->output) compare(buffer, buffer.pattern, buffer.pattern);
  }
}

}  // namespace clhone
