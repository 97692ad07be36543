#include "fftcore/src/cpu/line_modes.hpp"

#include "fftcore/src/plan/scratch_sizes.hpp"

namespace whorl::fft {

template <Real T>
LineModes<T>::LineModes(const Plan& plan, int rank)
    : blocks_(plan.decomposition().column_partition()[rank]),
      packs_((plan.capacity().to_modes + plan.capacity().to_points) *
             line_field_stride(plan, rank)),
      arriving_{packs_.data(), line_field_stride(plan, rank)},
      leaving_(arriving_.from_field(plan.capacity().to_modes)) {
  const std::optional<Fold>& fold = plan.decomposition().fold();
  for (int thread = 0; thread < plan.execution().threads; ++thread)
    accessors_.emplace_back(plan, fold ? fold->blocks : 1);
}

template <Real T>
void LineModes<T>::mark_sent(Side sender, int fields) {
  if (fields == 0) return;
  reader_ = opposite(sender);
  waiting_ = fields;
}

template <Real T>
void LineModes<T>::sweep(const ColumnFunction<T>& function, TileScheduler& scheduler) const {
  constexpr Index kLength = Decomposition::kBlocksAlongX;
  scheduler.for_each({0, divide_up(blocks_.size(), kLength)}, [&](Index column, int thread) {
    function({column, thread, arriving_.from_mode(column * kLength),
              leaving_.from_mode(column * kLength)});
  });
}

template <Real T>
template <class Copy>
void LineModes<T>::for_each_pack(const Transpose<T>& transpose, Index line,
                                 const PackPointers<T>& elements, ColumnView<T> view, int fields,
                                 const Copy& copy) const {
  const Index length = transpose.layout().indices(Side::planes);
  const Range some = intersect(blocks_, {line * length, (line + 1) * length});
  for (Index i = 0; i < some.size(); ++i) {
    for (int f = 0; f < fields; ++f)
      copy(elements[i][f], view.field(f)[some.begin - blocks_.begin + i]);
  }
}

template <Real T>
void LineModes<T>::send(Transpose<T>& transpose, int fields, TileScheduler& scheduler) {
  if (fields == 0) return;
  transpose.sweep(Side::columns, fields, [&](Range lines) {
    scheduler.for_each(lines, [&](Index line, int thread) {
      for_each_pack(transpose, line, accessors_[thread].write(transpose, line, 0), leaving_, fields,
                    [](Pack<T>& element, const Pack<T>& own) { element = own; });
    });
  });
}

template <Real T>
void LineModes<T>::receive(Transpose<T>& transpose, int fields, TileScheduler& scheduler) {
  if (fields == 0) return;
  transpose.sweep(Side::columns, 0, [&](Range lines) {
    scheduler.for_each(lines, [&](Index line, int thread) {
      for_each_pack(transpose, line, accessors_[thread].read(transpose, Side::columns, line, 0),
                    arriving_, fields, [](const Pack<T>& element, Pack<T>& own) { own = element; });
    });
  });
}

template class LineModes<float>;
template class LineModes<double>;

}  // namespace whorl::fft
