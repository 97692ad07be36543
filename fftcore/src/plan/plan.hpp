// A Plan holds every decision about how a pipeline runs: the process grid, the back end, the kind
// of exchange, the number of chunks and, on a GPU, the tiles and whether the grid fits the device.
// It also predicts each rank's memory and messages.
//
// Making a plan is pure arithmetic on a Cluster, so one can be made for far more ranks and memory
// than are at hand. The rest of this folder derives buffer sizes and message lists from a plan. The
// CPU and GPU sweeps use those same results, so the predictions match what they do.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fftcore/src/geometry/geometry.hpp"
#include "fftcore/src/kernels/native_lengths.hpp"
#include "fftcore/src/plan/cluster.hpp"
#include "fftcore/src/plan/device_tiling.hpp"
#include "fftcore/src/storage/pack.hpp"

namespace whorl::fft {

/// How many fields a sweep carries in each direction.
struct FieldCounts {
  int to_points = 0;
  int to_modes = 0;
  /// If set, messages use the native format whatever the plan's transport.
  bool exact = false;
  /// On a grid with walls, the parity of each field that the sweep's function sets: those towards
  /// points in a column sweep, and those towards modes in a plane sweep. The pipeline remembers
  /// them for the sweep that receives the fields.
  std::span<const Parity> parities{};

  int most() const { return std::max(to_points, to_modes); }
};

/// The parities of the fields that a pipeline holds, or that its sweep is working on.
struct FieldParities {
  /// Records those of the fields that a sweep sends. Throws std::logic_error if the grid has walls
  /// and the sweep does not give them all.
  void begin_sweep(const Grid& grid, const FieldCounts& field_counts, bool is_column_sweep);

  std::vector<Parity> to_points;
  std::vector<Parity> to_modes;
};

/// What the caller of a pipeline keeps on a GPU, for which the plan must leave room.
struct CallerMemory {
  int array_fields = 0;    ///< the number of fields in all its ModeStores
  int scratch_fields = 0;  ///< fields of the size of one tile of a ModeStore
  double other_bytes = 0;
  int point_fields = 0;  ///< whole fields at the grid points; streamed if the modes are
};

/// The memory that one rank needs and the messages that it sends.
struct RankLoad {
  double memory = 0;         ///< bytes of host memory
  double shared_memory = 0;  ///< the part of `memory` that lies in an MPI shared window
  double messages = 0;
  double bytes_sent = 0;
  double messages_off_node = 0;
  double bytes_off_node = 0;
  double device_memory = 0;  ///< bytes; on a GPU, this and `memory` include the CallerMemory
};

class Plan {
 public:
  static constexpr Index kMessageLimit = Index{1} << 30U;

  /// Resolves every automatic setting by fixed rules, without communication. `capacity` is the most
  /// fields that any sweep will carry. Messages longer than `message_limit` bytes are split. Throws
  /// std::invalid_argument for settings that contradict the ranks or each other, and
  /// CollectiveError if no plan fits the devices.
  Plan(const Grid& grid, int lanes, FieldCounts capacity, const Execution& asked, Cluster cluster,
       const CallerMemory& caller_memory = {}, Index message_limit = kMessageLimit);

  const Decomposition& decomposition() const { return decomposition_; }
  const Grid& grid() const { return decomposition_.grid(); }
  const Execution& execution() const { return execution_; }
  const Cluster& cluster() const { return cluster_; }
  FieldCounts capacity() const { return capacity_; }
  Index message_limit() const { return message_limit_; }
  bool single_precision() const { return decomposition_.lanes() == kLanes<float>; }
  bool pencils() const { return execution_.layout == Layout::pencil; }
  bool shares_memory() const { return shares_memory_; }
  bool on_gpu() const { return tiling_.has_value(); }
  const gpu::Tiling& tiling() const { return tiling_.value(); }
  /// Whether the grid is *streamed*: its fields are kept in host memory, and pass through the
  /// device one tile at a time.
  bool streams() const { return streams_; }
  const CallerMemory& caller_memory() const { return caller_memory_; }
  /// Explains any fallback from the requested or usual execution. Empty if there was none.
  const std::string& note() const { return note_; }

  /// Each rank's memory, and its messages in `repeats` pairs of sweeps that carry `field_counts`.
  /// The counts come from the same schedules that the transposes use.
  std::vector<RankLoad> loads(FieldCounts field_counts, int repeats = 1) const;

 private:
  int default_chunks() const;
  void choose_exchange();
  void fit_to_device(bool chunks_are_free);
  void add_note(const std::string& note);

  Decomposition decomposition_;
  FieldCounts capacity_;
  Execution execution_;
  Cluster cluster_;
  CallerMemory caller_memory_;
  Index message_limit_;
  std::optional<gpu::Tiling> tiling_;
  bool streams_ = false;
  bool shares_memory_ = false;
  std::string note_;
};

// choose_backend() and check_execution() throw std::invalid_argument as Plan would.
/// Resolves Backend::automatic.
Backend choose_backend(Backend asked);
void check_execution(const Execution& asked, int ranks);

/// Lists every process grid for this many ranks, in order of estimated cost. With Layout::pencil,
/// the grid of one process column is left out unless there is no other.
std::vector<ProcessGrid> rank_process_grids(const Grid& grid, int lanes, int ranks, Layout layout);

}  // namespace whorl::fft
