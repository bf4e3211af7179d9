#include "tests/support/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <thread>

#include "tests/support/paths.hpp"

namespace clhone::test {
namespace {

// Read at start-up, as some ICD loaders cut it short in place.
const char* const kListedDrivers = std::getenv("OCL_ICD_FILENAMES");
const std::string kStartingDrivers = kListedDrivers != nullptr ? kListedDrivers : "";

std::vector<std::string> assignments_with(Environment changes) {
  const char* const drivers = std::getenv("OCL_ICD_FILENAMES");
  if (drivers != nullptr && kStartingDrivers.starts_with(std::string(drivers) + ':'))
    changes.emplace("OCL_ICD_FILENAMES", kStartingDrivers);
  std::vector<std::string> assignments;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) assignments.push_back(text);
  }
  for (const auto& [name, value] : changes) {
    if (value) assignments.push_back(name + '=' + *value);
  }
  return assignments;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

/// Leaves the file's position, which the child shares, where it is.
std::string written_to(std::FILE* file) {
  std::string text;
  std::array<char, 4096> piece{};
  for (ssize_t size = 0; (size = pread(fileno(file), piece.data(), piece.size(), std::ssize(text))) > 0;) {
    text.append(piece.data(), static_cast<std::size_t>(size));
  }
  return text;
}

/// Leaves the child unreaped, so that its id cannot pass to another process while signals may still be sent to it.
siginfo_t ending_of(pid_t id, int flags) {
  siginfo_t ending{};
  while (waitid(P_PID, static_cast<id_t>(id), &ending, WEXITED | WNOWAIT | flags) != 0 && errno == EINTR) continue;
  return ending;
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "status " << outcome.status << "\nstdout:\n" << outcome.out << "\nstderr:\n" << outcome.err;
}

Process::Process(const std::filesystem::path& program, const Arguments& arguments, const Environment& environment) {
  Arguments words{program};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<std::string> assignments = assignments_with(environment);
  const std::vector<char*> argv = pointers_to(words);
  const std::vector<char*> envp = pointers_to(assignments);

  if (!out_ || !err_ || (id_ = fork()) < 0) throw std::system_error(errno, std::generic_category(), program);
  if (id_ == 0) {
    setpgid(0, 0);
    // It must not outlive a test that is killed, nor ignore what a shell's background jobs ignore.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const int number : {SIGINT, SIGQUIT, SIGHUP, SIGPIPE}) std::signal(number, SIG_DFL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(fileno(out_.get()), STDOUT_FILENO);
    dup2(fileno(err_.get()), STDERR_FILENO);
    execvpe(argv[0], argv.data(), envp.data());
    _exit(127);
  }
  setpgid(id_, id_);
}

Process::~Process() {
  signal_group(SIGKILL);
  waitpid(id_, nullptr, 0);
}

bool Process::is_running() const { return ending_of(id_, WNOHANG).si_pid == 0; }
void Process::signal(int number) const { kill(id_, number); }
void Process::signal_group(int number) const { killpg(id_, number); }
std::string Process::out() const { return written_to(out_.get()); }
std::string Process::err() const { return written_to(err_.get()); }

Outcome Process::wait() const {
  const siginfo_t ending = ending_of(id_, 0);
  return {ending.si_code == CLD_EXITED ? ending.si_status : 128 + ending.si_status, out(), err()};
}

Outcome run(const std::filesystem::path& program, const Arguments& arguments, const Environment& environment) {
  return Process(program, arguments, environment).wait();
}

Outcome run_clhone(const Arguments& arguments, const Environment& environment) {
  return run(clhone_path(), arguments, environment);
}

bool eventually(const std::function<bool()>& condition, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace clhone::test
