#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace clhone::test {

using Arguments = std::vector<std::string>;
/// Changes to this process's environment. Nothing unsets a variable.
using Environment = std::map<std::string, std::optional<std::string>>;

struct Outcome {
  int status = 0;  ///< As a shell reports it: 128 + N after signal N, and 127 for a program that cannot be run.
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// A program running in the background, in a process group of its own, with nothing on its standard input.
/// A name without a slash is sought on the PATH. The whole group is killed at destruction.
class Process {
 public:
  Process(const std::filesystem::path& program, const Arguments& arguments, const Environment& environment = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t id() const { return id_; }
  [[nodiscard]] bool is_running() const;
  void signal(int number) const;
  /// As a terminal does on Ctrl-C.
  void signal_group(int number) const;

  // What it has written so far.
  [[nodiscard]] std::string out() const;
  [[nodiscard]] std::string err() const;

  Outcome wait() const;

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::unique_ptr<std::FILE, Closer> out_{std::tmpfile()};
  std::unique_ptr<std::FILE, Closer> err_{std::tmpfile()};
  pid_t id_ = 0;
};

Outcome run(const std::filesystem::path& program, const Arguments& arguments, const Environment& environment = {});
Outcome run_clhone(const Arguments& arguments, const Environment& environment = {});

/// Polls until the condition holds. False if it still does not after `patience`.
bool eventually(const std::function<bool()>& condition, std::chrono::seconds patience = std::chrono::seconds(60));

}  // namespace clhone::test
