// GEMM shaped for CPUs. A group is one work-item, which computes one block of C with no barriers.
//
//                    BLOCK_TILES_N panels
//                     +----+----+----+
//             BLOCK_K |    |    |    |   B, packed into local memory (the core's cache) a panel at a time
//                     +----+----+----+
//           BLOCK_K   +----+----+----+
//   TILE_M +-------+  |tile|    |    |   A tile is TILE_M rows of TILE_VECTORS vectors, summed in registers.
//          +-------+  +----+----+----+   A is read in place, unless it is transposed.
//          |   A   |  |    |    |    |   Between blocks of k, the sums wait in local memory.
//          +-------+  +----+----+----+
//            BLOCK_TILES_M rows of tiles
#include "gemm.cl"

#define TILE_N (TILE_VECTORS * VECTOR_WIDTH)
#define TILE_SIZE (TILE_M * TILE_VECTORS)
#define BLOCK_SIZE (BLOCK_TILES_M * BLOCK_TILES_N * TILE_SIZE)
#define CACHE_LINE 16
// A transposed A is packed this many tiles at a time, to use the whole of each cache line.
#define STRIP_TILES 8
// How many rows ahead of the one being packed B is prefetched.
#define PACK_AHEAD 12

typedef lanes unaligned_lanes __attribute__((aligned(sizeof(real))));

// OpenCL's own `prefetch` does nothing on PoCL. The instruction never faults, so it may point past a buffer.
#if PREFETCH && (defined(__x86_64__) || defined(__aarch64__))
#define FETCH_SOON(pointer) __builtin_prefetch((const void*)(size_t)(pointer), 0, 2)
#else
#define FETCH_SOON(pointer)
#endif

#if TRANSPOSE_A
typedef local const real* tile_of_a;
#define TILE_INDEX(row, depth) ((depth)*TILE_M + (row))
#else
typedef global const real* tile_of_a;
#define TILE_INDEX(row, depth) (min(row, rows - 1) * lda + (depth))
#endif

// Packs `columns` of B as [panel][depth][TILE_N], with zeros past the edge.
INLINE void pack_b(global const real* b, long ldb, int depths, int columns, local lanes* panels) {
  const int whole = columns / TILE_N;
#if TRANSPOSE_B
  for (int first = 0; first < whole * TILE_N; first += VECTOR_WIDTH) {
    local lanes* target = panels + first / TILE_N * BLOCK_K * TILE_VECTORS + first % TILE_N / VECTOR_WIDTH;
    int depth = 0;
    for (; depth + VECTOR_WIDTH <= depths; depth += VECTOR_WIDTH) {
      // Dealing the even and odd lanes apart, once for each bit of the width, transposes a square.
      lanes square[VECTOR_WIDTH];
      UNROLLED for (int i = 0; i < VECTOR_WIDTH; i++) {
        FETCH_SOON(b + (first + VECTOR_WIDTH + i) * ldb + depth);
        square[i] = *(global const unaligned_lanes*)(b + (first + i) * ldb + depth);
      }
      UNROLLED for (int bit = 1; bit < VECTOR_WIDTH; bit *= 2) {
        lanes dealt[VECTOR_WIDTH];
        UNROLLED for (int i = 0; i < VECTOR_WIDTH / 2; i++) {
          dealt[i] = (lanes)(square[2 * i].even, square[2 * i + 1].even);
          dealt[i + VECTOR_WIDTH / 2] = (lanes)(square[2 * i].odd, square[2 * i + 1].odd);
        }
        UNROLLED for (int i = 0; i < VECTOR_WIDTH; i++) square[i] = dealt[i];
      }
      UNROLLED for (int i = 0; i < VECTOR_WIDTH; i++) target[(depth + i) * TILE_VECTORS] = square[i];
    }
    for (; depth < depths; depth++) {
      local real* row = (local real*)(target + depth * TILE_VECTORS);
      UNROLL_BY(1) for (int i = 0; i < VECTOR_WIDTH; i++) row[i] = b[(first + i) * ldb + depth];
    }
  }
#else
  for (int depth = 0; depth < depths; depth++) {
    for (int panel = 0; panel < whole; panel++) {
      UNROLLED for (int j = 0; j < TILE_VECTORS; j++) {
        global const real* source = b + depth * ldb + panel * TILE_N + j * VECTOR_WIDTH;
        FETCH_SOON(source + PACK_AHEAD * ldb);
        panels[(panel * BLOCK_K + depth) * TILE_VECTORS + j] = *(global const unaligned_lanes*)source;
      }
    }
  }
#endif
  const int rest = columns - whole * TILE_N;
  if (rest == 0) return;
  for (long depth = 0; depth < depths; depth++) {
    local lanes* row = panels + (whole * BLOCK_K + depth) * TILE_VECTORS;
    UNROLLED for (int j = 0; j < TILE_VECTORS; j++) row[j] = 0;
    for (long j = 0; j < rest; j++) ((local real*)row)[j] = b[B_INDEX(depth, whole * TILE_N + j)];
  }
}

// Packs `rows` of a transposed A as [tile][depth][TILE_M], repeating the last row past the edge.
INLINE void pack_a(global const real* a, long lda, int depths, int rows, local real* strip) {
  for (int depth = 0; depth < depths; depth++, a += lda) {
    UNROLLED for (int i = 0; i < STRIP_TILES * TILE_M; i += CACHE_LINE) FETCH_SOON(a + PACK_AHEAD * lda + i);
    for (int first = 0; first < rows; first += TILE_M) {
      local real* target = strip + first * BLOCK_K + depth * TILE_M;
      if (first + TILE_M <= rows) {
        UNROLLED for (int i = 0; i < TILE_M; i++) target[i] = a[first + i];
      } else {
        UNROLL_BY(1) for (int i = 0; i < TILE_M; i++) target[i] = a[min(first + i, rows - 1)];
      }
    }
  }
}

// Sums one tile over a block of k.
INLINE void multiply(tile_of_a a, long lda, int rows, local const lanes* panel, int depths, lanes* sums) {
  UNROLLED for (int i = 0; i < TILE_SIZE; i++) sums[i] = 0;
  tile_of_a a_rows[TILE_M];
  UNROLLED for (int i = 0; i < TILE_M; i++) a_rows[i] = a + TILE_INDEX(i, 0);
  for (long line = 0; line < depths; line += CACHE_LINE) {
    if (!TRANSPOSE_A) {
      UNROLLED for (int i = 0; i < TILE_M; i++) FETCH_SOON(a_rows[i] + TILE_M * lda + line);
    }
    const long end = min(line + CACHE_LINE, (long)depths);
    UNROLL_BY(UNROLL_K) for (long depth = line; depth < end; depth++) {
      lanes b[TILE_VECTORS];
      UNROLLED for (int j = 0; j < TILE_VECTORS; j++) b[j] = panel[depth * TILE_VECTORS + j];
      UNROLLED for (int i = 0; i < TILE_M; i++) {
        const lanes factor = a_rows[i][TRANSPOSE_A ? depth * TILE_M : depth];
        UNROLLED for (int j = 0; j < TILE_VECTORS; j++) {
          sums[i * TILE_VECTORS + j] = MULTIPLY_ADD(factor, b[j], sums[i * TILE_VECTORS + j]);
        }
      }
    }
  }
}

// Updates a whole tile of C from registers.
INLINE void store(const lanes* sums, real alpha, real beta, global real* c, long ldc) {
  UNROLLED for (int i = 0; i < TILE_SIZE; i++) {
    global real* target = c + i / TILE_VECTORS * ldc + i % TILE_VECTORS * VECTOR_WIDTH;
    UPDATE(lanes, *(global unaligned_lanes*)target, sums[i]);
  }
}

// Updates a tile at an edge of C from local memory.
INLINE void store_edge(local const lanes* sums, real alpha, real beta, global real* c, long ldc, int rows,
                       int columns) {
  UNROLL_BY(1) for (int i = 0; i < rows; i++, c += ldc, sums += TILE_VECTORS) {
    int j = 0;
    UNROLL_BY(1) for (; j + VECTOR_WIDTH <= columns; j += VECTOR_WIDTH) {
      UPDATE(lanes, *(global unaligned_lanes*)(c + j), sums[j / VECTOR_WIDTH]);
    }
    UNROLL_BY(1) for (; j < columns; j++) UPDATE(real, c[j], ((local const real*)sums)[j]);
  }
}

// The first element of a block, when `size` is dealt evenly to `blocks` in whole tiles.
INLINE long block_start(long block, long blocks, long size, int tile) {
  return min(size, block * CEIL_DIV(size, tile) / blocks * tile);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm_blocked(GEMM_ARGUMENTS,
                                                                        global lanes* restrict carried) {
  local lanes panels[BLOCK_TILES_N * BLOCK_K * TILE_VECTORS];
  local lanes waiting[BLOCK_SIZE];
#if TRANSPOSE_A
  local real strip[STRIP_TILES * TILE_M * BLOCK_K];
#endif

  const long blocks_m = CEIL_DIV(m, BLOCK_TILES_M * TILE_M);
  const long blocks_n = CEIL_DIV(n, BLOCK_TILES_N * TILE_N);
  const long group = get_group_id(0);
  const long first_row = block_start(group / blocks_n % blocks_m, blocks_m, m, TILE_M);
  const long first_column = block_start(group % blocks_n, blocks_n, n, TILE_N);
  const int rows = block_start(group / blocks_n % blocks_m + 1, blocks_m, m, TILE_M) - first_row;
  const int columns = block_start(group % blocks_n + 1, blocks_n, n, TILE_N) - first_column;
  const int used = CEIL_DIV(rows, TILE_M) * CEIL_DIV(columns, TILE_N) * TILE_SIZE;
  SEEK_MATRICES(group / blocks_n / blocks_m);
  c += first_row * ldc + first_column;

  if (resumes) {
    for (int i = 0; i < used; i++) waiting[i] = carried[group * BLOCK_SIZE + i];
  }
  long first_depth = 0;
  do {
    const int depths = min((long)BLOCK_K, k - first_depth);
    const bool adds = resumes || first_depth > 0;
    const bool writes = finishes && first_depth + depths == k;
    pack_b(b + B_INDEX(first_depth, first_column), ldb, depths, columns, panels);

    local lanes* kept = waiting;
    for (int row = 0; row < rows; row += TILE_M) {
      global const real* a_block = a + A_INDEX(first_row + row, first_depth);
#if TRANSPOSE_A
      const int in_strip = row % (STRIP_TILES * TILE_M);
      if (in_strip == 0) pack_a(a_block, lda, depths, min(rows - row, STRIP_TILES * TILE_M), strip);
      tile_of_a a_tile = strip + in_strip * BLOCK_K;
#else
      tile_of_a a_tile = a_block;
#endif
      for (int column = 0; column < columns; column += TILE_N, kept += TILE_SIZE) {
        global real* c_tile = c + row * ldc + column;
        if (writes) {
          UNROLLED for (int i = 0; i < TILE_SIZE; i++) {
            FETCH_SOON(c_tile + i / TILE_VECTORS * ldc + i % TILE_VECTORS * VECTOR_WIDTH);
          }
        }
        lanes sums[TILE_SIZE];
        multiply(a_tile, lda, rows - row, panels + column / VECTOR_WIDTH * BLOCK_K, depths, sums);
        if (adds) {
          UNROLLED for (int i = 0; i < TILE_SIZE; i++) sums[i] += kept[i];
        }
        if (writes && row + TILE_M <= rows && column + TILE_N <= columns) {
          store(sums, alpha, beta, c_tile, ldc);
          continue;
        }
        UNROLLED for (int i = 0; i < TILE_SIZE; i++) kept[i] = sums[i];
        if (writes) store_edge(kept, alpha, beta, c_tile, ldc, min(rows - row, TILE_M), min(columns - column, TILE_N));
      }
    }
    first_depth += BLOCK_K;
  } while (first_depth < k);
  if (!finishes) {
    for (int i = 0; i < used; i++) carried[group * BLOCK_SIZE + i] = waiting[i];
  }
}
