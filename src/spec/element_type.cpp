#include "src/spec/element_type.hpp"

#include <array>
#include <cstring>
#include <limits>

#include "src/support/fail.hpp"

namespace clhone {
namespace {

template <typename Number>
constexpr ElementType native_type(std::string_view name, std::uint64_t poison) {
  return {.name = name,
          .bytes = sizeof(Number),
          .rounding = std::numeric_limits<Number>::epsilon() / 2,
          .poison = poison,
          .encode =
              [](double value, std::byte* target) {
                const auto number = static_cast<Number>(value);
                std::memcpy(target, &number, sizeof number);
              },
          .decode =
              [](const std::byte* source) {
                Number number{};
                std::memcpy(&number, source, sizeof number);
                return static_cast<double>(number);
              }};
}

constexpr std::array kElementTypes{native_type<float>("f32", 0x7FA5A5A5)};

}  // namespace

const ElementType& element_type(std::string_view name) {
  for (const ElementType& type : kElementTypes) {
    if (type.name == name) return type;
  }
  fail("'{}' is not an element type", name);
}

}  // namespace clhone
