// The plain product: each work-item computes one element of C, and a group a run of them along a row.
#include "gemm.cl"

kernel void gemm_reference(GEMM_ARGUMENTS, global number* restrict carried) {
  UNBUNDLE
  const long runs = CEIL_DIV(n, GROUP_SIZE);
  const long group = get_group_id(0);
  const long column = group % runs * GROUP_SIZE + get_local_id(0);
  const long row = group / runs % m;
  const long index = group / runs / m;
  if (column >= n || IS_RELIEVED) return;
  a = MATRIX(a, index);
  b = MATRIX(b, index);

  number sum = resumes ? carried[get_global_id(0)] : 0;
  for (long depth = 0; depth < k; depth++) {
    sum = multiply_add(factor(a[A_INDEX(row, depth)], CONJUGATE_A), factor(b[B_INDEX(depth, column)], CONJUGATE_B), sum);
  }
  if (finishes) {
    const Output out = OUTPUT(index, 0);
    put(out, row, column, sum);
  } else {
    carried[get_global_id(0)] = sum;
  }
}
