// Holds the half-transformed fields between sweeps, and moves them between ranks.
#pragma once

#include <array>
#include <atomic>
#include <vector>

#include "codec.hpp"
#include "courier.hpp"
#include "fftcore/buffer.hpp"
#include "link.hpp"

namespace whorl::fft {

/// What a sweep sends.
struct Shipment {
  int fields = 0;
  Transport transport = Transport::native;
  double gain = 1;  ///< see Coding
};

/// Consecutive cells of a line, in one rank's storage.
struct CellRun {
  Range cells;
  std::byte* first;
  Index stride;  ///< in bytes
  bool encoded;
};

/// A sweep reads its lines straight from where they arrived and writes them straight into what is
/// sent. It calls begin(), then open() and send() for each chunk, then end(), and finish() before
/// the other side reads. All five are collective over the group, and for the main thread only. A
/// chunk travels while the next ones are computed.
template <Real T>
class Transpose {
 public:
  /// Not collective.
  Transpose(Link& link, int slot, const Plan& plan, Courier& courier);

  const TransposeLayout& layout() const { return layout_; }
  void set_batch(Index batch) { layout_.set_batch(batch); }
  /// What the last sweep of the other side left for this one.
  const Shipment& waiting(Side side) const { return waiting_[static_cast<int>(side)]; }
  const Shipment& leaving() const { return leaving_; }

  /// A sweep that only reads has a shipment of no fields.
  void begin(Side sender, const Shipment& shipment);
  /// Waits for a free outbox, and returns the indices that this chunk is to compute.
  Range open(int chunk);
  void send(int chunk);
  void end();
  void finish();

  /// Calls `visit(run)` for all cells of a line, to read them. Safe from any thread.
  template <class Visit>
  void for_each_source(Side side, Index index, Index batch, const Visit& visit) const {
    const Shipment& shipment = waiting(side);
    const Index pack_bytes = bytes_of_a_pack(shipment);
    const Index sheet = layout_.sheet(side, layout_.rank(), shipment.fields) * pack_bytes;
    const Range mine = layout_.owned(side);
    const Index cell = (batch * mine.size() + index - mine.begin) * shipment.fields * pack_bytes;
    for_each_owner(side, index, batch, visit, [&](int peer, Range cells) {
      std::byte* const inbox = as_bytes(inboxes_[static_cast<int>(side)]);
      visit(CellRun{cells, inbox + layout_.first_sheet(opposite(side), peer) * sheet + cell, sheet,
                    pack_bytes != kPackBytes});
    });
  }

  /// Likewise to write them, for a line of the open chunk.
  template <class Visit>
  void for_each_target(Index index, Index batch, const Visit& visit) const {
    const Index pack_bytes = bytes_of_a_pack(leaving_);
    const Index cell = leaving_.fields * pack_bytes;
    std::byte* for_peer = open_outbox_;
    for_each_owner(sender_, index, batch, visit, [&](int peer, Range cells) {
      const Index sheet = layout_.sheet(opposite(sender_), peer, leaving_.fields) * pack_bytes;
      visit(CellRun{cells,
                    for_peer + (index - open_indices_.begin) * sheet + batch * cells.size() * cell,
                    cell, pack_bytes != kPackBytes});
      for_peer += open_indices_.size() * sheet;
    });
  }

  /// Set by any thread whose values did not fit the transport.
  std::atomic<bool>& overflowed() const { return overflowed_; }

 private:
  struct Outbox {
    Buffer<T> packs;
    Buffer<T> relay;
    Flight flight;
  };

  static std::byte* as_bytes(const Buffer<T>& buffer) {
    return reinterpret_cast<std::byte*>(buffer.data());
  }
  static Index bytes_of_a_pack(const Shipment& shipment) {
    return encoded_bytes(shipment.transport, kLanes<T>);
  }

  template <class Near, class Far>
  void for_each_owner(Side side, Index index, Index batch, const Near& visit_near,
                      const Far& visit_far) const {
    for (int peer = 0; peer < layout_.ranks(); ++peer) {
      const Range cells = layout_.owned(opposite(side), peer);
      if (cells.empty()) return;  // and so are all later ones
      if (layout_.peer(peer).near) {
        visit_near(near_run(side, peer, index, batch));
      } else {
        visit_far(peer, cells);
      }
    }
  }

  CellRun near_run(Side side, int peer, Index index, Index batch) const;

  Link& link_;
  Courier& courier_;
  TransposeLayout layout_;
  Exchange exchange_;
  Index message_limit_;
  Buffer<T> private_home_;
  std::vector<std::byte*> homes_;  ///< by rank, for the near ones
  std::array<Buffer<T>, 2> inboxes_;
  std::vector<Outbox> outboxes_;
  Flight barrier_;
  std::array<Shipment, 2> waiting_;
  mutable std::atomic<bool> overflowed_ = false;

  // The sweep in progress.
  Side sender_ = Side::columns;
  Shipment leaving_;
  Range open_indices_;
  std::byte* open_outbox_ = nullptr;
};

}  // namespace whorl::fft
