#pragma once

/* The strided batches of libclhone_cblas.so, which <cblas.h> lacks. Layouts and transposes are CBLAS's constants.
 * A stride is the elements from one matrix to the next; 0 shares an input. */

#include "clhone/export.h"

#ifdef __cplusplus
extern "C" {
#endif

CLHONE_API void cblas_sgemm_batch_strided(int layout, int transa, int transb, int m, int n, int k, float alpha,
                                          const float* a, int lda, int stride_a, const float* b, int ldb, int stride_b,
                                          float beta, float* c, int ldc, int stride_c, int batch);
CLHONE_API void cblas_dgemm_batch_strided(int layout, int transa, int transb, int m, int n, int k, double alpha,
                                          const double* a, int lda, int stride_a, const double* b, int ldb,
                                          int stride_b, double beta, double* c, int ldc, int stride_c, int batch);
CLHONE_API void cblas_cgemm_batch_strided(int layout, int transa, int transb, int m, int n, int k, const void* alpha,
                                          const void* a, int lda, int stride_a, const void* b, int ldb, int stride_b,
                                          const void* beta, void* c, int ldc, int stride_c, int batch);
CLHONE_API void cblas_zgemm_batch_strided(int layout, int transa, int transb, int m, int n, int k, const void* alpha,
                                          const void* a, int lda, int stride_a, const void* b, int ldb, int stride_b,
                                          const void* beta, void* c, int ldc, int stride_c, int batch);

#ifdef __cplusplus
}
#endif
