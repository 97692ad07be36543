// The conventional solver that Whorl is raced against, written to be fast: FFTW-MPI slabs with
// measured plans and transposed output, the rotational form (nine transforms a stage), classical
// RK4, the 2/3 rule, and fused pointwise loops.
// Usage: conventional N STEPS. It runs Taylor-Green at Re 1600 with dt = 0.01, and prints JSON.
#include <fftw3-mpi.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

using Complex = std::complex<double>;
template <int Count>
using Fields = std::array<Complex*, Count>;

constexpr double kViscosity = 1.0 / 1600;
constexpr double kDt = 0.01;

Complex times_i(Complex a) { return {-a.imag(), a.real()}; }
double* as_points(Complex* field) { return reinterpret_cast<double*>(field); }
fftw_complex* as_modes(Complex* field) { return reinterpret_cast<fftw_complex*>(field); }

/// One rank's slab: points as [x][y][z], and modes as [y][x][z]. It lives as long as the process.
class Flow {
 public:
  explicit Flow(ptrdiff_t n) : n_(n), z_modes_(n / 2 + 1) {
    ptrdiff_t first_plane = 0;
    const ptrdiff_t size = fftw_mpi_local_size_3d_transposed(
        n, n, z_modes_, MPI_COMM_WORLD, &planes_, &first_plane, &rows_, &first_row_);
    const auto allocate = [&] { return reinterpret_cast<Complex*>(fftw_alloc_complex(size)); };
    for (Fields<3>* fields : {&state_, &staged_, &sum_}) std::ranges::generate(*fields, allocate);
    std::ranges::generate(work_, allocate);
    forward_ = fftw_mpi_plan_dft_r2c_3d(n, n, n, as_points(work_[0]), as_modes(work_[0]),
                                        MPI_COMM_WORLD, FFTW_MEASURE | FFTW_MPI_TRANSPOSED_OUT);
    backward_ = fftw_mpi_plan_dft_c2r_3d(n, n, n, as_modes(work_[0]), as_points(work_[0]),
                                         MPI_COMM_WORLD, FFTW_MEASURE | FFTW_MPI_TRANSPOSED_IN);
    for_each_mode([&](ptrdiff_t m, double kx, double ky, double kz) {
      const bool stirred = std::abs(kx) == 1 && std::abs(ky) == 1 && kz == 1;
      state_[0][m] = {0, stirred ? -kx / 8 : 0};
      state_[1][m] = {0, stirred ? ky / 8 : 0};
      state_[2][m] = 0;
    });
  }

  void step() {
    for (int stage = 0; stage < 4; ++stage) {
      const Fields<3> velocity = stage == 0 ? state_ : staged_;
      fill_velocity_and_vorticity(velocity);
      for (Complex* field : work_)
        fftw_mpi_execute_dft_c2r(backward_, as_modes(field), as_points(field));
      cross_at_points();
      for (int c = 0; c < 3; ++c)
        fftw_mpi_execute_dft_r2c(forward_, as_points(work_[c]), as_modes(work_[c]));
      advance(stage, velocity);
    }
  }

  /// This rank's shares of the energy and the enstrophy.
  std::array<double, 2> means() const {
    std::array<double, 2> sums{};
    for_each_mode([&](ptrdiff_t m, double kx, double ky, double kz) {
      const double energy =
          (kz == 0 ? 0.5 : 1) *
          (std::norm(state_[0][m]) + std::norm(state_[1][m]) + std::norm(state_[2][m]));
      sums[0] += energy;
      sums[1] += energy * (kx * kx + ky * ky + kz * kz);
    });
    return sums;
  }

 private:
  template <class Visit>
  void for_each_mode(const Visit& visit) const {
    const ptrdiff_t n = n_;
    const auto wavenumber = [n](ptrdiff_t i) {
      return static_cast<double>(i <= n / 2 ? i : i - n);
    };
    for (ptrdiff_t y = 0; y < rows_; ++y) {
      for (ptrdiff_t x = 0; x < n; ++x) {
        for (ptrdiff_t z = 0; z < z_modes_; ++z) {
          visit((y * n + x) * z_modes_ + z, wavenumber(x), wavenumber(y + first_row_),
                static_cast<double>(z));
        }
      }
    }
  }

  void fill_velocity_and_vorticity(Fields<3> velocity) const {
    for_each_mode([velocity, work = work_](ptrdiff_t m, double kx, double ky, double kz) {
      const Complex u = velocity[0][m];
      const Complex v = velocity[1][m];
      const Complex w = velocity[2][m];
      work[0][m] = u;
      work[1][m] = v;
      work[2][m] = w;
      work[3][m] = times_i(ky * w - kz * v);
      work[4][m] = times_i(kz * u - kx * w);
      work[5][m] = times_i(kx * v - ky * u);
    });
  }

  /// Replaces the velocity with its cross product with the vorticity.
  void cross_at_points() const {
    double* __restrict const us = as_points(work_[0]);
    double* __restrict const vs = as_points(work_[1]);
    double* __restrict const ws = as_points(work_[2]);
    const std::array<const double*, 3> curl{as_points(work_[3]), as_points(work_[4]),
                                            as_points(work_[5])};
    const ptrdiff_t count = planes_ * n_ * 2 * z_modes_;
#pragma omp simd
    for (ptrdiff_t p = 0; p < count; ++p) {
      const double u = us[p];
      const double v = vs[p];
      const double w = ws[p];
      us[p] = v * curl[2][p] - w * curl[1][p];
      vs[p] = w * curl[0][p] - u * curl[2][p];
      ws[p] = u * curl[1][p] - v * curl[0][p];
    }
  }

  /// Dealiases, projects, adds the viscous term, and takes one stage.
  void advance(int stage, Fields<3> velocity) const {
    const double lead = kDt * std::array{0.5, 0.5, 1.0, 0.0}[stage];
    const double weight = kDt * std::array{1.0, 2.0, 2.0, 1.0}[stage] / 6;
    const ptrdiff_t highest = (n_ - 1) / 3;
    const double scale = std::pow(n_, -3);
    const Fields<3> so_far = stage == 0 ? state_ : sum_;
    for_each_mode([=, work = work_, state = state_, staged = staged_, sum = sum_](
                      ptrdiff_t m, double kx, double ky, double kz) {
      const std::array k{kx, ky, kz};
      const double k2 = kx * kx + ky * ky + kz * kz;
      const bool kept = std::max({std::abs(kx), std::abs(ky), kz}) <= static_cast<double>(highest);
      const Complex pressure =
          (kx * work[0][m] + ky * work[1][m] + kz * work[2][m]) * (1 / std::max(k2, 1.0));
      for (int c = 0; c < 3; ++c) {
        const Complex tendency =
            (kept ? scale : 0) * (work[c][m] - k[c] * pressure) - kViscosity * k2 * velocity[c][m];
        const Complex total = so_far[c][m] + weight * tendency;
        if (stage == 3) {
          state[c][m] = total;
        } else {
          sum[c][m] = total;
          staged[c][m] = state[c][m] + lead * tendency;
        }
      }
    });
  }

  ptrdiff_t n_;
  ptrdiff_t z_modes_;
  ptrdiff_t planes_ = 0;
  ptrdiff_t rows_ = 0;
  ptrdiff_t first_row_ = 0;
  Fields<3> state_{}, staged_{}, sum_{};
  Fields<6> work_{};
  fftw_plan forward_, backward_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 || std::atol(argv[1]) < 4 || std::atol(argv[2]) < 1) {
    std::fputs("usage: conventional N STEPS\n", stderr);
    return 2;
  }
  MPI_Init(&argc, &argv);
  fftw_mpi_init();
  Flow flow(std::atol(argv[1]));
  std::vector<double> seconds(std::atol(argv[2]));
  for (double& taken : seconds) {
    const double start = MPI_Wtime();
    flow.step();
    taken = MPI_Wtime() - start;
  }
  std::ranges::sort(seconds);

  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto [energy, enstrophy] = flow.means();
  std::array totals{energy, enstrophy, 1024.0 * static_cast<double>(usage.ru_maxrss)};
  MPI_Allreduce(MPI_IN_PLACE, totals.data(), 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    std::printf(R"({"seconds_per_step": %.6g, "energy": %.15g, "enstrophy": %.15g, )"
                R"("peak_memory_bytes": %.0f})"
                "\n",
                seconds[seconds.size() / 2], totals[0], totals[1], totals[2]);
  }
  MPI_Finalize();
}
