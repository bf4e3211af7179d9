// Narrow products on a CPU, with nothing packed. A work-item takes a stretch of rows from each of a few matrices.
//
//            TILE_VECTORS vectors
//          +-------+---+===+---+     A tile spans the whole width of C, and is summed in registers. Where n is no
//   TILE_M |       |   |###|   |     whole number of vectors, the last ones move left and overlap their neighbours.
//          +-------+---+===+---+     Where m is no whole number of tiles, the last one repeats the last row.
#define ANY_ALIGNMENT
#include "gemm.cl"

// `ahead` leads from each of A, B and C to the same place in a later matrix, which is prefetched meanwhile.
INLINE void multiply_tile(long rows, long n, long k, global const element* a, long lda, global const element* b, long ldb,
                          Output out, long3 ahead) {
  lanes sums[TILE_M][TILE_VECTORS];
  global const element* a_rows[TILE_M];
  long columns[TILE_VECTORS];
  UNROLLED for (int j = 0; j < TILE_VECTORS; j++) columns[j] = min((long)j * VECTOR_WIDTH, n - VECTOR_WIDTH);
  UNROLLED for (int i = 0; i < TILE_M; i++) {
    a_rows[i] = a + A_INDEX(min((long)i, rows - 1), 0);
    UNROLLED for (int j = 0; j < TILE_VECTORS; j++) sums[i][j] = 0;
  }
  UNROLL_BY(UNROLL_K) for (long depth = 0; depth < k; depth++, b += ldb) {
    FETCH_SOON(a + ahead.x + depth * TILE_M);
    UNROLLED for (int j = 0; j < TILE_VECTORS; j++) FETCH_SOON(b + ahead.y + j * VECTOR_WIDTH);
    FETCH_SOON(out.start + ahead.z + depth * TILE_M);
    lanes b_row[TILE_VECTORS];
    UNROLLED for (int j = 0; j < TILE_VECTORS; j++) b_row[j] = factor_lanes(VECTOR_AT(b + columns[j]), CONJUGATE_B);
    UNROLLED for (int i = 0; i < TILE_M; i++) {
      const lanes weight = spread_lanes(factor(a_rows[i][A_INDEX(0, depth)], CONJUGATE_A));
      UNROLLED for (int j = 0; j < TILE_VECTORS; j++) sums[i][j] = multiply_add_lanes(weight, b_row[j], sums[i][j]);
    }
  }
  UNROLLED for (int i = 0; i < TILE_M; i++) {
    if (i >= rows) return;
    // Vectors overlap, so the whole row is read before any of it is written.
    global element* row = out.start + i * out.stride;
    elements results[TILE_VECTORS];
    UNROLLED for (int j = 0; j < TILE_VECTORS; j++) {
      results[j] = updated_lanes(out.alpha, sums[i][j], out.beta, (global const vector_in_memory*)(row + columns[j]));
    }
    UNROLLED for (int j = 0; j < TILE_VECTORS; j++) *(global vector_in_memory*)(row + columns[j]) = results[j];
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm_direct(GEMM_ARGUMENTS) {
  const long stretches = CEIL_DIV(m, STRETCH);
  const long first_row = get_group_id(0) % stretches * STRETCH;
  const long end_row = min(m, first_row + STRETCH);
  const long first = get_group_id(0) / stretches * MATRICES;
  for (long index = first; index < min(batch, first + MATRICES); index++) {
    Output out = OUTPUT(index, 0);
    out.start += first_row * ldc;
    for (long row = first_row; row < end_row; row += TILE_M, out.start += TILE_M * ldc) {
      multiply_tile(end_row - row, n, k, MATRIX(a, index) + A_INDEX(row, 0), lda, MATRIX(b, index), ldb, out,
                    (long3)(stride_a, stride_b, stride_c) * PREFETCH);
    }
  }
}
