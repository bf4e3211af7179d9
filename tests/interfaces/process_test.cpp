// What starting OpenCL must leave as it was in a program.

#include "tests/support/process.hpp"

#include "src/device/device.hpp"
#include "src/support/driver_signals.hpp"
#include "tests/interfaces/interfaces.hpp"
#include "tests/support/device/messages.hpp"
#include "tests/support/device/on_device.hpp"
#include "tests/support/paths.hpp"

namespace clhone::test {
namespace {

class Program : public OnDevice {
 protected:
  static Outcome outcome_of(const Arguments& steps, const char* pocl_handles_fpe = "1") {
    return run(build_folder() / "tests/bin/interface_application", steps,
               {{"CLHONE_OFFLOAD", "always"}, {"POCL_SIGFPE_HANDLER", pocl_handles_fpe}});
  }

  const std::filesystem::path c_library = build_folder() / "lib/libclhone.so";
};

TEST_F(Program, KeepsItsSignalHandlers) {
  // Without PoCL's handler, LLVM sets its own at the first build instead, so that case comes first.
  for (const Outcome& outcome : {outcome_of({c_library, "handle", "4", "signal"}, "0"),
                                 outcome_of({c_library, "handle", "4", "signal", "dlclose", "signal"}),
                                 outcome_of({cblas_library(), "handle", "4", "signal"})}) {
    EXPECT_EQ(outcome.status, 0) << outcome;
  }
}

TEST_F(Program, ThatStartedOpenClCannotOpenADeviceInAForkedChild) {
  for (const char* start : {"4", "platforms"}) {
    const Outcome outcome = outcome_of({c_library, start, "fork", "4"});
    EXPECT_THAT(outcome.err, Mentions("forked child")) << outcome;
  }
  EXPECT_EQ(outcome_of({c_library, "fork", "4"}).status, 0);
}

// Under ctest, which gives each test a process, OpenCL starts here.
TEST(KeptSignalHandlers, LetAKernelDivideByZero) {
  const DeviceList devices = [] {
    const KeptSignalHandlers kept;
    return list_devices();
  }();
  const cl::Context context(devices.usable[choose_device(devices, "")].handle);
  const cl::Program program(context, "kernel void divide(global int* x) { x[0] /= x[1]; x[2] = 1; }", true);
  std::array<cl_int, 3> values{7, 0, 0};
  const cl::Buffer buffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values.data());
  cl::Kernel kernel(program, "divide");
  kernel.setArg(0, buffer);
  const cl::CommandQueue queue(context);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, {1});
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof values, values.data());
  EXPECT_EQ(values[2], 1);
}

}  // namespace
}  // namespace clhone::test
