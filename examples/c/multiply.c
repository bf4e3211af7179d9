/* Multiplies two arrays in host memory on the default device, and says which config did it. */
#include <clhone.h>
#include <stdio.h>
#include <stdlib.h>

enum { M = 35, N = 67, K = 19 };

static void check(clhone_status status) {
  if (status == CLHONE_SUCCESS) return;
  fprintf(stderr, "%s\n", clhone_last_error());
  exit(EXIT_FAILURE);
}

int main(void) {
  static float a[M * K], b[K * N], c[M * N];
  for (int i = 0; i < M * K; ++i) a[i] = (float)(i % 7);
  for (int i = 0; i < K * N; ++i) b[i] = (float)(i % 5);

  clhone_runtime* runtime = NULL;
  check(clhone_open(NULL, NULL, &runtime));
  const clhone_gemm_call call = clhone_gemm_of(CLHONE_F32, M, N, K);
  check(clhone_host_gemm(runtime, &call, a, b, c));

  const clhone_choice* choice = NULL;
  check(clhone_lookup(runtime, "gemm:35x67x19", &choice));
  printf("device: %s\nconfig: %s\n", clhone_device_name(runtime), choice->variant);
  clhone_free_choice(choice);
  clhone_destroy(runtime);

  int wrong = 0;
  for (int i = 0; i < M * N; ++i) {
    float sum = 0;
    for (int k = 0; k < K; ++k) sum += a[i / N * K + k] * b[k * N + i % N];
    wrong += c[i] != sum;
  }
  printf("result: %s\n", wrong == 0 ? "correct" : "WRONG");
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
