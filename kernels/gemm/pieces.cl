// An f32 reaches the tensor cores as three bf16 pieces whose sum it is. Any other type is one piece.

#define PIECES (TYPE == f32 ? 3 : 1)
// That a lane has of one line: for each piece, and in all.
#define PIECE_WORDS (SHARE_WORDS / (TYPE == f32 ? 4 : 2))
#define WORDS (PIECES * PIECE_WORDS)

// Gives the WORDS of the share's two lines, in turn. Each piece is the nearest bf16 to what those before it leave; three
// of 8 bits hold all 24, so the last is exact.
INLINE void split_share(const WORD* share, WORD* words) {
#if TYPE == f32
  UNROLLED for (int i = 0; i < SHARE_WORDS / 2; i++) {
    float2 rest = as_float2((uint2)(share[2 * i], share[2 * i + 1]));
    UNROLLED for (int piece = 0; piece < PIECES; piece++) {
      const uint pair = bf16_pair(rest.x, rest.y);
      words[2 * (piece * PIECE_WORDS + i % PIECE_WORDS) + i / PIECE_WORDS] = pair;
      rest -= as_float2((uint2)(pair << 16, pair & 0xFFFF0000));
    }
  }
#else
  UNROLLED for (int i = 0; i < SHARE_WORDS; i++) words[2 * (i % WORDS) + i / WORDS] = share[i];
#endif
}


// The least and the greatest magnitude seen, as bits without the sign. The least is less 1, which leaves out zeros.
typedef uint2 Range;
#define EMPTY_RANGE ((Range)(UINT_MAX, 0))

INLINE Range widened(Range range, const WORD* share) {
#if RAISES_FLAG
  UNROLLED for (int i = 0; i < SHARE_WORDS; i++) {
    range = (Range)(min(range.x, (share[i] << 1) - 1), max(range.y, share[i] << 1));
  }
#endif
  return range;
}

// Pieces carry zero, and magnitudes from 2^-50 to under 2^48. Then whatever underflows is under 2^-26 of its product,
// and no sum of 2^31 products overflows.
#define MAGNITUDE(power) ((127U + (power)) << 24)
INLINE bool is_carried(Range range) { return range.x >= MAGNITUDE(-50) - 1 && range.y < MAGNITUDE(48); }
#if RAISES_FLAG
#define RAISE_FLAG_UNLESS_CARRIED(range) \
  if (!is_carried(range)) *flag = call
#else
#define RAISE_FLAG_UNLESS_CARRIED(range)
#endif
