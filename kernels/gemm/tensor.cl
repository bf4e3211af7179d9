// GEMM on NVIDIA's tensor cores: through wgmma with WGMMA, and otherwise through mma.sync.
//
//                       COLUMNS
//                   +-------------+      Each warp has WARP_BLOCKS blocks of 16 rows. A group may stay for several
//              SLAB | right slab  |      tiles, and then asks for the next one's slabs before it stores the last.
//       left slab   +-------------+
//       +--------+  +-------------+      Of the nine products of two f32s' pieces, the six that matter are summed,
//    16 | warp 0 |  |             |      smallest first. The tensor cores round towards zero, so they sum one slab
//    16 | warp 1 |  |    sums     |      only, and ordinary additions do the rest.
//       | . . .  |  |             |
//       +--------+  +-------------+
#define MORE_SCRATCH , global uint4 *restrict left, global uint4 *restrict right
#include "gemm.cl"
#include "../common/ptx.cl"
#include "packing.cl"
#include "feed.cl"
#include "tiles.cl"

// That a lane has for each block.
#define SUMS (COLUMNS / 2)

// The first words of the two pieces of each product, smallest product first.
#define PRODUCTS (PIECES == 3 ? 6 : 1)
#define PIECE_OF(digits, product) (((digits) >> 4 * (PRODUCTS - 1 - (product)) & 15) * PIECE_WORDS)
#define LEFT_PIECE(product) PIECE_OF(0x201100, product)
#define RIGHT_PIECE(product) PIECE_OF(0x021010, product)
#define FOR_EACH_MULTIPLICATION(product, word)                  \
  UNROLLED for (int product = 0; product < PRODUCTS; product++) \
  UNROLLED for (int word = 0; word < PIECE_WORDS; word += MMA_WORDS)

#if WGMMA
#define HALF_OF_GROUP ((uint)get_local_id(0) / (4 * WARP))

// With TAKE_TURNS each half of the group has the tensor cores to itself while the other adds. With EARLY, the next
// slab is split while this one's products are under way.
INLINE void multiply_slab(Feed* feed, uint slab, uint* words, uint* next, number* slab_sums, number* sums) {
  if (!EARLY) take_left(feed, slab, words);
  UNROLLED for (int i = 0; i < 2 * WORDS; i++) words[i] = pinned(words[i]);
  const ulong right = factor_at(await_right(feed, slab), 16 * COLUMNS, 128, false);
  // In the other order, the compiler would put off the splitting until the turn has come.
  begin_set_of_products();
  if (TAKE_TURNS) wait_at(1 + HALF_OF_GROUP, ITEMS);
  FOR_EACH_MULTIPLICATION(product, word) {
    start_product(slab_sums, product + word > 0, words + 2 * (LEFT_PIECE(product) + word),
                  moved_on(right, (RIGHT_PIECE(product) + word) * COLUMNS));
  }
  end_set_of_products();
  if (TAKE_TURNS && slab + HALF_OF_GROUP < feed->slabs) pass(2 - HALF_OF_GROUP, ITEMS);
  if (EARLY) {
    take_left(feed, slab + 1, next);
    UNROLLED for (int i = 0; i < 2 * WORDS; i++) next[i] = pinned(next[i]);
  }
  request(feed, slab + STAGES - 1);
  AWAIT_ALL_PRODUCTS_BUT(0);
  pin_sums(slab_sums);
  release(feed, slab);
  UNROLLED for (int i = 0; i < SUMS; i++) sums[i] += slab_sums[i];
}

INLINE void multiply_slabs(Feed* feed, number* sums) {
  if (TAKE_TURNS && HALF_OF_GROUP == 1 && feed->slabs > 0) pass(1, ITEMS);
  number slab_sums[SUMS];
  UNROLLED for (int i = 0; i < SUMS; i++) slab_sums[i] = 0;
  uint words[2][2 * WORDS];
  if (EARLY) take_left(feed, 0, words[0]);
  UNROLL_BY(1) for (uint slab = 0; slab < feed->slabs; slab += 1 + EARLY) {
    multiply_slab(feed, slab, words[0], words[1], slab_sums, sums);
    if (!EARLY) continue;
    if (slab + 1 == feed->slabs) break;
    multiply_slab(feed, slab + 1, words[1], words[0], slab_sums, sums);
  }
}
#else
INLINE void multiply_slabs(Feed* feed, number* sums) {
  UNROLL_BY(1) for (uint slab = 0; slab < feed->slabs; slab++) {
    WORD words[WARP_BLOCKS * 2 * WORDS];
    take_left(feed, slab, words);
    local const Run* runs = (local const Run*)await_right(feed, slab) + (uint)get_local_id(0) % WARP;
    UNROLLED for (int first = 0; first < SUMS; first += 4, runs += WARP) {
      WORD column[WORDS];
      UNROLLED for (int i = 0; i < WORDS / RUN_WORDS; i++) UNPACK_RUN(runs[i * 4 * COLUMNS], column + i * RUN_WORDS);
      FOR_EACH_BLOCK(block) {
        // f64 sums round as ordinary ones do.
        number* own = sums + block * SUMS + first;
        number slab_sums[4];
        UNROLLED for (int i = 0; i < 4; i++) slab_sums[i] = TYPE == f64 ? own[i] : 0;
        FOR_EACH_MULTIPLICATION(product, word) {
          warp_multiply(slab_sums, words + 2 * (block * WORDS + LEFT_PIECE(product) + word),
                        column + RIGHT_PIECE(product) + word);
        }
        UNROLLED for (int i = 0; i < 4; i++) own[i] = TYPE == f64 ? slab_sums[i] : own[i] + slab_sums[i];
      }
      if (!HAS_RING && first == 0) request(feed, slab + STAGES - 1);
    }
    release(feed, slab);
    if (HAS_RING) request(feed, slab + STAGES - 1);
  }
}
#endif

// A lane has two adjacent rows, and four adjacent columns of every 16. `corner` is the first of each.
INLINE void store(const number* sums, Output out, int2 corner, int m, int n) {
  if (SWAP) corner = corner.yx;
  out.start += corner.y * out.stride + corner.x;
  UNROLLED for (int block = 0; block < COLUMNS; block += 16) {
    UNROLLED for (int row = 0; row < 8 / VECTOR_WIDTH; row++) {
      number vector[VECTOR_WIDTH];
      UNROLLED for (int i = 0; i < VECTOR_WIDTH; i++) {
        const int column = SWAP ? row : i;
        vector[i] = sums[block / 2 + column / 2 * 4 + (SWAP ? i : row) * 2 + column % 2];
      }
      if (SWAP * block + row < m - corner.y) put_within(out, SWAP * block + row, !SWAP * block, n - corner.x, vector);
    }
  }
}

// One of the SPLIT_K shares of a tile.
typedef struct {
  uint2 tile;
  uint index, split;
} Task;

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void gemm_tensor(TENSOR_ARGUMENTS) {
  UNBUNDLE
  local uint4 stages[STAGES * STAGE_SIZE] __attribute__((aligned(128)));
  local uint4 stream[STREAM_SIZE] __attribute__((aligned(128)));
  local Ring ring;
  const uint item = get_local_id(0);
  // Another group may raise the flag at any moment, so one item reads it for all.
  local uint is_relieved;
  if (item == 0) is_relieved = IS_RELIEVED;
#if HAS_RING
  open_ring(&ring, WARPS);
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  if (is_relieved) return;

  const uint rows = CEIL_DIV(LEFT_LINES, ROWS);
  const uint columns = CEIL_DIV(RIGHT_LINES, COLUMNS);
  Feed feed;
  feed.stages = stages;
  feed.stream = stream;
  feed.ring = &ring;
  feed.earlier = feed.slabs = 0;
  feed.range = EMPTY_RANGE;
#define FIRST_ROW(task, block) (task.tile.y * ROWS + own_block(block) * BLOCK_LINES)
#define CARRIED(serial, i) carried[(long)(serial) * (ROWS * COLUMNS) + (i)*ITEMS + item]
  number sums[WARP_BLOCKS * SUMS];
  Task task;
  for (uint serial = get_group_id(0);; serial += get_num_groups(0)) {
    const Task last = task;
    const bool goes_on = serial < (uint)batch * rows * columns * SPLIT_K;
    if (goes_on) {
      task.tile = tile_in_bands(serial / SPLIT_K % (rows * columns), rows, columns);
      task.index = serial / SPLIT_K / (rows * columns);
      task.split = serial % SPLIT_K;
      feed.earlier += feed.slabs;
      feed.slabs = (SLABS + SPLIT_K - 1 - task.split) / SPLIT_K;
      feed.left = left + ((long)(task.index * rows + task.tile.y) * SLABS + task.split) * LEFT_SLAB;
      feed.right = right + ((long)(task.index * columns + task.tile.x) * SLABS + task.split) * RIGHT_SLAB;
      FOR_EACH_BLOCK(block) feed.cursors[block] = cursor_at(LEFT((long)task.index), FIRST_ROW(task, block), task.split);
      start_feeding(&feed);
    }

    if (serial >= get_num_groups(0)) {
      if (finishes) {
        const Output out = OUTPUT((long)last.index, last.split);
        FOR_EACH_BLOCK(block) {
          const int2 corner = (int2)(last.tile.x * COLUMNS + item % 4 * 4, FIRST_ROW(last, block) + item % WARP / 4 * 2);
          store(sums + block * SUMS, out, corner, m, n);
        }
      } else {
        UNROLLED for (int i = 0; i < WARP_BLOCKS * SUMS; i++) CARRIED(serial - get_num_groups(0), i) = sums[i];
      }
    }
    if (!goes_on) break;

    UNROLLED for (int i = 0; i < WARP_BLOCKS * SUMS; i++) sums[i] = 0;
    if (resumes) {
      UNROLLED for (int i = 0; i < WARP_BLOCKS * SUMS; i++) sums[i] = CARRIED(serial, i);
    }
    multiply_slabs(&feed, sums);
  }
  AWAIT_ALL_SETS_BUT(0);
  RAISE_FLAG_UNLESS_CARRIED(feed.range);
}
