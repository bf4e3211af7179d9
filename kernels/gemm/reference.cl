// The plain product: each work-item computes one element of C, and a group a run of them along a row.
#include "gemm.cl"

kernel void gemm_reference(GEMM_ARGUMENTS, global real* restrict carried) {
  const long runs = CEIL_DIV(n, GROUP_SIZE);
  const long group = get_group_id(0);
  const long column = group % runs * GROUP_SIZE + get_local_id(0);
  const long row = group / runs % m;
  if (column >= n) return;
  SEEK_MATRICES(group / runs / m);

  real sum = resumes ? carried[get_global_id(0)] : 0;
  for (long depth = 0; depth < k; depth++) sum = MULTIPLY_ADD(a[A_INDEX(row, depth)], b[B_INDEX(depth, column)], sum);
  if (finishes) {
    UPDATE(real, c[row * ldc + column], sum);
  } else {
    carried[get_global_id(0)] = sum;
  }
}
