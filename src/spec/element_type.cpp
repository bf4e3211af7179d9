#include "src/spec/element_type.hpp"

#include <CL/cl_half.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <type_traits>

#include "src/expression/suggestion.hpp"
#include "src/support/fail.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

template <typename Stored>
Stored plain_from(double value) {
  return static_cast<Stored>(value);
}
template <typename Stored>
double plain_to(Stored stored) {
  return static_cast<double>(stored);
}

template <typename Stored>
Stored wrapped_from(double value) {
  return static_cast<Stored>(static_cast<std::int64_t>(std::fmod(value, 0x1p63)));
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
constexpr ElementType stored_as(std::string_view name, std::int64_t parts, double rounding, std::uint64_t poison,
                                double tolerance) {
  const auto encode = [](double value, std::byte* target) {
    const Stored stored = kFrom(value);
    std::memcpy(target, &stored, sizeof stored);
  };
  const auto decode = [](const std::byte* source) {
    Stored stored{};
    std::memcpy(&stored, source, sizeof stored);
    return kTo(stored);
  };
  return {name,   parts * std::int64_t{sizeof(Stored)},      parts,    rounding, poison, encode,
          decode, rounding != 0 || std::is_signed_v<Stored>, tolerance};
}

template <typename Stored>
constexpr ElementType integer_as(std::string_view name) {
  constexpr std::uint64_t poison = 0x7FA5A5A5A5A5A5A5;
  return stored_as<Stored, wrapped_from<Stored>>(name, 1, 0, poison >> (64 - 8 * sizeof(Stored)), 0);
}

constexpr std::array kElementTypes{stored_as<float>("f32", 1, 0x1p-24, 0x7FA5A5A5, 1e-4),
                                   stored_as<double>("f64", 1, 0x1p-53, 0x7FF5A5A5A5A5A5A5, 1e-10),
                                   stored_as<cl_half, half_from, half_to>("f16", 1, 0x1p-24, 0x7D5A, 4e-3),
                                   stored_as<std::uint16_t, bfloat_from, bfloat_to>("bf16", 1, 0x1p-24, 0x7FA5, 3e-2),
                                   integer_as<std::int32_t>("i32"),
                                   stored_as<float>("c32", 2, 0x1p-24, 0x7FA5A5A5, 1e-4),
                                   stored_as<double>("c64", 2, 0x1p-53, 0x7FF5A5A5A5A5A5A5, 1e-10)};

constexpr ElementType renamed(ElementType type, std::string_view name) {
  type.name = name;
  return type;
}

constexpr std::array kTypesOfC{
    integer_as<std::int8_t>("char"),     integer_as<std::uint8_t>("uchar"),  integer_as<std::int16_t>("short"),
    integer_as<std::uint16_t>("ushort"), integer_as<std::int32_t>("int"),    integer_as<std::uint32_t>("uint"),
    integer_as<std::int64_t>("long"),    integer_as<std::uint64_t>("ulong"), renamed(kElementTypes[2], "half"),
    renamed(kElementTypes[0], "float"),  renamed(kElementTypes[1], "double")};

using TypesByName = std::map<std::string, ElementType, std::less<>>;

TypesByName with_vectors() {
  TypesByName types;
  for (const ElementType& scalar : kTypesOfC) {
    for (const int lanes : {1, 2, 4, 8, 16}) {
      auto& [name, type] =
          *types.emplace(std::string(scalar.name) + (lanes > 1 ? fmt::to_string(lanes) : ""), scalar).first;
      type.name = name;
      type.parts = lanes;
      type.bytes *= lanes;
    }
  }
  return types;
}

}  // namespace

void ElementType::write(std::complex<double> value, std::byte* target) const {
  encode(value.real(), target);
  if (parts == 2) encode(value.imag(), target + part_bytes());
}

std::complex<double> ElementType::read(const std::byte* source) const {
  return {decode(source), parts == 2 ? decode(source + part_bytes()) : 0};
}

void ElementType::store_part(const Value& value, std::byte* target) const {
  if (!is_integer()) return encode(value.as_float(), target);
  const double number = value.as_float();
  const auto bits = static_cast<int>(8 * part_bytes() - (is_signed ? 1 : 0));
  const auto refuse = [&] { fail("the type {} cannot hold {}", name, value.str()); };
  if (value.is_float() && !(number == std::trunc(number) && std::abs(number) < 0x1p63)) refuse();
  const std::int64_t whole = value.is_float() ? static_cast<std::int64_t>(number) : value.as_int();
  if (const std::int64_t beyond = whole >> std::min(bits, 63); beyond != 0 && !(is_signed && beyond == -1)) refuse();
  if (part_bytes() < 8) return encode(number, target);
  std::memcpy(target, &whole, sizeof whole);
}

void ElementType::store(const Value& value, std::byte* target) const {
  if (value.is_list() && std::ssize(value.as_list()) != parts) fail("the type {} cannot hold {}", name, value.str());
  const bool is_complex = name == "c32" || name == "c64";
  if (is_complex && !value.is_list()) return write(value.as_float(), target);
  for (std::int64_t part = 0; part < parts; ++part) {
    store_part(value.is_list() ? value.as_list()[static_cast<std::size_t>(part)] : value, target + part * part_bytes());
  }
}

std::span<const ElementType> element_types() { return kElementTypes; }

const ElementType* find_element_type(std::string_view name) {
  for (const ElementType& type : kElementTypes) {
    if (type.name == name) return &type;
  }
  static const TypesByName types_of_c = with_vectors();
  const auto found = types_of_c.find(name);
  return found != types_of_c.end() ? &found->second : nullptr;
}

const ElementType& element_type(std::string_view name) {
  if (const ElementType* type = find_element_type(name)) return *type;
  std::vector<std::string> names;
  names.reserve(kTypesOfC.size());
  for (const ElementType& type : kTypesOfC) names.emplace_back(type.name);
  fail("'{}' is not an element type: those are {}, and vectors of 2, 4, 8 or 16{}", name, fmt::join(names, ", "),
       did_you_mean(lower_case(name), names));
}

}  // namespace clhone
