#include "src/cblas/host_routines.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <span>

#include "src/support/log.hpp"
#include "src/support/os.hpp"

namespace clhone::cblas {
namespace {

/// Null also for this library's own, where it is installed under a BLAS's name. The routine's library is held for
/// good, since the program may close it.
void* foreign_routine(void* library, const char* symbol) {
  void* routine = library != nullptr ? dlsym(library, symbol) : nullptr;
  Dl_info found{};
  Dl_info own{};
  if (dladdr(routine, &found) == 0) return nullptr;
  dladdr(reinterpret_cast<void*>(&foreign_routine), &own);
  if (found.dli_fbase == own.dli_fbase) return nullptr;
  dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return routine;
}

void* named_host_blas() {
  const auto name = os::environment("CLHONE_HOST_BLAS");
  void* library = name ? os::load_library(*name) : nullptr;
  if (name && library == nullptr) log::warning(fmt::format("going on without CLHONE_HOST_BLAS: {}", dlerror()));
  return library;
}

struct Segment {
  std::uintptr_t from;
  std::uintptr_t to;
  const char* library = nullptr;
};

/// Just the address, where it lies in no library.
Segment segment_at(std::uintptr_t address) {
  Segment segment{address, address + 1};
  const auto widen = [](dl_phdr_info* library, std::size_t, void* data) {
    Segment& sought = *static_cast<Segment*>(data);
    for (const auto& header : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      const std::uintptr_t from = library->dlpi_addr + header.p_vaddr;
      if (header.p_type != PT_LOAD || sought.from - from >= header.p_memsz) continue;
      sought = {from, from + header.p_memsz, library->dlpi_name};
      return 1;
    }
    return 0;
  };
  dl_iterate_phdr(widen, &segment);
  return segment;
}

void* find_routine(const char* symbol, const char* calling_library, bool may_load) {
  static void* const named = named_host_blas();
  for (void* library : {named, RTLD_NEXT}) {
    if (void* routine = foreign_routine(library, symbol)) return routine;
  }
  // A plug-in's BLAS is not next in line, but among the plug-in's own dependencies.
  if (void* caller = dlopen(calling_library, RTLD_LAZY | RTLD_NOLOAD)) {
    void* routine = foreign_routine(caller, symbol);
    dlclose(caller);
    if (routine != nullptr) return routine;
  }
  for (const int loading : {RTLD_NOLOAD, may_load ? 0 : RTLD_NOLOAD}) {
    for (const std::string& name : os::blas_names()) {
      if (void* routine = foreign_routine(dlopen(name.c_str(), RTLD_NOW | loading), symbol)) return routine;
    }
  }
  return nullptr;
}

/// op(X) of a matrix, or a vector as one column.
template <typename Number>
struct Strided {
  Strided(const void* data, const Matrix& matrix, Layout layout, Transpose transpose)
      : first(static_cast<Number*>(const_cast<void*>(data))),
        row_step(matrix.leading_dimension.value_or(0)),
        conjugated(transpose == Transpose::conjugate) {
    if ((layout == Layout::row_major) != (transpose == Transpose::no)) std::swap(row_step, column_step);
  }
  Strided(const void* data, const Vector& vector, std::int64_t length)
      : first(static_cast<Number*>(const_cast<void*>(data)) +
              std::max<std::int64_t>((1 - length) * vector.increment, 0)),
        row_step(vector.increment) {}

  Number& at(std::int64_t row, std::int64_t column) const { return first[row * row_step + column * column_step]; }
  Scalar operator()(std::int64_t row, std::int64_t column) const {
    const Scalar value(at(row, column));
    return conjugated ? std::conj(value) : value;
  }

  Number* first;
  std::int64_t row_step;
  std::int64_t column_step = 1;
  bool conjugated = false;
};

template <typename Number>
void plain_loops(const Gemm& call, const Strided<Number>& a, const Strided<Number>& b, const Strided<Number>& c) {
  const auto times = [](Scalar x, Scalar y) { return std::is_floating_point_v<Number> ? x.real() * y.real() : x * y; };
  const std::int64_t terms = call.alpha != 0.0 ? call.k : 0;
  for (std::int64_t row = 0; row < call.m; ++row) {
    for (std::int64_t column = 0; column < call.n; ++column) {
      Scalar sum = 0;
      for (std::int64_t term = 0; term < terms; ++term) sum += times(a(row, term), b(term, column));
      if (terms > 0) sum = times(call.alpha, sum);
      if (call.beta != 0.0) sum += call.beta == 1.0 ? c(row, column) : times(call.beta, c(row, column));
      if constexpr (std::is_floating_point_v<Number>) {
        c.at(row, column) = static_cast<Number>(sum.real());
      } else {
        c.at(row, column) = Number(sum);
      }
    }
  }
}

/// Calls `visit` with a number of the type.
template <typename Visit>
void with_number_of(Type type, const Visit& visit) {
  if (type == Type::f32) visit(float{});
  if (type == Type::f64) visit(double{});
  if (type == Type::c32) visit(std::complex<float>{});
  if (type == Type::c64) visit(std::complex<double>{});
}

}  // namespace

void* HostRoutine::bind(const CallSite& site, bool may_load) {
  const Segment segment = segment_at(reinterpret_cast<std::uintptr_t>(site.caller));
  auto* binding = new Binding{segment.from, segment.to, find_routine(site.symbol, segment.library, may_load), latest_};
  while (!latest_.compare_exchange_weak(binding->earlier, binding)) {
  }
  return binding->routine;
}

void multiply_plainly(const Gemm& call, const void* a, const void* b, void* c) {
  with_number_of(call.type, [&]<typename Number>(Number) {
    plain_loops<Number>(call, {a, call.a, call.layout, call.transpose_a}, {b, call.b, call.layout, call.transpose_b},
                        {c, call.c, call.layout, Transpose::no});
  });
}

void multiply_plainly(const Gemv& call, const void* a, const void* x, void* y) {
  const std::int64_t rows = call.transpose == Transpose::no ? call.m : call.n;
  const std::int64_t terms = call.transpose == Transpose::no ? call.n : call.m;
  if (terms == 0) return;
  with_number_of(call.type, [&]<typename Number>(Number) {
    plain_loops<Number>({.m = rows, .n = 1, .k = terms, .alpha = call.alpha, .beta = call.beta},
                        {a, call.a, call.layout, call.transpose}, {x, call.x, terms}, {y, call.y, rows});
  });
}

}  // namespace clhone::cblas
