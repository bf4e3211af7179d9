#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "tests/support/device/messages.hpp"
#include "tests/support/device/row_sums.hpp"
#include "tests/tuner/toy.hpp"

namespace clhone::test {

inline constexpr const char* kScale = "scale.toml";
inline constexpr const char* kPlainReference = "[reference]\nkernel = 'plain'\nglobal = 'n'\n";

/// Writes scale.toml and scale.cl, for y = factor * x. The kernel behaves as its parameter MODE says, which takes these
/// values; fixture.cpp lists them. `ending` follows the spec's one step.
void write_scale(const Sandbox& sandbox, const std::vector<std::string>& modes,
                 const std::string& ending = kPlainReference);

/// A NumPy file of format 1.
std::string npy_file(const std::string& type, const std::string& shape, const std::string& elements,
                     bool fortran_order = false);

template <typename Element>
std::string raw_file(const std::vector<Element>& elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element)};
}

class OwnKernelTest : public ToyTest {
 protected:
  static Json tune_in_order(const std::string& problem = kScale, int status = 0, const Environment& environment = {}) {
    return tune(in_order() + Arguments{problem}, environment, status);
  }
  /// Of the mode's latest trial.
  [[nodiscard]] std::string message_of(const std::string& mode) const;
};

}  // namespace clhone::test
