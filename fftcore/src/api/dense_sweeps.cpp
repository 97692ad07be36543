#include "fftcore/src/api/dense_sweeps.hpp"

#include <limits>
#include <stdexcept>

#include "fftcore/src/api/cpu_dense_sweeps.hpp"
#include "fftcore/src/api/gpu_dense_sweeps.hpp"
#include "fftcore/src/mpi/box_exchange.hpp"

namespace whorl::fft::detail {
namespace {

using std::to_string;

Communicator checked(MPI_Comm communicator) {
  if (!mpi_is_running())
    throw CollectiveError("MPI must be initialised before a transform is made");
  if (communicator == MPI_COMM_NULL) throw CollectiveError("the communicator is MPI_COMM_NULL");
  int is_inter = 0;
  MPI_Comm_test_inter(communicator, &is_inter);
  if (is_inter != 0) throw CollectiveError("a transform cannot span an intercommunicator");
  return Communicator(communicator);
}

// Ranks that disagree would otherwise wait for messages that never come.
void require_agreement(const Communicator& ranks, std::vector<Index> arguments,
                       const Options& options, const SeriesLists& lists) {
  const Execution& e = options.execution;
  arguments.insert(arguments.end(),
                   {static_cast<Index>(options.truncation), static_cast<Index>(options.order),
                    static_cast<Index>(e.backend), e.threads, static_cast<Index>(e.layout),
                    e.process_grid[0], e.process_grid[1], e.chunks, static_cast<Index>(e.exchange),
                    static_cast<Index>(e.transport), e.ranks_per_node, e.device_memory});
  for (const auto& list : {std::span(&options.series, 1), lists.inputs, lists.outputs}) {
    arguments.push_back(std::ssize(list));
    for (const FieldSeries& field : list) {
      for (const Series series : field) arguments.push_back(static_cast<Index>(series));
    }
  }
  const std::string mine(reinterpret_cast<const char*>(arguments.data()),
                         arguments.size() * sizeof(Index));
  if (ranks.any(ranks.broadcast(mine) != mine))
    throw CollectiveError("the ranks were given different sizes or options");
}

Plan make_plan(const Communicator& ranks, const std::vector<Index>& points, int lanes,
               Numbers numbers, FieldCounts capacity, const Options& options, Index batch,
               const SeriesLists& lists) try {
  std::vector<Index> arguments{lanes, static_cast<Index>(numbers), capacity.to_points,
                               capacity.to_modes, batch};
  arguments.insert(arguments.end(), points.begin(), points.end());
  require_agreement(ranks, arguments, options, lists);
  if (std::min<Index>({capacity.to_points, capacity.to_modes, batch}) < 1) {
    throw std::invalid_argument("there must be at least one field in each direction");
  }
  if (batch > std::numeric_limits<int>::max())
    throw std::invalid_argument("the batch is too large");
  const Grid grid(points, options.truncation, numbers,
                  bases_of(options.series, lists, points.size(), numbers));
  check_execution(options.execution, ranks.size());
  return {grid, lanes, capacity, options.execution, Cluster::running(ranks, options.execution)};
} catch (const std::invalid_argument& error) {
  throw CollectiveError(error.what());
}

/// The box of stored modes whose places in the unpruned lines lie in a box of points.
Box modes_among(const Grid& grid, Box box) {
  box[0] = grid.all_modes()[0];
  for (const int axis : {1, 2}) {
    // An axis with walls may have one more mode than points, which goes with the last point.
    const auto before = [&](Index place) {
      if (!grid.is_one_sided(axis)) return grid.modes_before(axis, place);
      return place == grid.points(axis) ? grid.modes(axis) : std::min(place, grid.modes(axis));
    };
    box[axis] = {before(box[axis].begin), before(box[axis].end)};
  }
  return box;
}

Index offset_in(const Portion& portion, const std::array<Index, 3>& indices) {
  Index offset = 0;
  for (int axis = 0; axis < 3; ++axis)
    offset += (indices[axis] - portion.box[axis].begin) * portion.stride[axis];
  return offset;
}

}  // namespace

template <class T>
std::unique_ptr<DenseSweeps<T>> DenseSweeps<T>::create(MPI_Comm communicator,
                                                       const std::vector<Index>& points,
                                                       Numbers numbers, FieldCounts capacity,
                                                       const Options& options, Index batch,
                                                       const SeriesLists& lists) {
  const Communicator ranks = checked(communicator);
  const Plan plan = make_plan(ranks, points, kLanes<T>, numbers, capacity, options, batch, lists);
  const FieldParities parities = parities_of(options.series, lists, capacity);
  if (plan.on_gpu())
    return std::make_unique<GpuDenseSweeps<T>>(ranks, plan, options.order, batch, parities);
  return std::make_unique<CpuDenseSweeps<T>>(ranks, plan, options.order, batch, parities);
}

template <class T>
DenseSweeps<T>::DenseSweeps(const Communicator& communicator, const Plan& plan, Order order,
                            FieldParities parities)
    : grid_(plan.grid()),
      parities_(std::move(parities)),
      restored_(order == Order::restored || grid_.dimensions() == 1),
      reorders_(restored_ && (plan.on_gpu() || grid_.has_walls())) {
  const int rank = communicator.rank();
  const Decomposition& decomposition = plan.decomposition();
  const Box my_points = decomposition.point_box(rank);
  distribution_.points_ = with_x_fastest(my_points);
  const Portion transposed = with_x_slowest(decomposition.mode_box(rank));
  distribution_.modes_ = restored_ ? with_x_fastest(modes_among(grid(), my_points)) : transposed;
  held_modes_ = reorders_ ? transposed : distribution_.modes_;
  if (reorders_)
    communicator.together([&] { in_transit_.resize(plan.capacity().most() * transposed.size()); });
  for (int axis = 0; axis < 3; ++axis) {
    distribution_.highest_[axis] = grid().highest_mode(axis);
    distribution_.count_[axis] = grid().modes(axis);
  }
  distribution_.execution_ = plan.execution();
  distribution_.note_ = plan.note();
}

template <class T>
void DenseSweeps<T>::reorder(const Portion& held, const Mode* from, const Portion& wanted, Mode* to,
                             int fields) const {
  for (int f = 0; f < fields; ++f, from += held.size(), to += wanted.size()) {
    const auto give = [&](const Box& box, auto values) {
      with_x_fastest(box).for_each(
          [&](Index at, auto indices) { values[at] = from[offset_in(held, indices)]; });
    };
    const auto take = [&](const Box& box, auto values) {
      with_x_fastest(box).for_each(
          [&](Index at, auto indices) { to[offset_in(wanted, indices)] = values[at]; });
    };
    exchange_boxes<T>(communicator(), held.box, wanted.box, give, take);
  }
}

template <class T>
void DenseSweeps<T>::store_modes(T* modes, int fields) {
  if (!reorders_) return store_held_modes(modes, fields);
  store_held_modes(reinterpret_cast<T*>(in_transit_.data()), fields);
  reorder(held_modes_, in_transit_.data(), distribution_.modes(), reinterpret_cast<Mode*>(modes),
          fields);
}

template <class T>
void DenseSweeps<T>::load_modes(T* modes, int fields) {
  if (!reorders_) return load_held_modes(modes, fields);
  reorder(distribution_.modes(), reinterpret_cast<Mode*>(modes), held_modes_, in_transit_.data(),
          fields);
  load_held_modes(reinterpret_cast<T*>(in_transit_.data()), fields);
}

template <class T>
void DenseSweeps<T>::require_size(std::string_view name, std::size_t size, const Portion& portion,
                                  Index fields) const {
  communicator().together([&] {
    if (static_cast<Index>(size) == portion.size() * fields) return;
    throw std::invalid_argument("rank " + to_string(communicator().rank()) + " has " +
                                to_string(size) + " values for " + std::string(name) +
                                ", but needs " + to_string(portion.size() * fields));
  });
}

template <class T>
void DenseSweeps<T>::require_apart(std::span<const std::byte> a,
                                   std::span<const std::byte> b) const {
  const std::less<> before;
  const bool overlap =
      before(a.data(), b.data() + b.size()) && before(b.data(), a.data() + a.size());
  if (communicator().any(overlap && !a.empty() && !b.empty()))
    throw CollectiveError("the points and the modes overlap in memory");
}

template <class T>
void DenseSweeps<T>::apply(FieldCounts field_counts,
                           const std::function<void(const Points<T>&)>& function) {
  static_assert(Points<T>::kRows == PointTile<T>::kRows);
  const PointFunction<T> at_points = [&](const PointTile<T>& tile) {
    Points<T> points;
    points.inputs_ = tile.inputs;
    points.outputs_ = tile.outputs;
    points.input_count_ = field_counts.to_points;
    points.output_count_ = field_counts.to_modes;
    points.stride_ = tile.stride;
    points.x_ = tile.x;
    points.y_ = tile.y;
    points.z_ = tile.z;
    points.thread_ = tile.thread;
    function(points);
  };
  field_counts.parities = parities_.to_modes;
  bool overflowed = false;
  try {
    communicator().together([&] {
      try {
        sweep_planes(field_counts, at_points);
      } catch (const TransportOverflow&) {
        overflowed = true;
        throw;
      }
    });
  } catch (const CollectiveError& error) {
    // together() keeps only the message, so the type of the exception is restored here.
    if (communicator().any(!overflowed)) throw;
    throw TransportOverflow(error.what());
  }
}

template class DenseSweeps<float>;
template class DenseSweeps<double>;

}  // namespace whorl::fft::detail
