// Multiplies two square matrices with the best config that clhone knows for this device.
//
//     clhone_example [SIZE [DATABASE]]
//
// DATABASE is a tuning database that ships with the application, as `clhone db export` writes it.
// Run it again after `clhone tune gemm:512x512x512`: it picks up the result without being rebuilt.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <algorithm>
#include <chrono>
#include <clhone/clhone.hpp>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

cl::Device first_gpu_or_other_device() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl_device_type type : {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
    for (const cl::Platform& platform : platforms) {
      cl_device_id device = nullptr;
      if (clGetDeviceIDs(platform(), type, 1, &device, nullptr) == CL_SUCCESS) return cl::Device(device);
    }
  }
  throw std::runtime_error("there is no OpenCL device");
}

/// Small whole numbers, so that sums of their products are exact.
std::vector<float> random_values(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<float> values(count);
  std::ranges::generate(values, [&] { return static_cast<float>(random() % 9) - 4; });
  return values;
}

std::vector<double> times_vector(const std::vector<float>& matrix, const std::vector<double>& vector) {
  std::vector<double> result(vector.size());
  for (std::size_t row = 0; row < result.size(); ++row) {
    result[row] = std::inner_product(vector.begin(), vector.end(), &matrix[row * vector.size()], 0.0);
  }
  return result;
}

/// Checks C = A B cheaply, as C x = A (B x).
bool is_product(const std::vector<float>& c, const std::vector<float>& a, const std::vector<float>& b, int size) {
  std::vector<double> x(size);
  std::iota(x.begin(), x.end(), 1);
  return times_vector(c, x) == times_vector(a, times_vector(b, x));
}

void print(const clhone::Choice& choice) {
  constexpr const char* match_names[] = {"exact", "shape", "device", "default"};
  std::cout << "config: " << choice.variant;
  for (const auto& [name, value] : choice.parameters) std::cout << ' ' << name << '=' << value;
  std::cout << "\nmatch:  " << match_names[static_cast<int>(choice.match)] << '\n';
}

void multiply(int size, const clhone::Options& options) {
  // The OpenCL objects are the application's own.
  const cl::Device device = first_gpu_or_other_device();
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);
  std::vector<float> a = random_values(static_cast<std::size_t>(size) * size, 1);
  std::vector<float> b = random_values(a.size(), 2);
  std::vector<float> c(a.size());
  const cl::Buffer device_a(queue, a.begin(), a.end(), true);
  const cl::Buffer device_b(queue, b.begin(), b.end(), true);
  const cl::Buffer device_c(queue, c.begin(), c.end(), false);

  // The first call looks up a config and builds it. Later calls only enqueue.
  clhone::Runtime runtime(context(), device(), options);
  const clhone::Gemm gemm{.m = size, .n = size, .k = size, .a = {device_a()}, .b = {device_b()}, .c = {device_c()}};
  runtime.gemm(queue(), gemm);
  cl::copy(queue, device_c, c.begin(), c.end());
  if (!is_product(c, a, b, size)) throw std::runtime_error("the product is wrong");

  constexpr int calls = 10;
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) runtime.gemm(queue(), gemm);
  queue.finish();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  const std::string side = std::to_string(size);
  std::cout << "device: " << device.getInfo<CL_DEVICE_NAME>() << '\n';
  print(runtime.lookup("gemm:" + side + 'x' + side + 'x' + side));
  std::cout << "speed:  " << 2e-9 * size * size * size * calls / elapsed.count() << " GFLOP/s\nresult: correct\n";
}

}  // namespace

int main(int count, char** arguments) try {
  const int size = count > 1 ? std::atoi(arguments[1]) : 512;
  if (size < 1 || count > 3) throw std::invalid_argument("usage: clhone_example [SIZE [DATABASE]]");
  clhone::Options options;
  if (count > 2) options.application_databases = {arguments[2]};
  multiply(size, options);
  return 0;
} catch (const cl::Error& error) {
  std::cerr << error.what() << " failed with status " << error.err() << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
