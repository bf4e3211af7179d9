// The reference for convolution.cl: one work-item for each element of the result.
kernel void convolve_plainly(int width, int height, global const float* image, constant float* weights,
                             global float* result) {
  const int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int j = 0; j < FILTER; j++) {
    for (int i = 0; i < FILTER; i++) sum += image[(y + j) * (width + FILTER - 1) + x + i] * weights[j * FILTER + i];
  }
  result[y * width + x] = sum;
}
