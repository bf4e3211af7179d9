#pragma once

#include <zlib.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <streambuf>
#include <vector>

namespace clhone::search {

/// The bytes of a file, unpacked if it is gzipped. Throws `Error`, without the file's name, when it cannot be read or
/// passes a limit.
class GzipInput : public std::streambuf {
 public:
  static constexpr std::uint64_t max_gibibytes = 4;
  static constexpr std::uint64_t max_mebibytes_per_record = 16;

  explicit GzipInput(const std::filesystem::path& path);

  /// Declares that the reader has let go of what it read so far. Limiting the bytes between calls bounds its memory.
  void end_record() { record_start_ = bytes_read_; }

 private:
  int_type underflow() override;

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::vector<char> buffer_;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t record_start_ = 0;
};

}  // namespace clhone::search
