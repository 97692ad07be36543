// The basic types and options of Whorl's distributed FFT. Programs include <whorl/fft.hpp>. They
// depend on the order of members and enumerators here, so new ones go at the end.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>

namespace whorl::fft {

using Index = std::int64_t;

/// The indices begin, ..., end - 1.
struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
  bool empty() const { return end == begin; }
  bool contains(Index i) const { return begin <= i && i < end; }
  bool operator==(const Range&) const = default;
};

/// Ranges along x, y and z. An absent axis has the range {0, 1}.
using Box = std::array<Range, 3>;

/// Which modes m are retained along an axis of N points.
enum class Truncation {
  none,        ///< every mode, the Nyquist mode included
  two_thirds,  ///< |m| <= (N - 1) / 3, which keeps quadratic products free of aliasing
};

/// The functions in which a field is expanded along an axis.
enum class Basis {
  fourier,      ///< the axis is periodic
  sine_cosine,  ///< the axis ends at two walls, half a cell beyond its first and last points
  chebyshev,    ///< the same, with the points crowded so that cosines are Chebyshev polynomials
};

/// Which code computes the 1D transforms.
enum class Backend {
  automatic,  ///< the same as native
  native,     ///< Whorl's own kernels
  fftw,       ///< only in a build with FFTW
  cufft,      ///< one GPU for each rank; needs point_to_point and the native transport
};

/// How the grid is divided among the ranks.
enum class Layout {
  automatic,  ///< slabs, unless pencils balance the load much better
  slab,       ///< one axis is split
  pencil,     ///< two axes are split; below 3D the same as slabs
};

/// How the data of a transpose gets from one rank to another.
enum class Exchange {
  automatic,       ///< shared_memory, unless a lossy transport would then never be used
  shared_memory,   ///< no copy within a node, and point_to_point between nodes
  point_to_point,  ///< a message to each peer
  alltoall,        ///< non-blocking collectives
  two_level,       ///< one merged message for each pair of nodes
};

/// The number format of messages. All but `native` may be lossy. A *block* is 16 doubles or 32
/// floats.
enum class Transport {
  native,
  float32,
  half,         ///< IEEE 754 binary16
  scaled_half,  ///< binary16 times a power of two that is fitted to each block
  fixed16,      ///< 16-bit fractions of each block's largest value
};

/// How a transform is carried out. With the native transport, only the back end affects the bits of
/// the result.
struct Execution {
  Backend backend = Backend::automatic;
  int threads = 1;  ///< OpenMP threads of each rank
  Layout layout = Layout::automatic;
  std::array<int, 2> process_grid{};  ///< process rows and columns; zeros for automatic
  int chunks = 0;                     ///< parts that a transpose is sent in; 0 for automatic
  Exchange exchange = Exchange::automatic;
  Transport transport = Transport::native;
  int ranks_per_node = 0;   ///< if set, a node counts as several of at most this many ranks
  Index device_memory = 0;  ///< if set, the most bytes that a rank may use of its GPU

  bool operator==(const Execution&) const = default;
};

/// An error that every rank throws at the same place, so that all can unwind without hanging.
class CollectiveError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A value was too large for a lossy transport.
class TransportOverflow : public CollectiveError {
 public:
  using CollectiveError::CollectiveError;
};

}  // namespace whorl::fft
