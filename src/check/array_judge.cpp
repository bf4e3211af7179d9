#include "src/check/array_judge.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "src/launch/rejection.hpp"
#include "src/spec/contents.hpp"
#include "src/support/numbers.hpp"

namespace clhone {
namespace {

const char* format_of(const ElementType& type) {
  if (type.is_integer()) return "0";
  if (type.part_bytes() == 2) return type.name == "bf16" ? "bf16" : "f16";
  return type.needs_fp64() ? "f64" : "f32";
}

const std::byte* part_in(std::string_view data, const ElementType& type, std::int64_t part) {
  return reinterpret_cast<const std::byte*>(data.data()) + part * type.part_bytes();
}

/// The poison of a short integer is a number that a kernel may well have meant.
bool is_unwritten(const std::byte* part, const ElementType& type) {
  return (!type.is_integer() || type.part_bytes() >= 4) &&
         std::memcmp(part, &type.poison, static_cast<std::size_t>(type.part_bytes())) == 0;
}

std::string text_of_part(const Operands::Scalar& part, const ElementType& type) {
  if (!type.is_integer() || type.part_bytes() < 8) {
    return fmt::format("{:.{}g}", type.decode(part.data()), type.is_integer() || type.needs_fp64() ? 17 : 7);
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, part.data(), sizeof bits);
  return type.is_signed ? fmt::to_string(static_cast<std::int64_t>(bits)) : fmt::to_string(bits);
}

/// "result[3][17]".
std::string name_of_part(const View& view, std::int64_t part) {
  std::string indices = view.type->parts > 1 ? fmt::format(".s{:x}", part % view.type->parts) : "";
  part /= view.type->parts;
  for (auto extent = view.shape.rbegin(); extent != view.shape.rend(); part /= *extent++) {
    indices.insert(0, fmt::format("[{}]", part % *extent));
  }
  return view.name + indices;
}

/// Of a sample of the parts, less those of any `base`, that are finite and not 0.
double median_magnitude(std::string_view data, const View& view, std::string_view base = {}) {
  // Prime, so that the sample does not fall into a few columns.
  constexpr std::int64_t step = 1'000'003;
  constexpr std::int64_t most = 1 << 14;
  const std::int64_t parts = view.span * view.type->parts;
  std::vector<double> magnitudes;
  for (std::int64_t i = 0; i < std::min(parts, most); ++i) {
    const auto part_of = [&](std::string_view bytes) {
      return bytes.empty() ? 0 : view.type->decode(part_in(bytes, *view.type, parts > most ? i * step % parts : i));
    };
    const double magnitude = std::abs(part_of(data) - part_of(base));
    if (magnitude > 0 && std::isfinite(magnitude)) magnitudes.push_back(magnitude);
  }
  return magnitudes.empty() ? 0 : median(magnitudes);
}

template <typename Real>
bool has_nan(std::string_view data) {
  bool found = false;
  for (std::size_t first = 0; first < data.size(); first += sizeof(Real)) {
    Real number{};
    std::memcpy(&number, &data[first], sizeof number);
    found |= std::isnan(number);
  }
  return found;
}

void require_fit_as_reference(std::string_view data, const View& view, ArrayJudge::Trust trust) {
  const ElementType& type = *view.type;
  // Every worker of a tune comes here while it holds the device.
  if (!type.is_integer() && type.part_bytes() >= 4 && !(type.needs_fp64() ? has_nan<double> : has_nan<float>)(data))
    return;
  const std::int64_t parts = view.span * type.parts;
  std::int64_t not_numbers = 0;
  // Among millions of hashes, one may be the poison by chance.
  std::int64_t coincidences = type.is_integer() ? parts >> 20 : 0;
  for (std::int64_t part = 0; part < parts; ++part) {
    const std::byte* bytes = part_in(data, type, part);
    if (!type.is_integer() && !std::isnan(type.decode(bytes))) continue;
    if (is_unwritten(bytes, type) && coincidences-- == 0) {
      throw Rejection(db::Outcome::wrong_result,
                      name_of_part(view, part) +
                          " was never written, or is a copy of what lies outside a buffer; if "
                          "not all of it is written, its access must be \"inout\"");
    }
    if (!type.is_integer() && (trust == ArrayJudge::Trust::assumed || ++not_numbers == parts)) {
      throw Rejection(
          db::Outcome::wrong_result,
          fmt::format("{} is NaN: it read outside a buffer or unwritten scratch, or the test data needs another range",
                      not_numbers == parts ? "all of " + view.name : name_of_part(view, part)));
    }
  }
}

}  // namespace

ArrayJudge::ArrayJudge(Workbench& workbench, cl::CommandQueue queue, const Instance& instance)
    : workbench_(workbench),
      queue_(std::move(queue)),
      arrays_(std::make_shared<const SampleArrays>(workbench, instance)),
      faults_(workbench.context(), CL_MEM_READ_WRITE, sizeof(Faults)) {
  for (const Array& array : arrays_->arrays()) {
    const ElementType& type = *array.view->type;
    programs_.push_back(
        checking_program(workbench, "arrays.cl", type.part_bytes(), fmt::format(" -DFORMAT={}", format_of(type))));
    expectations_.push_back({array.view->output ? cl::Buffer() : array.initial});
    if (const auto& expected = spec_of(array).expected) expect(array, bytes_of(*expected, instance, *array.view));
  }
  arrays_->restore(queue_);
}

const ArraySpec& ArrayJudge::spec_of(const Array& array) const {
  return *arrays_->instance().operation().buffers[array.view->operand].array;
}

std::vector<cl::Buffer> ArrayJudge::outputs() const {
  std::vector<cl::Buffer> outputs;
  for (const Array& array : arrays_->arrays()) {
    if (array.view->output) outputs.push_back(array.guarded);
  }
  return outputs;
}

/// A time step may change its data by less than the type's tolerance, and a config that skips it must still fail.
double ArrayJudge::default_tolerance(const View& view, std::string_view data, double magnitude) const {
  constexpr double share_of_change = 0.01;
  const ElementType& type = *view.type;
  const double least = 8 * (type.needs_fp64() ? DBL_EPSILON : FLT_EPSILON);
  double tolerance = type.tolerance;
  if (type.is_integer() || type.part_bytes() < 4 || magnitude == 0) return tolerance;
  for (const Array& input : arrays_->arrays()) {
    if (input.initial() == nullptr || input.view->type != &type || input.bytes != data.size()) continue;
    void* initial = queue_.enqueueMapBuffer(input.initial, CL_TRUE, CL_MAP_READ, 0, input.bytes);
    const double change = median_magnitude(data, view, {static_cast<const char*>(initial), input.bytes}) / magnitude;
    queue_.enqueueUnmapMemObject(input.initial, initial);
    // A smaller change is itself rounding, as after a transform and its inverse.
    if (change > 2 * least) tolerance = std::min(tolerance, std::max(least, share_of_change * change));
  }
  return tolerance;
}

void ArrayJudge::expect(const Array& array, std::string_view data) {
  const ArraySpec& spec = spec_of(array);
  Expectation& expected = expectations_[array.view->operand];
  expected.data = cl::Buffer(workbench_.context(), CL_MEM_READ_ONLY, array.bytes);
  queue_.enqueueWriteBuffer(expected.data, CL_TRUE, 0, array.bytes, data.data());
  const double magnitude = median_magnitude(data, *array.view);
  expected.relative = spec.tolerance ? *spec.tolerance : default_tolerance(*array.view, data, magnitude);
  expected.absolute = spec.absolute_tolerance.value_or(expected.relative * magnitude);
}

void ArrayJudge::expect(std::string_view results) {
  for (const Array& array : arrays_->arrays()) {
    if (!is_told(array)) continue;
    if (results.size() < array.bytes) fail("the reference's results for {} are cut short", array.view->name);
    expect(array, results.substr(0, array.bytes));
    results.remove_prefix(array.bytes);
  }
}

std::string ArrayJudge::results(Trust trust) {
  check_inputs();
  std::string results;
  for (const Array& array : arrays_->arrays()) {
    if (!is_told(array)) continue;
    compare(array, {});
    const std::size_t first = results.size();
    results.resize(first + array.bytes);
    queue_.enqueueReadBuffer(array.guarded, CL_TRUE, array.guard_bytes, array.bytes, &results[first]);
    require_fit_as_reference(std::string_view(results).substr(first), *array.view, trust);
  }
  return results;
}

ArrayJudge::Faults ArrayJudge::compare(const Array& array, const Expectation& expected) {
  const View& view = *array.view;
  const auto guard = static_cast<cl_long>(array.guard_bytes) / view.type->part_bytes();
  const cl_long count = view.span * view.type->parts;
  static constexpr Faults none;
  queue_.enqueueWriteBuffer(faults_, CL_FALSE, 0, sizeof none, &none);
  {
    const Program& program = *programs_[view.operand];
    const std::scoped_lock lock(program.mutex());
    cl::Kernel kernel = program.kernel("compare").handle();
    cl_uint position = 0;
    const auto set = [&](const auto&... values) { (kernel.setArg(position++, values), ...); };
    set(array.guarded, guard, count, expected.data, view.type->poison);
    for (const double tolerance : {expected.relative, expected.absolute}) {
      view.type->needs_fp64() ? set(tolerance) : set(static_cast<float>(tolerance));
    }
    set(faults_);
    sweep(workbench_, queue_, kernel, count + 2 * guard);
  }
  Faults faults;
  queue_.enqueueReadBuffer(faults_, CL_TRUE, 0, sizeof faults, &faults);
  if (faults.outside == kNoFault) return faults;
  throw Rejection(
      db::Outcome::out_of_bounds,
      fmt::format("it wrote outside {}, at element {} of {}", view.name,
                  (faults.outside - guard - (faults.outside < guard ? view.type->parts - 1 : 0)) / view.type->parts,
                  view.span));
}

std::string ArrayJudge::describe_fault(const Array& array, cl_uint position) const {
  if (position == kNoFault - 1) return array.view->name + " is wrong beyond its first four billion elements";
  const ElementType& type = *array.view->type;
  const auto bytes = static_cast<std::size_t>(type.part_bytes());
  const std::size_t offset = position * bytes - array.guard_bytes;
  Operands::Scalar found{};
  Operands::Scalar wanted{};
  queue_.enqueueReadBuffer(array.guarded, CL_TRUE, position * bytes, bytes, found.data());
  queue_.enqueueReadBuffer(expectations_[array.view->operand].data, CL_TRUE, offset, bytes, wanted.data());

  const std::string name = name_of_part(*array.view, static_cast<std::int64_t>(offset / bytes));
  const double actual = type.decode(found.data());
  const double expected = type.decode(wanted.data());
  if (is_unwritten(found.data(), type))
    return fmt::format("{} was never written, and should be {}", name, text_of_part(wanted, type));
  Operands::Scalar initial{};
  if (array.initial() != nullptr) queue_.enqueueReadBuffer(array.initial, CL_TRUE, offset, bytes, initial.data());
  const char* hint = "";
  if (array.initial() != nullptr && found == initial) {
    hint = " (it has not changed)";
  } else if (std::isnan(actual)) {
    hint = " (a read outside a buffer, or of unwritten scratch, gives NaN)";
  } else if (!type.is_integer() && std::abs(actual - expected) < 100 * type.tolerance * std::abs(expected)) {
    hint = " (if that is rounding, raise its tolerance)";
  }
  return fmt::format("{} is {}, not {}{}", name, text_of_part(found, type), text_of_part(wanted, type), hint);
}

void ArrayJudge::check_outputs(Scalars /*scalars*/) {
  std::optional<std::string> first_wrong;
  for (const Array& array : arrays_->arrays()) {
    if (!array.view->output) continue;
    const Expectation& expected = expectations_[array.view->operand];
    if (expected.data() == nullptr) fail("there is no reference for {} yet", array.view->name);
    const Faults faults = compare(array, expected);
    // Rounding does not single out zero, so where nothing else needs the allowance, small values have been lost.
    const bool zeros_are_wrong = !spec_of(array).absolute_tolerance && faults.loose_other == kNoFault;
    const cl_uint wrong = std::min(faults.wrong, zeros_are_wrong ? faults.loose_zero : kNoFault);
    if (wrong != kNoFault && !first_wrong) first_wrong = describe_fault(array, wrong);
  }
  // A write outside any of them is the graver fault.
  if (first_wrong) throw Rejection(db::Outcome::wrong_result, *first_wrong);
}

void ArrayJudge::check_inputs() {
  for (const Array& array : arrays_->arrays()) {
    if (array.view->output || compare(array, expectations_[array.view->operand]).wrong == kNoFault) continue;
    throw Rejection(
        db::Outcome::out_of_bounds,
        fmt::format("it wrote into the input {}; if it should, its access must be \"inout\"", array.view->name));
  }
}

}  // namespace clhone
