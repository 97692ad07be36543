// Holds the half-transformed fields between sweeps, and moves them between ranks.
#pragma once

#include <mpi.h>

#include <array>
#include <vector>

#include "fftcore/buffer.hpp"
#include "transpose_layout.hpp"

namespace whorl::fft {

/// A sweep reads its lines straight from where they arrived and writes them straight into what is
/// sent. It calls begin(), then open() and send() for each chunk, then finish(), all from the
/// thread that may call MPI. A chunk travels while the next ones are computed.
template <Real T>
class Transpose {
 public:
  /// Not collective. `communicator` must carry no other point-to-point messages.
  Transpose(MPI_Comm communicator, const TransposeLayout& layout);

  static double packs(const TransposeLayout& layout);

  const TransposeLayout& layout() const { return layout_; }
  /// How many fields the last sweep of the other side left for this one.
  int waiting(Side side) const { return state(side).waiting; }

  void begin(Side sender, int fields);
  /// Waits for a free outbox, and returns the indices that this chunk is to compute.
  Range open(int chunk);
  void send(int chunk);
  void finish();

  /// Fills `cells` with where each cell of a line is to be read. Safe from any thread.
  void find_sources(Side side, Index index, Index batch, Pack<T>** cells) const;
  /// Likewise where each is to be written, for a line of the open chunk.
  void find_targets(Index index, Index batch, Pack<T>** cells) const;

 private:
  static constexpr int kOutboxes = 3;

  struct SideState {
    Buffer<T> inbox;
    std::vector<Range> owned;  ///< by rank
    int waiting = 0;
  };
  struct Outbox {
    Buffer<T> packs;
    std::vector<MPI_Request> requests;
  };

  const SideState& state(Side side) const { return sides_[static_cast<int>(side)]; }
  SideState& state(Side side) { return sides_[static_cast<int>(side)]; }
  void find_home(Side side, Index index, Index batch, Pack<T>** cells) const;

  MPI_Comm communicator_;
  TransposeLayout layout_;
  Buffer<T> home_;
  std::array<SideState, 2> sides_;
  std::vector<Outbox> outboxes_;
  std::vector<MPI_Request> receives_;

  // The sweep in progress.
  Side sender_ = Side::columns;
  int fields_ = 0;
  std::vector<Index> sheets_;  ///< by rank, in packs
  Range open_indices_;
  Pack<T>* open_outbox_ = nullptr;
};

}  // namespace whorl::fft
