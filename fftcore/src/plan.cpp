#include "fftcore/plan.hpp"

#include <cmath>
#include <stdexcept>

namespace whorl::fft {
namespace {

using std::to_string;

ProcessGrid choose_process_grid(const Grid& grid, int lanes, const Execution& asked, int ranks) {
  if (grid.total_points() > Grid::kMostPoints)
    throw std::invalid_argument("the grid has more than 2^50 points");
  check_execution(asked, ranks);
  if (grid.dimensions() == 3 && asked.process_grid != ProcessGrid{}) return asked.process_grid;
  return rank_process_grids(grid, lanes, ranks, asked.layout).front();
}

std::string mebibytes(double bytes) { return to_string(std::llround(bytes / (1 << 20))) + " MiB"; }

}  // namespace

void check_execution(const Execution& asked, int ranks) {
  if (asked.threads < 1) throw std::invalid_argument("there must be at least one thread");
  if (asked.chunks < 0 || asked.ranks_per_node < 0) {
    throw std::invalid_argument("chunks and ranks_per_node cannot be negative");
  }
  if (asked.exchange < Exchange::automatic || asked.exchange > Exchange::two_level)
    throw std::invalid_argument("there is no such exchange");
  if (asked.process_grid == ProcessGrid{}) return;
  const auto [rows, columns] = asked.process_grid;
  const std::string shape = "the process grid " + to_string(rows) + " x " + to_string(columns);
  if (rows < 1 || Index{rows} * columns != ranks) {
    throw std::invalid_argument(shape + " does not match the " + to_string(ranks) +
                                (ranks == 1 ? " rank" : " ranks"));
  }
  if (asked.layout == Layout::slab && columns > 1) {
    throw std::invalid_argument(shape + " is no slab layout; slabs are " + to_string(ranks) +
                                " x 1");
  }
}

std::vector<ProcessGrid> rank_process_grids(const Grid& grid, int lanes, int ranks, Layout layout) {
  if (ranks == 1 || grid.dimensions() < 3 || layout == Layout::slab) return {{ranks, 1}};
  std::vector<ProcessGrid> grids;
  for (int columns = layout == Layout::pencil ? 2 : 1; columns <= ranks; ++columns) {
    if (ranks % columns == 0) grids.push_back({ranks / columns, columns});
  }
  // Rank 0 is the busiest. Pencils pay for their second exchange, and less the fewer peers they
  // have.
  const auto cost = [&](ProcessGrid shape) {
    const double peers = (shape[0] + shape[1]) / (2 * std::sqrt(ranks));
    return Decomposition(grid, lanes, shape).work(0) *
           (shape[1] == 1 ? 1 : 1.25 + 0.05 * std::log2(peers));
  };
  std::ranges::stable_sort(grids, {}, cost);
  return grids;
}

Plan::Plan(const Grid& grid, int lanes, Traffic capacity, const Execution& asked, Cluster cluster,
           Index message_limit)
    : decomposition_(grid, lanes, choose_process_grid(grid, lanes, asked, cluster.ranks())),
      capacity_(capacity),
      execution_(asked),
      cluster_(std::move(cluster)),
      message_limit_(message_limit) {
  execution_.process_grid = decomposition_.process_grid();
  const bool pencil =
      execution_.process_grid[1] > 1 || (asked.layout == Layout::pencil && grid.dimensions() == 3);
  execution_.layout = pencil ? Layout::pencil : Layout::slab;
  std::vector<int> ranks_on(cluster_.ranks());
  for (const int node : cluster_.node) ++ranks_on[node];
  execution_.ranks_per_node = std::ranges::max(ranks_on);
  if (asked.chunks == 0) execution_.chunks = default_chunks();
  choose_exchange();
}

// Chunks small enough to be sent from cache, unless that makes the messages short.
int Plan::default_chunks() const {
  // Pencils must keep three whole chunks of planes in cache, so theirs are smaller still.
  const double chunk_bytes = pencils() ? 256 << 10 : 2 << 20;
  constexpr double kShortestMessage = 64 << 10;
  const auto [rows, columns] = execution_.process_grid;
  if (rows == 1 && !pencils()) return 1;
  const Index planes = decomposition_.plane_partition()[0].size();
  const auto bytes = static_cast<double>(planes * decomposition_.column_batch(0) *
                                         decomposition_.column_partition().whole.size() *
                                         capacity_.most() * kPackBytes);
  const Index most = std::min<Index>(pencils() ? 1024 : 32,
                                     divide_up(planes, decomposition_.plane_partition().grain));
  const double chunks = bytes / std::max(chunk_bytes, kShortestMessage * std::max(rows, columns));
  return static_cast<int>(std::clamp(chunks, 1.0, static_cast<double>(most)));
}

void Plan::choose_exchange() {
  Exchange& exchange = execution_.exchange;
  const bool has_neighbours = execution_.ranks_per_node > 1;
  if (exchange == Exchange::automatic) {
    // Shared memory would bypass a transport that the user has asked for.
    const bool share = has_neighbours && execution_.transport == Transport::native;
    exchange = share ? Exchange::shared_memory : Exchange::point_to_point;
  }
  shares_memory_ =
      has_neighbours && (exchange == Exchange::shared_memory || exchange == Exchange::two_level);
  if (!shares_memory_ || std::isinf(cluster_.shared_bytes_per_rank)) return;

  const double needed = std::ranges::max(loads({}), {}, &RankLoad::shared_memory).shared_memory;
  if (needed <= cluster_.shared_bytes_per_rank) return;
  shares_memory_ = false;
  if (exchange == Exchange::shared_memory) exchange = Exchange::point_to_point;
  note_ = "/dev/shm has room for " + mebibytes(cluster_.shared_bytes_per_rank) + " a rank, and " +
          mebibytes(needed) + " are needed; the ranks of a node will exchange messages instead";
}

}  // namespace whorl::fft
