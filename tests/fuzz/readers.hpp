#pragma once

#include <string_view>

// Each gives any bytes to a reader, and uses the result as clhone would. Any exception but Error is a fault.
namespace clhone::test {

void feed_expression(std::string_view bytes);
/// What follows a zero byte is the kernel's source.
void feed_spec(std::string_view bytes);
void feed_problem(std::string_view bytes);
void feed_t1(std::string_view bytes);
void feed_npy(std::string_view bytes);
/// For `clhone init`.
void feed_kernel(std::string_view bytes);

}  // namespace clhone::test
