// Arithmetic and small tools that every built-in kernel shares.

// Only the multiply-adds written here are fused, so that every path through a kernel rounds alike.
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)
#define UNROLLED PRAGMA(unroll)
#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))

typedef float real;

// fma is emulated, very slowly, where the hardware lacks it.
#if HAS_FMA
#define MULTIPLY_ADD fma
#else
#define MULTIPLY_ADD mad
#endif

// `lanes` is VECTOR_WIDTH reals; UNPACK and PACK move one to and from a private array.
#if VECTOR_WIDTH > 1
typedef JOIN(float, VECTOR_WIDTH) lanes;
#define UNPACK(value, array) JOIN(vstore, VECTOR_WIDTH)(value, 0, array)
#define PACK(array) JOIN(vload, VECTOR_WIDTH)(0, array)
#else
typedef float lanes;
#define UNPACK(value, array) ((array)[0] = (value))
#define PACK(array) ((array)[0])
#endif
