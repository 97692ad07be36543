// Solves lap u = f in a box of side 2 pi, on any number of ranks, where u = sin x cos 2y sin 3z.
#include <cmath>
#include <cstdio>
#include <whorl/fft.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  whorl::fft::Transform<double> fft(MPI_COMM_WORLD, {64, 64, 64});
  const auto exact = [h = 2 * M_PI / 64](auto i) {
    return std::sin(h * i[0]) * std::cos(2 * h * i[1]) * std::sin(3 * h * i[2]);
  };
  std::vector<double> field(fft.points().size());
  std::vector<std::complex<double>> modes(fft.modes().size());
  fft.points().for_each([&](auto at, auto i) { field[at] = -14 * exact(i); });

  fft.forward(field, modes);
  fft.modes().for_each([&](auto at, auto i) {
    double k2 = 0;
    for (int axis : {0, 1, 2}) k2 += std::pow(fft.mode_number(axis, i[axis]), 2);
    modes[at] *= k2 > 0 ? -1 / k2 : 0;
  });
  fft.backward(modes, field);

  double error = 0;
  fft.points().for_each([&](auto at, auto i) { error += std::pow(field[at] - exact(i), 2); });
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  std::printf("root-sum-square error %.1e\n", std::sqrt(error));
  MPI_Finalize();
  return std::sqrt(error) < 1e-11 ? 0 : 1;
}
