#include "src/spec/element_type.hpp"

#include <CL/cl_half.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "src/support/fail.hpp"

namespace clhone {
namespace {

template <typename Stored>
Stored plain_from(double value) {
  return static_cast<Stored>(value);
}
template <typename Stored>
double plain_to(Stored stored) {
  return stored;
}

std::int32_t wrapped_from(double value) {
  return static_cast<std::int32_t>(static_cast<std::int64_t>(std::fmod(value, 0x1p32)));
}

// Both go by way of f32, as the kernels' sums do.
cl_half half_from(double value) { return cl_half_from_float(static_cast<float>(value), CL_HALF_RTE); }
double half_to(cl_half bits) { return cl_half_to_float(bits); }

std::uint16_t bfloat_from(double value) {
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return static_cast<std::uint16_t>((std::isnan(value) ? bits | 0x400000 : bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}
double bfloat_to(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

template <typename Stored, Stored (*kFrom)(double) = plain_from<Stored>, double (*kTo)(Stored) = plain_to<Stored>>
constexpr ElementType stored_as(std::string_view name, std::int64_t parts, double rounding, std::uint64_t poison) {
  const auto encode = [](double value, std::byte* target) {
    const Stored stored = kFrom(value);
    std::memcpy(target, &stored, sizeof stored);
  };
  const auto decode = [](const std::byte* source) {
    Stored stored{};
    std::memcpy(&stored, source, sizeof stored);
    return kTo(stored);
  };
  return {name, parts * std::int64_t{sizeof(Stored)}, parts, rounding, poison, encode, decode};
}

constexpr std::array kElementTypes{stored_as<float>("f32", 1, 0x1p-24, 0x7FA5A5A5),
                                   stored_as<double>("f64", 1, 0x1p-53, 0x7FF5A5A5A5A5A5A5),
                                   stored_as<cl_half, half_from, half_to>("f16", 1, 0x1p-24, 0x7D5A),
                                   stored_as<std::uint16_t, bfloat_from, bfloat_to>("bf16", 1, 0x1p-24, 0x7FA5),
                                   stored_as<std::int32_t, wrapped_from>("i32", 1, 0, 0x7FA5A5A5),
                                   stored_as<float>("c32", 2, 0x1p-24, 0x7FA5A5A5),
                                   stored_as<double>("c64", 2, 0x1p-53, 0x7FF5A5A5A5A5A5A5)};

}  // namespace

void ElementType::write(std::complex<double> value, std::byte* target) const {
  encode(value.real(), target);
  if (parts == 2) encode(value.imag(), target + part_bytes());
}

std::complex<double> ElementType::read(const std::byte* source) const {
  return {decode(source), parts == 2 ? decode(source + part_bytes()) : 0};
}

std::span<const ElementType> element_types() { return kElementTypes; }

const ElementType& element_type(std::string_view name) {
  for (const ElementType& type : kElementTypes) {
    if (type.name == name) return type;
  }
  fail("'{}' is not an element type", name);
}

}  // namespace clhone
