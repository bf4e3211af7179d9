#include "src/support/forks.hpp"

#ifdef __linux__
#include <link.h>
#include <pthread.h>
#endif

#include <atomic>
#include <cstring>

#include "src/support/fail.hpp"
#include "src/support/os.hpp"

namespace clhone {
namespace {

/// The process that started OpenCL, or 0.
std::atomic<std::int64_t> opencl_owner = 0;

#ifdef __linux__
/// The program may have started OpenCL without clhone. The loader opens PoCL only then.
void notice_started_driver() {
  const auto is_pocl = [](dl_phdr_info* library, std::size_t, void*) {
    return std::strstr(library->dlpi_name, "/libpocl") != nullptr ? 1 : 0;
  };
  if (opencl_owner == 0 && dl_iterate_phdr(is_pocl, nullptr) != 0) opencl_owner = os::pid();
}

[[maybe_unused]] const int kLooksBeforeForks = pthread_atfork(notice_started_driver, nullptr, nullptr);
#endif

}  // namespace

bool is_forked_from_opencl() { return opencl_owner != 0 && opencl_owner != os::pid(); }

void claim_opencl() {
  if (opencl_owner == 0) opencl_owner = os::pid();
  if (is_forked_from_opencl()) {
    fail("OpenCL does not work in a forked child; start a new program instead, as multiprocessing's 'spawn' does");
  }
}

}  // namespace clhone
