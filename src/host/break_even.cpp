#include "src/host/break_even.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <sstream>
#include <thread>

#include "src/spec/element_type.hpp"
#include "src/support/fail.hpp"
#include "src/support/files.hpp"
#include "src/support/os.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

// Up to this, a BLAS gives a product one thread, so a batch of them is a different contest from a large product.
constexpr double kMostWorkOfSmallMatrix = 64 * 64 * 64;
constexpr std::size_t kMostBreakEvenBytes = 64 << 10;

/// An output that is read is also backed up and uploaded.
double output_trips(Scalar beta) { return beta != 0.0 ? 3 : 1; }

/// Named for the processor, as unlike machines may share a home folder.
std::string break_even_file_name() {
  const std::string host = fmt::format("{} x {}", os::processor_name(), std::thread::hardware_concurrency());
  return fmt::format("break-even-{}.toml", hash_of(host).substr(0, 8));
}

std::string_view blas_type_name(Type type) { return element_types()[static_cast<std::size_t>(type)].name; }

BreakEven read_break_even(const std::filesystem::path& file) {
  const auto refuse = [&](std::string_view fault) {
    fail("{}: {}; run 'clhone tune --break-even' to write it anew", text_of(file), fault);
  };
  toml::table root;
  try {
    root = toml::parse(read_text_file(file, kMostBreakEvenBytes));
  } catch (const toml::parse_error& error) {
    refuse(fmt::format("line {}: {}", error.source().begin.line, error.description()));
  }
  BreakEven result{.device = root["device"].value_or(""), .host_blas = root["host_blas"].value_or("")};
  if (result.device.empty()) refuse("it names no device");
  root.erase("device");
  root.erase("host_blas");
  for (const auto& [kind_name, types] : root) {
    const auto kind = std::ranges::find(Load::kKindNames, kind_name.str()) - Load::kKindNames.begin();
    if (kind == std::ssize(Load::kKindNames) || !types.is_table()) {
      refuse(fmt::format("'{}' is not a table named gemm, batch or gemv", kind_name.str()));
    }
    for (const auto& [type_name, node] : *types.as_table()) {
      const auto* type = std::ranges::find(kBlasTypes, type_name.str(), blas_type_name);
      const toml::node_view entry(node);
      const BreakEven::Threshold threshold{entry["work"].value_or(0.0), entry["work_per_element"].value_or(-1.0)};
      if (type == kBlasTypes.end() || !(threshold.work > 0 && threshold.work_per_element >= 0)) {
        refuse(fmt::format("{}.{} must be f32, f64, c32 or c64, with a positive work and work_per_element",
                           kind_name.str(), type_name.str()));
      }
      result.threshold(static_cast<Load::Kind>(kind), *type) = threshold;
    }
  }
  return result;
}

}  // namespace

Load::Load(const Gemm& call) : type(call.type) {
  const auto m = static_cast<double>(call.m);
  const auto n = static_cast<double>(call.n);
  const auto k = static_cast<double>(call.alpha != 0.0 ? call.k : 0);
  const auto batch = static_cast<double>(call.batch);
  kind = batch > 1 && m * n * k <= kMostWorkOfSmallMatrix ? small_batch : product;
  work = m * n * k * batch;
  elements = (m * k + k * n + m * n * output_trips(call.beta)) * batch;
}

Load::Load(const Gemv& call) : kind(matrix_vector), type(call.type) {
  const auto rows = static_cast<double>(call.transpose == Transpose::no ? call.m : call.n);
  const auto terms = static_cast<double>(call.transpose == Transpose::no ? call.n : call.m);
  work = call.alpha != 0.0 ? rows * terms : 0;
  elements = work + terms + rows * output_trips(call.beta);
}

double BreakEven::lead(const Load& load) const {
  const std::optional<Threshold>& least = thresholds[load.kind][static_cast<std::size_t>(load.type)];
  return least && load.work >= least->work_per_element * load.elements ? load.work / least->work : 0;
}

BreakEven BreakEven::load() {
  std::vector<std::filesystem::path> folders = os::machine_data_folders();
  if (const auto own = os::user_data_folder()) folders.insert(folders.begin(), *own);
  const std::string name = break_even_file_name();
  for (const std::filesystem::path& folder : folders) {
    if (std::error_code ignored; std::filesystem::exists(folder / name, ignored)) return read_break_even(folder / name);
  }
  return {};
}

std::filesystem::path BreakEven::store() const {
  toml::table root{{"device", device}, {"host_blas", host_blas}};
  for (std::size_t kind = 0; kind < thresholds.size(); ++kind) {
    toml::table types;
    for (const Type type : kBlasTypes) {
      const std::optional<Threshold>& least = thresholds[kind][static_cast<std::size_t>(type)];
      if (!least) continue;
      types.insert(blas_type_name(type),
                   toml::table{{"work", least->work}, {"work_per_element", least->work_per_element}});
    }
    if (!types.empty()) root.insert(Load::kKindNames[kind], std::move(types));
  }
  const auto folder = os::user_data_folder();
  if (!folder) fail("there is no home folder to keep the break-even in; name one in XDG_DATA_HOME");
  std::filesystem::create_directories(*folder);
  std::ostringstream text;
  text << root << '\n';
  std::filesystem::path file = *folder / break_even_file_name();
  replace_file(file, text.str());
  return file;
}

}  // namespace clhone
