#include "fftcore/src/plan/device_sizes.hpp"

#include <algorithm>

namespace whorl::fft::gpu {
namespace {

/// The size of cuFFT's work area relative to the data. Its manual gives one as usual, and eight for
/// lengths with large prime factors.
Index work_area_factor(const Grid& grid) {
  for (int axis = 0; axis < 3; ++axis) {
    Index rest = grid.points(axis);
    for (const Index prime : {2, 3, 5, 7}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest > 1) return 8;
  }
  return 1;
}

/// Adds the memory of a StagedExchange, which has two MPI buffers in each direction. If those are
/// on the host, the packing and unpacking kernels each have a device buffer too.
void add_exchange(const Plan& plan, Index bytes, int ranks, bool to_host, RankLoad& load) {
  if (ranks == 1) return;
  const Index kernels = to_host ? 1 : 2;
  const bool direct = plan.cluster().devices.direct_mpi;
  load.device_memory +=
      static_cast<double>(kernels * ((direct ? 2 : 1) * bytes + list_bytes(ranks)));
  load.memory += static_cast<double>((direct ? 4 - 2 * kernels : 4) * bytes);
}

void add_memory(const Plan& plan, const DeviceSizes& sizes, RankLoad& load) {
  const int to_points = plan.capacity().to_points;
  const int to_modes = plan.capacity().to_modes;
  const Index most = plan.capacity().most();
  const CallerMemory& caller_memory = plan.caller_memory();
  const Tiling& tiling = plan.tiling();
  const auto bytes = [&](Index elements) {
    return static_cast<double>(elements * sizes.element_bytes);
  };

  Index tiles = (to_points + to_modes) * sizes.line_tile + (most + to_modes) * sizes.point_tile +
                sizes.staging +
                work_area_factor(plan.grid()) * most *
                    std::max({sizes.line_tile, sizes.point_tile, sizes.place_tile}) +
                caller_memory.scratch_fields * sizes.mode_tile;
  if (plan.grid().dimensions() == 3) tiles += to_points * sizes.place_tile;
  tiles += sizes.shares_planes ? 2 * (to_points + to_modes) * (sizes.point_tile + sizes.place_tile)
                               : to_points * sizes.point_tile;
  if (sizes.uses_slots) tiles += 2 * most * sizes.slot;
  if (plan.streams()) tiles += 2 * caller_memory.array_fields * sizes.mode_tile;
  const Index tables = sizes.line_pitch * Index{sizeof(Line)} +
                       2 * plan.decomposition().mode_box(0)[0].size() *
                           tiling.rows_of(plan.grid().all_modes()).size() * Index{sizeof(int)};
  load.device_memory = bytes(tiles) + static_cast<double>(tables) + caller_memory.other_bytes;

  (plan.streams() ? load.memory : load.device_memory) +=
      most * bytes(sizes.length * sizes.line_pitch) +
      (sizes.shares_lines ? most * bytes(sizes.planes * sizes.group_lines) : 0) +
      caller_memory.point_fields *
          bytes(divide_up(sizes.planes, tiling.tile_planes()) * sizes.point_tile) +
      caller_memory.array_fields * bytes(plan.decomposition().column_length() * sizes.line_pitch);
  const auto [process_rows, process_columns] = plan.execution().process_grid;
  add_exchange(plan, sizes.transpose_bytes, process_rows, plan.streams(), load);
  add_exchange(plan, sizes.to_rows_bytes, process_columns, false, load);
  add_exchange(plan, sizes.from_rows_bytes, process_columns, false, load);
}

void add_messages(const Plan& plan, const DeviceSizes& sizes, int rank, FieldCounts field_counts,
                  int repeats, RankLoad& load) {
  const Tiling& tiling = plan.tiling();
  const auto send = [&](int peer, Index elements, Index times) {
    const Index bytes = elements * sizes.element_bytes;
    const auto total = static_cast<double>(bytes) * static_cast<double>(times * repeats);
    const auto messages =
        static_cast<double>(divide_up(bytes, plan.message_limit()) * times * repeats);
    const double off_node = plan.cluster().node[peer] == plan.cluster().node[rank] ? 0 : 1;
    load.messages += messages;
    load.bytes_sent += total;
    load.messages_off_node += off_node * messages;
    load.bytes_off_node += off_node * total;
  };
  const auto send_in_tiles = [&](int peer, Index count, Index tile, Index elements_each) {
    send(peer, tile * elements_each, count / tile);
    send(peer, count % tile * elements_each, 1);
  };
  const int process_columns = plan.execution().process_grid[1];
  const int ranks = plan.cluster().ranks();
  for (int peer = rank % process_columns; sizes.lines + sizes.planes > 0 && peer < ranks;
       peer += process_columns) {
    if (peer == rank) continue;
    send_in_tiles(peer, sizes.lines, tiling.tile_lines(),
                  field_counts.to_points * tiling.planes(peer).size());
    send_in_tiles(peer, sizes.planes, tiling.tile_planes(),
                  field_counts.to_modes * tiling.lines(peer));
  }
  const Index tiles = divide_up(sizes.planes, tiling.tile_planes());
  for (int peer = rank - rank % process_columns, end = peer + process_columns; peer < end; ++peer) {
    if (peer == rank) continue;
    const DeviceSizes other(plan, peer);
    send(peer, field_counts.to_points * sizes.places * sizes.layers * other.rows, tiles);
    send(peer, field_counts.to_modes * other.places * sizes.layers * sizes.rows, tiles);
  }
}

}  // namespace

std::array<Range, 2> x_places(const Decomposition& decomposition, int rank) {
  const Grid& grid = decomposition.grid();
  const Index n = grid.points(0);
  const Range x = grid.dimensions() == 3 ? decomposition.mode_box(rank)[0] : grid.all_modes()[0];
  const Index positives = grid.highest_mode(0) + 1;
  const Index pruned = n - grid.modes(0);
  const Range negative =
      grid.is_real() ? intersect(Range{n + 1 - x.end, n + 1 - x.begin}, {n / 2 + 1, n})
                     : intersect(Range{x.begin + pruned, x.end + pruned}, {positives + pruned, n});
  return {intersect(x, {0, positives}), negative.empty() ? Range{n, n} : negative};
}

DeviceSizes::DeviceSizes(const Plan& plan, int rank) {
  const Grid& grid = plan.grid();
  const Tiling& tiling = plan.tiling();
  const auto [process_rows, process_columns] = plan.execution().process_grid;
  element_bytes = kPackBytes / plan.decomposition().lanes();
  shares_lines = process_rows > 1;
  shares_planes = process_columns > 1;
  uses_slots = shares_lines || plan.streams();

  length = grid.points(grid.column_axis());
  lines = tiling.lines(rank);
  line_pitch = divide_up(lines, tiling.tile_lines()) * tiling.tile_lines();
  group_lines = tiling.group_lines(rank);
  planes = tiling.planes(rank).size();

  nx = grid.points(0);
  ny = tiling.rows_of(grid.all_points()).size();
  rows = tiling.rows_of(plan.decomposition().point_box(rank)).size();
  layers = planes == 0 ? 0 : tiling.tile_planes() / (grid.is_real() ? 2 : 1);
  const auto [positive, negative] = x_places(plan.decomposition(), rank);
  places = positive.size() + negative.size();

  line_tile = length * tiling.tile_lines();
  mode_tile = plan.decomposition().column_length() * tiling.tile_lines();
  point_tile = nx * layers * rows;
  place_tile = places * layers * ny;
  slot = std::max(line_tile, tiling.tile_planes() * group_lines);
  staging = std::max(line_tile, point_tile);

  const Index arriving =
      process_rows * std::max(planes * tiling.tile_lines(), tiling.tile_planes() * lines);
  const Index across_rows = shares_planes ? std::max(point_tile, place_tile) * element_bytes : 0;
  transpose_bytes =
      shares_lines ? plan.capacity().most() * std::max(slot, arriving) * element_bytes : 0;
  to_rows_bytes = plan.capacity().to_points * across_rows;
  from_rows_bytes = plan.capacity().to_modes * across_rows;
}

RankLoad device_load(const Plan& plan, int rank, FieldCounts field_counts, int repeats) {
  const DeviceSizes sizes(plan, rank);
  RankLoad load;
  add_memory(plan, sizes, load);
  if (field_counts.most() > 0) add_messages(plan, sizes, rank, field_counts, repeats, load);
  return load;
}

}  // namespace whorl::fft::gpu
