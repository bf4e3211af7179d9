#include "src/host/pipeline.hpp"

#include <algorithm>

namespace clhone {
namespace {

// Between calls, device buffers are kept up to this many bytes, and this share of the device's memory.
constexpr std::int64_t kMostKeptBytes = std::int64_t{2} << 30;
constexpr std::int64_t kKeptShare = 8;

/// An event as a wait list; an empty one where no command has set it.
std::span<const cl_event> list_of(cl::Event& event) { return {&event(), event() != nullptr ? 1U : 0U}; }

}  // namespace

Pipeline::Pipeline(const cl::Context& context, const Device& device, CopyCrew& crew)
    : context_(context),
      memory_{device.info.max_allocation, device.info.global_memory,
              device.handle.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE, device.info.is_cpu()},
      computing_(context, device.handle),
      uploading_(context, device.handle),
      downloading_(context, device.handle),
      staging_(crew) {}

void Pipeline::run(const HostJob& job) {
  try {
    run_panels(job);
  } catch (...) {
    for (const cl::CommandQueue* queue : {&uploading_, &computing_, &downloading_}) clFinish((*queue)());
    staging_.forget_transfers();
    clear_docks();
    throw;
  }
  clear_docks();
}

void Pipeline::run_panels(const HostJob& job) {
  const Extents extents = panel_extents(job, memory_);
  // A single panel has nothing to overlap with, and one queue is quicker than events between three.
  const bool overlaps = extents != job.sizes;
  const cl::CommandQueue& uploading = overlaps ? uploading_ : computing_;
  const cl::CommandQueue& downloading = overlaps ? downloading_ : computing_;

  std::array<cl::Event, 2> computed;
  std::size_t step = 0;
  Panel panel{.extent = extents};
  do {
    // The berths that are filled next were last used two panels ago, or earlier.
    cl::Event& done = computed[step++ % computed.size()];
    await(done);

    PlacedPanel placed{.extent = panel.extent, .continues_sum = panel.start[kAlongK] > 0};
    cl::Event uploaded;
    for (std::size_t i = 0; i < docks_.size(); ++i) {
      const std::optional<HostArray>& array = job.arrays[i];
      if (!array) continue;
      Dock& dock = docks_[i];
      if (dock.corner != array->corner(panel)) {
        dock.turn = dock.corner ? 1 - dock.turn : 0;
        dock.corner = array->corner(panel);
        const bool is_output = i == HostJob::kOutput;
        const cl::Event event =
            place(dock.current(), array->part(panel), is_output, !is_output || job.reads_output, uploading);
        if (overlaps && event() != nullptr) uploaded = event;
      }
      placed.parts[i] = dock.current().matrix;
    }
    job.enqueue(placed, computing_(), list_of(uploaded), &done());

    staging_.finish_download();
    if (panel.start[kAlongK] + panel.extent[kAlongK] < job.sizes[kAlongK]) continue;
    const Berth& output = docks_[HostJob::kOutput].current();
    if (output.lent() != nullptr) {
      take_back(output.lent);
    } else {
      staging_.start_download(downloading, output.own, job.output().part(panel), list_of(done));
    }
  } while (advance(panel, extents, job.sizes));
  staging_.finish_download();
  if (memory_.is_shared) computing_.finish();
  // Only its event tells that a command has failed.
  for (cl::Event& done : computed) await(done);
}

cl::Event Pipeline::place(Berth& berth, const HostBlock& part, bool is_output, bool is_read,
                          const cl::CommandQueue& queue) {
  berth.lent = cl::Buffer();
  if (lend(berth, part, is_output)) return {};
  if (berth.own_bytes < part.packed_bytes()) {
    berth = {};
    berth.own = cl::Buffer(context_, CL_MEM_READ_WRITE, static_cast<std::size_t>(part.packed_bytes()));
    berth.own_bytes = part.packed_bytes();
  }
  berth.matrix = {.buffer = berth.own(), .leading_dimension = part.length};
  if (part.matrix_stride == 0) berth.matrix.batch_stride = 0;
  return is_read ? staging_.upload(queue, part, berth.own) : cl::Event();
}

bool Pipeline::lend(Berth& berth, const HostBlock& part, bool is_output) const {
  if (!memory_.can_lend(part)) return false;
  const auto address = reinterpret_cast<std::uintptr_t>(part.lowest());
  const auto lead = static_cast<std::int64_t>(address % kLendingAlignment);
  const std::int64_t bytes = lead + part.span_bytes();
  if (lead % part.element_bytes != 0) return false;
  // A GPU's driver may work on a copy and write all of it back, over whatever other threads keep in the gaps.
  if (is_output && !memory_.is_cpu && bytes != part.packed_bytes()) return false;

  berth.lent = cl::Buffer(context_, CL_MEM_USE_HOST_PTR | (is_output ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY),
                          static_cast<std::size_t>(bytes), part.lowest() - lead);
  berth.matrix = {berth.lent(), part.line_stride, lead / part.element_bytes, std::nullopt, part.places};
  if (part.places.empty()) berth.matrix.batch_stride = part.matrix_stride;
  return true;
}

void Pipeline::take_back(const cl::Buffer& lent) const {
  // Mapping is what makes a driver bring the host's memory up to date.
  void* mapped = computing_.enqueueMapBuffer(lent, CL_FALSE, CL_MAP_READ, 0, lent.getInfo<CL_MEM_SIZE>());
  computing_.enqueueUnmapMemObject(lent, mapped);
}

void Pipeline::clear_docks() {
  std::int64_t kept = 0;
  for (Dock& dock : docks_) {
    dock.corner.reset();
    for (Berth& berth : dock.berths) {
      berth.lent = cl::Buffer();
      kept += berth.own_bytes;
    }
  }
  if (kept > std::min(kMostKeptBytes, memory_.total / kKeptShare)) docks_ = {};
}

}  // namespace clhone
