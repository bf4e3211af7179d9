// A few rows times a wide matrix on a CPU. B is read once, straight into registers, and nothing of it is packed.
//
//                  up to BLOCK_TILES tiles
//                    +----+----+----+----+
//             TILE_K |tile| -> |    |    |   A tile of B is TILE_K rows of TILE_VECTORS vectors. While it is held,
//                    +----+----+----+----+   it is added to every row of the sums, which stay in local memory (the
//          TILE_K    +----+----+----+----+   core's cache). A group is one work-item.
//   BLOCK_M +---+    |       sums        |
//           +---+    +----+----+----+----+
#define ANY_ALIGNMENT
#include "gemm.cl"

#define TILE_N (TILE_VECTORS * VECTOR_WIDTH)
#define TILE_SIZE (TILE_K * TILE_VECTORS)
#define BLOCK_SIZE (BLOCK_M * BLOCK_TILES * TILE_VECTORS)

INLINE void fetch_row(global const element* row) {
  UNROLLED for (int j = 0; j < TILE_VECTORS; j++) FETCH_SOON(row + j * VECTOR_WIDTH);
}

// Adds the first `depths` rows of a tile, each times its weight, to each row of the sums, and prefetches the tile
// at `soon` meanwhile.
INLINE void add_tile(const int depths, const lanes* tile, local const number* weights, int rows, local lanes* sums,
                     global const element* soon, long ldb) {
  UNROLL_BY(1) for (int row = 0; row < rows; row++, sums += TILE_VECTORS, weights += TILE_K) {
    if (row < TILE_K) fetch_row(soon + row * ldb);
    lanes sum[TILE_VECTORS];
    UNROLLED for (int j = 0; j < TILE_VECTORS; j++) sum[j] = sums[j];
    UNROLLED for (int depth = 0; depth < TILE_K; depth++) {
      UNROLLED for (int j = 0; j < TILE_VECTORS; j++) {
        if (depth < depths) sum[j] = multiply_add_lanes(spread_lanes(weights[depth]), tile[depth * TILE_VECTORS + j], sum[j]);
      }
    }
    UNROLLED for (int j = 0; j < TILE_VECTORS; j++) sums[j] = sum[j];
  }
  UNROLL_BY(1) for (int row = rows; row < TILE_K; row++) fetch_row(soon + row * ldb);
}

// Copies the columns of a last tile that exist.
INLINE void copy_edge(int depths, global const element* b, long ldb, int columns, local lanes* edge) {
  UNROLL_BY(1) for (int depth = 0; depth < depths; depth++, b += ldb, edge += TILE_VECTORS) {
    int j = 0;
    UNROLL_BY(1) for (; j + VECTOR_WIDTH <= columns; j += VECTOR_WIDTH) {
      edge[j / VECTOR_WIDTH] = factor_lanes(VECTOR_AT(b + j), CONJUGATE_B);
    }
    UNROLL_BY(1) for (; j < columns; j++) ((local number*)edge)[j] = factor(b[j], CONJUGATE_B);
  }
}

// Takes `depths` steps along k. The sums lie as [tile][row][TILE_VECTORS].
INLINE void add_depths(const int depths, global const element* a, long lda, int rows, global const element* b, long ldb,
                       int columns, local number* weights, local lanes* edge, local lanes* sums) {
  UNROLL_BY(1) for (int row = 0; row < rows; row++) {
    UNROLLED for (int depth = 0; depth < TILE_K; depth++) {
      if (depth < depths) weights[row * TILE_K + depth] = factor(a[A_INDEX(row, depth)], CONJUGATE_A);
    }
  }
  const int whole = columns / TILE_N * TILE_N;
  if (whole < columns) copy_edge(depths, b + whole, ldb, columns - whole, edge);
  for (int column = 0; column < columns; column += TILE_N, sums += rows * TILE_VECTORS) {
    lanes tile[TILE_SIZE];
    if (column < whole) {
      UNROLLED for (int i = 0; i < TILE_SIZE; i++) {
        global const element* source = b + i / TILE_VECTORS * ldb + column + i % TILE_VECTORS * VECTOR_WIDTH;
        tile[i] = i < depths * TILE_VECTORS ? factor_lanes(VECTOR_AT(source), CONJUGATE_B) : 0;
      }
    } else {
      UNROLLED for (int i = 0; i < TILE_SIZE; i++) tile[i] = edge[i];
    }
    const int ahead = column + PREFETCH * TILE_N;
    const long soon = ahead < columns ? ahead : ahead - ROUND_UP(columns, TILE_N) + TILE_K * ldb;
    add_tile(depths, tile, weights, rows, sums, b + soon, ldb);
  }
}

INLINE void store(local const lanes* sums, Output out, int rows, int columns) {
  for (int row = 0; row < rows; row++) {
    for (uint column = 0; column < columns; column += VECTOR_WIDTH) {
      local const lanes* sum = sums + (column / TILE_N * rows + row) * TILE_VECTORS + column % TILE_N / VECTOR_WIDTH;
      if (column + VECTOR_WIDTH <= columns) {
        put_lanes(out, row, column, *sum);
      } else {
        UNROLL_BY(1) for (int j = 0; column + j < columns; j++) put(out, row, column + j, ((local const number*)sum)[j]);
      }
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm_streamed(GEMM_ARGUMENTS, global lanes* restrict carried) {
  UNBUNDLE
  local lanes sums[BLOCK_SIZE];
  local number weights[BLOCK_M * TILE_K];
  local lanes edge[TILE_SIZE];

  const long blocks_m = CEIL_DIV(m, BLOCK_M);
  const long blocks_n = get_num_groups(0) / blocks_m / batch;
  const long block = get_group_id(0);
  const long index = block / blocks_m / blocks_n;
  const long first_row = block % blocks_m * BLOCK_M;
  const long across = block / blocks_m % blocks_n;
  const long first_column = across * CEIL_DIV(n, TILE_N) / blocks_n * TILE_N;
  const int rows = min(m - first_row, (long)BLOCK_M);
  const int columns = min(n, (across + 1) * CEIL_DIV(n, TILE_N) / blocks_n * TILE_N) - first_column;
  const int used = rows * CEIL_DIV(columns, TILE_N) * TILE_VECTORS;
  a = MATRIX(a, index) + A_INDEX(first_row, 0);
  b = MATRIX(b, index) + first_column;

  for (int i = 0; i < used; i++) sums[i] = resumes ? carried[block * BLOCK_SIZE + i] : 0;
  for (int i = 0; i < TILE_SIZE; i++) edge[i] = 0;
  long depth = 0;
  for (; depth + TILE_K <= k; depth += TILE_K) {
    add_depths(TILE_K, a + A_INDEX(0, depth), lda, rows, b + depth * ldb, ldb, columns, weights, edge, sums);
  }
  UNROLL_BY(1) for (; depth < k; depth++) {
    add_depths(1, a + A_INDEX(0, depth), lda, rows, b + depth * ldb, ldb, columns, weights, edge, sums);
  }

  if (finishes) {
    Output out = OUTPUT(index, 0);
    out.start += first_row * ldc + first_column;
    store(sums, out, rows, columns);
  } else {
    for (int i = 0; i < used; i++) carried[block * BLOCK_SIZE + i] = sums[i];
  }
}
