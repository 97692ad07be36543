// Distributes the tiles of a sweep over the OpenMP threads of one rank.
#pragma once

#include <atomic>
#include <exception>
#include <optional>
#include <utility>
#include <vector>

#include "fftcore/src/storage/pack.hpp"
#include "fftcore/src/transpose/mpi_progress.hpp"

namespace whorl::fft {

/// Each thread starts on a fixed share of the tiles, so that it touches the same memory in every
/// sweep. It then steals from the others, since the main thread loses time to MPI and any core may
/// be slowed.
class TileScheduler {
 public:
  explicit TileScheduler(int threads, MpiProgress* progress = nullptr)
      : shares_(threads), progress_(progress) {}

  /// Calls `work(thread)` on the threads, which must take() tiles until there are none. After an
  /// exception, later calls do nothing until rethrow() has reported it.
  template <class Work>
  void run(Index tiles, const Work& work) {
    if (tiles == 0 || failure_) return;
    const int threads = static_cast<int>(shares_.size());
    for (int thread = 0; thread < threads; ++thread) {
      const Range share = Partition{{0, tiles}, threads}[thread];
      shares_[thread].next = share.begin;
      shares_[thread].end = share.end;
      shares_[thread].helping = thread;
    }
    const auto work_and_catch = [&](int thread) {
      try {
        work(thread);
      } catch (...) {
#pragma omp critical(whorl_failure)
        failure_ = std::current_exception();
      }
    };
    // Even for one thread, a parallel region costs as much as a small tile. Within one, the
    // static schedule makes the calling thread thread 0.
    if (threads == 1 || tiles == 1) return work_and_catch(0);
#pragma omp parallel for num_threads(threads) schedule(static, 1)
    for (int thread = 0; thread < threads; ++thread) work_and_catch(thread);
  }

  /// Calls `work(index, thread)` once for each index, as run() would.
  template <class Work>
  void for_each(Range indices, const Work& work) {
    run(indices.size(), [&](int thread) {
      while (const std::optional<Index> tile = take(thread)) work(indices.begin + *tile, thread);
    });
  }

  std::optional<Index> take(int thread) {
    keep_messages_moving(thread);
    for (std::size_t& helping = shares_[thread].helping; helping < thread + shares_.size();
         ++helping) {
      Share& share = shares_[helping < shares_.size() ? helping : helping - shares_.size()];
      if (const Index tile = share.next.fetch_add(1, std::memory_order_relaxed); tile < share.end)
        return tile;
    }
    return std::nullopt;
  }

  /// Lets the main thread poll MPI. Call it now and then within a long tile.
  void keep_messages_moving(int thread) {
    if (thread == 0 && progress_ != nullptr) progress_->poll_if_due();
  }

  void rethrow() {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  struct alignas(kPackBytes) Share {
    std::atomic<Index> next = 0;
    Index end = 0;
    std::size_t helping = 0;
  };

  std::vector<Share> shares_;
  MpiProgress* progress_;
  std::exception_ptr failure_;
};

}  // namespace whorl::fft
