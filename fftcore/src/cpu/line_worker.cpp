#include "fftcore/src/cpu/line_worker.hpp"

#include "fftcore/src/plan/scratch_sizes.hpp"
#include "fftcore/src/simd/simd.hpp"

namespace whorl::fft {
namespace {

template <Real T>
struct StridedPacks {
  Pack<T>* first;
  Index block_stride;
  Index field_stride;

  Pack<T>& operator()(Index block, int field) const {
    return first[block * block_stride + field * field_stride];
  }
};

template <Real T>
void copy_packs(StridedPacks<T> from, StridedPacks<T> to, Index blocks, int fields) {
  vectorized([=] {
    for (int f = 0; f < fields; ++f) {
      for (Index block = 0; block < blocks; ++block) to(block, f) = from(block, f);
    }
  });
}

}  // namespace

template <Real T>
LineWorker<T>::LineWorker(const Plan& plan, const Transpose<T>& transpose, int thread)
    : transpose_(transpose),
      decomposition_(plan.decomposition()),
      thread_(thread),
      scratch_(column_scratch_packs(plan)),
      arriving_{scratch_.data(), column_field_stride(plan)},
      leaving_(arriving_.from_field(plan.capacity().to_modes)),
      accessor_(plan, 1) {}

template <Real T>
Index LineWorker<T>::tiles(Range blocks) const {
  if (blocks.empty()) return 0;
  return decomposition_.column_of_block(blocks.end - 1) + 1 -
         decomposition_.column_of_block(blocks.begin);
}

// In the native format, consecutive blocks are evenly spaced in every buffer of a transpose.
// Finding a block there takes longer than copying it.
template <Real T>
void LineWorker<T>::receive(Range blocks, int fields) {
  const auto find = [&](Index i) {
    return accessor_.read(transpose_, Side::columns, blocks.begin + i, 0)[0];
  };
  if (transpose_.waiting(Side::columns).transport == Transport::native) {
    Pack<T>* const first = find(0);
    const Index stride = blocks.size() > 1 ? find(1) - first : 0;
    return copy_packs<T>({first, stride, 1}, {arriving_.data, 1, arriving_.stride}, blocks.size(),
                         fields);
  }
  for (Index i = 0; i < blocks.size(); ++i)
    copy_packs<T>({find(i), 0, 1}, {arriving_.data + i, 0, arriving_.stride}, 1, fields);
}

template <Real T>
void LineWorker<T>::send(Range blocks, int fields) {
  const auto find = [&](Index i) { return accessor_.write(transpose_, blocks.begin + i, 0)[0]; };
  if (transpose_.leaving().transport == Transport::native) {
    Pack<T>* const first = find(0);
    const Index stride = blocks.size() > 1 ? find(1) - first : 0;
    return copy_packs<T>({leaving_.data, 1, leaving_.stride}, {first, stride, 1}, blocks.size(),
                         fields);
  }
  for (Index i = 0; i < blocks.size(); ++i) {
    copy_packs<T>({leaving_.data + i, 0, leaving_.stride}, {find(i), 0, 1}, 1, fields);
    accessor_.deliver(transpose_, blocks.begin + i, 0);
  }
}

template <Real T>
void LineWorker<T>::run(FieldCounts field_counts, const ColumnFunction<T>& function, Range blocks,
                        TileScheduler& scheduler) {
  const Index first_owned =
      decomposition_.column_of_block(transpose_.layout().owned(Side::columns).begin);
  while (const std::optional<Index> tile = scheduler.take(thread_)) {
    const Index column = decomposition_.column_of_block(blocks.begin) + *tile;
    const Index first = decomposition_.first_block_of(column);
    const Range mine{first, decomposition_.first_block_of(column + 1)};
    if (field_counts.to_modes > 0) receive(mine, field_counts.to_modes);
    function({column - first_owned, thread_, arriving_, leaving_});
    if (field_counts.to_points > 0) send(mine, field_counts.to_points);
  }
}

template class LineWorker<float>;
template class LineWorker<double>;

}  // namespace whorl::fft
