#include "tuner/measure/host_blas.hpp"

#include <algorithm>
#include <complex>
#include <limits>
#include <thread>

#include "src/support/fail.hpp"
#include "src/support/files.hpp"
#include "src/support/os.hpp"

namespace clhone {
namespace {

enum CblasFlag : int { kRowMajor = 101, kColumnMajor = 102, kAsItIs = 111, kTransposed = 112, kAdjoint = 113 };
enum GemmSize : std::size_t { kSizeM, kSizeN, kSizeK, kSizeBatch };

int blas_int(std::int64_t value) {
  if (std::abs(value) > std::numeric_limits<int>::max()) fail("the host's BLAS takes no stride as large as {}", value);
  return static_cast<int>(value);
}

std::int64_t stride_along(const View& view, GemmSize size) {
  return std::ranges::find(view.axes, size, &View::Axis::size)->stride;
}

/// For a row-major call, in which `columns` runs along the rows of a matrix that is not transposed.
CblasFlag transpose_flag(const View& view, GemmSize columns) {
  if (view.axes.front().size != columns) return view.conjugated ? kAdjoint : kTransposed;
  if (view.conjugated) fail("the host's BLAS cannot conjugate {} without transposing it", view.name);
  return kAsItIs;
}

/// CBLAS takes a real scalar by value, and a complex one by address.
template <typename Number>
auto blas_scalar(const Number& value) {
  if constexpr (std::is_floating_point_v<Number>) {
    return value;
  } else {
    return static_cast<const void*>(&value);
  }
}

template <typename Number>
HostBlas::Product bind_product(const Instance& instance, const std::function<void*(const char*)>& routine) {
  static constexpr Number one = 1;
  static constexpr Number zero = 0;
  using Scalar = decltype(blas_scalar(one));
  const View& a = instance.views()[0];
  const View& b = instance.views()[1];
  const View& c = instance.views()[2];
  const int m = blas_int(instance.sizes()[kSizeM]);
  const int n = blas_int(instance.sizes()[kSizeN]);
  const int k = blas_int(instance.sizes()[kSizeK]);
  const int lda = blas_int(a.axes[1].stride);
  const int ldc = blas_int(c.axes[1].stride);
  const std::array steps{stride_along(a, kSizeBatch), stride_along(b, kSizeBatch), stride_along(c, kSizeBatch)};
  const auto at = [steps](const HostBlas::Matrices& matrices, std::size_t which, std::int64_t index) {
    return matrices[which] + index * steps[which] * std::int64_t{sizeof(Number)};
  };

  if (n == 1 && !b.conjugated) {
    using Gemv = void (*)(int, int, int, int, Scalar, const void*, int, const void*, int, Scalar, void*, int);
    const auto gemv = reinterpret_cast<Gemv>(routine("gemv"));
    // As the transpose of a k x m matrix, A can be conjugated whichever way it lies.
    const CblasFlag layout = a.axes.front().size == kSizeK ? kColumnMajor : kRowMajor;
    const CblasFlag transpose = a.conjugated ? kAdjoint : kTransposed;
    const int incx = blas_int(stride_along(b, kSizeK));
    return [=](const HostBlas::Matrices& matrices, std::int64_t index) {
      gemv(layout, transpose, k, m, blas_scalar(one), at(matrices, 0, index), lda, at(matrices, 1, index), incx,
           blas_scalar(zero), at(matrices, 2, index), ldc);
    };
  }
  using Gemm = void (*)(int, int, int, int, int, int, Scalar, const void*, int, const void*, int, Scalar, void*, int);
  const auto gemm = reinterpret_cast<Gemm>(routine("gemm"));
  const CblasFlag transpose_a = transpose_flag(a, kSizeK);
  const CblasFlag transpose_b = transpose_flag(b, kSizeN);
  const int ldb = blas_int(b.axes[1].stride);
  return [=](const HostBlas::Matrices& matrices, std::int64_t index) {
    gemm(kRowMajor, transpose_a, transpose_b, m, n, k, blas_scalar(one), at(matrices, 0, index), lda,
         at(matrices, 1, index), ldb, blas_scalar(zero), at(matrices, 2, index), ldc);
  };
}

}  // namespace

HostBlas::HostBlas() : threads_(static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U))) {
  const auto named = os::environment("CLHONE_HOST_BLAS");
  const std::vector<std::string> names = named ? std::vector{*named} : os::blas_names();
  for (const std::string& name : names) {
    library_ = os::load_library(path_from(name));
    name_ = name;
    if (library_ != nullptr) break;
  }
  if (library_ == nullptr) {
    fail("cannot load a BLAS for the host (tried {}); install OpenBLAS, or name a library in CLHONE_HOST_BLAS",
         fmt::join(names, ", "));
  }
  for (const auto& [get, set] : {std::pair("openblas_get_num_threads", "openblas_set_num_threads"),
                                 std::pair("MKL_Get_Max_Threads", "MKL_Set_Num_Threads")}) {
    const auto get_threads = reinterpret_cast<int (*)()>(os::find_symbol(library_, get));
    if (get_threads == nullptr) continue;
    threads_ = get_threads();
    set_threads_ = reinterpret_cast<void (*)(int)>(os::find_symbol(library_, set));
  }
}

void HostBlas::use_threads(int count) const {
  if (set_threads_ != nullptr) set_threads_(count);
}

HostBlas::Product HostBlas::product_for(const Instance& instance) const {
  if (instance.operation().label != "gemm")
    fail("the host's BLAS computes gemm and gemv, but not {}", instance.operation().label);
  const auto routines = [this](char letter) {
    return [this, letter](const char* routine) {
      const std::string symbol = fmt::format("cblas_{}{}", letter, routine);
      void* address = os::find_symbol(library_, symbol);
      if (address == nullptr) fail("{} has no {}; name another BLAS in CLHONE_HOST_BLAS", name_, symbol);
      return address;
    };
  };
  const std::string_view type = instance.output().type->name;
  if (type == "f32") return bind_product<float>(instance, routines('s'));
  if (type == "f64") return bind_product<double>(instance, routines('d'));
  if (type == "c32") return bind_product<std::complex<float>>(instance, routines('c'));
  if (type == "c64") return bind_product<std::complex<double>>(instance, routines('z'));
  fail("the host's BLAS ({}) lacks the type {}; it has f32, f64, c32 and c64", name_, type);
}

}  // namespace clhone
