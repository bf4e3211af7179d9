// The sum of n integers in two steps.
//
//   x          | GROUP * WORK | GROUP * WORK | ...      sum_parts: each group sums one stretch of x
//   partials   |      +       |      +       | ...      sum_partials: one group sums those
//   total      |              +
//
// GROUP is a power of two. It only shapes the launch, so configs that differ in it alone share a program.

// The result is that of the group's first work-item.
static int sum_over_group(int own, local int* sums) {
  const int item = get_local_id(0);
  sums[item] = own;
  for (int distance = get_local_size(0) / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < distance) sums[item] += sums[item + distance];
  }
  return sums[item];
}

kernel void sum_parts(int n, global const int* x, global int* partials, local int* sums) {
  const long first = get_group_id(0) * get_local_size(0) * WORK + get_local_id(0);
  int sum = 0;
  for (int step = 0; step < WORK; step++) {
    const long i = first + step * get_local_size(0);
    if (i < n) sum += x[i];
  }
  sum = sum_over_group(sum, sums);
  if (get_local_id(0) == 0) partials[get_group_id(0)] = sum;
}

kernel void sum_partials(int parts, global const int* partials, global int* total, local int* sums) {
  int sum = 0;
  for (int i = get_local_id(0); i < parts; i += get_local_size(0)) sum += partials[i];
  sum = sum_over_group(sum, sums);
  if (get_local_id(0) == 0) *total = sum;
}

// The reference.
kernel void clear(global int* total) { *total = 0; }
kernel void add_each(global const int* x, global int* total) { atomic_add(total, x[get_global_id(0)]); }
