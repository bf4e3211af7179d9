#pragma once

#include <cstdio>
#include <filesystem>
#include <string>

/// What the tuner needs that differs between operating systems.
namespace clhone::host {

#ifdef _WIN32
using Handle = void*;
#else
using Handle = int;
#endif

/// Stops a file's handle from being inherited.
void keep_from_children(Handle file);
/// With whatever it has started, such as a linker.
void kill_process(Handle process);

#ifdef _WIN32
inline constexpr bool kCanPause = false;
#else
inline constexpr bool kCanPause = true;
#endif
/// Stops a worker and whatever it has started, or lets them go on. It must be past `become_worker`.
void set_paused(Handle worker, bool paused);

std::filesystem::path own_executable();
/// The width of the terminal that stderr goes to; 0 where it goes to none.
int terminal_columns();

/// From now on a first Ctrl-C or termination request only sets `interrupted()`; one that comes a
/// while later ends the process.
void catch_interrupts();
bool interrupted();

/// Makes this process a worker: Ctrl-C does not reach it, it leaves no core file, and sends what drivers and kernels
/// print to stderr. Returns the stream that was stdout.
std::FILE* become_worker();

/// Ends this worker at once, with whatever it has started.
[[noreturn]] void end_worker();

struct Exit {
  std::string description;    ///< "signal 11 (Segmentation fault)".
  bool from_outside = false;  ///< As by a job scheduler, or the system when it lacks memory.
};

/// From the status that the system reports for a process.
Exit exit_of(int native_status);

}  // namespace clhone::host
