// A ring of STAGES slabs in local memory on Hopper. A work-item has the copy engine fill one, and warps use them.
// Slabs are counted from the start of the kernel.
typedef struct {
  Signal filled[STAGES];
  Signal used[STAGES];
} Ring;

// The whole group calls this.
INLINE void open_ring(local Ring* ring, uint using_warps) {
  if (get_local_id(0) == 0) {
    UNROLLED for (int stage = 0; stage < STAGES; stage++) {
      init_signal(ring->filled + stage, 1);
      init_signal(ring->used + stage, using_warps);
    }
    fence_for_copy_engine();
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Waits until the slab's stage is free, and gives the signal for the copies of `bytes` into it.
INLINE local Signal* begin_filling(local Ring* ring, uint slab, uint bytes) {
  if (slab >= STAGES) await_phase(ring->used + slab % STAGES, (slab / STAGES - 1) % 2);
  arrive_expecting(ring->filled + slab % STAGES, bytes);
  return ring->filled + slab % STAGES;
}

INLINE void await_slab(local Ring* ring, uint slab) { await_phase(ring->filled + slab % STAGES, slab / STAGES % 2); }

INLINE void release_slab(local Ring* ring, uint slab) {
  if (get_local_id(0) % 32 == 0) arrive(ring->used + slab % STAGES);
}
