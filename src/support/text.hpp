#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// None of these depends on the locale.
namespace clhone {

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::optional<std::int64_t> parse_integer(std::string_view text);
/// Whether it is a name in C.
bool is_identifier(std::string_view text);
/// In quotes, on one line.
std::string toml_string(std::string_view text);

/// Seconds from "250us", "100ms", "0.5s", "5m" or "1h"; a bare number is seconds. Errors name `what`.
double parse_duration(std::string_view text, std::string_view what);
std::string format_duration(double seconds);
std::string format_bytes(double bytes);

/// 32 hexadecimal digits.
std::string hash_of(std::string_view bytes);

}  // namespace clhone
