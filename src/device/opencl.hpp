#pragma once

// The build sets the OpenCL version and turns on the bindings' exceptions.
#include <CL/opencl.hpp>
#include <exception>
#include <string>

namespace clhone {

/// Throws cl::Error, as the bindings do, where a C call has failed.
inline void check_status(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw cl::Error(status, call);
}

/// The exception's message; for a cl::Error, the call and its status by name.
std::string describe(const std::exception& error);

}  // namespace clhone
