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

  /// Adds `count` consecutive packs from each of `starts`.
  template <Real T>
  void push(std::span<Pack<T>* const> starts, Index count) {
    const Index size = size_ + std::ssize(starts) * count;
    if (std::ssize(packs_) < size) packs_.resize(size);
    const char** tail = packs_.data() + size_;
    for (const Pack<T>* start : starts) {
      for (Index i = 0; i < count; ++i) *tail++ = reinterpret_cast<const char*>(start + i);
    }
    size_ = size;
  }

  template <Real T>
  void push(Pack<T>* start, Index count) {
    push<T>({&start, 1}, count);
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
