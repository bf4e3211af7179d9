/* A host BLAS for tests that must never reach one. */

#include <stdlib.h>

#define ABORTING(name) \
  __attribute__((visibility("default"))) void name(void) { abort(); }
#define ABORTING_TYPE(x) ABORTING(x##gemm_) ABORTING(x##gemv_) ABORTING(cblas_##x##gemm) ABORTING(cblas_##x##gemv)

ABORTING_TYPE(s)
ABORTING_TYPE(d)
ABORTING_TYPE(c)
ABORTING_TYPE(z)
