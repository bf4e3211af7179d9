// Compares one of a single kernel's buffers with what it should hold, and its guard regions with poison.
//
// WORD is the unsigned type of the size of one part of an element. FORMAT says what number that is, if it is no
// integer. A work-item covers RUN consecutive positions.
#define f16 1
#define bf16 2
#define f32 3
#define f64 4

#if FORMAT == f64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define LEAST_NORMAL DBL_MIN
#define NUMBER(bits) as_double(bits)
#else
#define REAL float
#define LEAST_NORMAL (FORMAT == f16 ? 0x1p-14f : FLT_MIN)
#if FORMAT == f16
#define NUMBER(bits) vload_half(0, (const half*)&bits)
#else
#define NUMBER(bits) as_float((uint)bits << (FORMAT == bf16 ? 16 : 0))
#endif
#endif

// In the order of ArrayJudge::Faults. The last two are right only by the absolute tolerance.
enum { WRONG, OUTSIDE, LOOSE_ZERO, LOOSE_OTHER, NONE };

static int fault_of(WORD actual, WORD expected, WORD poison, REAL relative, REAL absolute) {
  if (!FORMAT || relative < 0 || actual == poison) return WRONG;
  const REAL found = NUMBER(actual), wanted = NUMBER(expected);
  if (!isfinite(wanted)) return isnan(wanted) && isnan(found) ? NONE : WRONG;
  const REAL excess = fabs(found - wanted) - relative * fabs(wanted);
  if (excess <= (relative > 0 ? LEAST_NORMAL : 0)) return NONE;
  return !(excess <= absolute) ? WRONG : found == 0 ? LOOSE_ZERO : LOOSE_OTHER;
}

// Lowers each of `faults` to the first position that has it. A negative `relative` asks for the same bits, and with no
// `expected` only the guards are looked at.
kernel void compare(global const WORD* guarded, long guard, long count, global const WORD* expected, ulong poison,
                    REAL relative, REAL absolute, global uint* faults, long first_item) {
  const long first = (first_item + (long)get_global_id(0)) * RUN;
  const long end = min(count + 2 * guard, first + RUN);
  if (first >= guard && end <= guard + count) {
    WORD differences = 0;
    for (long position = first; expected && position < end; position++) {
      differences |= guarded[position] ^ expected[position - guard];
    }
    if (!differences) return;
  }
  for (long position = first; position < end; position++) {
    const WORD actual = guarded[position];
    const bool inside = position >= guard && position < guard + count;
    if (inside ? !expected || actual == expected[position - guard] : actual == (WORD)poison) continue;
    const int fault = inside ? fault_of(actual, expected[position - guard], (WORD)poison, relative, absolute) : OUTSIDE;
    const uint place = (uint)min(position, (long)UINT_MAX - 1);
    if (fault != NONE && place < faults[fault]) atomic_min(faults + fault, place);
  }
}
