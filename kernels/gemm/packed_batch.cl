// Batches of small matrices on a GPU. A group copies several whole pairs into local memory, multiplies, and stores.
//
//     +-------+-------+-------+      In local memory, rows are padded with zeros to whole vectors, and so is k.
//     | A | B | A | B | A | B |      Each pair goes to a team of work-items. An item computes one vector of
//     +-------+-------+-------+      columns for WORK_M rows, which are interleaved with its team's.
//       team    team    team
//
// With FIXED_SIZES, m, n and k are constants, and its digits are theirs: three for each.
#include "gemm.cl"

#if FIXED_SIZES
#define M (FIXED_SIZES / 1000000)
#define N (FIXED_SIZES / 1000 % 1000)
#define K (FIXED_SIZES % 1000)
#define QUOTIENT(a, b) ((uint)(a) / (b))
#else
#define M ((int)m)
#define N ((int)n)
#define K ((int)k)
// Exact for numbers as small as these, and several times quicker than a GPU's integer division.
#define QUOTIENT(a, b) ((int)(((a) + 0.5f) * (1.0f / (b))))
#endif

#define PADDED_K ROUND_UP(K, VECTOR_WIDTH)
#define PADDED_N ROUND_UP(N, VECTOR_WIDTH)
// An odd number of vectors to a row of A keeps a team's rows in different banks.
#define A_PITCH ((PADDED_K / VECTOR_WIDTH | 1) * VECTOR_WIDTH)
#define PAIR_SIZE (M * A_PITCH + PADDED_K * PADDED_N)

// Copies one operand of the group's `count` pairs. In local memory it is `rows` x `columns`, of which `real_rows` x
// `real_columns` exist. Several reads are under way before the first is stored.
#define COPY_IN(x, X, start, pitch, rows, columns, real_rows, real_columns)                                   \
  {                                                                                                           \
    const int run = X##_ALIGNED ? VECTOR_WIDTH : 1;                                                           \
    const int runs_per_line = (TRANSPOSE_##X ? ROUND_UP(rows, run) : (columns)) / run;                        \
    const int lines = TRANSPOSE_##X ? (columns) : (rows);                                                     \
    const int total = count * lines * runs_per_line;                                                          \
    for (int first_run = get_local_id(0); first_run < total; first_run += READS * ITEMS) {                    \
      elements vectors[READS];                                                                                \
      aligned_element singles[READS];                                                                         \
      int targets[READS];                                                                                     \
      UNROLLED for (int i = 0; i < READS; i++) {                                                              \
        const int line_of_all = QUOTIENT(first_run + i * ITEMS, runs_per_line);                               \
        const int pair = QUOTIENT(line_of_all, lines);                                                        \
        const int line = line_of_all - pair * lines;                                                          \
        const int along = (first_run + i * ITEMS - line_of_all * runs_per_line) * run;                        \
        const int row = TRANSPOSE_##X ? along : line;                                                         \
        const int column = TRANSPOSE_##X ? line : along;                                                      \
        targets[i] = pair * PAIR_SIZE + (start) + row * (pitch) + column;                                     \
        vectors[i] = 0;                                                                                       \
        singles[i] = 0;                                                                                       \
        if (pair >= count || row >= (real_rows) || column >= (real_columns)) continue;                        \
        global const element* source = MATRIX(x, first + pair) + line * ld##x + along;                        \
        if (X##_ALIGNED) vectors[i] = VECTOR_AT(source);                                                      \
        if (!X##_ALIGNED) singles[i] = *source;                                                               \
      }                                                                                                       \
      UNROLLED for (int i = 0; i < READS; i++) {                                                              \
        if (first_run + i * ITEMS >= total) break;                                                            \
        stash(X##_ALIGNED, TRANSPOSE_##X, CONJUGATE_##X, vectors[i], singles[i], pairs + targets[i], pitch);  \
      }                                                                                                       \
    }                                                                                                         \
  }

INLINE void stash(bool aligned, bool transposed, bool conjugated, elements vector, aligned_element single,
                  local number* target, int pitch) {
  if (!aligned) {
    *target = factor(single, conjugated);
  } else if (transposed) {
    number column[VECTOR_WIDTH];
    UNPACK(factor_lanes(vector, conjugated), column);
    UNROLLED for (int i = 0; i < VECTOR_WIDTH; i++) target[i * pitch] = column[i];
  } else {
    *(local lanes*)target = factor_lanes(vector, conjugated);
  }
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void gemm_packed_batch(GEMM_ARGUMENTS) {
  UNBUNDLE
  local lanes storage[CAPACITY / VECTOR_WIDTH];
  local number* const pairs = (local number*)storage;
  const int team_rows = CEIL_DIV(M, WORK_M);
  const int team_columns = PADDED_N / VECTOR_WIDTH;
  const int pairs_per_group = min(ITEMS / (team_rows * team_columns), CAPACITY / max(PAIR_SIZE, 1));
  const long first = get_group_id(0) * pairs_per_group;
  const int count = min((long)pairs_per_group, batch - first);

  COPY_IN(a, A, 0, A_PITCH, M, PADDED_K, M, K)
  COPY_IN(b, B, M * A_PITCH, PADDED_N, PADDED_K, PADDED_N, K, N)
  barrier(CLK_LOCAL_MEM_FENCE);

  const int item = get_local_id(0);
  const int row_of_all = QUOTIENT(item, team_columns);
  const int column = (item - row_of_all * team_columns) * VECTOR_WIDTH;
  const int pair = QUOTIENT(row_of_all, team_rows);
  const int first_row = row_of_all - pair * team_rows;
  if (pair >= count) return;
  local const number* own_a = pairs + pair * PAIR_SIZE;
  local const number* own_b = own_a + M * A_PITCH + column;

  lanes sums[WORK_M];
  UNROLLED for (int i = 0; i < WORK_M; i++) sums[i] = 0;
  UNROLL_BY(2) for (int depth = 0; depth < PADDED_K; depth += VECTOR_WIDTH) {
    lanes b_rows[VECTOR_WIDTH];
    UNROLLED for (int j = 0; j < VECTOR_WIDTH; j++) b_rows[j] = *(local const lanes*)(own_b + (depth + j) * PADDED_N);
    UNROLLED for (int i = 0; i < WORK_M; i++) {
      number a_row[VECTOR_WIDTH];
      UNPACK(*(local const lanes*)(own_a + min(first_row + i * team_rows, M - 1) * A_PITCH + depth), a_row);
      UNROLLED for (int j = 0; j < VECTOR_WIDTH; j++) sums[i] = multiply_add_lanes(spread_lanes(a_row[j]), b_rows[j], sums[i]);
    }
  }

  const Output out = OUTPUT(first + pair, 0);
  UNROLLED for (int i = 0; i < WORK_M; i++) {
    const int row = first_row + i * team_rows;
    if (row >= M) return;
    if (C_ALIGNED) {
      put_lanes(out, row, column, sums[i]);
      continue;
    }
    number values[VECTOR_WIDTH];
    UNPACK(sums[i], values);
    UNROLLED for (int j = 0; j < VECTOR_WIDTH; j++) {
      if (column + j < N) put(out, row, column + j, values[j]);
    }
  }
}
