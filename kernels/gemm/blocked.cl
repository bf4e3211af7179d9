// GEMM shaped for CPUs. A group is one work-item, which computes one block of C with no barriers.
//
//                    BLOCK_TILES_N panels
//                     +----+----+----+
//             BLOCK_K |    |    |    |   B, packed into local memory (the core's cache) a panel at a time
//                     +----+----+----+
//           BLOCK_K   +----+----+----+
//   TILE_M +-------+  |tile|    |    |   A tile is TILE_M rows of TILE_VECTORS vectors, summed in registers.
//          +-------+  +----+----+----+   A is read in place, unless PACK_A.
//          |   A   |  |    |    |    |   Between blocks of k, the sums wait in local memory.
//          +-------+  +----+----+----+
//            BLOCK_TILES_M rows of tiles
#define ANY_ALIGNMENT
#include "gemm.cl"

#define TILE_N (TILE_VECTORS * VECTOR_WIDTH)
#define TILE_SIZE (TILE_M * TILE_VECTORS)
#define BLOCK_SIZE (BLOCK_TILES_M * BLOCK_TILES_N * TILE_SIZE)
#define CACHE_LINE (64 / sizeof(element))
// A is packed this many tiles at a time, to use the whole of each cache line.
#define STRIP_TILES 8
// How many rows ahead of the one being packed B is prefetched.
#define PACK_AHEAD 12

#if PACK_A
typedef local const number* tile_of_a;
#define ROW_OF_A(a, row) ((a) + (row) * (TRANSPOSE_A ? 1 : BLOCK_K))
#define FACTOR_OF_A(row, depth) (row)[(depth) * (TRANSPOSE_A ? TILE_M : 1)]
#else
typedef global const element* tile_of_a;
#define ROW_OF_A(a, row) ((a) + min(row, rows - 1) * lda)
#define FACTOR_OF_A(row, depth) factor((row)[depth], CONJUGATE_A)
#endif

// Transposes a square of vectors, by dealing the even and odd lanes apart once for each bit of the width.
INLINE void transpose(lanes* square) {
UNROLLED for (int bit = 1; bit < VECTOR_WIDTH; bit *= 2) {
    lanes dealt[VECTOR_WIDTH];
    UNROLLED for (int i = 0; i < VECTOR_WIDTH; i++) {
      number pair[2 * VECTOR_WIDTH];
      number picked[VECTOR_WIDTH];
      UNPACK(square[2 * i % VECTOR_WIDTH], pair);
      UNPACK(square[(2 * i + 1) % VECTOR_WIDTH], pair + VECTOR_WIDTH);
      UNROLLED for (int j = 0; j < VECTOR_WIDTH; j++) picked[j] = pair[2 * j + 2 * i / VECTOR_WIDTH];
      dealt[i] = PACK(picked);
    }
    UNROLLED for (int i = 0; i < VECTOR_WIDTH; i++) square[i] = dealt[i];
  }
}

// Packs `columns` of B as [panel][depth][TILE_N], with zeros past the edge.
INLINE void pack_b(global const element* b, long ldb, int depths, int columns, local lanes* panels) {
  const int vectors = columns / VECTOR_WIDTH;
  const int square_depths = TRANSPOSE_B ? depths / VECTOR_WIDTH * VECTOR_WIDTH : depths;
#define PACKED(vector, depth) \
  panels[((vector) / TILE_VECTORS * BLOCK_K + (depth)) * TILE_VECTORS + (vector) % TILE_VECTORS]
#if TRANSPOSE_B
  for (uint vector = 0; vector < vectors; vector++) {
    for (int depth = 0; depth < square_depths; depth += VECTOR_WIDTH) {
      lanes square[VECTOR_WIDTH];
      UNROLLED for (int i = 0; i < VECTOR_WIDTH; i++) {
        global const element* source = b + (vector * VECTOR_WIDTH + i) * ldb + depth;
        FETCH_SOON(source + VECTOR_WIDTH * ldb);
        square[i] = factor_lanes(VECTOR_AT(source), CONJUGATE_B);
      }
      transpose(square);
      UNROLLED for (int i = 0; i < VECTOR_WIDTH; i++) PACKED(vector, depth + i) = square[i];
    }
  }
#else
  for (long depth = 0; depth < depths; depth++) {
    for (uint first = 0; first < vectors; first += TILE_VECTORS) {
      local lanes* target = &PACKED(first, depth);
      UNROLLED for (int j = 0; j < TILE_VECTORS; j++) {
        global const element* source = b + depth * ldb + (first + j) * VECTOR_WIDTH;
        if (PREFETCH == 1) FETCH_SOON(source + PACK_AHEAD * ldb);
        if (first + j < vectors) target[j] = factor_lanes(VECTOR_AT(source), CONJUGATE_B);
      }
    }
  }
#endif
  for (uint vector = square_depths < depths ? 0 : vectors; vector < CEIL_DIV(columns, TILE_N) * TILE_VECTORS; vector++) {
    const long first = vector * VECTOR_WIDTH;
    const long count = min(columns - first, (long)VECTOR_WIDTH);
    for (long depth = vector < vectors ? square_depths : 0; depth < depths; depth++) {
      local lanes* target = &PACKED(vector, depth);
      *target = 0;
      for (long j = 0; j < count; j++) ((local number*)target)[j] = factor(b[B_INDEX(depth, first + j)], CONJUGATE_B);
    }
  }
}

// Packs `rows` of A, repeating the last one past the edge: as [tile][depth][TILE_M] if it is transposed, and else as
// [row][BLOCK_K].
INLINE void pack_a(global const element* a, long lda, int depths, int rows, local number* strip) {
#if TRANSPOSE_A
  for (int depth = 0; depth < depths; depth++, a += lda) {
    UNROLLED for (int i = 0; i < STRIP_TILES * TILE_M; i += CACHE_LINE) FETCH_SOON(a + PACK_AHEAD * lda + i);
    for (int first = 0; first < rows; first += TILE_M) {
      local number* target = strip + first * BLOCK_K + depth * TILE_M;
      if (first + TILE_M <= rows) {
        UNROLLED for (int i = 0; i < TILE_M; i++) target[i] = factor(a[first + i], CONJUGATE_A);
      } else {
        UNROLL_BY(1) for (int i = 0; i < TILE_M; i++) target[i] = factor(a[min(first + i, rows - 1)], CONJUGATE_A);
      }
    }
  }
#else
  for (int row = 0; row < ROUND_UP(rows, TILE_M); row++, strip += BLOCK_K) {
    global const element* source = a + min(row, rows - 1) * lda;
    int depth = 0;
    for (; depth + VECTOR_WIDTH <= depths; depth += VECTOR_WIDTH) {
      *(local lanes*)(strip + depth) = factor_lanes(VECTOR_AT(source + depth), CONJUGATE_A);
    }
    UNROLL_BY(1) for (; depth < depths; depth++) strip[depth] = factor(source[depth], CONJUGATE_A);
  }
#endif
}

// Sums one tile over a block of k. With PREFETCH = 2 it asks for a cache line from `soon` on at each depth.
INLINE void multiply(tile_of_a a, long lda, int rows, local const lanes* panel, int depths,
                     global const element* soon, lanes* sums) {
  UNROLLED for (int i = 0; i < TILE_SIZE; i++) sums[i] = 0;
  tile_of_a a_rows[TILE_M];
  UNROLLED for (int i = 0; i < TILE_M; i++) a_rows[i] = ROW_OF_A(a, i);
  UNROLL_BY(UNROLL_K) for (long depth = 0; depth < depths; depth++) {
    if (PREFETCH == 2) FETCH_SOON(soon + depth * CACHE_LINE);
    lanes b[TILE_VECTORS];
    UNROLLED for (int j = 0; j < TILE_VECTORS; j++) b[j] = panel[depth * TILE_VECTORS + j];
    UNROLLED for (int i = 0; i < TILE_M; i++) {
      const lanes weight = spread_lanes(FACTOR_OF_A(a_rows[i], depth));
      UNROLLED for (int j = 0; j < TILE_VECTORS; j++) {
        sums[i * TILE_VECTORS + j] = multiply_add_lanes(weight, b[j], sums[i * TILE_VECTORS + j]);
      }
    }
  }
}

// Stores a tile at an edge of C from local memory.
INLINE void store_edge(local const lanes* sums, Output out, int rows, int columns) {
  UNROLL_BY(1) for (int i = 0; i < rows; i++, sums += TILE_VECTORS) {
    int j = 0;
    UNROLL_BY(1) for (; j + VECTOR_WIDTH <= columns; j += VECTOR_WIDTH) put_lanes(out, i, j, sums[j / VECTOR_WIDTH]);
    UNROLL_BY(1) for (; j < columns; j++) put(out, i, j, ((local const number*)sums)[j]);
  }
}

// The first element of a block, when `size` is dealt evenly to `blocks` in whole tiles.
INLINE long block_start(long block, long blocks, long size, int tile) {
  return min(size, block * CEIL_DIV(size, tile) / blocks * tile);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm_blocked(GEMM_ARGUMENTS, global lanes* restrict carried,
                                                                        global number* restrict partials) {
  UNBUNDLE
  local lanes panels[BLOCK_TILES_N * BLOCK_K * TILE_VECTORS];
  local lanes waiting[BLOCK_SIZE];
#if PACK_A
  local lanes strip_storage[STRIP_TILES * TILE_M * BLOCK_K / VECTOR_WIDTH];
  local number* const strip = (local number*)strip_storage;
#endif

  const long blocks_m = CEIL_DIV(m, BLOCK_TILES_M * TILE_M);
  const long blocks_n = CEIL_DIV(n, BLOCK_TILES_N * TILE_N);
  const long split = get_group_id(0) % SPLIT_K;
  const long block = get_group_id(0) / SPLIT_K;
  const long index = block / blocks_n / blocks_m;
  const long first_row = block_start(block / blocks_n % blocks_m, blocks_m, m, TILE_M);
  const long first_column = block_start(block % blocks_n, blocks_n, n, TILE_N);
  const int rows = block_start(block / blocks_n % blocks_m + 1, blocks_m, m, TILE_M) - first_row;
  const int columns = block_start(block % blocks_n + 1, blocks_n, n, TILE_N) - first_column;
  const int used = CEIL_DIV(rows, TILE_M) * CEIL_DIV(columns, TILE_N) * TILE_SIZE;
  a = MATRIX(a, index);
  b = MATRIX(b, index);
  const Output whole_out = OUTPUT(index, split);

  if (resumes) {
    for (int i = 0; i < used; i++) waiting[i] = carried[get_group_id(0) * BLOCK_SIZE + i];
  }
  long first_depth = split * BLOCK_K;
  do {
    const int depths = clamp(k - first_depth, 0L, (long)BLOCK_K);
    const bool adds = resumes || first_depth > split * BLOCK_K;
    const bool writes = finishes && first_depth + SPLIT_K * BLOCK_K >= k;
    pack_b(b + B_INDEX(first_depth, first_column), ldb, depths, columns, panels);

    local lanes* kept = waiting;
    for (int row = 0; row < rows; row += TILE_M) {
      global const element* a_block = a + A_INDEX(first_row + row, first_depth);
#if PACK_A
      const int in_strip = row % (STRIP_TILES * TILE_M);
      if (in_strip == 0) pack_a(a_block, lda, depths, min(rows - row, STRIP_TILES * TILE_M), strip);
      tile_of_a a_tile = strip + in_strip * BLOCK_K;
#else
      tile_of_a a_tile = a_block;
#endif
      for (int column = 0; column < columns; column += TILE_N, kept += TILE_SIZE) {
        Output out = whole_out;
        out.start += (first_row + row) * out.stride + first_column + column;
        if (writes) {
          UNROLLED for (int i = 0; i < TILE_SIZE; i++) {
            FETCH_SOON(out.start + i / TILE_VECTORS * out.stride + i % TILE_VECTORS * VECTOR_WIDTH);
          }
        }
        // Few rows leave the time to reading B, so each tile fetches a line of its next block.
        const uint tile = (kept - waiting) / TILE_SIZE;
        global const element* soon =
            b + B_INDEX(first_depth + SPLIT_K * BLOCK_K, first_column) + tile % BLOCK_K * ldb + tile / BLOCK_K * BLOCK_K * CACHE_LINE;
        lanes sums[TILE_SIZE];
        multiply(a_tile, lda, rows - row, panels + column / VECTOR_WIDTH * BLOCK_K, depths, soon, sums);
        if (adds) {
          UNROLLED for (int i = 0; i < TILE_SIZE; i++) sums[i] += kept[i];
        }
        if (writes && row + TILE_M <= rows && column + TILE_N <= columns) {
          UNROLLED for (int i = 0; i < TILE_SIZE; i++) put_lanes(out, i / TILE_VECTORS, i % TILE_VECTORS * VECTOR_WIDTH, sums[i]);
          continue;
        }
        UNROLLED for (int i = 0; i < TILE_SIZE; i++) kept[i] = sums[i];
        if (writes) store_edge(kept, out, min(rows - row, TILE_M), min(columns - column, TILE_N));
      }
    }
    first_depth += SPLIT_K * BLOCK_K;
  } while (first_depth < k);
  if (!finishes) {
    for (int i = 0; i < used; i++) carried[get_group_id(0) * BLOCK_SIZE + i] = waiting[i];
  }
}
