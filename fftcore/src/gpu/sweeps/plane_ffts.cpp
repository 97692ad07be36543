#include "fftcore/src/gpu/sweeps/plane_ffts.hpp"

namespace whorl::fft::gpu {

template <Real T>
PlaneFfts<T>::PlaneFfts(SweepContext<T>& context)
    : context_(context),
      sizes_(context.sizes),
      has_y_(context.plan.grid().dimensions() == 3),
      places_(x_places(context.plan.decomposition(), context.rank)),
      padded_rows_(context.streams.compute, has_y_ ? context.plan.capacity().to_points : 0,
                   sizes_.place_tile),
      y_to_points_(add_y_ffts(Direction::to_points, context.plan.capacity().to_points)),
      y_to_modes_(add_y_ffts(Direction::to_modes, context.plan.capacity().to_modes)),
      x_to_points_(add_x_fft(Direction::to_points, context.plan.capacity().to_points)),
      x_to_modes_(add_x_fft(Direction::to_modes, context.plan.capacity().to_modes)) {}

template <Real T>
const BatchedFft& PlaneFfts<T>::add_x_fft(Direction direction, int most_fields) const {
  return context_.ffts.add(direction, most_fields, [&](Index fields) {
    const Index lines = fields * sizes_.layers * sizes_.rows;
    const Spacing points{1, sizes_.nx};
    const Spacing places = has_y_ ? Spacing{lines, 1} : points;
    return direction == Direction::to_points ? FftBatch{sizes_.nx, lines, places, points}
                                             : FftBatch{sizes_.nx, lines, points, places};
  });
}

template <Real T>
std::array<const BatchedFft*, 2> PlaneFfts<T>::add_y_ffts(Direction direction,
                                                          int most_fields) const {
  std::array<const BatchedFft*, 2> ffts{};
  for (int half = 0; half < 2; ++half) {
    ffts[half] = &context_.ffts.add(direction, has_y_ ? most_fields : 0, [&](Index fields) {
      const Spacing rows{1, sizes_.ny};
      return FftBatch{sizes_.ny, places_[half].size() * fields * sizes_.layers, rows, rows};
    });
  }
  return ffts;
}

template <Real T>
void PlaneFfts<T>::check(const ComplexBuffer<T>& rows, const ComplexBuffer<T>& places,
                         const ComplexBuffer<T>& points) const {
  for (const BatchedFft* transform : y_to_points_) {
    transform->require_input_to_survive({padded_rows_.field(0), padded_rows_.bytes()},
                                        padded_rows_.field(0), rows.field(0));
  }
  x_to_points_.require_input_to_survive({places.field(0), places.bytes()}, places.field(0),
                                        points.field(0));
}

template <Real T>
LayerStrides PlaneFfts<T>::own_places(Index fields) const {
  const Index field_step = sizes_.layers * sizes_.ny;
  return {fields,
          sizes_.layers,
          fields * field_step,
          field_step,
          sizes_.ny,
          places_[0].begin,
          places_[1].begin - places_[0].size()};
}

template <Real T>
LayerStrides PlaneFfts<T>::in_rows(Index fields) const {
  if (!has_y_) return {fields, sizes_.layers, 1, sizes_.point_tile, sizes_.nx, 0, 0};
  LayerStrides strides = own_places(fields);
  if (!sizes_.shares_planes) strides.positive_shift = strides.negative_shift = 0;
  return strides;
}

template <Real T>
DeviceComplex<T>* PlaneFfts<T>::start_of(int half, const LayerStrides& strides,
                                         DeviceComplex<T>* array) const {
  const Index shift = half == 0 ? strides.positive_shift : strides.negative_shift;
  return array + (places_[half].begin - shift) * strides.x_step;
}

template <Real T>
void PlaneFfts<T>::clear_pruned(int fields, DeviceComplex<T>* places) const {
  const Grid& grid = context_.plan.grid();
  if (!has_y_ || grid.has_walls(0)) return;
  const Index positives = grid.highest_mode(0) + 1;
  const Index pruned = sizes_.nx - (grid.is_real() ? 2 * positives - 1 : grid.modes(0));
  const Index x_step = fields * sizes_.layers * sizes_.rows;
  if (pruned > 0)
    context_.streams.compute.clear(places + positives * x_step,
                                   pruned * x_step * sizes_.element_bytes);
}

template <Real T>
void PlaneFfts<T>::to_rows(int fields, const PlaneModes<T>& from, DeviceComplex<T>* rows) const {
  const LayerStrides padded = has_y_ ? own_places(fields) : in_rows(fields);
  context_.profile.time("spread", bytes(fields, 2 * from.planes * sizes_.group_lines), [&] {
    spread(context_.streams.compute, context_.plan.grid(), context_.parities.to_points, from,
           padded, has_y_ ? padded_rows_.field(0) : rows);
  });
  if (!has_y_) return;
  context_.profile.time("y transforms", bytes(fields, 2 * sizes_.place_tile), [&] {
    for (int half = 0; half < 2; ++half) {
      context_.axis_ffts.run(*y_to_points_[half], 1, sizes_.layers, fields,
                             start_of(half, padded, padded_rows_.field(0)),
                             start_of(half, in_rows(fields), rows));
    }
  });
}

template <Real T>
void PlaneFfts<T>::to_points(int fields, DeviceComplex<T>* places, DeviceComplex<T>* points) const {
  context_.profile.time("x transforms", bytes(fields, 2 * sizes_.point_tile), [&] {
    context_.axis_ffts.run(x_to_points_, 0, sizes_.layers * sizes_.rows, fields, places, points);
  });
}

template <Real T>
void PlaneFfts<T>::from_points(int fields, DeviceComplex<T>* points,
                               DeviceComplex<T>* places) const {
  context_.profile.time("x transforms", bytes(fields, 2 * sizes_.point_tile), [&] {
    context_.axis_ffts.run(x_to_modes_, 0, sizes_.layers * sizes_.rows, fields, points, places);
  });
}

template <Real T>
void PlaneFfts<T>::from_rows(int fields, DeviceComplex<T>* rows, const PlaneModes<T>& to) const {
  const LayerStrides strides = in_rows(fields);
  if (has_y_) {
    context_.profile.time("y transforms", bytes(fields, 2 * sizes_.place_tile), [&] {
      for (int half = 0; half < 2; ++half) {
        DeviceComplex<T>* const first = start_of(half, strides, rows);
        context_.axis_ffts.run(*y_to_modes_[half], 1, sizes_.layers, fields, first, first);
      }
    });
  }
  context_.profile.time("collect", bytes(fields, 2 * to.planes * sizes_.group_lines), [&] {
    collect(context_.streams.compute, context_.plan.grid(), context_.parities.to_modes, rows,
            strides, to);
  });
}

template class PlaneFfts<float>;
template class PlaneFfts<double>;

}  // namespace whorl::fft::gpu
