#include "link.hpp"

#include <cstdint>

#include "fftcore/buffer.hpp"

namespace whorl::fft {
namespace {

TransposeLayout layout_of(const Plan& plan, Stage stage, int rank) {
  const Group group = Group::of(plan, stage, rank);
  return {TransposeShape::of(plan, stage, rank),
          std::make_shared<const Neighbours>(group.nodes(plan.cluster())), group.me};
}

}  // namespace

Link::Link(const Communicator& communicator, const Plan& plan, Stage stage, int slots)
    : layout_(layout_of(plan, stage, communicator.rank())),
      group_(communicator.split(Group::of(plan, stage, communicator.rank()).first)),
      near_(group_.split(plan.shares_memory() ? layout_.neighbours().node[layout_.rank()]
                                              : layout_.rank())),
      homes_(layout_.ranks()) {
  if (near_.size() == 1) return;
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create(&info);
  MPI_Info_set(info, "alloc_shared_noncontig", "true");  // each home on its owner's own pages
  void* base = nullptr;
  MPI_Win_allocate_shared((slots * layout_.home_packs() + 1) * kPackBytes, 1, info, near_.handle(),
                          &base, &window_);
  MPI_Info_free(&info);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window_);

  int in_window = 0;
  for (int rank = 0; rank < layout_.ranks(); ++rank) {
    if (!layout_.peer(rank).near) continue;
    MPI_Aint bytes = 0;
    int unit = 0;
    MPI_Win_shared_query(window_, in_window++, &bytes, &unit, &base);
    homes_[rank] =
        static_cast<std::byte*>(base) + -reinterpret_cast<std::uintptr_t>(base) % kPackBytes;
    detail::ask_for_huge_pages(base, bytes);
  }
}

Link::~Link() {
  if (!has_window() || !mpi_is_running()) return;
  MPI_Win_unlock_all(window_);
  MPI_Win_free(&window_);
}

std::byte* Link::shared_home(int rank, int slot) const {
  return homes_[rank] + slot * layout_.home_packs(rank) * kPackBytes;
}

void Link::fence() const { MPI_Win_sync(window_); }

}  // namespace whorl::fft
