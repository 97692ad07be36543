#include "fftcore/src/plan/plan.hpp"

#include <cmath>
#include <stdexcept>

namespace whorl::fft {
namespace {

using std::to_string;

ProcessGrid choose_process_grid(const Grid& grid, int lanes, const Execution& asked, int ranks) {
  if (grid.total_points() > Grid::kMostPoints ||
      std::max({grid.points(0), grid.points(1), grid.points(2)}) > Grid::kLongestAxis) {
    throw std::invalid_argument("a grid can have at most 2^50 points, and 2^26 along an axis");
  }
  check_execution(asked, ranks);
  if (grid.dimensions() == 3 && asked.process_grid != ProcessGrid{}) return asked.process_grid;
  return rank_process_grids(grid, lanes, ranks, asked.layout).front();
}

template <class Enum>
bool up_to(Enum value, Enum last) {
  return value >= Enum{} && value <= last;
}

std::string mebibytes(double bytes) { return to_string(std::llround(bytes / (1 << 20))) + " MiB"; }

}  // namespace

void FieldParities::begin_sweep(const Grid& grid, const FieldCounts& field_counts,
                                bool is_column_sweep) {
  const int sent = is_column_sweep ? field_counts.to_points : field_counts.to_modes;
  if (sent == 0 || !grid.has_walls()) return;
  if (std::ssize(field_counts.parities) < sent)
    throw std::logic_error("a sweep between walls did not give the parities of its fields");
  (is_column_sweep ? to_points : to_modes)
      .assign(field_counts.parities.begin(), field_counts.parities.begin() + sent);
}

Backend choose_backend(Backend asked) {
  if (asked == Backend::fftw && !has_fftw())
    throw std::invalid_argument("this build of Whorl has no FFTW");
  return asked == Backend::automatic ? Backend::native : asked;
}

void check_execution(const Execution& asked, int ranks) {
  if (asked.threads < 1) throw std::invalid_argument("there must be at least one thread");
  if (asked.chunks < 0 || asked.ranks_per_node < 0 || asked.device_memory < 0) {
    throw std::invalid_argument("chunks, ranks_per_node and device_memory cannot be negative");
  }
  if (!up_to(asked.backend, Backend::cufft) || !up_to(asked.layout, Layout::pencil) ||
      !up_to(asked.exchange, Exchange::two_level) || !up_to(asked.transport, Transport::fixed16)) {
    throw std::invalid_argument("there is no such back end, layout, exchange or transport");
  }
  if (asked.backend == Backend::cufft) {
    if (asked.exchange != Exchange::automatic && asked.exchange != Exchange::point_to_point)
      throw std::invalid_argument("a GPU has only the point_to_point exchange");
    if (asked.transport != Transport::native)
      throw std::invalid_argument("a GPU has only the native transport");
  }
  if (asked.process_grid == ProcessGrid{}) return;
  const auto [process_rows, process_columns] = asked.process_grid;
  const std::string described =
      "the process grid " + to_string(process_rows) + " x " + to_string(process_columns);
  if (process_rows < 1 || Index{process_rows} * process_columns != ranks) {
    throw std::invalid_argument(described + " does not match the " + to_string(ranks) +
                                (ranks == 1 ? " rank" : " ranks"));
  }
  if (asked.layout == Layout::slab && process_columns > 1) {
    throw std::invalid_argument(described + " is not a slab layout; slabs are " + to_string(ranks) +
                                " x 1");
  }
}

std::vector<ProcessGrid> rank_process_grids(const Grid& grid, int lanes, int ranks, Layout layout) {
  if (ranks == 1 || grid.dimensions() < 3 || layout == Layout::slab) return {{ranks, 1}};
  std::vector<ProcessGrid> grids;
  for (int process_columns = layout == Layout::pencil ? 2 : 1; process_columns <= ranks;
       ++process_columns) {
    if (ranks % process_columns == 0) grids.push_back({ranks / process_columns, process_columns});
  }
  // Pencils are charged extra for their second transpose, and the charge grows with the number of
  // peers.
  const auto cost = [&](ProcessGrid candidate) {
    const double peers = (candidate[0] + candidate[1]) / (2 * std::sqrt(ranks));
    return Decomposition(grid, lanes, candidate).most_work() *
           (candidate[1] == 1 ? 1 : 1.25 + 0.05 * std::log2(peers));
  };
  std::ranges::stable_sort(grids, {}, cost);
  return grids;
}

Plan::Plan(const Grid& grid, int lanes, FieldCounts capacity, const Execution& asked,
           Cluster cluster, const CallerMemory& caller_memory, Index message_limit)
    : decomposition_(grid, lanes, choose_process_grid(grid, lanes, asked, cluster.ranks()),
                     asked.backend == Backend::cufft),
      capacity_(capacity),
      execution_(asked),
      cluster_(std::move(cluster)),
      caller_memory_(caller_memory),
      message_limit_(message_limit) {
  execution_.backend = choose_backend(asked.backend);
  if (single_precision() && asked.transport == Transport::float32)
    execution_.transport = Transport::native;
  if (decomposition_.has_columns_along_x() && execution_.transport != Transport::native) {
    execution_.transport = Transport::native;
    add_note("a periodic 1D grid always uses the native transport");
  }
  execution_.process_grid = decomposition_.process_grid();
  if (asked.process_grid[1] > execution_.process_grid[1])
    add_note("1D and 2D grids are always split into slabs, so the process grid has one column");
  const bool pencil =
      execution_.process_grid[1] > 1 || (asked.layout == Layout::pencil && grid.dimensions() == 3);
  execution_.layout = pencil ? Layout::pencil : Layout::slab;
  std::vector<int> ranks_on(cluster_.ranks());
  for (const int node : cluster_.node) ++ranks_on[node];
  execution_.ranks_per_node = std::ranges::max(ranks_on);
  if (asked.backend == Backend::cufft) {
    fit_to_device(asked.chunks == 0);
    return;
  }
  if (asked.chunks == 0) execution_.chunks = default_chunks();
  choose_exchange();
}

// Chooses chunks small enough to be sent from cache, unless that makes the messages too short.
int Plan::default_chunks() const {
  // Pencils must keep three whole chunks of planes in cache, so theirs are smaller still.
  const double chunk_bytes = pencils() ? 256 << 10 : 2 << 20;
  constexpr double kShortestMessage = 32 << 10;
  const auto [process_rows, process_columns] = execution_.process_grid;
  if (process_rows == 1 && !pencils()) return 1;
  const bool is_line = decomposition_.distributes_line();
  const Partition planes =
      is_line ? decomposition_.fold_row_partition() : decomposition_.plane_partition();
  const Partition columns =
      is_line ? decomposition_.fold_column_partition() : decomposition_.column_partition();
  const auto bytes = static_cast<double>(planes[0].size() * decomposition_.column_batch(0) *
                                         columns.whole.size() * capacity_.most() * kPackBytes);
  const Index most =
      std::min<Index>(pencils() ? 1024 : 32, divide_up(planes[0].size(), planes.grain));
  const double chunks =
      bytes / std::max(chunk_bytes, kShortestMessage * std::max(process_rows, process_columns));
  return static_cast<int>(std::clamp(chunks, 1.0, static_cast<double>(most)));
}

void Plan::choose_exchange() {
  Exchange& exchange = execution_.exchange;
  const bool has_neighbours = execution_.ranks_per_node > 1;
  const bool would_bypass_transport =
      execution_.transport != Transport::native && execution_.ranks_per_node == cluster_.ranks();
  if (exchange == Exchange::automatic) {
    exchange = has_neighbours && !would_bypass_transport ? Exchange::shared_memory
                                                         : Exchange::point_to_point;
  }
  shares_memory_ =
      has_neighbours && (exchange == Exchange::shared_memory || exchange == Exchange::two_level);

  const bool limited = shares_memory_ && !std::isinf(cluster_.shared_bytes_per_rank);
  const double needed =
      limited ? std::ranges::max(loads({}), {}, &RankLoad::shared_memory).shared_memory : 0;
  const auto fall_back_to_messages = [&](const std::string& reason) {
    shares_memory_ = false;
    if (exchange == Exchange::shared_memory) exchange = Exchange::point_to_point;
    add_note(reason + "; the ranks of a node will exchange messages instead");
  };
  if (shares_memory_ && !cluster_.has_shared_windows) {
    fall_back_to_messages(
        "this MPI cannot make shared windows (Open MPI needs 'sm' in OMPI_MCA_osc)");
  } else if (needed > cluster_.shared_bytes_per_rank) {
    fall_back_to_messages("/dev/shm has room for " + mebibytes(cluster_.shared_bytes_per_rank) +
                          " a rank, and " + mebibytes(needed) + " are needed");
  }
  if (shares_memory_ && would_bypass_transport)
    add_note("all ranks share memory, so the lossy transport has nothing to send");
}

void Plan::add_note(const std::string& note) { note_ += (note_.empty() ? "" : "; ") + note; }

}  // namespace whorl::fft
