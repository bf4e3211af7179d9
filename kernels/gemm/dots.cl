// A matrix times one column, where the matrix's lines run along k: each result is a dot product.
//
//                 ITEMS_K vectors
//               +---+---+---+---+---+---+---+--      ITEMS_K work-items share WORK_M rows, and take turns
//        WORK_M | 0 | 1 | 2 | 3 | 0 | 1 | 2 |        along them a vector at a time, WORK_K vectors to a step.
//               +---+---+---+---+---+---+---+--      A group is ITEMS_M such teams. On a CPU it is one item.
//               | 4 | 5 | 6 | 7 | 4 | 5 | 6 |
//               +---+---+---+---+---+---+---+--
#if ITEMS_K * ITEMS_M == 1
#define ANY_ALIGNMENT
#endif
#include "gemm.cl"

#define ITEMS (ITEMS_K * ITEMS_M)
#define STEP (ITEMS_K * WORK_K * VECTOR_WIDTH)

INLINE lanes read_vector(global const element* first, long stride, bool whole, bool conjugated) {
  return whole ? factor_lanes(VECTOR_AT(first), conjugated) : gather(first, stride, VECTOR_WIDTH, conjugated);
}

INLINE number sum_of(lanes vector) {
  number values[VECTOR_WIDTH];
  UNPACK(vector, values);
  UNROLLED for (int width = VECTOR_WIDTH / 2; width > 0; width /= 2) {
    UNROLLED for (int i = 0; i < VECTOR_WIDTH / 2; i++) {
      if (i < width) values[i] += values[i + width];
    }
  }
  return values[0];
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void gemm_dots(GEMM_ARGUMENTS, global lanes* restrict carried,
                                                                         global number* restrict partials) {
  UNBUNDLE
  const uint item = get_local_id(0);
  const uint split = (uint)get_group_id(0) % SPLIT_K;
  const uint tile = (uint)get_group_id(0) / SPLIT_K;
  const uint tiles = CEIL_DIV((uint)m, ITEMS_M * WORK_M);
  const long index = tile / tiles;
  const long first_row = (tile % tiles * ITEMS_M + item / ITEMS_K) * WORK_M;
  b = MATRIX(b, index);

  // Rows past the edge repeat the last one.
  global const element* rows[WORK_M];
  lanes sums[WORK_M];
  UNROLLED for (int i = 0; i < WORK_M; i++) {
    rows[i] = MATRIX(a, index) + min(first_row + i, m - 1) * lda;
    sums[i] = resumes ? carried[get_global_id(0) * WORK_M + i] : 0;
  }

  long step = split * STEP;
  const int own = item % ITEMS_K * VECTOR_WIDTH;
  for (; step + STEP <= k; step += STEP * SPLIT_K) {
    UNROLLED for (int j = 0; j < WORK_K; j++) {
      const long depth = step + own + j * ITEMS_K * VECTOR_WIDTH;
      const lanes column = read_vector(b + depth * (B_WHOLE ? 1 : ldb), ldb, B_WHOLE, CONJUGATE_B);
      UNROLLED for (int i = 0; i < WORK_M; i++) {
        FETCH_SOON(rows[i] + depth + 1024 / sizeof(element));
        sums[i] = multiply_add_lanes(read_vector(rows[i] + depth, 1, A_WHOLE, CONJUGATE_A), column, sums[i]);
      }
    }
  }
  UNROLL_BY(1) for (long depth = step + own; depth < k; depth += ITEMS_K * VECTOR_WIDTH) {
    const bool is_full = depth + VECTOR_WIDTH <= k;
    const lanes column = B_WHOLE && is_full ? factor_lanes(VECTOR_AT(b + depth), CONJUGATE_B)
                                            : gather(b + depth * ldb, ldb, k - depth, CONJUGATE_B);
    UNROLLED for (int i = 0; i < WORK_M; i++) {
      const lanes row = A_WHOLE && is_full ? factor_lanes(VECTOR_AT(rows[i] + depth), CONJUGATE_A)
                                           : gather(rows[i] + depth, 1, k - depth, CONJUGATE_A);
      sums[i] = multiply_add_lanes(row, column, sums[i]);
    }
  }

  if (!finishes) {
    UNROLLED for (int i = 0; i < WORK_M; i++) carried[get_global_id(0) * WORK_M + i] = sums[i];
  }
  number totals[WORK_M];
  UNROLLED for (int i = 0; i < WORK_M; i++) totals[i] = sum_of(sums[i]);
#if ITEMS_K > 1
  // A team adds up in rounds, each a fourth as wide as the last.
  local number shared_totals[WORK_M][ITEMS];
  UNROLLED for (int width = ITEMS_K; width > 1; width = CEIL_DIV(width, 4)) {
    const int next = CEIL_DIV(width, 4);
    if (item % ITEMS_K >= next && item % ITEMS_K < width) {
      UNROLLED for (int i = 0; i < WORK_M; i++) shared_totals[i][item] = totals[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item % ITEMS_K >= next) continue;
    UNROLLED for (int other = 1; other < 4; other++) {
      UNROLLED for (int i = 0; i < WORK_M; i++) {
        if (other * next < width) totals[i] += shared_totals[i][item + other * next];
      }
    }
  }
#endif
  if (!finishes || item % ITEMS_K > 0) return;
  const Output out = OUTPUT(index, split);
  UNROLLED for (int i = 0; i < WORK_M; i++) {
    if (first_row + i < m) put(out, first_row + i, 0, totals[i]);
  }
}
