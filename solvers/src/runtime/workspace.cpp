#include "solvers/src/runtime/workspace.hpp"

#include <utility>

namespace whorl::solvers {
namespace {

/// There is room for a tendency and for a stage's value. Tabulated stages need as much again.
int block_scratch_fields(const Model& model) {
  return (model.equations.linear_groups.empty() ? 2 : 4) * model.equations.components;
}

/// Whether a file's vorticity is written into the velocity's place, which has other parities.
bool starts_from_vorticity(const Model& model) {
  return std::ranges::any_of(model.initial, [](const InitialField& initial) {
    return initial.curl_of && initial.is_only_noise();
  });
}

}  // namespace

int scratch_fields(const Model& model) {
  return exec::planned_scratch_fields(model.domain.grid, block_scratch_fields(model));
}

template <Real T>
Workspace<T>::Workspace(Model its_model, const fft::Plan& plan, const fft::Communicator& ranks)
    : model(std::move(its_model)),
      communicator(ranks),
      threads(plan.execution().threads),
      pipeline(ranks, plan),
      wavenumbers(model.domain.wavevector({1, 1, 1}), plan.decomposition(), ranks.rank()),
      media(model, pipeline, ranks),
      sweeps(pipeline, plan, ranks, wavenumbers, block_scratch_fields(model)),
      state(starts_from_vorticity(model) ? allocate(model.equations.components)
                                         : allocate_like_state()) {}

template <Real T>
void Workspace<T>::sweep_columns(fft::FieldCounts field_counts,
                                 const std::function<void(const ColumnGroup<T>&)>& function,
                                 SweepArrays<T> arrays) {
  arrays.stores.insert(arrays.stores.begin(), state.get());
  sweeps.sweep_columns(field_counts, function, arrays);
}

template <Real T>
void Workspace<T>::sweep_planes(fft::FieldCounts field_counts,
                                const std::function<void(const PointFields<T>&)>& function,
                                fft::Extent extent) {
  sweeps.sweep_planes(
      field_counts, [&](const PointBlock<T>& block) { function(fields_in(block)); }, extent);
}

template class Workspace<float>;
template class Workspace<double>;

}  // namespace whorl::solvers
