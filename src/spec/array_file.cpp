#include "src/spec/array_file.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include "src/support/fail.hpp"
#include "src/support/files.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::size_t kMaxNpyHeaderBytes = 64 << 10;

std::size_t array_bytes(const ElementType& type, std::span<const std::int64_t> shape) {
  return static_cast<std::size_t>(std::accumulate(shape.begin(), shape.end(), type.bytes, std::multiplies()));
}

/// Removes all that comes before the elements, and returns the dictionary in it.
std::string_view take_npy_header(std::string_view& file) {
  if (!file.starts_with(kNpyMagic) || file.size() < kNpyMagic.size() + 6) fail("it is not a NumPy file");
  const int version = static_cast<unsigned char>(file[kNpyMagic.size()]);
  if (version < 1 || version > 3) fail("it is of NumPy's format {}, and formats 1 to 3 can be read", version);
  file.remove_prefix(kNpyMagic.size() + 2);
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::size_t length = 0;
  for (std::size_t i = length_bytes; i-- > 0;) length = length << 8 | static_cast<unsigned char>(file[i]);
  file.remove_prefix(length_bytes);
  if (length > std::min(file.size(), kMaxNpyHeaderBytes)) fail("its header is cut short, or longer than 64 KiB");
  const std::string_view header = file.substr(0, length);
  file.remove_prefix(length);
  return header;
}

/// From the start of a key's value to the end of the header.
std::string_view npy_entry(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) fail("its header has no {}", key);
  return trimmed(header.substr(colon + 1));
}

std::vector<std::int64_t> npy_shape(std::string_view header) {
  const std::string_view tuple = npy_entry(header, "shape");
  if (!tuple.starts_with('(') || tuple.find(')') == std::string_view::npos) fail("its shape is malformed");
  std::vector<std::int64_t> shape;
  for (const std::string_view part : split(tuple.substr(1, tuple.find(')') - 1), ',')) {
    if (trimmed(part).empty()) continue;
    const auto extent = parse_integer(trimmed(part));
    if (!extent || *extent < 0) fail("its shape is malformed");
    shape.push_back(*extent);
  }
  return shape;
}

/// Returns how many of the type's parts each of the file's elements holds.
int require_npy_type(std::string_view header, const ElementType& type) {
  const std::string_view quoted = npy_entry(header, "descr");
  const std::size_t end = quoted.find_first_of("'\"", 1);
  if (quoted.starts_with('[') || end == std::string_view::npos || end < 3) fail("it does not hold plain numbers");
  const std::string_view found = quoted.substr(1, end - 1);
  // NumPy has no bfloat16, so its bits are kept as integers.
  const char kind = type.name == "bf16" || !type.is_signed ? 'u' : type.is_integer() ? 'i' : 'f';
  const std::string wanted = fmt::format("{}{}", kind, type.part_bytes());
  const bool is_complex = kind == 'f' && found.substr(1) == fmt::format("c{}", 2 * type.part_bytes());
  const bool is_flags = type.part_bytes() == 1 && found == "|b1";
  if ((found.substr(1) != wanted && !is_complex && !is_flags) || (found[0] == '>' && type.part_bytes() > 1)) {
    fail("it holds '{}', but a buffer of {} needs '<{}'; save it with .astype('<{}')", found, type.name, wanted,
         wanted);
  }
  return is_complex ? 2 : 1;
}

}  // namespace

std::string_view npy_elements(std::string_view file, const ElementType& type, std::span<const std::int64_t> shape) {
  const std::string_view header = take_npy_header(file);
  auto bytes = static_cast<double>(require_npy_type(header, type) * type.part_bytes());
  const std::vector<std::int64_t> found = npy_shape(header);
  for (const std::int64_t extent : found) bytes *= static_cast<double>(extent);
  const std::size_t wanted = array_bytes(type, shape);
  const bool is_comparable = found.size() == shape.size() && type.parts == 1;
  if (bytes != static_cast<double>(wanted) || (is_comparable && !std::ranges::equal(found, shape))) {
    fail("its shape is ({}), but the buffer's is ({}) of {}", fmt::join(found, ", "), fmt::join(shape, ", "),
         type.name);
  }
  if (npy_entry(header, "fortran_order").starts_with("True") &&
      std::ranges::count_if(found, [](std::int64_t extent) { return extent > 1; }) > 1) {
    fail("it is in Fortran order; save it through numpy.ascontiguousarray");
  }
  if (file.size() != wanted) fail("it has {} bytes of elements, but its header promises {}", file.size(), wanted);
  return file;
}

std::string read_array_file(const std::filesystem::path& file, const ElementType& type,
                            std::span<const std::int64_t> shape) {
  const std::size_t wanted = array_bytes(type, shape);
  // With room for a wider type, so that the message can name that as the cause.
  std::string content = read_file(file, 8 * wanted + 2 * kMaxNpyHeaderBytes);
  try {
    if (lower_case(text_of(file.extension())) == ".npy") {
      content.erase(0, content.size() - npy_elements(content, type, shape).size());
    } else if (content.size() != wanted) {
      fail("it has {} bytes, but a buffer of ({}) of {} takes {}", content.size(), fmt::join(shape, ", "), type.name,
           wanted);
    }
  } catch (const Error& error) {
    fail("{}: {}", text_of(file), error.what());
  }
  return content;
}

}  // namespace clhone
