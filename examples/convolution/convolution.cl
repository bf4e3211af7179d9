// result[y][x] = the sum of image[y + j][x + i] * weights[j][i] over a square of FILTER x FILTER.
//
//   <--- GROUP_X * WORK_X --->       A group computes one tile of the result. Each work-item takes WORK_X x WORK_Y
//   +------------------------+- -+   elements of it, a whole group apart, so that neighbours read adjacent memory.
//   |          tile          |
//   +------------------------+   |   With STAGED, the tile's part of the image, which is FILTER - 1 wider and taller,
//   + - - - - - - - - - - - - - -+   is first copied to local memory.
#define TILE_X (GROUP_X * WORK_X)
#define TILE_Y (GROUP_Y * WORK_Y)
#define BORDER (FILTER - 1)

kernel void convolve(int width, int height, global const float* image, constant float* weights, global float* result) {
  const int left = get_group_id(0) * TILE_X, top = get_group_id(1) * TILE_Y;
  const int item_x = get_local_id(0), item_y = get_local_id(1);
  // A tile may overhang the image. What it reads there goes into no result.
#define PIXEL(y, x) image[min(top + (y), height + BORDER - 1) * (width + BORDER) + min(left + (x), width + BORDER - 1)]

#if STAGED
  local float staged[TILE_Y + BORDER][TILE_X + BORDER];
  for (int y = item_y; y < TILE_Y + BORDER; y += GROUP_Y) {
    for (int x = item_x; x < TILE_X + BORDER; x += GROUP_X) staged[y][x] = PIXEL(y, x);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#define INPUT(y, x) staged[y][x]
#else
#define INPUT PIXEL
#endif

  float sums[WORK_Y][WORK_X] = {{0}};
  for (int j = 0; j < FILTER; j++) {
#pragma unroll
    for (int i = 0; i < FILTER; i++) {
      for (int row = 0; row < WORK_Y; row++) {
        for (int column = 0; column < WORK_X; column++) {
          sums[row][column] += INPUT(item_y + row * GROUP_Y + j, item_x + column * GROUP_X + i) * weights[j * FILTER + i];
        }
      }
    }
  }

  for (int row = 0; row < WORK_Y; row++) {
    for (int column = 0; column < WORK_X; column++) {
      const int x = left + item_x + column * GROUP_X, y = top + item_y + row * GROUP_Y;
      if (x < width && y < height) result[y * width + x] = sums[row][column];
    }
  }
}
