// Times FFTW-MPI's real forward and backward pair as `whorl bench fft` times Whorl's.
// Usage: fftw_mpi_pair N transposed|ordered [WISDOM]
//
// FFTW gets every advantage: measured plans, the faster of in place and out of place, leave to
// destroy its input, and no normalisation.
#include <fftw3-mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace {

double seconds_per_pair(ptrdiff_t n, bool ordered, bool in_place) {
  ptrdiff_t planes = 0;
  ptrdiff_t first_plane = 0;
  ptrdiff_t rows = 0;
  ptrdiff_t first_row = 0;
  const ptrdiff_t size = fftw_mpi_local_size_3d_transposed(n, n, n / 2 + 1, MPI_COMM_WORLD, &planes,
                                                           &first_plane, &rows, &first_row);
  double* const points = fftw_alloc_real(2 * size);
  fftw_complex* const modes =
      in_place ? reinterpret_cast<fftw_complex*>(points) : fftw_alloc_complex(size);
  const unsigned effort = FFTW_MEASURE | FFTW_DESTROY_INPUT;
  fftw_plan forward = fftw_mpi_plan_dft_r2c_3d(n, n, n, points, modes, MPI_COMM_WORLD,
                                               effort | (ordered ? 0 : FFTW_MPI_TRANSPOSED_OUT));
  fftw_plan backward = fftw_mpi_plan_dft_c2r_3d(n, n, n, modes, points, MPI_COMM_WORLD,
                                                effort | (ordered ? 0 : FFTW_MPI_TRANSPOSED_IN));

  std::vector<double> times;
  for (double total = 0; times.size() < 5 || (times.size() < 1000 && total < 1);
       total += times.back()) {
    for (ptrdiff_t i = 0; i < 2 * size; ++i)
      points[i] = static_cast<double>(i * 7919 % 2003) / 1001 - 1;
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    fftw_execute(forward);
    fftw_execute(backward);
    times.push_back(MPI_Wtime() - start);
    MPI_Allreduce(MPI_IN_PLACE, &times.back(), 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  fftw_destroy_plan(forward);
  fftw_destroy_plan(backward);
  if (!in_place) fftw_free(modes);
  fftw_free(points);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3 || std::atol(argv[1]) < 1) {
    std::fputs("usage: fftw_mpi_pair N transposed|ordered [WISDOM]\n", stderr);
    return 2;
  }
  MPI_Init(&argc, &argv);
  fftw_mpi_init();
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (argc > 3 && rank == 0) fftw_import_wisdom_from_filename(argv[3]);
  fftw_mpi_broadcast_wisdom(MPI_COMM_WORLD);

  const ptrdiff_t n = std::atol(argv[1]);
  const bool ordered = std::string_view(argv[2]) == "ordered";
  const double in_place = seconds_per_pair(n, ordered, true);
  const double out_of_place = seconds_per_pair(n, ordered, false);
  if (rank == 0) std::printf("{\"seconds_per_pair\": %.6g}\n", std::min(in_place, out_of_place));

  fftw_mpi_gather_wisdom(MPI_COMM_WORLD);
  if (argc > 3 && rank == 0) fftw_export_wisdom_to_filename(argv[3]);
  MPI_Finalize();
}
