// The interface to the 1D transforms along one axis. Each call computes `kLanes` independent
// complex transforms of one length, one in each lane of the packs.
#pragma once

#include <memory>
#include <vector>

#include "fftcore/src/kernels/native_lengths.hpp"
#include "fftcore/src/simd/prefetch_queue.hpp"
#include "fftcore/src/storage/pack.hpp"

namespace whorl::fft {

/// A table of pointers to the packs of a line: element i is at `entries[i] + offset`. Such tables
/// let the first and last butterflies do all gathering, scattering, padding and reordering. The
/// entry of a pruned mode points at zeros for reading, and at a spare pack for writing.
template <Real T>
struct PackTable {
  Pack<T>* const* entries;
  Index offset = 0;

  Pack<T>& operator[](Index i) const { return entries[i][offset]; }
  PackTable shifted(Index packs) const { return {entries, offset + packs}; }
};

template <Real T>
using PackPointers = std::vector<Pack<T>*>;

struct LineSpec {
  Index length;
  /// The transform may treat modes with |m| > highest_mode as zeros without reading them, and may
  /// leave them unwritten.
  Index highest_mode = length;
  /// If this is not zero, the transform may neither read nor write the lanes from this one on.
  int lanes = 0;
};

/// An FFT of one length. Both directions are unnormalised, and both tables are indexed in natural
/// order. The points must be distinct packs, and to_modes() may overwrite them. One object may
/// serve many threads at once.
template <Real T>
class LineTransform {
 public:
  explicit LineTransform(Index length) : length_(length) {}
  virtual ~LineTransform() = default;

  Index length() const { return length_; }

  /// points[j] = sum over k of modes[k] exp(+2 pi i j k / n)
  virtual void to_points(PackTable<T> modes, PackTable<T> points, PrefetchQueue& queue) const = 0;
  /// modes[k] = sum over j of points[j] exp(-2 pi i j k / n)
  virtual void to_modes(PackTable<T> points, PackTable<T> modes, PrefetchQueue& queue) const = 0;

  /// The total work that one transform reports to PrefetchQueue::fetch().
  virtual Index effort() const = 0;
  /// The index of point j in the order in which the transform produces the points. The mode of that
  /// index may share its pack with the point.
  virtual Index place_in_order(Index j) const { return j; }

 private:
  Index length_;
};

/// A segment of the same line in several fields: some consecutive blocks of points, in the order in
/// which the transform produces them. A block here is the output of one butterfly of the last pass.
template <Real T>
struct LineSegment {
  Range blocks;
  int fields;
  PackTable<T> first_line;  ///< the whole half-transformed line of the first field
  Index line_stride;
  ColumnView<T> points;  ///< the points of these blocks only
};

/// A transform that can also run in two halves. The half next to the modes takes the whole line,
/// and the half next to the points takes one segment at a time. A segment can then go to points and
/// back within the level 1 cache. The segments of a line must come in rising order, and the results
/// of a segment may overwrite its inputs.
///
/// Entry j of a `line` must be at place_in_line(place_in_order(j)) among line_room() packs. The
/// mode table may point into the same packs, provided that mode k is at place_in_line(k).
template <Real T>
class SegmentedTransform : public LineTransform<T> {
 public:
  using LineTransform<T>::LineTransform;

  virtual void start_to_points(PackTable<T> modes, PackTable<T> line,
                               PrefetchQueue& queue) const = 0;
  virtual void finish_to_points(const LineSegment<T>& segment, PrefetchQueue& queue) const = 0;
  virtual void start_to_modes(const LineSegment<T>& segment, PrefetchQueue& queue) const = 0;
  virtual void finish_to_modes(PackTable<T> line, PackTable<T> modes,
                               PrefetchQueue& queue) const = 0;

  /// The number of points in a block, which divides the length.
  virtual Index block_length() const = 0;
  /// The offset of element i in the padded storage of a line.
  virtual Index place_in_line(Index i) const = 0;
};

/// The packs that a padded line needs. A back end may leave a gap for each leg of the largest
/// radix.
constexpr Index line_room(Index length) { return length + 32; }

template <Real T>
std::unique_ptr<SegmentedTransform<T>> make_line_transform(LineSpec spec, Backend backend);

/// Passes of butterflies for the instruction set in use. The length must be smooth.
template <Real T>
std::unique_ptr<SegmentedTransform<T>> make_native_line(LineSpec spec);

/// Rader's or Bluestein's algorithm, for a length that is not smooth.
template <Real T>
std::unique_ptr<SegmentedTransform<T>> make_convolved_line(LineSpec spec);

/// Throws std::logic_error unless has_fftw().
template <Real T>
std::unique_ptr<SegmentedTransform<T>> make_fftw_line(Index length);

/// Makes an identity transform, which copies each element to the same index of the other table.
template <Real T>
std::unique_ptr<LineTransform<T>> make_line_copier(Index length);

}  // namespace whorl::fft
