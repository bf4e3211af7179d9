#include "src/launch/plan.hpp"

#include <algorithm>

#include "src/support/numbers.hpp"

namespace clhone {

Grid::Grid(const Step& step, const Scope& scope) : dimensions(static_cast<cl_uint>(step.local.size())) {
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    local.at(axis) = static_cast<std::size_t>(scope.integer(step.local[axis], 1));
    global.at(axis) = static_cast<std::size_t>(scope.integer(step.groups[axis], 0)) * local.at(axis);
  }
}

/// Puts the commands of one call on its queue, each after the one before.
class Plan::Enqueuer {
 public:
  Enqueuer(const Plan& plan, const Operands& operands, const Submission& submission, bool in_order,
           const ScratchPool::Loan& scratch)
      : plan_(plan),
        operands_(operands),
        submission_(submission),
        scratch_(scratch),
        in_order_(in_order),
        wants_events_(!in_order || submission.done != nullptr || submission.launches != nullptr),
        waits_(submission.wait_for) {
    if (!scratch || scratch.last_use()() == nullptr) return;
    if (waits_.empty()) {
      waits_ = {&scratch.last_use()(), 1};
    } else {
      joined_waits_.assign(waits_.begin(), waits_.end());
      joined_waits_.push_back(scratch.last_use()());
      waits_ = joined_waits_;
    }
  }

  void enqueue_slice(const Sizes& start) {
    const SliceKind& kind = plan_.kinds_[plan_.kind_at(start)];
    for (const auto& [index, bytes] : kind.zeroed) {
      constexpr cl_uchar zero = 0;
      submit("clEnqueueFillBuffer", clEnqueueFillBuffer, scratch_.buffer(index), &zero, sizeof zero, 0, bytes);
    }
    for (const Launch& launch : kind.launches) {
      const std::scoped_lock lock(plan_.program_->mutex());
      for (cl_uint i = 0; i < launch.arguments.size(); ++i) set_argument(*launch.kernel, i, launch.arguments[i], start);
      submit("clEnqueueNDRangeKernel", clEnqueueNDRangeKernel, launch.kernel->handle()(), launch.grid.dimensions,
             nullptr, launch.grid.global.data(), launch.grid.local.data());
      if (submission_.launches != nullptr) submission_.launches->push_back(last_);
    }
    // A watchdog times a whole submission, and drivers merge launches that are not flushed.
    check_status(clFlush(submission_.queue), "clFlush");
  }

  void finish() {
    if (submission_.done == nullptr) return;
    if (last_() == nullptr) submit("clEnqueueMarkerWithWaitList", clEnqueueMarkerWithWaitList);
    *submission_.done = std::exchange(last_(), nullptr);
  }

 private:
  template <typename Function, typename... Arguments>
  void submit(const char* name, Function function, Arguments... arguments) {
    cl_event event = nullptr;
    check_status(function(submission_.queue, arguments..., static_cast<cl_uint>(waits_.size()),
                          waits_.empty() ? nullptr : waits_.data(), wants_events_ ? &event : nullptr),
                 name);
    if (wants_events_) last_ = cl::Event(event);
    if (scratch_) scratch_.last_use() = last_;
    waits_ = {&last_(), in_order_ ? 0U : 1U};
  }

  void set_argument(Kernel& kernel, cl_uint position, const BoundArgument& argument, const Sizes& start) const {
    const auto set_integer = [&](cl_long value) { kernel.set_value(position, &value, sizeof value); };
    switch (argument.kind) {
      case Argument::Kind::buffer:
        return kernel.set_buffer(position, operands_.buffers[plan_.views_[argument.index].operand].memory);
      case Argument::Kind::offset: {
        const View& view = plan_.views_[argument.index];
        cl_long offset = operands_.buffers[view.operand].offset + view.origin;
        for (const View::Axis& axis : view.axes) offset += start[axis.size] * axis.stride;
        return set_integer(offset);
      }
      case Argument::Kind::places:
        return kernel.set_buffer(position, operands_.places);
      case Argument::Kind::place: {
        const View& view = plan_.views_[argument.index];
        return set_integer(view.listed ? operands_.buffers[view.operand].first_place + start[view.axes.back().size]
                                       : -1);
      }
      case Argument::Kind::scalar:
        return kernel.set_value(position, operands_.scalars[argument.index].data(),
                                static_cast<std::size_t>(argument.value));
      case Argument::Kind::scratch:
        return kernel.set_buffer(position, scratch_ ? scratch_.buffer(argument.index) : nullptr);
      case Argument::Kind::integer:
        return set_integer(argument.value);
    }
  }

  const Plan& plan_;
  const Operands& operands_;
  const Submission& submission_;
  const ScratchPool::Loan& scratch_;
  bool in_order_;
  bool wants_events_;
  std::span<const cl_event> waits_;
  std::vector<cl_event> joined_waits_;
  cl::Event last_;
};

Plan::Plan(Workbench& workbench, const Instance& instance, const BuiltConfig& built, const Sizes& slice)
    : workbench_(workbench),
      program_(built.program),
      views_(instance.views()),
      whole_(instance.sizes()),
      slice_(slice),
      reduction_(instance.operation().reduction),
      scratch_bytes_(ScratchPool::slot_of(built.config.variant->scratch.size(), false)) {
  if (reduction_) cut_sizes_.push_back(*reduction_);
  for (const View::Axis& axis : instance.output().axes) cut_sizes_.push_back(axis.size);
  std::erase_if(cut_sizes_, [&](std::size_t size) { return slice_[size] >= whole_[size]; });

  // Along each size, the first, second and last slices stand for all.
  std::vector<Sizes> starts{Sizes{}};
  for (const std::size_t size : cut_sizes_) {
    const std::int64_t count = ceil_div(whole_[size], slice_[size]);
    slice_count_ *= count;
    for (Sizes start : std::vector(starts)) {
      for (const std::int64_t index : {std::int64_t{1}, count - 1}) {
        start[size] = index * slice_[size];
        starts.push_back(start);
      }
    }
  }
  kinds_.resize(std::size_t{1} << (2 * cut_sizes_.size()));
  Scope scope(built.config, instance, workbench.info());
  for (const Sizes& start : starts) prepare_kind(start, instance, scope);
  needs_scratch_ = std::ranges::any_of(scratch_bytes_, [](std::int64_t bytes) { return bytes > 0; });
}

std::size_t Plan::kind_at(const Sizes& start) const {
  std::size_t kind = 0;
  for (const std::size_t size : cut_sizes_) {
    kind = 4 * kind + (start[size] > 0 ? 2 : 0) + (start[size] + slice_[size] >= whole_[size] ? 1 : 0);
  }
  return kind;
}

void Plan::prepare_kind(const Sizes& start, const Instance& instance, Scope& scope) {
  Sizes sizes = whole_;
  for (const std::size_t size : cut_sizes_) sizes[size] = std::min(slice_[size], whole_[size] - start[size]);
  const bool resumes = reduction_ && start[*reduction_] > 0;
  const bool finishes = !reduction_ || start[*reduction_] + sizes[*reduction_] == whole_[*reduction_];
  scope.set_slice(sizes, resumes, finishes);

  SliceKind kind;
  const Variant& variant = scope.variant();
  for (std::size_t i = 0; i < variant.scratch.size(); ++i) {
    const std::int64_t bytes = scope.bytes_of(variant.scratch[i]);
    const std::size_t slot = ScratchPool::slot_of(i, variant.scratch[i].kept_zero);
    scratch_bytes_[slot] = std::max(scratch_bytes_[slot], bytes);
    if (variant.scratch[i].zeroed && !resumes && bytes > 0) kind.zeroed.emplace_back(slot, bytes);
  }
  for (const Step& step : variant.steps) {
    if (!scope(step.when).truthy()) continue;
    Launch launch{&program_->kernel(step.kernel), Grid(step, scope), {}};
    if (std::count(launch.grid.global.begin(), launch.grid.global.begin() + launch.grid.dimensions, 0) != 0) continue;
    for (const Argument& argument : step.arguments) {
      std::int64_t value = argument.value ? scope.integer(*argument.value, kPacked) : 0;
      if (argument.kind == Argument::Kind::scalar) value = instance.scalar_type(argument.index).bytes;
      const bool is_scratch = argument.kind == Argument::Kind::scratch;
      launch.arguments.push_back({argument.kind,
                                  is_scratch
                                      ? ScratchPool::slot_of(argument.index, variant.scratch[argument.index].kept_zero)
                                      : argument.index,
                                  value});
    }
    kind.launches.push_back(std::move(launch));
  }
  kinds_[kind_at(start)] = std::move(kind);
}

bool Plan::enqueue(const Operands& operands, const Submission& submission, bool may_queue) const {
  cl_command_queue_properties properties = 0;
  check_status(clGetCommandQueueInfo(submission.queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr),
               "clGetCommandQueueInfo");
  const bool in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  ScratchPool& pool = submission.scratch != nullptr ? *submission.scratch : workbench_.scratch();
  const ScratchPool::Loan scratch = needs_scratch_ ? pool.borrow(scratch_bytes_, submission.queue, in_order, may_queue)
                                                   : ScratchPool::Loan(pool, nullptr);
  if (needs_scratch_ && !scratch) return false;

  Enqueuer enqueuer(*this, operands, submission, in_order, scratch);
  Sizes start{};
  for (std::int64_t count = 0; count < slice_count_; ++count) {
    enqueuer.enqueue_slice(start);
    for (const std::size_t size : cut_sizes_) {
      start[size] += slice_[size];
      if (start[size] < whole_[size]) break;
      start[size] = 0;
    }
  }
  enqueuer.finish();
  return true;
}

}  // namespace clhone
