// Fills and checks a test buffer on the device. Its elements repeat a small pattern along each axis, and every other
// position holds poison. Elements are handled as bits, so that no floating-point extension is needed.
//
// WORD is the unsigned type of the size of an element, or of one part of a complex one. A work-item covers RUN consecutive positions.

// The first three lanes of each vector are the axes, the contiguous one first. With extent.w, the second is reversed.
#define GEOMETRY long length, long offset, long4 extent, long4 stride, long4 period

// The pattern's index at a position, or -1 outside the elements; and for how many positions that goes on.
static long2 locate(long position, long offset, long4 extent, long4 stride, long4 period) {
  const long from_first = position - offset;
  if (from_first < 0) return (long2)(-1, -from_first);
  const long z = from_first / stride.z;
  const long y = (from_first - z * stride.z) / stride.y;
  const long x = from_first - z * stride.z - y * stride.y;
  if (x >= extent.x || y >= extent.y || z >= extent.z) return (long2)(-1, 1);
  const long phase = x % period.x;
  const long line = extent.w ? extent.y - 1 - y : y;
  return (long2)((z % period.z * period.y + line % period.y) * period.x + phase, min(extent.x - x, period.x - phase));
}

#define FOR_EACH_STRETCH(position, place)                                                                   \
  const long end = min(length, (first_item + (long)get_global_id(0) + 1) * RUN);                            \
  long2 place;                                                                                              \
  for (long position = (first_item + get_global_id(0)) * RUN;                                               \
       position < end &&                                                                                    \
       (place = locate(position, offset, extent, stride, period), place.y = min(place.y, end - position)); \
       position += place.y)

// With no pattern, the elements are poison too.
kernel void spread(GEOMETRY, ulong poison, global WORD* buffer, global const WORD* pattern, long first_item) {
  FOR_EACH_STRETCH(position, place) {
    const bool inside = place.x >= 0 && pattern;
    for (long i = 0; i < place.y; i++) buffer[position + i] = inside ? pattern[place.x + i] : (WORD)poison;
  }
}

// Orders the bits of floating-point numbers as the numbers are ordered, with NaN beyond both ends.
static WORD rank(WORD bits) {
  const WORD sign = (WORD)1 << (8 * sizeof(WORD) - 1);
  return bits & sign ? (WORD)~bits : bits | sign;
}

// Lowers faults[0] to the first element that is outside its bounds, and faults[1] to the first other position that
// is not poison.
kernel void compare(GEOMETRY, ulong poison, global const WORD* buffer, global const WORD* low, global const WORD* high,
                    global uint* faults, long first_item) {
  FOR_EACH_STRETCH(position, place) {
    for (long i = 0; i < place.y; i++) {
      const WORD bits = buffer[position + i];
      if (place.x < 0 ? bits == (WORD)poison
                      : rank(low[place.x + i]) <= rank(bits) && rank(bits) <= rank(high[place.x + i])) {
        continue;
      }
      atomic_min(faults + (place.x < 0), (uint)min(position + i, (long)UINT_MAX - 1));
      return;
    }
  }
}
