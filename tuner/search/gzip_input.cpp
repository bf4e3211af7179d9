#include "tuner/search/gzip_input.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

#include "clhone/error.hpp"

namespace clhone::search {

GzipInput::GzipInput(const std::filesystem::path& path) : file_{gzopen(path.string().c_str(), "rb"), gzclose} {
  if (!file_) throw Error{std::generic_category().message(errno)};
  buffer_.resize(std::size_t{1} << 16);
}

GzipInput::int_type GzipInput::underflow() {
  const int count = gzread(file_.get(), buffer_.data(), static_cast<unsigned>(buffer_.size()));
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw Error{std::generic_category().message(errno)};
  if (status == Z_BUF_ERROR) throw Error{"its gzip data is cut short; copy the file again"};
  if (status != Z_OK) throw Error{"its gzip data is damaged; copy the file again"};
  if (count == 0) {
    if (bytes_read_ == 0) throw Error{"it is empty"};
    return traits_type::eof();
  }

  bytes_read_ += static_cast<std::uint64_t>(count);
  if (bytes_read_ > max_gibibytes << 30) throw Error{fmt::format("it holds more than {} GiB of text", max_gibibytes)};
  if (bytes_read_ - record_start_ > max_mebibytes_per_record << 20) {
    throw Error{fmt::format("one result, or the text around the results, exceeds {} MiB", max_mebibytes_per_record)};
  }
  setg(buffer_.data(), buffer_.data(), buffer_.data() + count);
  return traits_type::to_int_type(buffer_.front());
}

}  // namespace clhone::search
