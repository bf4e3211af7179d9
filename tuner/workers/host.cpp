#include "tuner/workers/host.hpp"

#include <fmt/format.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>

#ifdef _WIN32
#include <io.h>
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "src/support/numbers.hpp"

namespace clhone::host {
namespace {

// `timeout` and other wrappers pass one request on twice.
constexpr double kEchoSeconds = 1;

std::atomic<double> interrupted_at = 0;

void note_interrupt(int signal) {
  double first = 0;
  const bool insists = !interrupted_at.compare_exchange_strong(first, now()) && now() - first > kEchoSeconds;
  std::signal(signal, insists ? SIG_DFL : note_interrupt);
  if (insists) std::raise(signal);
}

}  // namespace

bool interrupted() { return interrupted_at != 0; }

void catch_interrupts() {
  std::signal(SIGINT, note_interrupt);
  std::signal(SIGTERM, note_interrupt);
#ifdef SIGPIPE
  // Writing to a worker that has died is an ordinary event.
  std::signal(SIGPIPE, SIG_IGN);
#endif
}

#ifdef _WIN32

void keep_from_children(Handle file) { SetHandleInformation(file, HANDLE_FLAG_INHERIT, 0); }
void kill_process(Handle process) { TerminateProcess(process, EXIT_FAILURE); }
void set_paused(Handle /*worker*/, bool /*paused*/) {}

std::filesystem::path own_executable() {
  constexpr DWORD longest = 32768;
  std::wstring path(longest, 0);
  path.resize(GetModuleFileNameW(nullptr, path.data(), longest));
  return path;
}

int terminal_columns() {
  CONSOLE_SCREEN_BUFFER_INFO console{};
  return GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &console) != 0 ? console.dwSize.X : 0;
}

std::FILE* become_worker() {
  SetConsoleCtrlHandler(nullptr, TRUE);
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  std::FILE* replies = _fdopen(_dup(1), "wb");
  _dup2(2, 1);
  return replies;
}

void end_worker() { std::_Exit(EXIT_SUCCESS); }

Exit exit_of(int native_status) { return {fmt::format("status {:#x}", static_cast<unsigned>(native_status))}; }

#else

void keep_from_children(Handle file) { fcntl(file, F_SETFD, FD_CLOEXEC); }

void kill_process(Handle process) {
  // It leads no group in its first moments.
  kill(process, SIGKILL);
  killpg(process, SIGKILL);
}

void set_paused(Handle worker, bool paused) { killpg(worker, paused ? SIGSTOP : SIGCONT); }

std::filesystem::path own_executable() {
  // The link still works after an upgrade has replaced the file, but it would name the workers "exe".
  const std::filesystem::path link = "/proc/self/exe";
  const std::filesystem::path file = std::filesystem::read_symlink(link);
  return std::filesystem::exists(file) ? file : link;
}

int terminal_columns() {
  constexpr int usual = 80;
  if (isatty(STDERR_FILENO) == 0) return 0;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : usual;
}

std::FILE* become_worker() {
  // Out of the tuner's group, signals from the terminal do not reach it. Ignoring them would not do,
  // as compilers install handlers of their own.
  setsid();
  // A paused worker must wake to find that the tuner is gone.
  prctl(PR_SET_PDEATHSIG, SIGCONT);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  std::FILE* replies = fdopen(dup(STDOUT_FILENO), "w");
  keep_from_children(fileno(replies));
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return replies;
}

void end_worker() {
  if (getsid(0) == getpid()) killpg(getpid(), SIGKILL);
  std::_Exit(EXIT_SUCCESS);
}

Exit exit_of(int native_status) {
  if (!WIFSIGNALED(native_status)) return {fmt::format("status {}", WEXITSTATUS(native_status))};
  const int signal = WTERMSIG(native_status);
  return {fmt::format("signal {} ({})", signal, strsignal(signal)),
          signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP};
}

#endif

}  // namespace clhone::host
