// Line transforms of any length, by FFTW on the same packs.
#include <fftw3.h>

#include <bit>
#include <mutex>
#include <stdexcept>
#include <string>

#include "fftcore/src/kernels/whole_line.hpp"
#include "fftcore/src/simd/simd.hpp"
#include "fftcore/src/storage/buffer.hpp"

namespace whorl::fft {
namespace {

template <Real T>
struct Fftw;
template <>
struct Fftw<double> {
  using Plan = fftw_plan_s;
  static constexpr auto plan = fftw_plan_guru64_dft;
  static constexpr auto execute = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
};
template <>
struct Fftw<float> {
  using Plan = fftwf_plan_s;
  static constexpr auto plan = fftwf_plan_guru64_dft;
  static constexpr auto execute = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
};

// Of FFTW's functions, only execution is thread-safe.
std::mutex planner_mutex;

template <Real T>
class FftwLine final : public WholeLine<T> {
 public:
  explicit FftwLine(Index length)
      : WholeLine<T>(length),
        forward_(make_plan(FFTW_FORWARD)),
        backward_(make_plan(FFTW_BACKWARD)) {}

  void to_points(PackTable<T> modes, PackTable<T> points, PrefetchQueue& /*queue*/) const override {
    execute(backward_, modes, points);
  }
  void to_modes(PackTable<T> points, PackTable<T> modes, PrefetchQueue& /*queue*/) const override {
    execute(forward_, points, modes);
  }

  Index effort() const override { return 0; }

 private:
  struct Destroy {
    void operator()(typename Fftw<T>::Plan* plan) const {
      const std::lock_guard lock(planner_mutex);
      Fftw<T>::destroy(plan);
    }
  };
  using Plan = std::unique_ptr<typename Fftw<T>::Plan, Destroy>;

  /// A pack with real and imaginary parts alternating, the only form that FFTW's vector code takes.
  struct Interleaved {
    T lanes[kLanes<T>][2];
  };

  Plan make_plan(int sign) const {
    const Buffer<T> sample(this->length());
    auto* const data = reinterpret_cast<Interleaved*>(sample.data())->lanes;
    const fftw_iodim64 line{this->length(), kLanes<T>, kLanes<T>};
    const fftw_iodim64 lanes{kLanes<T>, 1, 1};
    const std::lock_guard lock(planner_mutex);
    // A measured plan would differ from run to run, and the rounding with it.
    Plan plan(Fftw<T>::plan(1, &line, 1, &lanes, data, data, sign, FFTW_ESTIMATE));
    if (!plan)
      throw std::runtime_error("FFTW has no plan for length " + std::to_string(this->length()));
    return plan;
  }

  void execute(const Plan& plan, PackTable<T> from, PackTable<T> to) const {
    Pack<T>* const work = this->work_space(this->length());
    interleave(from, this->length(), work);
    auto* const data = reinterpret_cast<Interleaved*>(work)->lanes;
    Fftw<T>::execute(plan.get(), data, data);
    separate(work, this->length(), to);
  }

  static void interleave(PackTable<T> from, Index count, Pack<T>* work) {
    vectorized([=] {
      for (Index i = 0; i < count; ++i) {
        const Pack<T>& split = from[i];
        Interleaved mixed;
        for (int lane = 0; lane < kLanes<T>; ++lane) {
          mixed.lanes[lane][0] = split.re[lane];
          mixed.lanes[lane][1] = split.im[lane];
        }
        work[i] = std::bit_cast<Pack<T>>(mixed);
      }
    });
  }

  static void separate(const Pack<T>* work, Index count, PackTable<T> to) {
    vectorized([=] {
      for (Index i = 0; i < count; ++i) {
        const auto mixed = std::bit_cast<Interleaved>(work[i]);
        Pack<T>& split = to[i];
        for (int lane = 0; lane < kLanes<T>; ++lane) {
          split.re[lane] = mixed.lanes[lane][0];
          split.im[lane] = mixed.lanes[lane][1];
        }
      }
    });
  }

  Plan forward_;
  Plan backward_;
};

}  // namespace

bool has_fftw() { return true; }

template <Real T>
std::unique_ptr<SegmentedTransform<T>> make_fftw_line(Index length) {
  return std::make_unique<FftwLine<T>>(length);
}

template std::unique_ptr<SegmentedTransform<float>> make_fftw_line(Index);
template std::unique_ptr<SegmentedTransform<double>> make_fftw_line(Index);

}  // namespace whorl::fft
