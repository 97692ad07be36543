// Where the half-transformed fields lie, and the messages that move them. Pure arithmetic.
//
// The data is a batch of matrices of *cells*, each cell being one pack of every field. The column
// side deals out one index of the matrices and the plane side the other. A *line* is all cells with
// one batch index and one index of the side that is working.
#pragma once

#include <array>
#include <vector>

#include "fftcore/geometry.hpp"
#include "fftcore/pipeline.hpp"

namespace whorl::fft {

enum class Side { columns, planes };

constexpr Side opposite(Side side) { return side == Side::columns ? Side::planes : Side::columns; }

/// A run of packs in an inbox or an outbox.
struct Message {
  int peer;
  Index offset;
  int packs;
};

/// Three kinds of storage hold the cells, each as [an index][batch][the other index][field]:
///  - the *home* holds cells that this rank owns on both sides, which never move;
///  - a side's *inbox* holds those sent by other ranks, ordered by the sender's index;
///  - an *outbox* holds one chunk of a sweep's results for all peers, peer after peer.
/// The first index of each runs over *sheets*, which are what messages are made of.
class TransposeLayout {
 public:
  TransposeLayout(const Slabs& slabs, int rank, const PipelineOptions& options);

  int rank() const { return rank_; }
  int ranks() const { return static_cast<int>(partitions_[0].parts); }
  int chunks() const { return chunks_; }
  Index batch() const { return batch_; }
  Range owned(Side side, int rank) const { return partition(side)[rank]; }
  Range owned(Side side) const { return owned(side, rank_); }
  Range whole(Side side) const { return partition(side).whole; }
  Range chunk(Side side, int rank, int chunk) const;

  /// The most fields that a side ever sends.
  int capacity(Side sender) const;
  int home_fields() const { return std::max(capacity(Side::columns), capacity(Side::planes)); }

  /// Packs in a sheet bound for `rank`, which owns it on the `receiver` side.
  Index sheet(Side receiver, int rank, int fields) const;
  /// The sheet of an inbox that holds a peer's `index`.
  Index inbox_sheet(Side sender, Index index) const;

  // Sizes in packs; doubles, because sizing must survive grids whose counts overflow.
  double home_size() const;
  double inbox_size(Side receiver) const;
  double outbox_size() const;

  std::vector<Message> sends(Side sender, int chunk, int fields) const;
  std::vector<Message> receives(Side sender, int chunk, int fields) const;

 private:
  const Partition& partition(Side side) const { return partitions_[static_cast<int>(side)]; }
  int default_chunks() const;
  void append_split(std::vector<Message>& messages, int peer, Range packs) const;

  std::array<Partition, 2> partitions_;
  Index batch_;
  int rank_;
  PipelineOptions options_;
  int chunks_;
};

}  // namespace whorl::fft
