// The dynamic Smagorinsky model (Germano et al. 1991; Lilly 1992). Its constant C is the
// least-squares fit, over the whole box, to the stress L of the scales between the grid's cutoff
// and a test filter at half of it:
//
//     C^2 = <L_ij M_ij> / <M_ij M_ij>
#include "solvers/src/equations/flow/smagorinsky.hpp"

#include "solvers/src/runtime/parities.hpp"

namespace whorl::solvers {
namespace {

/// A sharp spectral filter at half the grid's cutoff, and of the same shape.
struct TestFilter {
  Vector<double> inverse_cutoff;
  bool spherical;

  template <class T>
  WHORL_KERNEL T operator()(Wavevector<T> k) const {
    constexpr T kQuarter = 0.250001;  // a little more, so that rounding moves no mode across
    const Vector<T> scale = inverse_cutoff.as<T>();
    const Vector<T> r{k.x * scale.x, k.y * scale.y, k.z * scale.z};
    const bool in_box = r.x * r.x < kQuarter && r.y * r.y < kQuarter && r.z * r.z < kQuarter;
    return (spherical ? r.squared() < kQuarter : in_box) ? 1 : 0;
  }
};

/// Sets the velocity and width * strain, followed by the same fields after the test filter.
template <int D>
struct TwoScales {
  static constexpr int kEach = D + Strain<D>::kComponents;
  TestFilter filter;
  WidthTimesStrain<D> strain;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> u, Modes<T> out) const {
    WHORL_UNROLLED
    for (int c = 0; c < D; ++c) out.set(c, u[c]);
    strain(k, u, out.from(D));
    WHORL_UNROLLED
    for (int c = 0; c < kEach; ++c) out.set(kEach + c, filter(k) * out[c]);
  }
};

/// Forms the traceless tensors L and M, before the test filter and without M's factor of 2,
/// followed by (width |S|)^3.
template <int D>
struct GermanoTensors {
  static constexpr int kEntries = Strain<D>::kComponents;
  static constexpr int kProducts = 2 * kEntries + 1;

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> fine, Values<T> out) const {
    const Values<const T> coarse = fine.from(TwoScales<D>::kEach);
    const auto leonard = [&](int i, int j) { return fine[i] * fine[j] - coarse[i] * coarse[j]; };
    const T mean = (leonard(0, 0) + leonard(1, 1) + (D == 3 ? leonard(2, 2) : 0)) / D;
    out[0] = leonard(0, 0) - mean;
    out[1] = leonard(0, 1);
    if constexpr (D == 3) {
      out[2] = leonard(1, 1) - mean;
      out[3] = leonard(0, 2);
      out[4] = leonard(1, 2);
    }
    const T rate = strain_rate<D>(fine.from(D));
    const T coarse_rate = strain_rate<D>(coarse.from(D));
    WHORL_UNROLLED
    for (int c = 0; c < kEntries; ++c)
      out[kEntries + c] = rate * fine[D + c] - 4 * coarse_rate * coarse[D + c];
    out[2 * kEntries] = rate * rate * rate;
  }
};

/// Sums L_ij M_ij and M_ij M_ij with the test filter applied, and the mean of (width |S|)^3.
template <int D>
struct GermanoSums {
  static constexpr int kEntries = Strain<D>::kComponents;
  TestFilter filter;

  template <class T>
  WHORL_KERNEL static double contract(Modes<T> a, Modes<T> b) {
    const double in_2d = overlap(a[0], b[0]) + overlap(a[1], b[1]);
    if constexpr (D == 2) {
      return 2 * in_2d;
    } else {
      return 2 * (in_2d + overlap(a[2], b[2]) + overlap(a[3], b[3]) + overlap(a[4], b[4])) +
             overlap(a[0], b[2]) + overlap(a[2], b[0]);
    }
  }

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> l, Values<double> sums) const {
    const Modes<T> m = l.from(kEntries);
    sums[0] += filter(k) * contract(l, m);
    sums[1] += filter(k) * contract(m, m);
    sums[2] += (1 - unless_mean(k)) * l[2 * kEntries].re;
  }
};

template <int D>
PhysicalAverage germano_average(const Field& velocity, double width, const SmagorinskyMeans& ids,
                                Model& model) {
  const MeanId lm = model.diagnostics.declare_mean("L M");
  const MeanId mm = model.diagnostics.declare_mean("M M");
  const MeanId energy = model.diagnostics.flow_means.value().energy;
  const TestFilter filter{model.domain.inverse_cutoff(), model.domain.grid.is_spherical()};
  PhysicalAverage average{{Observable::of("two scales", 2 * TwoScales<D>::kEach, velocity,
                                          TwoScales<D>{filter, {width}})},
                          GermanoTensors<D>::kProducts,
                          point_loop(GermanoTensors<D>{}),
                          {lm, mm, ids.strain_cubed},
                          sum_loop(GermanoSums<D>{filter}),
                          [lm, mm, ids](Means& means) {
                            const double squared = ratio_or_zero(means[lm], 2 * means[mm]);
                            means.set(ids.constant, std::sqrt(std::max(0.0, squared)));
                          },
                          [energy](const Means& means) { return std::sqrt(means[energy]); },
                          {4, 4, 3}};
  // Between walls, both tensors have the parities of the strain.
  const Observable strain = Observable::of("strain", Strain<D>::kComponents, velocity, Strain<D>{});
  average.parities = input_parities(std::array{strain, strain}, model.domain);
  if (!average.parities.empty()) average.parities.emplace_back();
  return average;
}

}  // namespace

PhysicalAverage dynamic_average(const Field& velocity, double width, const SmagorinskyMeans& ids,
                                Model& model) {
  return (velocity.components == 3 ? germano_average<3> : germano_average<2>)(velocity, width, ids,
                                                                              model);
}

}  // namespace whorl::solvers
