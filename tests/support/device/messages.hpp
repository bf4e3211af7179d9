#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

#include "clhone/error.hpp"
#include "src/support/text.hpp"

namespace clhone::test {

/// The message of the Error that the action throws.
inline std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

/// The lines that clhone logs during the action.
inline std::vector<std::string> warnings_of(const std::function<void()>& action) {
  testing::internal::CaptureStderr();
  EXPECT_NO_THROW(action());
  const std::string captured = testing::internal::GetCapturedStderr();
  std::vector<std::string> lines;
  for (const std::string_view line : split(captured, '\n')) {
    if (line.starts_with("clhone: ")) lines.emplace_back(line);
  }
  return lines;
}

/// Matches text that holds every one of the parts.
template <typename... Parts>
auto Mentions(const Parts&... parts) {
  return testing::AllOf(testing::HasSubstr(parts)...);
}

}  // namespace clhone::test
