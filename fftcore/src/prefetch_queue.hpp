// Overlaps memory traffic with arithmetic.
#pragma once

#include <vector>

#include "fftcore/pack.hpp"

namespace whorl::fft {

/// Packs that will be needed soon. Each butterfly fetches a few, which keeps memory busy all the
/// time; a burst of prefetches would stall just as the loads would.
class PrefetchQueue {
 public:
  /// A copy that a hot loop can keep in registers.
  struct Cursor {
    const char* const* next = nullptr;
    const char* const* end = nullptr;
    Index batch = 1;

    [[gnu::always_inline]] void fetch() {
      if (end - next < batch) return;
      const char* const* const stop = next + batch;
      do {
        __builtin_prefetch(*next, 0, 2);
        __builtin_prefetch(*next + kCacheLine, 0, 2);
      } while (++next != stop);
    }
  };

  void clear() {
    size_ = 0;
    cursor_ = {};
  }

  /// Adds `count` stretches of `bytes` each, `stride` apart.
  void push(const void* first, Index bytes, Index count = 1, Index stride = 0) {
    const Index packs = divide_up(bytes, kPackBytes);
    if (std::ssize(packs_) < size_ + count * packs) packs_.resize(size_ + count * packs);
    const char** tail = packs_.data() + size_;
    const char* start = static_cast<const char*>(first);
    for (Index stretch = 0; stretch < count; ++stretch) {
      for (Index i = 0; i < packs; ++i) *tail++ = start + stretch * stride + i * kPackBytes;
    }
    size_ += count * packs;
  }

  /// Spreads all that was pushed over the next `fetches` calls of Cursor::fetch().
  void spread_over(Index fetches) {
    if (size_ > 0 && fetches > 0) {
      cursor_ = {packs_.data(), packs_.data() + size_, divide_up(size_, fetches)};
    }
  }

  Cursor& cursor() { return cursor_; }

 private:
  std::vector<const char*> packs_;
  Index size_ = 0;
  Cursor cursor_;
};

}  // namespace whorl::fft
