// How a group's factors reach its warps, STAGES - 1 slabs ahead of their use. Packed slabs pass through STAGES places in
// local memory, brought by the copy engine on Hopper and otherwise by all work-items. With STREAM each warp copies
// its own blocks of the left factor, and splits them in its registers.
#define HAS_RING (SM == 90)
#define ITEMS (WARPS * WARP)
#define STAGE_SIZE (RIGHT_SLAB + LEFT_SLAB)
#define STREAM_SIZE (STREAM ? (STAGES - 1) * BLOCKS * BLOCK_SIZE : 1)
#define FOR_EACH_BLOCK(block) UNROLLED for (int block = 0; block < WARP_BLOCKS; block++)

#if HAS_RING
#include "stages.cl"
#else
typedef int Ring;
#endif

typedef struct {
  local uint4 *stages, *stream;
  local Ring* ring;
  uint earlier;  // The slabs of earlier tiles.
  Range range;   // Of all that it has streamed.
  // Of this tile:
  uint slabs;
  global const uint4 *left, *right;
  Cursor cursors[WARP_BLOCKS];
} Feed;

INLINE uint own_block(int block) { return (uint)get_local_id(0) / WARP * WARP_BLOCKS + block; }
INLINE local uint4* stage_of(const Feed* feed, uint slab) {
  return feed->stages + (feed->earlier + slab) % STAGES * STAGE_SIZE;
}
INLINE local uint4* streamed_block(const Feed* feed, uint slab, int block) {
  return feed->stream + (slab % (STAGES - 1) * BLOCKS + own_block(block)) * BLOCK_SIZE;
}

#if HAS_RING
// The warps take turns, as the same one every time would hold up the rest.
INLINE void request(const Feed* feed, uint slab) {
  if (get_local_id(0) != slab % WARPS * WARP || slab >= feed->slabs) return;
  local Signal* filled = begin_filling(feed->ring, feed->earlier + slab, 16 * STAGE_SIZE);
  local uint4* stage = stage_of(feed, slab);
  start_bulk_copy(stage, feed->right + (long)slab * (SPLIT_K * RIGHT_SLAB), 16 * RIGHT_SLAB, filled);
  if (!STREAM) start_bulk_copy(stage + RIGHT_SLAB, feed->left + (long)slab * (SPLIT_K * LEFT_SLAB), 16 * LEFT_SLAB, filled);
}
#else
// It has no branch, so that the compiler can spread it among the products.
INLINE void request(const Feed* feed, uint slab) {
  UNROLLED for (int i = 0; i < 2 * CEIL_DIV(LARGER(LEFT_SLAB, RIGHT_SLAB), ITEMS); i++) {
    const int size = i % 2 ? LEFT_SLAB : RIGHT_SLAB;
    const uint own = i / 2 * ITEMS + get_local_id(0);
    if (i / 2 * ITEMS >= size || (size % ITEMS != 0 && own >= size)) continue;
    global const uint4* source = (i % 2 ? feed->left : feed->right) + (long)slab * (SPLIT_K * size);
    start_copy(16, stage_of(feed, slab) + i % 2 * RIGHT_SLAB + own, source + own, slab < feed->slabs);
  }
}
#endif

INLINE void start_feeding(Feed* feed) {
  if (STREAM || !HAS_RING) AWAIT_ALL_SETS_BUT(0);
  if (STREAM) sync_warp();
  UNROLLED for (int slab = 0; slab < STAGES - 1; slab++) {
    request(feed, slab);
    FOR_EACH_BLOCK(block) {
      if (STREAM) start_copying_block(LEFT_LIE, feed->cursors + block, SPLIT_K, streamed_block(feed, slab, block));
    }
    if (STREAM || !HAS_RING) end_set_of_copies();
  }
}

// Waits for the slab, and gives the lane's 2 * WORDS of each of its warp's blocks.
INLINE void take_left(Feed* feed, uint slab, WORD* words) {
  if (STREAM || !HAS_RING) AWAIT_ALL_SETS_BUT(STAGES - 2);
#if HAS_RING
  if (STREAM) sync_warp();
  if (!STREAM && slab < feed->slabs) await_slab(feed->ring, feed->earlier + slab);
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  FOR_EACH_BLOCK(block) {
    WORD* own = words + block * 2 * WORDS;
    if (STREAM) {
      WORD share[SHARE_WORDS];
      take_share(LEFT_LIE, streamed_block(feed, slab, block), share);
      sync_warp();
      start_copying_block(LEFT_LIE, feed->cursors + block, SPLIT_K, streamed_block(feed, slab, block));
      if (HAS_RING && block == WARP_BLOCKS - 1) end_set_of_copies();
      feed->range = widened(feed->range, share);
      split_share(share, own);
    } else {
      local const Run* runs = (local const Run*)stage_of(feed, slab) + RIGHT_SLAB + own_block(block) * WARP * LANE_RUNS;
      UNROLLED for (int i = 0; i < LANE_RUNS; i++) {
        UNPACK_RUN(runs[i * WARP + (uint)get_local_id(0) % WARP], own + i * RUN_WORDS);
      }
    }
  }
}

// After take_left. A warp releases the slab once it has read all of it.
INLINE local const uint4* await_right(const Feed* feed, uint slab) {
#if HAS_RING
  if (STREAM) await_slab(feed->ring, feed->earlier + slab);
#endif
  return stage_of(feed, slab);
}

INLINE void release(const Feed* feed, uint slab) {
#if HAS_RING
  if (!WGMMA) fence_for_copy_engine();
  if (!WGMMA) sync_warp();
  release_slab(feed->ring, feed->earlier + slab);
#else
  end_set_of_copies();
#endif
}
