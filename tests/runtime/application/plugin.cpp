// An application of the library, as a module that host.cpp loads.

#include <algorithm>
#include <string>
#include <vector>

#include "clhone/clhone.hpp"

namespace {

constexpr std::int64_t kM = 32;
constexpr std::int64_t kN = 64;
constexpr std::int64_t kK = 16;
constexpr std::int64_t kLeading = 64;

cl_device_id device_named(const std::string& wanted) {
  std::vector<cl_platform_id> platforms(16);
  cl_uint platform_count = 0;
  clGetPlatformIDs(16, platforms.data(), &platform_count);
  for (cl_uint i = 0; i < platform_count; ++i) {
    std::vector<cl_device_id> devices(64);
    cl_uint count = 0;
    clGetDeviceIDs(platforms.at(i), CL_DEVICE_TYPE_ALL, 64, devices.data(), &count);
    for (cl_uint j = 0; j < count; ++j) {
      std::vector<char> name(1024);
      clGetDeviceInfo(devices.at(j), CL_DEVICE_NAME, name.size(), name.data(), nullptr);
      if (wanted == name.data()) return devices[j];
    }
  }
  return nullptr;
}

}  // namespace

/// Adds gemm:32x64x16 of ones to C `calls` times, on a new context and with every leading dimension 64.
/// Returns whether the result is right.
extern "C" __attribute__((visibility("default"))) bool multiply(const char* device_name, int calls, bool clean_up) {
  cl_device_id device = device_named(device_name);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  std::vector<float> values(kM * kLeading, 1);
  const std::size_t bytes = values.size() * sizeof(float);
  const clhone::Matrix ones{clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr), kLeading};
  const clhone::Matrix c{clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr), kLeading};

  static clhone::Runtime* runtime = nullptr;
  runtime = new clhone::Runtime(context, device);
  for (int i = 0; i < calls; ++i)
    runtime->gemm(queue, {.m = kM, .n = kN, .k = kK, .a = ones, .b = ones, .beta = 1, .c = c});
  clEnqueueReadBuffer(queue, c.buffer, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr);

  if (clean_up) {
    delete runtime;
    clReleaseMemObject(ones.buffer);
    clReleaseMemObject(c.buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
  }
  return std::count(values.begin(), values.end(), static_cast<float>(1 + calls * kK)) == std::ssize(values);
}
