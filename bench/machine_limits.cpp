// Measures what all cores together can do at best, and prints it as JSON: arithmetic on vectors of
// eight doubles, and the bytes of memory that they can read, or read and write back.
#include <omp.h>

#include <algorithm>
#include <cstdio>

#include "fftcore/buffer.hpp"
#include "fftcore/simd.hpp"

namespace {

using whorl::fft::Index;
using whorl::fft::vectorized;
using Vector [[gnu::vector_size(64)]] = double;

/// What the cores get through in a second, if `work(thread)` is `amount` for each.
template <class Work>
double best_rate(double amount, const Work& work) {
  double best = 0;
  for (int round = 0; round < 20; ++round) {
    const double start = omp_get_wtime();
#pragma omp parallel
    work(omp_get_thread_num());
    best = std::max(best, amount * omp_get_max_threads() / (omp_get_wtime() - start));
  }
  return best;
}

/// `Chains` independent sums hide the latency, if they fit the registers.
template <int Chains>
double vector_operations() {
  static constexpr Index kRepeats = 10'000'000;
  return best_rate(kRepeats * Chains, [](int thread) {
    vectorized([thread] {
      Vector sums[Chains];
      for (int i = 0; i < Chains; ++i) sums[i] = Vector{} + static_cast<double>(i + thread + 3);
      for (Index repeat = 0; repeat < kRepeats; ++repeat) {
        WHORL_UNROLLED
        for (Vector& sum : sums) sum = sum * 0.5 + 1;
      }
      Vector total{};
      for (const Vector& sum : sums) total += sum;
      asm volatile("" : : "m"(total));
    });
  });
}

template <bool Writes>
double bytes_per_second() {
  static constexpr Index kPacks = Index{1} << 21U;
  const whorl::fft::Buffer<double> packs(kPacks * omp_get_max_threads());
  std::fill_n(packs.data(), kPacks * omp_get_max_threads(), whorl::fft::Pack<double>{{1}, {1}});
  return best_rate(kPacks * whorl::fft::kPackBytes, [&](int thread) {
    vectorized([vectors = reinterpret_cast<Vector*>(packs.data() + thread * kPacks)] {
      Vector sum{};
      for (Index i = 0; i < 2 * kPacks; ++i) (Writes ? vectors[i] : sum) += vectors[i] * 1e-9;
      vectors[0] += sum;
    });
  });
}

}  // namespace

int main() {
  std::printf(R"({"vector_operations": %.4g, "read_bytes": %.4g, "updated_bytes": %.4g})"
              "\n",
              std::max(vector_operations<16>(), vector_operations<6>()), bytes_per_second<false>(),
              bytes_per_second<true>());
}
