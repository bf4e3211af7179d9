// The C++ calls that bench_python.py compares its own with, on the same queue and buffers.
#include "clhone/clhone.hpp"

extern "C" {

[[gnu::visibility("default")]] clhone::Runtime* start_runtime(cl_context context, cl_device_id device) {
  return new clhone::Runtime(context, device);
}

[[gnu::visibility("default")]] void multiply(clhone::Runtime* runtime, cl_command_queue queue, cl_mem a, cl_mem b,
                                             cl_mem c, int size, int calls) {
  for (int call = 0; call < calls; ++call) {
    runtime->gemm(queue, {.m = size, .n = size, .k = size, .a = {a}, .b = {b}, .c = {c}});
  }
}
}
