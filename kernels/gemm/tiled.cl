// GEMM shaped for GPUs. A group computes one tile of C, staging slabs of A and B in local memory.
//
//                       TILE_N
//                   +-----------+
//            TILE_K |  B slab   |       The tile is shared among warps of 32 work-items, LANES_N of them
//                   +-----------+       side by side. Each item keeps WORK_M x WORK_N sums in registers, as
//          TILE_K   +-----+-----+       squares of VECTOR_WIDTH interleaved with those of its neighbours:
//         +------+  |warp0|warp1|
//  TILE_M |A slab|  +-----+-----+           0 2 4 6 0 2 4 6     one warp, with LANES_N = 4; a digit is
//         |      |  |warp2|warp3|           1 3 5 7 1 3 5 7     a square, named by the item that owns it
//         +------+  +-----+-----+           . . . . . . . .
//
// Reads past an edge are clamped to it; their sums are computed and never stored.
#include "gemm.cl"

#define WARP 32
#define LANES_M (WARP / LANES_N)
#define WARPS_N (TILE_N / (LANES_N * WORK_N))
#define ITEMS ((TILE_M / WORK_M) * (TILE_N / WORK_N))

// A slab holds TILE_K rows. A gap after every VECTOR_WIDTH of them spreads a transposing store over all banks.
#define SLAB_ROW(width, depth) ((depth) * (width) + (depth) / VECTOR_WIDTH * (WARP * VECTOR_WIDTH / TILE_K))
#define SLAB_SIZE(width) SLAB_ROW(width, TILE_K)
#define STAGE_SIZE (SLAB_SIZE(TILE_M) + SLAB_SIZE(TILE_N))

// An operand's slab: `width` rows of A or columns of B. These are constants once the functions are inlined.
#define SLAB_SHAPE const int width, const bool along_k, const bool aligned
#define A_SLAB TILE_M, !TRANSPOSE_A, A_ALIGNED
#define B_SLAB TILE_N, TRANSPOSE_B, B_ALIGNED

// An item copies SHARE elements of a slab, in runs that are contiguous in global memory.
#define SHARE(width) ((width)*TILE_K / ITEMS)
#define RUN (along_k || aligned ? VECTOR_WIDTH : 1)
#define RUNS_PER_LINE ((along_k ? TILE_K : width) / RUN)
#define ITEMS_PER_LINE SMALLER(RUNS_PER_LINE, ITEMS)
#define PASSES_PER_LINE (RUNS_PER_LINE / ITEMS_PER_LINE)
// The bounds are literal, so that the loops unroll fully even before they are inlined.
#define FOR_EACH_RUN(run) \
  UNROLLED for (int run = 0; run < SHARE(TILE_M + TILE_N); run++) if (run < SHARE(width) / RUN)
#define FOR_EACH_IN_RUN(i) UNROLLED for (int i = 0; i < VECTOR_WIDTH; i++) if (i < RUN)

// Where this item's run starts: x across the slab's width, y along k.
INLINE uint2 run_start(SLAB_SHAPE, int run) {
  const uint item = get_local_id(0);
  const uint along = (item % ITEMS_PER_LINE + run % PASSES_PER_LINE * ITEMS_PER_LINE) * RUN;
  const uint line = item / ITEMS_PER_LINE + run / PASSES_PER_LINE * (ITEMS / ITEMS_PER_LINE);
  return along_k ? (uint2)(line, along) : (uint2)(along, line);
}

// Reads this item's share of a slab into registers. `extent` is how much of the width lies inside the matrix.
// With `depths` under TILE_K, the slab is the ragged last one.
INLINE void fetch(SLAB_SHAPE, global const real* slab, long stride, uint extent, uint depths, bool ragged,
                  real* share) {
  FOR_EACH_RUN(run) {
    const uint2 start = run_start(width, along_k, aligned, run);
    const uint across = min(start.x, extent - (along_k ? 1 : RUN));
    const uint depth = ragged ? min(start.y, depths - 1) : start.y;
    global const real* source = slab + (along_k ? across * stride + depth : depth * stride + across);
    if (aligned && !(ragged && along_k)) {
      UNPACK(*(global const lanes*)source, share + run * RUN);
    } else {
      FOR_EACH_IN_RUN(i) {
        share[run * RUN + i] = source[ragged && along_k ? min((uint)i, depths - 1 - depth) : i];
      }
    }
  }
}

// Writes this item's share from registers into local memory.
INLINE void stash(SLAB_SHAPE, const real* share, local real* slab) {
  FOR_EACH_RUN(run) {
    const uint2 start = run_start(width, along_k, aligned, run);
    local real* target = slab + SLAB_ROW(width, start.y) + start.x;
    if (aligned && !along_k) {
      *(local lanes*)target = PACK(share + run * RUN);
    } else {
      FOR_EACH_IN_RUN(i) target[i * width] = share[run * RUN + i];
    }
  }
}

// An item's values of A and B at one depth.
typedef struct {
  real a[WORK_M];
  real b[WORK_N];
} Factors;

// `corner` is the item's first column and row in the tile.
INLINE void read_factors(local const real* stage, int2 corner, int depth, Factors* factors) {
  local const real* a = stage + SLAB_ROW(TILE_M, depth) + corner.y;
  local const real* b = stage + SLAB_SIZE(TILE_M) + SLAB_ROW(TILE_N, depth) + corner.x;
  UNROLLED for (int i = 0; i < WORK_M; i += VECTOR_WIDTH) UNPACK(*(local const lanes*)(a + i * LANES_M), factors->a + i);
  UNROLLED for (int j = 0; j < WORK_N; j += VECTOR_WIDTH) UNPACK(*(local const lanes*)(b + j * LANES_N), factors->b + j);
}

// Every other row runs backwards, so that consecutive multiply-adds always share an operand.
INLINE void multiply(const Factors* factors, real* sums) {
  UNROLLED for (int i = 0; i < WORK_M; i++) {
    UNROLLED for (int step = 0; step < WORK_N; step++) {
      const int j = i % 2 ? WORK_N - 1 - step : step;
      sums[i * WORK_N + j] = MULTIPLY_ADD(factors->a[i], factors->b[j], sums[i * WORK_N + j]);
    }
  }
}

// `c` is the item's first element, and `room` how many columns and rows the matrix has from there.
INLINE void store(const real* sums, real alpha, real beta, global real* c, long ldc, int2 room) {
  UNROLLED for (int i = 0; i < WORK_M; i++) {
    const int row = i / VECTOR_WIDTH * VECTOR_WIDTH * LANES_M + i % VECTOR_WIDTH;
    if (row >= room.y) return;
    UNROLLED for (int j = 0; j < WORK_N; j += C_ALIGNED ? VECTOR_WIDTH : 1) {
      const int column = j / VECTOR_WIDTH * VECTOR_WIDTH * LANES_N + j % VECTOR_WIDTH;
      if (column >= room.x) continue;
#if C_ALIGNED
      UPDATE(lanes, *(global lanes*)(c + row * ldc + column), PACK(sums + i * WORK_N + j));
#else
      UPDATE(real, c[row * ldc + column], sums[i * WORK_N + j]);
#endif
    }
  }
}

// This group's tile: its column and row among the tiles, and its matrix. Groups go down a band of BAND tile rows
// before they go across, so that those which run together share their slabs in the cache.
INLINE uint3 own_tile(uint m, uint n) {
  const uint rows = CEIL_DIV(m, TILE_M);
  const uint columns = CEIL_DIV(n, TILE_N);
  const uint group = get_group_id(0);
  const uint tile = group % (rows * columns);
  const uint band_row = tile / (BAND * columns) * BAND;
  const uint band_rows = min((uint)BAND, rows - band_row);
  const uint in_band = tile - band_row * columns;
  return (uint3)(in_band / band_rows, band_row + in_band % band_rows, group / (rows * columns));
}

// NVIDIA ignores a cap on registers for a kernel that declares its group size.
#if !REGISTERS
__attribute__((reqd_work_group_size(ITEMS, 1, 1)))
#endif
kernel void gemm_tiled(GEMM_ARGUMENTS, global real* restrict carried) {
  local lanes storage[STAGES * STAGE_SIZE / VECTOR_WIDTH];
  local real* const stages = (local real*)storage;

  const uint3 tile = own_tile(m, n);
  const int2 origin = (int2)(tile.x * TILE_N, tile.y * TILE_M);
  const int2 extent = (int2)((int)n, (int)m) - origin;
  SEEK_MATRICES((long)tile.z);
  a += A_INDEX((long)origin.y, 0L);
  b += B_INDEX(0L, (long)origin.x);

  const uint warp = (uint)get_local_id(0) / WARP;
  const uint lane = (uint)get_local_id(0) % WARP;
  const int2 warp_corner = (int2)(warp % WARPS_N * LANES_N * WORK_N, warp / WARPS_N * LANES_M * WORK_M);
  const int2 corner = warp_corner + (int2)(lane / 2 % LANES_N, lane / 2 / LANES_N * 2 + lane % 2) * VECTOR_WIDTH;
  const bool busy = !SKIP_IDLE_WARPS || (warp_corner.x < extent.x && warp_corner.y < extent.y);

  const size_t carry = get_group_id(0) * (TILE_M * TILE_N) + get_local_id(0);
  real sums[WORK_M * WORK_N];
  UNROLLED for (int i = 0; i < WORK_M * WORK_N; i++) sums[i] = 0;
  if (resumes) {
    UNROLLED for (int i = 0; i < WORK_M * WORK_N; i++) sums[i] = carried[carry + i * ITEMS];
  }

  real a_share[SHARE(TILE_M)];
  real b_share[SHARE(TILE_N)];
#define FETCH(depths, ragged)                               \
  (fetch(A_SLAB, a, lda, extent.y, depths, ragged, a_share), \
   fetch(B_SLAB, b, ldb, extent.x, depths, ragged, b_share), a += A_INDEX(0L, TILE_K), b += B_INDEX(TILE_K, 0L))
#define STASH(stage) (stash(A_SLAB, a_share, stage), stash(B_SLAB, b_share, (stage) + SLAB_SIZE(TILE_M)))

  // While one slab is multiplied, the next is on its way from global memory. With READ_AHEAD, the factors of each
  // depth are also read one depth early, across the barrier too.
  Factors factors[2];
  int slabs = (int)k / TILE_K;
  if (slabs > 0) {
    int stage = 0;
    FETCH(TILE_K, false);
    STASH(stages);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (READ_AHEAD) read_factors(stages, corner, 0, factors);
    do {
      slabs--;
      if (slabs > 0) FETCH(TILE_K, false);
      if (busy) {
        UNROLLED for (int depth = 0; depth < TILE_K - READ_AHEAD; depth++) {
          read_factors(stages + stage, corner, depth + READ_AHEAD, factors + (depth + READ_AHEAD) % 2);
          multiply(factors + depth % 2, sums);
        }
      }
      if (STAGES == 1) barrier(CLK_LOCAL_MEM_FENCE);
      stage = (STAGES - 1) * STAGE_SIZE - stage;
      STASH(stages + stage);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (READ_AHEAD) {
        read_factors(stages + stage, corner, 0, factors);
        multiply(factors + 1, sums);
      }
    } while (slabs > 0);
  }

  const int depths = (int)k % TILE_K;
  if (depths > 0) {
    FETCH(depths, true);
    barrier(CLK_LOCAL_MEM_FENCE);
    STASH(stages);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL_BY(1) for (int depth = 0; depth < depths; depth++) {
      read_factors(stages, corner, depth, factors);
      multiply(factors, sums);
    }
  }

  if (finishes) {
    store(sums, alpha, beta, c + (origin.y + corner.y) * ldc + origin.x + corner.x, ldc, extent - corner);
  } else {
    UNROLLED for (int i = 0; i < WORK_M * WORK_N; i++) carried[carry + i * ITEMS] = sums[i];
  }
}
