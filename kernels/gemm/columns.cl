// A matrix times one column, where the matrix's lines run across k: the result is a weighted sum of those lines.
//
//            ITEMS_M vectors, WORK_M times
//          +---+---+---+---+---+---+---+---+
//   WORK_K | 0 | 1 | 2 | 3 | 0 | 1 | 2 | 3 |     ITEMS_M work-items lie along a line, with WORK_M vectors each.
//          +---+---+---+---+---+---+---+---+     ITEMS_K such teams take turns down k, WORK_K lines at a time.
//          | 4 | 5 | 6 | 7 | 4 | 5 | 6 | 7 |     On a CPU a group is one item, with a long stretch of each line.
//          +---+---+---+---+---+---+---+---+
#if ITEMS_K * ITEMS_M == 1
#define ANY_ALIGNMENT
#define FOR_EACH_VECTOR(i, count) for (int i = 0; i < (count); i++)
#else
#define FOR_EACH_VECTOR(i, count) UNROLLED for (int i = 0; i < WORK_M; i++) if (i < (count))
#endif
#define MORE_SCRATCH , global uint* arrivals
#include "gemm.cl"

#define ITEMS (ITEMS_K * ITEMS_M)
#define TILE_M (ITEMS_M * WORK_M * VECTOR_WIDTH)
// From one of an item's vectors to its next.
#define SPACING (ITEMS_M * VECTOR_WIDTH)

// Adds `lines` lines, each times its weight, to the `whole` vectors that the item has inside the matrix, and to the
// `rest` of the elements, which follow those.
INLINE void add_lines(const int lines, global const element* a, long lda, global const element* b, long ldb, int whole,
                      int rest, lanes* sums, lanes* ragged_sum) {
  lanes weights[WORK_K];
  UNROLLED for (int j = 0; j < WORK_K; j++) {
    if (j < lines) weights[j] = spread_lanes(factor(b[j * ldb], CONJUGATE_B));
  }
  FOR_EACH_VECTOR(i, whole) {
    UNROLLED for (int j = 0; j < WORK_K; j++) {
      if (j >= lines) continue;
      FETCH_SOON(a + (j + WORK_K * SPLIT_K) * lda + i * SPACING);
      sums[i] = multiply_add_lanes(weights[j], factor_lanes(VECTOR_AT(a + j * lda + i * SPACING), CONJUGATE_A), sums[i]);
    }
  }
  if (!HAS_REST || rest == 0) return;
  UNROLLED for (int j = 0; j < WORK_K; j++) {
    if (j >= lines) continue;
    *ragged_sum = multiply_add_lanes(weights[j], gather(a + j * lda + whole * SPACING, 1, rest, CONJUGATE_A), *ragged_sum);
  }
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void gemm_columns(GEMM_ARGUMENTS,
                                                                            global lanes* restrict carried,
                                                                            global number* partials, global uint* arrivals) {
  UNBUNDLE
  const uint item = get_local_id(0);
  const uint tiles = CEIL_DIV((uint)m, TILE_M);
  const uint split = (uint)get_group_id(0) / tiles % SPLIT_K;
  const long index = (uint)get_group_id(0) / tiles / SPLIT_K;
  const int first = (uint)get_group_id(0) % tiles * TILE_M + item % ITEMS_M * VECTOR_WIDTH;
  const int room = (int)m - first;
  const int whole = clamp((room - VECTOR_WIDTH + SPACING) / SPACING, 0, WORK_M);
  const int rest = HAS_REST && whole < WORK_M ? max(room - whole * SPACING, 0) : 0;
  a = MATRIX(a, index) + first;
  b = MATRIX(b, index);

  lanes sums[WORK_M];
  FOR_EACH_VECTOR(i, WORK_M) sums[i] = resumes ? carried[get_global_id(0) * (WORK_M + 1) + i] : 0;
  lanes ragged_sum = resumes ? carried[get_global_id(0) * (WORK_M + 1) + WORK_M] : 0;

  long depth = (split * ITEMS_K + item / ITEMS_M) * WORK_K;
  for (; depth + WORK_K <= k; depth += SPLIT_K * ITEMS_K * WORK_K) {
    add_lines(WORK_K, a + depth * lda, lda, b + depth * ldb, ldb, whole, rest, sums, &ragged_sum);
  }
  UNROLL_BY(1) for (; depth < k; depth++) {
    add_lines(1, a + depth * lda, lda, b + depth * ldb, ldb, whole, rest, sums, &ragged_sum);
  }

  if (!finishes) {
    FOR_EACH_VECTOR(i, WORK_M) carried[get_global_id(0) * (WORK_M + 1) + i] = sums[i];
    carried[get_global_id(0) * (WORK_M + 1) + WORK_M] = ragged_sum;
  }
  // The teams' sums meet in local memory, where each item then adds up single elements.
  local lanes shared_sums[ITEMS * WORK_M];
  FOR_EACH_VECTOR(i, WORK_M) {
    shared_sums[(item / ITEMS_M * WORK_M + i) * ITEMS_M + item % ITEMS_M] = i == whole ? ragged_sum : sums[i];
  }
  if (ITEMS > 1) barrier(CLK_LOCAL_MEM_FENCE);

  const Output out = OUTPUT(index, split);
  const int first_of_tile = first - item % ITEMS_M * VECTOR_WIDTH;
  const int rows = finishes ? min(TILE_M, (int)m - first_of_tile) : 0;
  for (int row = item; row < rows; row += ITEMS) {
    number total = ((local const number*)shared_sums)[row];
    UNROLL_BY(8) for (int team = 1; team < ITEMS_K; team++) total += ((local const number*)shared_sums)[team * TILE_M + row];
    put(out, first_of_tile + row, 0, total);
  }

#if LAST_REDUCES
  // The group that finishes a tile last adds up its splits, which saves a launch. OpenCL 1.2 cannot make one
  // group's stores visible to another, but NVIDIA's own fence can.
  local uint arrived;
  global uint* counter = arrivals + index * tiles + first_of_tile / TILE_M;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (item == 0) {
    asm volatile("membar.gl;" ::: "memory");
    arrived = finishes ? atomic_inc(counter) + 1 : 0;
    if (arrived == SPLIT_K) *counter = 0;
    asm volatile("membar.gl;" ::: "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (arrived < SPLIT_K) return;
  const int row = first_of_tile + item % TILE_M;
  const number total = sum_of_splits(TILE_M, ITEMS / TILE_M, row < m, partials + index * m + row, batch * m,
                                     (local number*)shared_sums);
  global element* target = MATRIX(c, index) + row * ldc;
  if (item < rows) *target = updated(alpha, total, beta, target);
#endif
}
