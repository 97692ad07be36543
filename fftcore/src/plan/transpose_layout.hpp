// The layout of a transpose's buffers among a group of ranks. This is pure arithmetic.
//
// The data is a batch of matrices. An *element* of a matrix is one pack of every field. A transpose
// has two *sides*. The column side, which is nearer the modes, splits one index of the matrices
// over the ranks, and the plane side splits the other:
//
//     transpose            batch index   column side   plane side
//     between sweeps, 3D   x block       y mode        z point
//     between sweeps, 2D   none          x block       y point
//     within planes        z point       x block       y point
//     to a fold's columns  none          element q     column of packs
//     to a fold's rows     none          column        row
//
// A *line* is all elements with one batch index and one index of the side that is working, which is
// the input or output of a 1D FFT. A *slice* is all elements that one index of the sender has for
// one receiver, and messages consist of whole slices. Under a spherical cutoff, the elements of
// inactive columns are left out everywhere.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "fftcore/src/plan/active_column_mask.hpp"
#include "fftcore/src/plan/plan.hpp"

namespace whorl::fft {

enum class Side { columns, planes };

constexpr Side opposite(Side side) { return side == Side::columns ? Side::planes : Side::columns; }

/// Every plan has the first of these transposes, and pencils have the second too. A distributed
/// line uses the last two for its folded sweeps.
enum class TransposeKind {
  between_sweeps,   ///< between column sweep and plane sweep, within a process column
  within_planes,    ///< between y and x, within a process row, for one chunk of planes
  to_fold_columns,  ///< between consecutive blocks of a line and the columns of its Fold
  to_fold_rows,     ///< between the columns and the rows of that fold
};

/// How many chunks of planes pencils work on at once: one along y, one along x, one along y again.
inline int pencil_slots(const Plan& plan) { return std::min(3, plan.execution().chunks); }

/// The ranks that take part in one transpose. Its *members* are numbered from zero.
struct TransposeGroup {
  static TransposeGroup of(const Plan& plan, TransposeKind kind, int rank);

  int rank(int member) const { return first + member * stride; }
  /// Returns the node of each member. Nodes are numbered in order of first appearance.
  std::vector<int> nodes(const Cluster& cluster) const;

  int first;
  int stride;
  int size;
  int me;  ///< the member number of the rank that was given to of()
};

/// How a group's members are spread over nodes.
struct NodeMap {
  explicit NodeMap(std::vector<int> node_of_member);

  /// The member on `own_node` that exchanges the merged messages of a two-level exchange with node
  /// `other`.
  int aggregator(int own_node, int other) const {
    return members[own_node][other % members[own_node].size()];
  }

  std::vector<int> node;
  std::vector<std::vector<int>> members;  ///< the members on each node
};

/// The sizes and settings of a transpose that are the same on all members of its group.
struct TransposeSpec {
  static TransposeSpec of(const Plan& plan, TransposeKind kind, int rank);

  const Partition& partition(Side side) const { return partitions[static_cast<int>(side)]; }
  Range chunk(Side side, int member, int chunk) const;

  std::array<Partition, 2> partitions;
  Index batch;
  Index total_batch;  ///< summed over all chunks of planes, for the transpose within planes
  FieldCounts capacity;
  int chunks;
  int threads;
  bool shares_memory;
  std::shared_ptr<const ActiveColumnMask> mask{};  ///< null if all columns are active
};

/// A number of slices, and of the inactive columns that they lack. With the receiver and the number
/// of fields, it gives their size.
struct Slices {
  Index count = 0;
  Index inactive_columns = 0;

  Slices operator+(Slices more) const {
    return {count + more.count, inactive_columns + more.inactive_columns};
  }
};

/// One rank's view of a transpose. An *on-node* rank is this one, or one that shares memory with
/// it, and the others are *off-node*. A plan that shares no memory treats each rank as a node.
///
/// Three kinds of buffer hold the elements, each in the order [slice][batch][other index][field]:
/// - A rank's *in-place buffer* holds the elements of its columns that lie in the planes of on-node
///   ranks. Both sides work on them there, so they are never sent. See also interleaved_planes().
/// - A side's *receive buffer* holds the slices from off-node ranks, ordered by the sender's index.
/// - A *send buffer* holds one chunk of a sweep's results for each off-node rank in turn.
class TransposeLayout {
 public:
  struct Peer {
    std::array<Range, 2> owned;
    /// For each side, the slices before this peer's: in an in-place buffer if the peer is on-node,
    /// and otherwise in a receive buffer.
    std::array<Slices, 2> before;
    bool on_node;
  };

  TransposeLayout(const TransposeSpec& spec, std::shared_ptr<const NodeMap> node_map, int rank);

  int rank() const { return rank_; }
  int ranks() const { return static_cast<int>(peers_.size()); }
  int on_node_ranks() const { return on_node_ranks_; }
  const Peer& peer(int rank) const { return peers_[rank]; }
  const NodeMap& node_map() const { return *node_map_; }

  Range owned(Side side, int rank) const { return peers_[rank].owned[static_cast<int>(side)]; }
  /// How many indices of a side all ranks have together.
  Index indices(Side side) const { return spec_.partition(side).whole.size(); }
  Range owned(Side side) const { return owned(side, rank_); }
  Slices slices(Side side, Range indices) const {
    return {indices.size(),
            side == Side::columns && has_inactive_columns() ? spec_.mask->inactive(indices) : 0};
  }
  /// The slices that precede the one of `index`, which `rank` must own.
  Slices slices_before(Side side, int rank, Index index) const {
    return peers_[rank].before[static_cast<int>(side)] +
           slices(side, {owned(side, rank).begin, index});
  }

  int chunks() const { return spec_.chunks; }
  Range chunk(Side side, int rank, int chunk) const { return spec_.chunk(side, rank, chunk); }
  int send_buffers() const { return std::min(3, chunks()); }

  Index batch() const { return spec_.batch; }
  /// All ranks of the group must set the same batch.
  void set_batch(Index batch) { spec_.batch = batch; }

  bool has_inactive_columns() const { return spec_.mask != nullptr; }
  /// How many batch entries are active at an index of the column side.
  Index active_entries(Index index) const {
    return has_inactive_columns() ? spec_.mask->active_blocks(index) : batch();
  }
  /// The indices of the column side at which a batch entry is inactive.
  Range inactive_range(Index entry) const {
    return has_inactive_columns() ? spec_.mask->inactive_range(entry) : Range{};
  }
  /// How many elements precede (entry, index) in a slice that holds `rank`'s columns.
  Index offset_in_slice(int rank, Index entry, Index index) const {
    const Range all = owned(Side::columns, rank);
    if (!has_inactive_columns()) return entry * all.size() + index - all.begin;
    return spec_.mask->active_before(entry, all) + index - all.begin -
           intersect(inactive_range(entry), {all.begin, index}).size();
  }

  /// The most fields that a side ever sends.
  int capacity(Side sender) const {
    return sender == Side::columns ? spec_.capacity.to_points : spec_.capacity.to_modes;
  }
  int in_place_fields() const { return spec_.capacity.most(); }

  /// The number of packs in the slices `held` for `rank`, which receives them on the side
  /// `receiver`. The default is one slice of the largest size.
  Index packs(Side receiver, int rank, int fields, Slices held = {1}) const {
    const Range across = owned(receiver, rank);
    const Index full =
        (batch() * across.size() - slices(receiver, across).inactive_columns) * fields;
    // The receiver reads across slices. An odd stride spreads those reads over the cache sets.
    return full == 0 ? 0 : held.count * (full | 1) - held.inactive_columns * across.size() * fields;
  }

  /// An in-place buffer interleaves the slices of this many planes, element by element. When the
  /// plane side works on tiles of rows, both sides then access long contiguous ranges.
  Index interleaved_planes() const {
    const Partition& planes = spec_.partition(Side::planes);
    return std::min(planes.grain, planes.whole.size());
  }
  /// The number of packs in one such group of interleaved slices.
  Index interleaved_packs(int on_node_rank) const;
  Index in_place_packs() const { return in_place_packs(rank_); }
  Index in_place_packs(int on_node_rank) const;
  Index receive_buffer_packs(Side receiver) const;
  Index send_buffer_packs() const;

 private:
  TransposeSpec spec_;
  std::shared_ptr<const NodeMap> node_map_;
  int rank_;
  int on_node_ranks_ = 0;
  std::vector<Peer> peers_;
  std::array<Slices, 2> on_node_slices_{}, off_node_slices_{};  ///< indexed by side
};

}  // namespace whorl::fft
