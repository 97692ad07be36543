// The CPU's distributed transpose, which also stores the half-transformed fields between sweeps.
//
// There is no separate packing or unpacking. A sweep asks where the elements of each line are, and
// its FFTs read and write them there. Ranks on one node exchange data in place through an MPI
// shared window, with no copy. Elements for other nodes are written into a ring of send buffers,
// one chunk each, and are read from the receive buffer in which they arrive.
// plan/transpose_layout.hpp defines the terms and the layout of these buffers.
#pragma once

#include <array>
#include <atomic>
#include <vector>

#include "fftcore/src/storage/buffer.hpp"
#include "fftcore/src/transpose/codec.hpp"
#include "fftcore/src/transpose/mpi_progress.hpp"
#include "fftcore/src/transpose/transpose_comm.hpp"

namespace whorl::fft {

/// How many fields a sweep sends, and how their numbers are encoded.
struct WireFormat {
  int fields = 0;
  Transport transport = Transport::native;
  double gain = 1;  ///< see CodecArguments::gain
};

/// Consecutive elements of a line that are evenly spaced in one buffer.
struct ElementRun {
  Range elements;
  std::byte* first;
  Index stride;  ///< in bytes
  bool encoded;
};

/// A sweep calls begin(), then open() and send() for each chunk, then end(). It must call finish()
/// before the other side reads. These five are collective over the group, and only the main thread
/// may call them. One chunk's messages are in flight while the next chunks are computed.
template <Real T>
class Transpose {
 public:
  /// Not collective. `slot` selects this transpose's part of the shared window.
  Transpose(TransposeComm& comm, int slot, const Plan& plan, MpiProgress& progress);

  const TransposeLayout& layout() const { return layout_; }
  void set_batch(Index batch) { layout_.set_batch(batch); }
  /// The format of the fields that the other side's last sweep left for `side` to read.
  const WireFormat& waiting(Side side) const { return waiting_[static_cast<int>(side)]; }
  /// The format of the fields that the current sweep sends.
  const WireFormat& leaving() const { return leaving_; }

  /// A sweep that only reads passes a format with no fields.
  void begin(Side sender, const WireFormat& format);
  /// Waits for a free send buffer, and returns the indices that this chunk is to compute.
  Range open(int chunk);
  void send(int chunk);
  void end();
  void finish();

  /// Calls `compute(indices)` for each chunk, between open() and send(). If the sweep sends
  /// nothing, it is called once, with `only_read`.
  template <class Compute>
  void for_each_chunk(Range only_read, const Compute& compute) {
    if (leaving_.fields == 0) return compute(only_read);
    for (int chunk = 0; chunk < layout_.chunks(); ++chunk) {
      compute(open(chunk));
      send(chunk);
    }
  }
  /// A whole sweep over this rank's indices, which sends `fields` fields in the native format.
  template <class Compute>
  void sweep(Side sender, int fields, const Compute& compute) {
    begin(sender, {fields});
    for_each_chunk(layout_.owned(sender), compute);
    end();
    finish();
  }

  /// Calls `visit(run)` for each run of elements that a line is read from. Any thread may call it.
  template <class Visit>
  void for_each_source(Side side, Index index, Index batch, const Visit& visit) const {
    const WireFormat& format = waiting(side);
    const Index pack_bytes = bytes_of_a_pack(format);
    const auto bytes_of = [&](Slices slices) {
      return layout_.packs(side, layout_.rank(), format.fields, slices) * pack_bytes;
    };
    const Range mine = layout_.owned(side);
    const Index element = side == Side::columns
                              ? layout_.offset_in_slice(layout_.rank(), batch, index)
                              : batch * mine.size() + index - mine.begin;
    std::byte* const first =
        as_bytes(receive_buffers_[static_cast<int>(side)]) + element * format.fields * pack_bytes;
    const Side sender = opposite(side);
    for_each_owner(side, index, batch, visit, [&](int peer, Range elements) {
      for (Range run{elements.begin, elements.begin}; run.end < elements.end;) {
        run = evenly_spaced(sender, {run.end, elements.end});
        visit(ElementRun{run, first + bytes_of(layout_.slices_before(sender, peer, run.begin)),
                         bytes_of(layout_.slices(sender, {run.begin, run.begin + 1})),
                         pack_bytes != kPackBytes});
      }
    });
  }

  /// Calls `visit(run)` for each run of elements that a line of the open chunk is written to.
  template <class Visit>
  void for_each_target(Index index, Index batch, const Visit& visit) const {
    const Index pack_bytes = bytes_of_a_pack(leaving_);
    const Index element_bytes = leaving_.fields * pack_bytes;
    const auto bytes_up_to = [&](int peer, Index end) {
      return pack_bytes * layout_.packs(opposite(sender_), peer, leaving_.fields,
                                        layout_.slices(sender_, {open_indices_.begin, end}));
    };
    std::byte* for_peer = open_send_buffer_;
    int passed = 0;
    for_each_owner(sender_, index, batch, visit, [&](int peer, Range elements) {
      for (; passed < peer; ++passed) {
        if (!layout_.peer(passed).on_node) for_peer += bytes_up_to(passed, open_indices_.end);
      }
      const Index before = sender_ == Side::columns
                               ? batch * elements.size()
                               : layout_.offset_in_slice(peer, batch, elements.begin);
      visit(ElementRun{elements, for_peer + bytes_up_to(peer, index) + before * element_bytes,
                       element_bytes, pack_bytes != kPackBytes});
    });
  }

  /// How many lines of the plane side, from this index on, lie element by element after one
  /// another, each in_place_fields() packs beyond the last. That holds for both reading and
  /// writing.
  Index interleaved_lines_from(Index index) const {
    if (layout_.on_node_ranks() < layout_.ranks()) return 1;
    const Index slice = layout_.slices_before(Side::planes, layout_.rank(), index).count;
    return layout_.interleaved_planes() - slice % layout_.interleaved_planes();
  }

  /// A flag that any thread sets if its values did not fit the transport.
  std::atomic<bool>& overflowed() const { return overflowed_; }

 private:
  struct SendBuffer {
    Buffer<T> packs;
    Buffer<T> forwarding;
    PendingExchange pending;
  };

  static std::byte* as_bytes(const Buffer<T>& buffer) {
    return reinterpret_cast<std::byte*>(buffer.data());
  }
  static Index bytes_of_a_pack(const WireFormat& format) {
    return encoded_bytes(format.transport, kLanes<T>);
  }

  template <class OnNode, class OffNode>
  void for_each_owner(Side side, Index index, Index batch, const OnNode& visit_on_node,
                      const OffNode& visit_off_node) const {
    const Range inactive_range = side == Side::planes ? layout_.inactive_range(batch) : Range{};
    for (int peer = 0; peer < layout_.ranks(); ++peer) {
      const Range all = layout_.owned(opposite(side), peer);
      if (all.empty()) return;  // all later ranks are empty too
      for (const Range elements : {intersect(all, {0, inactive_range.begin}),
                                   intersect(all, {inactive_range.end, all.end})}) {
        if (elements.empty()) continue;
        layout_.peer(peer).on_node
            ? for_each_in_place(side, peer, index, batch, elements, visit_on_node)
            : visit_off_node(peer, elements);
      }
    }
  }

  template <class Visit>
  void for_each_in_place(Side side, int peer, Index index, Index batch, Range elements,
                         const Visit& visit) const {
    const bool along_a_column = side == Side::columns;
    const int owner = along_a_column ? layout_.rank() : peer;
    const Index place =
        layout_.offset_in_slice(owner, batch, along_a_column ? index : elements.begin);
    const Index slice = along_a_column
                            ? layout_.slices_before(Side::planes, peer, elements.begin).count
                            : layout_.slices_before(Side::planes, layout_.rank(), index).count;
    const Index interleaved_planes = layout_.interleaved_planes();
    const Index interleaved_bytes = layout_.interleaved_packs(owner) * kPackBytes;
    const Index element_bytes = layout_.in_place_fields() * Index{kPackBytes};
    std::byte* first = in_place_buffers_[owner] + slice / interleaved_planes * interleaved_bytes +
                       (place * interleaved_planes + slice % interleaved_planes) * element_bytes;
    if (!along_a_column)
      return visit(ElementRun{elements, first, interleaved_planes * element_bytes, false});
    if (interleaved_planes == 1)
      return visit(ElementRun{elements, first, interleaved_bytes, false});
    // Each rank owns whole groups of interleaved planes, except at the end of the axis.
    for (Index begin = elements.begin; begin < elements.end;
         begin += interleaved_planes, first += interleaved_bytes)
      visit(ElementRun{intersect(elements, {begin, begin + interleaved_planes}), first,
                       element_bytes, false});
  }

  /// The longest prefix of these indices whose slices all have the same size.
  Range evenly_spaced(Side side, Range indices) const {
    if (side == Side::planes || !layout_.has_inactive_columns()) return indices;
    Index end = indices.begin + 1;
    while (end < indices.end &&
           layout_.active_entries(end) == layout_.active_entries(indices.begin))
      ++end;
    return {indices.begin, end};
  }

  TransposeComm& comm_;
  MpiProgress& progress_;
  TransposeLayout layout_;
  Exchange exchange_;
  Index message_limit_;
  Buffer<T> private_buffer_;
  std::vector<std::byte*> in_place_buffers_;  ///< indexed by rank; null for off-node ranks
  std::array<Buffer<T>, 2> receive_buffers_;
  std::vector<SendBuffer> send_buffers_;
  PendingExchange barrier_;
  std::array<WireFormat, 2> waiting_;
  mutable std::atomic<bool> overflowed_ = false;

  // These describe the sweep in progress.
  Side sender_ = Side::columns;
  WireFormat leaving_;
  Range open_indices_;
  std::byte* open_send_buffer_ = nullptr;
};

}  // namespace whorl::fft
