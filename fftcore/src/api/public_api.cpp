// The member functions of the classes in <whorl/fft.hpp>.
#include "fftcore/src/api/dense_sweeps.hpp"
#include "whorl/fft.hpp"

namespace whorl::fft {
namespace {

// Several fields in one sweep make longer messages, but each needs its own working memory.
constexpr Index kFieldsAtOnce = 4;

template <class Scalar, class Value>
Scalar* scalars(std::span<Value> values, Index offset = 0) {
  return reinterpret_cast<Scalar*>(const_cast<std::remove_const_t<Value>*>(values.data() + offset));
}

FieldCounts batch_capacity(const std::vector<Index>& points, Index batch) {
  const auto fields =
      static_cast<int>(points.size() == 1 ? 1 : std::clamp<Index>(batch, 0, kFieldsAtOnce));
  return {fields, fields};
}

// Restoring the order sends the inputs and the outputs both ways.
FieldCounts fused_capacity(int inputs, int outputs, const std::vector<Index>& points,
                           const Options& options) {
  const FieldCounts field_counts{inputs, outputs};
  const bool restored = options.order == Order::restored || points.size() == 1;
  return restored && std::min(inputs, outputs) > 0
             ? FieldCounts{field_counts.most(), field_counts.most()}
             : field_counts;
}

template <class Sweeps, class Value, class Mode>
void check_arrays(const Sweeps& sweeps, Index batch, std::span<Value> points,
                  std::span<Mode> modes) {
  sweeps.require_size("the points", points.size(), sweeps.distribution().points(), batch);
  sweeps.require_size("the modes", modes.size(), sweeps.distribution().modes(), batch);
  sweeps.require_apart(std::as_bytes(points), std::as_bytes(modes));
}

}  // namespace

template <detail::Value Value>
Transform<Value>::Transform(MPI_Comm communicator, const std::vector<Index>& points,
                            const Options& options, Index batch)
    : sweeps_(detail::DenseSweeps<Scalar>::create(communicator, points,
                                                  Real<Value> ? Numbers::real : Numbers::complex,
                                                  batch_capacity(points, batch), options, batch)),
      batch_(batch) {
  Distribution::operator=(sweeps_->distribution());
}

template <detail::Value Value>
Transform<Value>::Transform(Transform&& other) noexcept = default;
template <detail::Value Value>
Transform<Value>& Transform<Value>::operator=(Transform&& other) noexcept = default;
template <detail::Value Value>
Transform<Value>::~Transform() = default;

template <detail::Value Value>
void Transform<Value>::forward(std::span<const Value> points, std::span<Mode> modes) {
  check_arrays(*sweeps_, batch_, points, modes);
  if (sweeps_->grid().dimensions() == 1)
    return sweeps_->transform_lines(scalars<Scalar>(points), scalars<Scalar>(modes), true);
  for (Index first = 0; first < batch_; first += kFieldsAtOnce) {
    const auto fields = static_cast<int>(std::min(kFieldsAtOnce, batch_ - first));
    sweeps_->load_points(scalars<Scalar>(points, first * this->points().size()), fields);
    sweeps_->store_modes(scalars<Scalar>(modes, first * this->modes().size()), fields);
  }
}

template <detail::Value Value>
void Transform<Value>::backward(std::span<const Mode> modes, std::span<Value> points) {
  check_arrays(*sweeps_, batch_, points, modes);
  if (sweeps_->grid().dimensions() == 1)
    return sweeps_->transform_lines(scalars<Scalar>(points), scalars<Scalar>(modes), false);
  for (Index first = 0; first < batch_; first += kFieldsAtOnce) {
    const auto fields = static_cast<int>(std::min(kFieldsAtOnce, batch_ - first));
    sweeps_->load_modes(scalars<Scalar>(modes, first * this->modes().size()), fields);
    sweeps_->store_points(scalars<Scalar>(points, first * this->points().size()), fields);
  }
}

template <detail::Precision T>
FusedOperation<T>::FusedOperation(MPI_Comm communicator, const std::vector<Index>& points,
                                  int inputs, int outputs, const Options& options)
    : sweeps_(detail::DenseSweeps<T>::create(communicator, points, Numbers::real,
                                             fused_capacity(inputs, outputs, points, options),
                                             options)),
      inputs_(inputs),
      outputs_(outputs) {
  Distribution::operator=(sweeps_->distribution());
}

template <detail::Precision T>
FusedOperation<T>::FusedOperation(MPI_Comm communicator, const std::vector<Index>& points,
                                  const std::vector<FieldSeries>& inputs,
                                  const std::vector<FieldSeries>& outputs, const Options& options)
    : inputs_(static_cast<int>(inputs.size())), outputs_(static_cast<int>(outputs.size())) {
  sweeps_ = detail::DenseSweeps<T>::create(communicator, points, Numbers::real,
                                           fused_capacity(inputs_, outputs_, points, options),
                                           options, 1, {inputs, outputs});
  Distribution::operator=(sweeps_->distribution());
}

template <detail::Precision T>
FusedOperation<T>::FusedOperation(FusedOperation&& other) noexcept = default;
template <detail::Precision T>
FusedOperation<T>& FusedOperation<T>::operator=(FusedOperation&& other) noexcept = default;
template <detail::Precision T>
FusedOperation<T>::~FusedOperation() = default;

template <detail::Precision T>
void FusedOperation<T>::apply(std::span<const Mode> inputs, std::span<Mode> outputs,
                              const std::function<void(const Points<T>&)>& function) {
  sweeps_->require_size("the inputs", inputs.size(), modes(), inputs_);
  sweeps_->require_size("the outputs", outputs.size(), modes(), outputs_);
  sweeps_->load_modes(scalars<T>(inputs), inputs_);
  sweeps_->apply({inputs_, outputs_}, function);
  sweeps_->store_modes(scalars<T>(outputs), outputs_);
}

template class Transform<float>;
template class Transform<double>;
template class Transform<std::complex<float>>;
template class Transform<std::complex<double>>;
template class FusedOperation<float>;
template class FusedOperation<double>;

}  // namespace whorl::fft
