#include "src/host/job.hpp"

#include "src/spec/element_type.hpp"
#include "src/support/fail.hpp"

namespace clhone {
namespace {

/// Turns the descriptions of a call's buffers into its arrays.
class ArrayMaker {
 public:
  ArrayMaker(Type type, Layout layout, const Extents& sizes)
      : element_bytes_(element_types()[static_cast<std::size_t>(type)].bytes), layout_(layout), sizes_(sizes) {}

  /// `rows` and `columns` are those of the matrix after the transpose.
  HostArray matrix(const char* name, const void* data, const Matrix& matrix, Transpose transpose, Along rows,
                   Along columns) const {
    if ((layout_ == Layout::row_major) != (transpose == Transpose::no)) std::swap(rows, columns);
    const std::int64_t leading = matrix.leading_dimension.value_or(sizes_[columns]);
    const std::int64_t stride = matrix.batch_stride.value_or(leading * sizes_[rows]);
    const Along batch = stride == 0 ? kAlongNothing : kAlongBatch;
    return {{start_of(name, data, matrix.buffer, matrix.offset), element_bytes_, sizes_[columns], sizes_[rows],
             sizes_[batch], leading, stride, matrix.batch_offsets},
            {columns, rows, batch},
            name};
  }

  HostArray vector(const char* name, const void* data, const Vector& vector, Along size) const {
    const std::int64_t to_first = std::max<std::int64_t>((1 - sizes_[size]) * vector.increment, 0);
    std::byte* first = start_of(name, data, vector.buffer, vector.offset) + to_first * element_bytes_;
    return {{first, element_bytes_, 1, sizes_[size], 1, vector.increment}, {kAlongNothing, size, kAlongNothing}, name};
  }

 private:
  std::byte* start_of(const char* name, const void* data, cl_mem buffer, std::int64_t offset) const {
    if (data == nullptr) fail("the array {} is null", name);
    if (buffer != nullptr) fail("{} has a buffer, but the call is on host arrays", name);
    if (offset < 0) fail("the offset of {} is {}, but must not be negative", name, offset);
    // Only the output is ever written.
    return static_cast<std::byte*>(const_cast<void*>(data)) + offset * element_bytes_;
  }

  std::int64_t element_bytes_;
  Layout layout_;
  const Extents& sizes_;
};

template <typename Blas>
HostJob job_without_arrays(const Blas& blas, const Extents& sizes) {
  return {.sizes = sizes,
          .reads_output = blas.beta != 0.0,
          .may_cut_sum = blas.type != Type::f16 && blas.type != Type::bf16};
}

Vector vector_of(const Matrix& part) { return {part.buffer, part.leading_dimension.value_or(1), part.offset}; }

}  // namespace

std::array<std::int64_t, 3> HostArray::corner(const Panel& panel) const {
  return {panel.start[axes[0]], panel.start[axes[1]], panel.start[axes[2]]};
}

HostBlock HostArray::part(const Panel& panel) const {
  const auto [element, line, matrix] = corner(panel);
  HostBlock part = whole;
  part.length = panel.extent[axes[0]];
  part.lines = panel.extent[axes[1]];
  part.matrices = panel.extent[axes[2]];
  part.first += (element + line * whole.line_stride) * whole.element_bytes;
  if (whole.places.empty()) {
    part.first += matrix * whole.matrix_stride * whole.element_bytes;
  } else {
    part.places = whole.places.subspan(static_cast<std::size_t>(matrix), static_cast<std::size_t>(part.matrices));
  }
  return part;
}

void HostJob::require_output_apart() const {
  for (const std::optional<HostArray>& input : std::span(arrays).first(kOutput)) {
    if (input && output().whole.overlaps(input->whole)) {
      throw OverlapError(
          fmt::format("the output {} overlaps the input {}; give it memory of its own", output().name, input->name));
    }
  }
}

HostJob job_of(Runtime& runtime, const Gemm& gemm, std::array<const void*, 3> arrays, bool has_terms) {
  HostJob job = job_without_arrays(gemm, {gemm.m, gemm.n, has_terms ? gemm.k : 1, gemm.batch, 1});
  const ArrayMaker make(gemm.type, gemm.layout, job.sizes);
  if (has_terms) {
    job.arrays[0] = make.matrix("a", arrays[0], gemm.a, gemm.transpose_a, kAlongM, kAlongK);
    job.arrays[1] = make.matrix("b", arrays[1], gemm.b, gemm.transpose_b, kAlongK, kAlongN);
  }
  job.arrays[2] = make.matrix("c", arrays[2], gemm.c, Transpose::no, kAlongM, kAlongN);
  job.enqueue = [&runtime, &gemm, has_terms](const PlacedPanel& panel, auto queue, auto wait_for, auto done) {
    Gemm part = gemm;
    part.m = panel.extent[kAlongM];
    part.n = panel.extent[kAlongN];
    part.k = has_terms ? panel.extent[kAlongK] : 0;
    part.batch = panel.extent[kAlongBatch];
    part.a = panel.parts[0];
    part.b = panel.parts[1];
    part.c = panel.parts[2];
    if (panel.continues_sum) part.beta = 1;
    runtime.gemm(queue, part, wait_for, done);
  };
  return job;
}

HostJob job_of(Runtime& runtime, const Gemv& gemv, std::array<const void*, 3> arrays, bool has_terms) {
  const bool plain = gemv.transpose == Transpose::no;
  const std::int64_t terms = plain ? gemv.n : gemv.m;
  HostJob job = job_without_arrays(gemv, {plain ? gemv.m : gemv.n, 1, has_terms ? terms : 1, 1, 1});
  const ArrayMaker make(gemv.type, gemv.layout, job.sizes);
  if (has_terms) {
    job.arrays[0] = make.matrix("a", arrays[0], gemv.a, gemv.transpose, kAlongM, kAlongK);
    job.arrays[1] = make.vector("x", arrays[1], gemv.x, kAlongK);
  }
  job.arrays[2] = make.vector("y", arrays[2], gemv.y, kAlongM);
  job.enqueue = [&runtime, &gemv, plain](const PlacedPanel& panel, auto queue, auto wait_for, auto done) {
    Gemv part = gemv;
    part.m = panel.extent[plain ? kAlongM : kAlongK];
    part.n = panel.extent[plain ? kAlongK : kAlongM];
    part.a = panel.parts[0];
    part.x = vector_of(panel.parts[1]);
    part.y = vector_of(panel.parts[2]);
    if (panel.continues_sum) part.beta = 1;
    runtime.gemv(queue, part, wait_for, done);
  };
  return job;
}

}  // namespace clhone
