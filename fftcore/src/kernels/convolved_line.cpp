// Transforms of the lengths that have a large prime factor. Each is rewritten as a cyclic
// convolution of a smooth length, which takes a native transform, a product, and the way back.
#include <complex>
#include <numbers>
#include <numeric>

#include "fftcore/src/kernels/pack_arithmetic.hpp"
#include "fftcore/src/kernels/whole_line.hpp"

namespace whorl::fft {
namespace {

/// exp(2 pi i numerator / denominator)
std::complex<double> root_of_unity(Index numerator, Index denominator) {
  const long double turns = static_cast<long double>(numerator % denominator) / denominator;
  return std::complex<double>(std::polar(1.0L, 2 * std::numbers::pi_v<long double> * turns));
}

/// Sets `to` to `from` times a factor, or times its conjugate if the sign is negative.
template <Real T>
[[gnu::always_inline]] inline void multiply_by(const Pack<T>& from, std::complex<T> factor, T sign,
                                               Pack<T>& to) {
  multiply_pack(from, {factor.real(), sign * factor.imag()}, to);
}

template <Real T>
void add_pack(const Pack<T>& from, Pack<T>& to) {
  for (int lane = 0; lane < kLanes<T>; ++lane) {
    to.re[lane] += from.re[lane];
    to.im[lane] += from.im[lane];
  }
}

/// One of the calling thread's tables of pointers.
template <Real T, int Number>
Pack<T>** thread_table(Index length) {
  thread_local PackPointers<T> table;
  if (std::ssize(table) < length) table.resize(length);
  return table.data();
}

/// A cyclic convolution with a fixed kernel, in three steps that share `length()` packs of work
/// space. With a negative sign it is the adjoint: a correlation with the conjugate of the kernel.
template <Real T>
class Convolution {
 public:
  /// The input and the output are zero, or not wanted, more than `reach` places from the first.
  Convolution(const std::vector<std::complex<double>>& kernel, Index reach)
      : fft_(make_native_line<T>({std::ssize(kernel), reach})), spectrum_(kernel.size()) {
    const Index n = length();
    std::vector<Pack<double>> packs(2 * n);
    PackPointers<double> table(n);
    std::iota(table.begin(), table.end(), packs.data());
    for (Index i = 0; i < n; ++i) {
      packs[i].re[0] = kernel[i].real() / static_cast<double>(n);
      packs[i].im[0] = kernel[i].imag() / static_cast<double>(n);
    }
    PrefetchQueue queue;
    make_native_line<double>({n})->to_points({table.data()}, {table.data(), n}, queue);
    for (Index j = 0; j < n; ++j) {
      places_.push_back(fft_->place_in_order(j));
      spectrum_[places_[j]] = {static_cast<T>(packs[n + j].re[0]),
                               static_cast<T>(packs[n + j].im[0])};
    }
  }

  Index length() const { return fft_->length(); }
  Index effort() const { return 2 * fft_->effort(); }

  /// Leaves the spectrum in `work`, with the sum of the inputs first. Input i may be `work[i]`.
  PackTable<T> start(PackTable<T> input, Pack<T>* work, PrefetchQueue& queue) const {
    Pack<T>** const table = thread_table<T, 0>(length());
    vectorized([=, n = length(), places = places_.data()] {
      for (Index j = 0; j < n; ++j) table[j] = work + places[j];
    });
    fft_->to_points(input, {table}, queue);
    return {table};
  }
  void multiply(Pack<T>* work, T sign) const {
    vectorized([=, n = length(), spectrum = spectrum_.data()] {
      for (Index i = 0; i < n; ++i) multiply_by(work[i], spectrum[i], sign, work[i]);
    });
  }
  /// Takes the table that start() returned. Output i may be `work[i]`.
  void finish(PackTable<T> spectrum, PackTable<T> output, PrefetchQueue& queue) const {
    fft_->to_modes(spectrum, output, queue);
  }

 private:
  std::unique_ptr<SegmentedTransform<T>> fft_;
  std::vector<Index> places_;
  std::vector<std::complex<T>> spectrum_;  ///< in the order of the work space, and normalised
};

/// The powers 1, g, g^2, ... of the smallest g that has every nonzero residue among them.
std::vector<Index> powers_of_a_generator(Index prime) {
  for (Index generator = 2;; ++generator) {
    std::vector<Index> powers{1};
    for (Index power = generator; power != 1; power = power * generator % prime)
      powers.push_back(power);
    if (std::ssize(powers) == prime - 1) return powers;
  }
}

/// With mode g^-q and point g^p, the product of the indices is g^(p - q). All but the mean and the
/// first point is therefore a convolution (Rader 1968). The tables do the permutations.
template <Real T>
class RaderLine final : public WholeLine<T> {
 public:
  explicit RaderLine(Index prime)
      : WholeLine<T>(prime),
        points_(powers_of_a_generator(prime)),
        modes_(points_),
        convolution_(kernel(), prime) {
    std::reverse(modes_.begin() + 1, modes_.end());
  }

  void to_points(PackTable<T> modes, PackTable<T> points, PrefetchQueue& queue) const override {
    run(modes, modes_, 1, points, points_, queue);
  }
  void to_modes(PackTable<T> points, PackTable<T> modes, PrefetchQueue& queue) const override {
    run(points, points_, -1, modes, modes_, queue);
  }
  Index effort() const override { return convolution_.effort(); }

 private:
  std::vector<std::complex<double>> kernel() const {
    std::vector<std::complex<double>> roots;
    for (const Index power : points_) roots.push_back(root_of_unity(power, this->length()));
    return roots;
  }

  static PackTable<T> permuted(PackTable<T> packs, const std::vector<Index>& order) {
    Pack<T>** const table = thread_table<T, 1>(std::ssize(order));
    for (std::size_t i = 0; i < order.size(); ++i) table[i] = packs.entries[order[i]];
    return {table, packs.offset};
  }

  void run(PackTable<T> from, const std::vector<Index>& from_order, T sign, PackTable<T> to,
           const std::vector<Index>& to_order, PrefetchQueue& queue) const {
    Pack<T>* const work = this->work_space(convolution_.length());
    const Pack<T> first = from[0];
    const PackTable<T> spectrum = convolution_.start(permuted(from, from_order), work, queue);
    to[0] = first;
    add_pack(work[0], to[0]);
    convolution_.multiply(work, sign);
    add_pack(first, work[0]);
    convolution_.finish(spectrum, permuted(to, to_order), queue);
  }

  std::vector<Index> points_;
  std::vector<Index> modes_;
  Convolution<T> convolution_;
};

/// Since 2 j k = j^2 + k^2 - (j - k)^2, the transform is a convolution between two products with
/// the chirp exp(i pi j^2 / n) (Bluestein 1970). Indices are taken as signed, so that both the
/// pruned modes and the padding lie in the part that the convolution's transforms leave out.
template <Real T>
class BluesteinLine final : public WholeLine<T> {
 public:
  explicit BluesteinLine(LineSpec spec)
      : WholeLine<T>(spec.length),
        points_{-(spec.length - 1) / 2, spec.length / 2 + 1},
        modes_(intersect(points_, {-spec.highest_mode, spec.highest_mode + 1})),
        convolution_(kernel(), spec.length / 2) {
    for (Index j = 0; j < points_.end; ++j)
      chirp_.emplace_back(root_of_unity(j * j, 2 * spec.length));
  }

  void to_points(PackTable<T> modes, PackTable<T> points, PrefetchQueue& queue) const override {
    run(modes, modes_, 1, points, points_, queue);
  }
  void to_modes(PackTable<T> points, PackTable<T> modes, PrefetchQueue& queue) const override {
    run(points, points_, -1, modes, modes_, queue);
  }
  Index effort() const override { return convolution_.effort(); }

 private:
  static Index wrapped(Index i, Index length) { return i < 0 ? i + length : i; }

  std::vector<std::complex<double>> kernel() const {
    const Index cycle = bluestein_length(this->length(), modes_.size());
    std::vector<std::complex<double>> chirp(cycle);
    for (Index d = points_.begin - (modes_.end - 1); d < points_.end - modes_.begin; ++d)
      chirp[wrapped(d, cycle)] = std::conj(root_of_unity(d * d, 2 * this->length()));
    return chirp;
  }

  void run(PackTable<T> from, Range given, T sign, PackTable<T> to, Range wanted,
           PrefetchQueue& queue) const {
    const Index n = this->length();
    const Index cycle = convolution_.length();
    const std::complex<T>* const chirp = chirp_.data();
    Pack<T>* const work = this->work_space(cycle + 1);
    Pack<T>** const table = thread_table<T, 1>(cycle);
    vectorized([=] {
      for (Index i = given.begin; i < given.end; ++i)
        multiply_by(from[wrapped(i, n)], chirp[std::abs(i)], sign, work[wrapped(i, cycle)]);
      work[cycle] = {};
      for (Index i = 0; i < cycle; ++i)
        table[i] = work + (i < given.end || i >= cycle + given.begin ? i : cycle);
    });
    const PackTable<T> spectrum = convolution_.start({table}, work, queue);
    convolution_.multiply(work, sign);
    std::iota(table + given.end, table + cycle + given.begin, work + given.end);
    convolution_.finish(spectrum, {table}, queue);
    vectorized([=] {
      for (Index i = wanted.begin; i < wanted.end; ++i)
        multiply_by(work[wrapped(i, cycle)], chirp[std::abs(i)], sign, to[wrapped(i, n)]);
    });
  }

  Range points_;
  Range modes_;
  Convolution<T> convolution_;
  std::vector<std::complex<T>> chirp_;
};

}  // namespace

template <Real T>
std::unique_ptr<SegmentedTransform<T>> make_convolved_line(LineSpec spec) {
  if (algorithm_for(spec.length) == Algorithm::rader)
    return std::make_unique<RaderLine<T>>(spec.length);
  return std::make_unique<BluesteinLine<T>>(spec);
}

template std::unique_ptr<SegmentedTransform<float>> make_convolved_line(LineSpec);
template std::unique_ptr<SegmentedTransform<double>> make_convolved_line(LineSpec);

}  // namespace whorl::fft
