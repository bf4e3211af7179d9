// What all calls share: any of them can be made to fail, and the objects that they return are counted.

#include <execinfo.h>

#include <array>
#include <mutex>
#include <set>
#include <tuple>
#include <type_traits>

#include "tests/layer/hooks.hpp"
#include "tests/layer/settings.hpp"

namespace clhone::layer {
namespace {

class Stacks {
 public:
  /// False if the calling stack has been added before.
  bool add_current() {
    std::array<void*, 48> stack{};
    backtrace(stack.data(), static_cast<int>(stack.size()));
    const std::lock_guard lock(mutex_);
    return seen_.emplace(stack.begin(), stack.end()).second;
  }

 private:
  std::mutex mutex_;
  std::set<std::vector<void*>> seen_;
};

bool is_call_to_fail() {
  if (tally().once_per_stack && !lasting<Stacks>().add_current()) return false;
  return ++tally().calls == number_setting<long>("LAYER_FAIL_CALL").value_or(tally().failing_call);
}

template <typename Argument>
void count_returned_event(Argument argument) {
  if constexpr (std::is_same_v<Argument, cl_event*>) {
    if (argument != nullptr) count_reference(*argument, 1);
  }
}

template <auto Entry>
struct CountOrFail {
  template <typename... Arguments>
  cl_int operator()(cl_int (*next)(Arguments...), Arguments... arguments) const {
    const cl_int status = is_call_to_fail() ? CL_OUT_OF_RESOURCES : next(arguments...);
    if (status == CL_SUCCESS) (count_returned_event(arguments), ...);
    return status;
  }

  /// A call that returns an object gives its status through its last argument.
  template <typename Object, typename... Arguments>
  Object* operator()(Object* (*next)(Arguments...), Arguments... arguments) const {
    if (is_call_to_fail()) {
      cl_int* status = std::get<sizeof...(Arguments) - 1>(std::tie(arguments...));
      if (status != nullptr) *status = CL_OUT_OF_RESOURCES;
      return nullptr;
    }
    Object* object = next(arguments...);
    if (object == nullptr) return nullptr;
    count_reference(object, 1);
    (count_returned_event(arguments), ...);
    return object;
  }
};

template <auto... Entries>
void hook_all(Table& table) {
  (hook(table.*Entries, CountOrFail<Entries>{}), ...);
}

}  // namespace

Tally& tally() {
  static Tally& counts = setting("LAYER_TALLY").empty() ? lasting<Tally>() : Tally::in(setting("LAYER_TALLY"));
  return counts;
}

/// Images, samplers, pipes and shared virtual memory go straight to the driver. Retains and releases never fail, since
/// the C++ bindings' assignments cannot recover from that.
void hook_every_call(Table& table) {
  hook_all<&Table::clGetPlatformIDs, &Table::clGetPlatformInfo, &Table::clGetDeviceIDs, &Table::clGetDeviceInfo,
           &Table::clCreateContext, &Table::clCreateContextFromType, &Table::clGetContextInfo,
           &Table::clCreateCommandQueue, &Table::clCreateCommandQueueWithProperties, &Table::clGetCommandQueueInfo,
           &Table::clCreateBuffer, &Table::clCreateSubBuffer, &Table::clGetMemObjectInfo,
           &Table::clSetMemObjectDestructorCallback, &Table::clCreateProgramWithSource,
           &Table::clCreateProgramWithBinary, &Table::clBuildProgram, &Table::clCompileProgram, &Table::clLinkProgram,
           &Table::clGetProgramInfo, &Table::clGetProgramBuildInfo, &Table::clCreateKernel,
           &Table::clCreateKernelsInProgram, &Table::clCloneKernel, &Table::clSetKernelArg, &Table::clGetKernelInfo,
           &Table::clGetKernelArgInfo, &Table::clGetKernelWorkGroupInfo, &Table::clCreateUserEvent,
           &Table::clSetUserEventStatus, &Table::clSetEventCallback, &Table::clWaitForEvents, &Table::clGetEventInfo,
           &Table::clGetEventProfilingInfo, &Table::clFlush, &Table::clFinish, &Table::clEnqueueReadBuffer,
           &Table::clEnqueueReadBufferRect, &Table::clEnqueueWriteBuffer, &Table::clEnqueueWriteBufferRect,
           &Table::clEnqueueCopyBuffer, &Table::clEnqueueCopyBufferRect, &Table::clEnqueueFillBuffer,
           &Table::clEnqueueMapBuffer, &Table::clEnqueueUnmapMemObject, &Table::clEnqueueMigrateMemObjects,
           &Table::clEnqueueNDRangeKernel, &Table::clEnqueueMarker, &Table::clEnqueueMarkerWithWaitList,
           &Table::clEnqueueBarrierWithWaitList>(table);
}

}  // namespace clhone::layer
