#include "transpose_layout.hpp"

#include <limits>

namespace whorl::fft {

TransposeLayout::TransposeLayout(const Slabs& slabs, int rank, const PipelineOptions& options)
    : partitions_{slabs.column_partition(), slabs.plane_partition()},
      batch_(slabs.column_batch()),
      rank_(rank),
      options_(options),
      chunks_(options.chunks > 0 && slabs.ranks() > 1 ? options.chunks : default_chunks()) {}

// Chunks small enough to be sent from cache, unless that makes the messages short.
int TransposeLayout::default_chunks() const {
  constexpr double kChunkBytes = 2 << 20;
  constexpr double kShortestMessage = 128 << 10;
  constexpr double kMostChunks = 32;
  const int peers = ranks() - 1;
  const double message = static_cast<double>(owned(Side::planes, 0).size()) *
                         static_cast<double>(sheet(Side::columns, 0, home_fields())) * kPackBytes;
  const double chunks = std::min(message * peers / kChunkBytes, message / kShortestMessage);
  return static_cast<int>(std::clamp(chunks, 1.0, kMostChunks));
}

Range TransposeLayout::chunk(Side side, int rank, int chunk) const {
  // Every thread should get as many tiles as the others. An index of the column side brings a
  // whole batch of them.
  const Index indices = divide_up(options_.threads, side == Side::columns ? batch_ : 1);
  return Partition{owned(side, rank), chunks_, partition(side).grain * indices}[chunk];
}

int TransposeLayout::capacity(Side sender) const {
  return sender == Side::columns ? options_.capacity.to_points : options_.capacity.to_modes;
}

Index TransposeLayout::sheet(Side receiver, int rank, int fields) const {
  const Index packs = batch_ * owned(receiver, rank).size() * fields;
  // The receiver reads across sheets; at an even distance it would use few cache sets.
  return packs == 0 ? 0 : packs | 1;
}

Index TransposeLayout::inbox_sheet(Side sender, Index index) const {
  return index < owned(sender).begin ? index : index - owned(sender).size();
}

double TransposeLayout::home_size() const {
  return static_cast<double>(owned(Side::planes).size()) *
         static_cast<double>(sheet(Side::columns, rank_, home_fields()));
}

double TransposeLayout::inbox_size(Side receiver) const {
  const Side sender = opposite(receiver);
  return static_cast<double>(whole(sender).size() - owned(sender).size()) *
         static_cast<double>(sheet(receiver, rank_, capacity(sender)));
}

double TransposeLayout::outbox_size() const {
  double largest = 0;
  for (const Side sender : {Side::columns, Side::planes}) {
    double sheets = 0;
    for (int peer = 0; peer < ranks(); ++peer) {
      if (peer != rank_)
        sheets += static_cast<double>(sheet(opposite(sender), peer, capacity(sender)));
    }
    largest = std::max(largest, sheets * static_cast<double>(chunk(sender, rank_, 0).size()));
  }
  return largest;
}

void TransposeLayout::append_split(std::vector<Message>& messages, int peer, Range packs) const {
  // MPI counts are ints, and Transpose counts in bytes.
  const Index bytes = std::min<Index>(options_.message_limit, std::numeric_limits<int>::max());
  const Index limit = std::max<Index>(1, bytes / kPackBytes);
  for (Index offset = packs.begin; offset < packs.end; offset += limit) {
    messages.push_back({peer, offset, static_cast<int>(std::min(limit, packs.end - offset))});
  }
}

std::vector<Message> TransposeLayout::sends(Side sender, int chunk, int fields) const {
  const Index sheets = this->chunk(sender, rank_, chunk).size();
  std::vector<Message> messages;
  Index offset = 0;
  for (int peer = 0; peer < ranks(); ++peer) {
    if (peer == rank_) continue;
    const Index packs = sheets * sheet(opposite(sender), peer, fields);
    append_split(messages, peer, {offset, offset + packs});
    offset += packs;
  }
  // Start with the next rank up, so that not everyone sends to rank 0 first.
  const auto above = [&](const Message& message) { return message.peer > rank_; };
  std::rotate(messages.begin(), std::ranges::find_if(messages, above), messages.end());
  return messages;
}

std::vector<Message> TransposeLayout::receives(Side sender, int chunk, int fields) const {
  const Index packs = sheet(opposite(sender), rank_, fields);
  std::vector<Message> messages;
  for (int peer = 0; peer < ranks(); ++peer) {
    if (peer == rank_) continue;
    const Range sheets = this->chunk(sender, peer, chunk);
    const Index offset = inbox_sheet(sender, sheets.begin) * packs;
    append_split(messages, peer, {offset, offset + sheets.size() * packs});
  }
  return messages;
}

}  // namespace whorl::fft
