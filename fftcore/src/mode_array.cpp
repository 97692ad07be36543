#include "fftcore/mode_array.hpp"

namespace whorl::fft {

template <Real T>
ModeArray<T>::ModeArray(const Decomposition& decomposition, int rank, int fields)
    : decomposition_(decomposition),
      rank_(rank),
      fields_(fields),
      packs_(decomposition.columns(rank) * column_packs()) {}

template <Real T>
template <class Visit>
void ModeArray<T>::visit(int field, const Box& box, const Visit& visit_mode) const {
  const int axis = decomposition_.grid().column_axis();
  const Index columns = decomposition_.columns(rank_);
  const Index blocks = decomposition_.column_batch(rank_);
  for (Index i = 0; i < columns; ++i) {
    // Along x first, so that each plane of the dense array is walked in order.
    const Index c = i % blocks * (columns / blocks) + i / blocks;
    const Box held = decomposition_.column_box(rank_, c);
    const Range xs = intersect(held[0], box[0]);
    const Range ys = intersect(held[1], box[1]);
    for (Index z = box[2].begin; z < box[2].end; ++z) {
      for (Index y = ys.begin; y < ys.end; ++y) {
        Pack<T>& pack = column(c).field(field)[axis == 2 ? z : y];
        const Index row = ((z - box[2].begin) * box[1].size() + y - box[1].begin) * box[0].size();
        for (Index x = xs.begin; x < xs.end; ++x) {
          visit_mode(pack.re[x - held[0].begin], pack.im[x - held[0].begin],
                     row + x - box[0].begin);
        }
      }
    }
  }
}

template <Real T>
void ModeArray<T>::read(int field, const Box& box, std::span<std::complex<double>> dense) const {
  visit(field, box, [&](T re, T im, Index at) { dense[at] = {re, im}; });
}

template <Real T>
void ModeArray<T>::fetch(const Communicator& communicator, int field, const Box& box,
                         std::span<std::complex<double>> dense) const {
  const int ranks = communicator.size();
  std::vector<Box> wanted(ranks);
  MPI_Allgather(&box, sizeof(Box), MPI_BYTE, wanted.data(), sizeof(Box), MPI_BYTE,
                communicator.handle());
  std::vector<std::complex<double>> sent;
  std::vector<std::complex<double>> received;
  // One pair of partners at a time, so that a rank which all ask does not hold all its answers.
  for (int distance = 0; distance < ranks; ++distance) {
    const int to = (rank_ + distance) % ranks;
    const int from = (rank_ + ranks - distance) % ranks;
    const Box giving = intersect(wanted[to], decomposition_.mode_box(rank_));
    const Box part = intersect(box, decomposition_.mode_box(from));
    sent.resize(volume(giving));
    received.resize(volume(part));
    if (!sent.empty()) read(field, giving, sent);
    MPI_Sendrecv(sent.data(), static_cast<int>(sent.size()), MPI_C_DOUBLE_COMPLEX,
                 sent.empty() ? MPI_PROC_NULL : to, 0, received.data(),
                 static_cast<int>(received.size()), MPI_C_DOUBLE_COMPLEX,
                 received.empty() ? MPI_PROC_NULL : from, 0, communicator.handle(),
                 MPI_STATUS_IGNORE);
    const Index length = part[0].size();
    for (Index row = 0; row * length < std::ssize(received); ++row) {
      const Index y = part[1].begin + row % part[1].size() - box[1].begin;
      const Index z = part[2].begin + row / part[1].size() - box[2].begin;
      std::copy_n(&received[row * length], length,
                  &dense[(z * box[1].size() + y) * box[0].size() + part[0].begin - box[0].begin]);
    }
  }
}

template <Real T>
void ModeArray<T>::write(int field, const Box& box, std::span<const std::complex<double>> dense) {
  visit(field, box, [&](T& re, T& im, Index at) {
    re = static_cast<T>(dense[at].real());
    im = static_cast<T>(dense[at].imag());
  });
}

template class ModeArray<float>;
template class ModeArray<double>;

}  // namespace whorl::fft
