#include "fftcore/src/cpu/y_transformer.hpp"

#include "fftcore/src/plan/scratch_sizes.hpp"

namespace whorl::fft {

template <Real T>
YTransformer<T>::YTransformer(const Plan& plan, const Transpose<T>& transpose)
    : transpose_(transpose),
      decomposition_(plan.decomposition()),
      scratch_(y_scratch_packs(plan)),
      zeros_(scratch_.data()),
      discard_(zeros_ + plan.capacity().most()),
      transformer_(plan.grid(), 1),
      accessor_(plan, decomposition_.column_partition().whole.size()),
      modes_(plan.grid().points(1)) {}

template <Real T>
FieldTable<T> YTransformer<T>::spread(const PackPointers<T>& elements, Index block,
                                      Pack<T>* pruned) {
  const Grid& grid = decomposition_.grid();
  if (grid.has_walls(1)) return {{elements.data()}, 1};
  const Index positives = grid.highest_mode(1) + 1;
  if (decomposition_.pairs_y_modes()) {
    const Index n = std::ssize(modes_);
    std::fill(modes_.begin() + positives, modes_.end(), pruned);
    for (Index k = 1; k < positives; ++k) modes_[n - k] = elements[2 * k + 1];
    for (Index k = 0; k < positives; ++k) modes_[k] = elements[2 * k];
    return {{modes_.data()}, 1};
  }
  const Range inactive_range = transpose_.layout().has_inactive_columns()
                                   ? transpose_.layout().inactive_range(block)
                                   : Range{positives, positives};
  std::fill(std::copy_n(elements.begin(), inactive_range.begin, modes_.begin()),
            std::copy_backward(elements.begin() + inactive_range.end, elements.end(), modes_.end()),
            pruned);
  return {{modes_.data()}, 1};
}

template <Real T>
void YTransformer<T>::to_points(const AxisTransforms<T>& transforms, Index z, Index block,
                                FieldTable<T> points) {
  const int fields = transforms.field_counts.to_points;
  queue_.clear();
  if (block + 1 < transpose_.layout().batch()) {
    transpose_.for_each_source(Side::planes, z, block + 1, prefetch_into(queue_, fields));
    queue_.spread_over(fields * transforms.to_points.effort());
  }
  const PackPointers<T>& elements = accessor_.read(transpose_, Side::planes, z, block);
  transformer_.to_points(transforms.of_block(block), spread(elements, block, zeros_), points,
                         queue_);
}

template <Real T>
void YTransformer<T>::to_modes(const AxisTransforms<T>& transforms, Index z, Index block,
                               FieldTable<T> points) {
  const int fields = transforms.field_counts.to_modes;
  queue_.clear();
  if (block + 1 < transpose_.layout().batch()) {
    transpose_.for_each_target(z, block + 1, prefetch_into(queue_, fields));
    queue_.spread_over(fields * transforms.to_modes.effort());
  }
  const PackPointers<T>& elements = accessor_.write(transpose_, z, block);
  transformer_.to_modes(transforms.of_block(block), points, spread(elements, block, discard_),
                        queue_);
  if (decomposition_.pairs_y_modes()) {
    for (const Index k : {Index{0}, decomposition_.grid().highest_mode(1)}) {
      if (decomposition_.grid().self_conjugate(k))
        std::copy_n(elements[2 * k], fields, elements[2 * k + 1]);
    }
  }
  accessor_.deliver(transpose_, z, block);
}

template class YTransformer<float>;
template class YTransformer<double>;

}  // namespace whorl::fft
