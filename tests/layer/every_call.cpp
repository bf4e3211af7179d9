// What all calls share: any of them can be made to fail, and the objects that they return are counted.

#include <atomic>
#include <tuple>
#include <type_traits>

#include "tests/layer/hooks.hpp"
#include "tests/layer/settings.hpp"

namespace clhone::layer {
namespace {

bool is_call_to_fail() {
  static std::atomic<long> calls = 0;
  return ++calls == number_setting<long>("LAYER_FAIL_CALL").value_or(0);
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

/// Images, samplers, pipes and shared virtual memory go straight to the driver.
void hook_every_call(Table& table) {
  hook_all<&Table::clGetPlatformIDs, &Table::clGetPlatformInfo, &Table::clGetDeviceIDs, &Table::clGetDeviceInfo,
           &Table::clCreateContext, &Table::clCreateContextFromType, &Table::clRetainContext, &Table::clGetContextInfo,
           &Table::clCreateCommandQueue, &Table::clCreateCommandQueueWithProperties, &Table::clRetainCommandQueue,
           &Table::clGetCommandQueueInfo, &Table::clCreateBuffer, &Table::clCreateSubBuffer, &Table::clRetainMemObject,
           &Table::clGetMemObjectInfo, &Table::clSetMemObjectDestructorCallback, &Table::clCreateProgramWithSource,
           &Table::clCreateProgramWithBinary, &Table::clRetainProgram, &Table::clBuildProgram, &Table::clCompileProgram,
           &Table::clLinkProgram, &Table::clGetProgramInfo, &Table::clGetProgramBuildInfo, &Table::clCreateKernel,
           &Table::clCreateKernelsInProgram, &Table::clCloneKernel, &Table::clRetainKernel, &Table::clSetKernelArg,
           &Table::clGetKernelInfo, &Table::clGetKernelArgInfo, &Table::clGetKernelWorkGroupInfo,
           &Table::clCreateUserEvent, &Table::clSetUserEventStatus, &Table::clRetainEvent, &Table::clSetEventCallback,
           &Table::clWaitForEvents, &Table::clGetEventInfo, &Table::clGetEventProfilingInfo, &Table::clFlush,
           &Table::clFinish, &Table::clEnqueueReadBuffer, &Table::clEnqueueReadBufferRect, &Table::clEnqueueWriteBuffer,
           &Table::clEnqueueWriteBufferRect, &Table::clEnqueueCopyBuffer, &Table::clEnqueueCopyBufferRect,
           &Table::clEnqueueFillBuffer, &Table::clEnqueueMapBuffer, &Table::clEnqueueUnmapMemObject,
           &Table::clEnqueueMigrateMemObjects, &Table::clEnqueueNDRangeKernel, &Table::clEnqueueMarker,
           &Table::clEnqueueMarkerWithWaitList, &Table::clEnqueueBarrierWithWaitList>(table);
}

}  // namespace clhone::layer
