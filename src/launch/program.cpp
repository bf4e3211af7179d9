#include "src/launch/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "src/launch/rejection.hpp"
#include "src/support/log.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

/// The log from its first error on, cut short.
std::string gist_of(std::string_view log) {
  constexpr std::size_t longest = 600;
  const std::size_t error = log.find("error");
  if (error != std::string_view::npos) log.remove_prefix(log.rfind('\n', error) + 1);
  return std::string(trimmed(log.substr(0, longest)));
}

cl::Program compile(const cl::Context& context, const Device& device, const std::string& source,
                    const std::string& options) {
  log::debug("building with " + options);
  cl::Program program(context, source);
  cl_device_id handle = device.handle();
  // Without -w, some drivers print their warnings on the application's stderr.
  const cl_int status = clBuildProgram(program(), 1, &handle, (options + " -w").c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return program;
  const std::string gist = gist_of(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.handle));
  throw Rejection(db::Outcome::build_failed, gist.empty() ? describe(cl::Error(status, "clBuildProgram")) : gist);
}

/// A null program where the driver refuses the binary.
cl::Program load(const cl::Context& context, const Device& device, const std::string& binary,
                 const std::string& options) {
  try {
    cl::Program program(context, {device.handle}, cl::Program::Binaries{{binary.begin(), binary.end()}});
    program.build({device.handle}, options.c_str());
    return program;
  } catch (const cl::Error& error) {
    log::debug("building again, as the cached binary was refused: " + describe(error));
    return {};
  }
}

/// The program has been built for one device, so at most one of its binaries has any bytes.
std::string binary_of(const cl::Program& program) {
  try {
    for (const auto& binary : program.getInfo<CL_PROGRAM_BINARIES>()) {
      if (!binary.empty()) return {binary.begin(), binary.end()};
    }
  } catch (const cl::Error& error) {
    log::debug("the driver gives no binary: " + describe(error));
  }
  return {};
}

}  // namespace

void Kernel::set_value(cl_uint position, const void* value, std::size_t bytes) {
  Bits bits{};
  std::memcpy(bits.data(), value, bytes);
  if (position < arguments_.size() && arguments_[position] == bits) return;
  check_status(clSetKernelArg(handle_(), position, bytes, value), "clSetKernelArg");
  arguments_.at(position) = bits;
}

void Kernel::set_buffer(cl_uint position, cl_mem buffer) {
  // A new buffer may have the handle of one that has been released.
  if (buffer != nullptr && position < arguments_.size()) arguments_[position].reset();
  set_value(position, &buffer, sizeof(cl_mem));
}

Program::Program(const cl::Context& context, const Device& device, const std::string& source,
                 const std::string& options, UserCache* cache) {
  const db::Setting& setting = device.info.setting;
  const std::string key = fmt::format("binary\n{}\n{}\n{}\n{}\n{}\n{}", device.handle.getInfo<CL_DEVICE_NAME>(),
                                      setting.device.architecture, setting.platform, setting.driver, options, source);
  cl::Program program;
  if (const auto binary = cache != nullptr ? cache->get(key) : std::nullopt) {
    program = load(context, device, *binary, options);
  }
  if (program() == nullptr) {
    program = compile(context, device, source, options);
    if (const std::string binary = cache != nullptr ? binary_of(program) : ""; !binary.empty()) cache->put(key, binary);
  }
  std::vector<cl::Kernel> kernels;
  program.createKernels(&kernels);
  for (const cl::Kernel& kernel : kernels) kernels_.emplace(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(), kernel);
}

Kernel& Program::kernel(const std::string& name) const {
  const auto found = kernels_.find(name);
  if (found == kernels_.end()) throw Rejection(db::Outcome::build_failed, "the source has no kernel named " + name);
  return found->second;
}

}  // namespace clhone
