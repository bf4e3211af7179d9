#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <string>

namespace clhone {

/// Counts the calls of one problem that has no exact match, in a workload file that many processes may share.
///
/// It appends "COUNT PROBLEM" at the 1st, 2nd, 4th, 8th... call, and the remainder when it is destroyed. The lines of
/// a problem therefore sum to its calls, and to over half of them where the process ends abruptly.
class MissRecord {
 public:
  MissRecord(std::filesystem::path file, std::string problem) : file_(std::move(file)), problem_(std::move(problem)) {}
  MissRecord(const MissRecord&) = delete;
  MissRecord& operator=(const MissRecord&) = delete;
  ~MissRecord();

  /// False where the file could not be written.
  [[nodiscard]] bool count_call();

 private:
  bool append(std::uint64_t calls) const;

  std::filesystem::path file_;
  std::string problem_;
  std::atomic<std::uint64_t> calls_ = 0;
};

}  // namespace clhone
