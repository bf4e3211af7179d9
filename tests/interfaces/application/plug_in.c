/* With MARK, a BLAS whose product is that number plus its count of calls. Without, a plug-in that calls it. */

#define EXPORTED __attribute__((visibility("default")))

EXPORTED void cblas_sgemm(int layout, int transa, int transb, int m, int n, int k, float alpha, const float* a, int lda,
                          const float* b, int ldb, float beta, float* c, int ldc);

#ifdef MARK
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
void cblas_sgemm(int layout, int transa, int transb, int m, int n, int k, float alpha, const float* a, int lda,
                 const float* b, int ldb, float beta, float* c, int ldc) {
  static int calls;
  *c = (float)(MARK + ++calls);
}
/* NOLINTEND(misc-unused-parameters) */
#else
EXPORTED float plug_in_product(void) {
  const float one = 1;
  float product = 0;
  cblas_sgemm(101, 111, 111, 1, 1, 1, 1, &one, 1, &one, 1, 0, &product, 1);
  return product;
}
#endif
