#include "fftcore/src/plan/transpose_layout.hpp"

#include <unordered_map>

namespace whorl::fft {

TransposeGroup TransposeGroup::of(const Plan& plan, TransposeKind kind, int rank) {
  const auto [process_rows, process_columns] = plan.decomposition().process_grid();
  if (kind != TransposeKind::within_planes)
    return {rank % process_columns, process_columns, process_rows, rank / process_columns};
  return {rank - rank % process_columns, 1, process_columns, rank % process_columns};
}

std::vector<int> TransposeGroup::nodes(const Cluster& cluster) const {
  std::unordered_map<int, int> numbers;
  std::vector<int> by_member(size);
  for (int member = 0; member < size; ++member) {
    by_member[member] =
        numbers.try_emplace(cluster.node[rank(member)], numbers.size()).first->second;
  }
  return by_member;
}

NodeMap::NodeMap(std::vector<int> node_of_member)
    : node(std::move(node_of_member)), members(std::ranges::max(node) + 1) {
  for (int member = 0; member < std::ssize(node); ++member) members[node[member]].push_back(member);
}

TransposeSpec TransposeSpec::of(const Plan& plan, TransposeKind kind, int rank) {
  const Decomposition& decomposition = plan.decomposition();
  TransposeSpec spec{
      .partitions = {decomposition.column_partition(), decomposition.plane_partition()},
      .batch = decomposition.column_batch(rank),
      .total_batch = decomposition.column_batch(rank),
      .capacity = plan.capacity(),
      .chunks = plan.execution().chunks,
      .threads = plan.execution().threads,
      .shares_memory = plan.shares_memory()};
  if (kind == TransposeKind::within_planes) {
    const int row = TransposeGroup::of(plan, TransposeKind::between_sweeps, rank).me;
    spec.batch = spec.chunk(Side::planes, row, 0).size();
    spec.total_batch = spec.partition(Side::planes)[row].size();
    spec.partitions = {decomposition.block_partition(), decomposition.row_partition()};
    spec.chunks = 1;
  } else if (kind == TransposeKind::to_fold_columns) {
    const Partition& blocks = decomposition.column_partition();
    const Index width = decomposition.fold().value().blocks;
    spec.partitions = {
        Partition{{0, divide_up(blocks.whole.end, width)}, blocks.parts, blocks.grain / width},
        decomposition.fold_column_partition()};
  } else if (kind == TransposeKind::to_fold_rows) {
    spec.partitions = {decomposition.fold_column_partition(), decomposition.fold_row_partition()};
  } else if (plan.grid().is_spherical() && plan.grid().dimensions() == 3) {
    spec.mask = std::make_shared<const ActiveColumnMask>(decomposition, rank);
  }
  return spec;
}

Range TransposeSpec::chunk(Side side, int member, int chunk) const {
  // Chunks are rounded so that all threads get equally many tiles. Each index of the column side
  // has a whole batch of tiles.
  const Index indices = divide_up(threads, side == Side::columns ? std::max<Index>(batch, 1) : 1);
  return Partition{partition(side)[member], chunks, partition(side).grain * indices}[chunk];
}

TransposeLayout::TransposeLayout(const TransposeSpec& spec, std::shared_ptr<const NodeMap> node_map,
                                 int rank)
    : spec_(spec), node_map_(std::move(node_map)), rank_(rank), peers_(node_map_->node.size()) {
  for (int other = 0; other < ranks(); ++other) {
    Peer& peer = peers_[other];
    peer.on_node =
        other == rank || (spec.shares_memory && node_map_->node[other] == node_map_->node[rank]);
    on_node_ranks_ += peer.on_node ? 1 : 0;
    std::array<Slices, 2>& before = peer.on_node ? on_node_slices_ : off_node_slices_;
    peer.before = before;
    for (int side = 0; side < 2; ++side) {
      peer.owned[side] = spec.partitions[side][other];
      before[side] = before[side] + slices(static_cast<Side>(side), peer.owned[side]);
    }
  }
}

Index TransposeLayout::interleaved_packs(int on_node_rank) const {
  const Index slice = packs(Side::columns, on_node_rank, in_place_fields());
  return slice == 0 ? 0 : (interleaved_planes() * slice) | 1;
}

Index TransposeLayout::in_place_packs(int on_node_rank) const {
  return divide_up(on_node_slices_[static_cast<int>(Side::planes)].count, interleaved_planes()) *
         interleaved_packs(on_node_rank);
}

Index TransposeLayout::receive_buffer_packs(Side receiver) const {
  const Side sender = opposite(receiver);
  return packs(receiver, rank_, capacity(sender), off_node_slices_[static_cast<int>(sender)]);
}

Index TransposeLayout::send_buffer_packs() const {
  Index largest = 0;
  for (const Side sender : {Side::columns, Side::planes}) {
    Index for_all = 0;
    for (int other = 0; other < ranks(); ++other) {
      if (!peer(other).on_node) for_all += packs(opposite(sender), other, capacity(sender));
    }
    largest = std::max(largest, for_all * chunk(sender, rank_, 0).size());
  }
  return largest;
}

}  // namespace whorl::fft
