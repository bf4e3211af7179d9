// What the GEMM variants share. Matrices are row-major; TRANSPOSE_A and TRANSPOSE_B are 0 or 1.
#include "../common/basics.cl"

// The `arguments` of operation.toml. A sum over k may come in pieces: one that `resumes` starts from the sums that
// the one before left in scratch, and only one that `finishes` writes C.
#define GEMM_ARGUMENTS                                                                       \
  long m, long n, long k, long batch, real alpha, real beta,                                 \
      global const real *restrict a, long a_offset, long lda, long stride_a,                 \
      global const real *restrict b, long b_offset, long ldb, long stride_b,                 \
      global real *restrict c, long c_offset, long ldc, long stride_c, long resumes, long finishes

#define SEEK_MATRICES(index) \
  (a += a_offset + (index)*stride_a, b += b_offset + (index)*stride_b, c += c_offset + (index)*stride_c)

#define A_INDEX(row, depth) (TRANSPOSE_A ? (depth)*lda + (row) : (row)*lda + (depth))
#define B_INDEX(depth, column) (TRANSPOSE_B ? (column)*ldb + (depth) : (depth)*ldb + (column))

// Sets an element of C, or a vector of them, to alpha * sum + beta * itself. It is not read when beta is 0.
#define UPDATE(type, target, sum) \
  ((target) = beta == 0 ? alpha * (sum) : MULTIPLY_ADD((type)alpha, (sum), beta * (target)))
