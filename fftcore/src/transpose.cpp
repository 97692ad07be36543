#include "transpose.hpp"

namespace whorl::fft {
namespace {

// Messages between two ranks arrive in the order sent, so one tag serves all.
constexpr int kTag = 0;

void wait_for(std::vector<MPI_Request>& requests) {
  if (requests.empty()) return;
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  requests.clear();
}

template <Real T>
void fill_strided(Pack<T>** cells, Range range, Pack<T>* first, Index stride) {
  for (Index i = 0; i < range.size(); ++i) cells[range.begin + i] = first + i * stride;
}

}  // namespace

template <Real T>
Transpose<T>::Transpose(MPI_Comm communicator, const TransposeLayout& layout)
    : communicator_(communicator),
      layout_(layout),
      home_(static_cast<Index>(layout.home_size())),
      outboxes_(std::min(kOutboxes, layout.chunks())),
      sheets_(layout.ranks()) {
  for (const Side side : {Side::columns, Side::planes}) {
    state(side).inbox = Buffer<T>(static_cast<Index>(layout.inbox_size(side)));
    for (int rank = 0; rank < layout.ranks(); ++rank) {
      state(side).owned.push_back(layout.owned(side, rank));
    }
  }
  for (Outbox& outbox : outboxes_)
    outbox.packs = Buffer<T>(static_cast<Index>(layout.outbox_size()));
}

template <Real T>
double Transpose<T>::packs(const TransposeLayout& layout) {
  return layout.home_size() + layout.inbox_size(Side::columns) + layout.inbox_size(Side::planes) +
         std::min(kOutboxes, layout.chunks()) * layout.outbox_size();
}

template <Real T>
void Transpose<T>::begin(Side sender, int fields) {
  sender_ = sender;
  fields_ = fields;
  const Side receiver = opposite(sender);
  for (int rank = 0; rank < layout_.ranks(); ++rank) {
    sheets_[rank] = layout_.sheet(receiver, rank, fields);
  }
  for (int chunk = 0; chunk < layout_.chunks(); ++chunk) {
    for (const Message& message : layout_.receives(sender, chunk, fields)) {
      MPI_Irecv(state(receiver).inbox.data() + message.offset, message.packs * kPackBytes, MPI_BYTE,
                message.peer, kTag, communicator_, &receives_.emplace_back());
    }
  }
}

template <Real T>
Range Transpose<T>::open(int chunk) {
  Outbox& outbox = outboxes_[chunk % outboxes_.size()];
  wait_for(outbox.requests);
  open_outbox_ = outbox.packs.data();
  open_indices_ = layout_.chunk(sender_, layout_.rank(), chunk);
  return open_indices_;
}

template <Real T>
void Transpose<T>::send(int chunk) {
  Outbox& outbox = outboxes_[chunk % outboxes_.size()];
  for (const Message& message : layout_.sends(sender_, chunk, fields_)) {
    MPI_Isend(outbox.packs.data() + message.offset, message.packs * kPackBytes, MPI_BYTE,
              message.peer, kTag, communicator_, &outbox.requests.emplace_back());
  }
  if (receives_.empty()) return;
  // Most MPI libraries move data only while they are being called.
  int all_arrived = 0;
  MPI_Testall(static_cast<int>(receives_.size()), receives_.data(), &all_arrived,
              MPI_STATUSES_IGNORE);
}

template <Real T>
void Transpose<T>::finish() {
  wait_for(receives_);
  for (Outbox& outbox : outboxes_) wait_for(outbox.requests);
  if (fields_ == 0) return;
  // The results have taken the place of the inputs in the home.
  state(opposite(sender_)).waiting = fields_;
  state(sender_).waiting = 0;
}

template <Real T>
void Transpose<T>::find_home(Side side, Index index, Index batch, Pack<T>** cells) const {
  const Range planes = state(Side::planes).owned[layout_.rank()];
  const Range columns = state(Side::columns).owned[layout_.rank()];
  const Index cell = layout_.home_fields();
  const Index sheet = layout_.sheet(Side::columns, layout_.rank(), layout_.home_fields());
  Pack<T>* const matrix = home_.data() + batch * columns.size() * cell;
  if (side == Side::columns) {
    fill_strided(cells, planes, matrix + (index - columns.begin) * cell, sheet);
  } else {
    fill_strided(cells, columns, matrix + (index - planes.begin) * sheet, cell);
  }
}

template <Real T>
void Transpose<T>::find_sources(Side side, Index index, Index batch, Pack<T>** cells) const {
  find_home(side, index, batch, cells);
  const Range mine = state(side).owned[layout_.rank()];
  const Range at_home = state(opposite(side)).owned[layout_.rank()];
  const Index sheet = layout_.sheet(side, layout_.rank(), waiting(side));
  const Index cell = (batch * mine.size() + index - mine.begin) * waiting(side);
  for (const Range sent :
       {Range{0, at_home.begin}, Range{at_home.end, layout_.whole(opposite(side)).end}}) {
    if (sent.empty()) continue;
    const Index first_sheet = layout_.inbox_sheet(opposite(side), sent.begin);
    fill_strided(cells, sent, state(side).inbox.data() + first_sheet * sheet + cell, sheet);
  }
}

template <Real T>
void Transpose<T>::find_targets(Index index, Index batch, Pack<T>** cells) const {
  find_home(sender_, index, batch, cells);
  Pack<T>* for_peer = open_outbox_;
  for (int peer = 0; peer < layout_.ranks(); ++peer) {
    if (peer == layout_.rank()) continue;
    const Range theirs = state(opposite(sender_)).owned[peer];
    Pack<T>* const sheet = for_peer + (index - open_indices_.begin) * sheets_[peer];
    fill_strided(cells, theirs, sheet + batch * theirs.size() * fields_, fields_);
    for_peer += open_indices_.size() * sheets_[peer];
  }
}

template class Transpose<float>;
template class Transpose<double>;

}  // namespace whorl::fft
