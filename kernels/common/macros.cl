// Small tools that every built-in kernel shares.

#define INLINE static inline __attribute__((always_inline))
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)
#define UNROLLED PRAGMA(unroll)
#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define ROUND_UP(a, b) (CEIL_DIV(a, b) * (b))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

// OpenCL's own `prefetch` does nothing on PoCL. The instruction never faults, so it may point past a buffer.
#if PREFETCH && (defined(__x86_64__) || defined(__aarch64__))
#define FETCH_SOON(pointer) __builtin_prefetch((const void*)(size_t)(pointer), 0, 3)
#else
#define FETCH_SOON(pointer)
#endif
