#include "tests/support/device/row_sums.hpp"

namespace clhone::test {

void write_row_sums(const Sandbox& sandbox) {
  sandbox.write(kRowSums, R"(name = "sums"
sizes = ["rows", "columns"]
reduction = "columns"
arguments = ["rows", "columns", "x", "x_offset", "ldx", "y", "y_offset", "resumes"]
[buffers]
x = { type = "'f32'", axes = "['columns', 'rows']", strides = ["ldx"] }
y = { type = "'f32'", axes = "['rows']", output = true }
)");
  sandbox.write("sums/common.cl", R"(#define ARGUMENTS \
  long rows, long columns, global const float* x, long x_offset, long ldx, global float* y, long y_offset, long resumes
float add_row(float sum, global const float* row, long columns) {
  for (long i = 0; i < columns; i++) sum += row[i];
  return sum;
}
)");
  sandbox.write("sums/plain.cl", R"(#include "common.cl"
kernel void sum(ARGUMENTS) {
  const long row = get_global_id(0);
  y[y_offset + row] = add_row(resumes ? y[y_offset + row] : 0, x + x_offset + row * ldx, columns);
}
)");
  sandbox.write("sums/plain.toml", R"(source = "plain.cl"
constraints = ["TAG > 0"]
[parameters]
TAG = { values = [1, 2, 3, 4, 5, 6, 7, 8, 9], default = 1 }
[[steps]]
kernel = "sum"
local = [1]
groups = ["rows"]
)");
}

void write_staged_row_sums(const Sandbox& sandbox) {
  sandbox.write("sums/staged.cl", R"(#include "common.cl"
kernel void gather(ARGUMENTS, global float* totals) {
  const long row = get_global_id(0);
  totals[row] = add_row(totals[row], x + x_offset + row * ldx, columns);
}
kernel void publish(global const float* totals, global float* y, long y_offset) {
  y[y_offset + get_global_id(0)] = totals[get_global_id(0)];
}
)");
  sandbox.write("sums/staged.toml", R"(source = "staged.cl"
preference = 2
[scratch]
totals = { type = "'f32'", elements = "rows", zeroed = true }
[[steps]]
kernel = "gather"
local = [1]
groups = ["rows"]
[[steps]]
kernel = "publish"
when = "finishes"
local = [1]
groups = ["rows"]
arguments = ["totals", "y", "y_offset"]
)");
}

std::string row_sums(std::string_view sizes) { return std::string(kRowSums).append(":").append(sizes); }

void edit(const Sandbox& sandbox, std::string_view file, std::string_view before, std::string_view after) {
  std::string text = content_of(sandbox.path(file));
  const std::size_t start = text.find(before);
  ASSERT_NE(start, std::string::npos) << file << " has no " << before;
  sandbox.write(file, text.replace(start, before.size(), after));
}

}  // namespace clhone::test
