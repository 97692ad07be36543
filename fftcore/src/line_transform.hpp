// The back end for one axis: `kLanes` independent complex transforms of one length.
#pragma once

#include <memory>
#include <vector>

#include "fftcore/pack.hpp"
#include "fftcore/plan.hpp"
#include "prefetch_queue.hpp"

namespace whorl::fft {

/// Says where each element of a line lives: at `entries[i] + offset`. Through such tables the first
/// and last butterflies do all gathering, scattering, padding and reordering. A pruned mode points
/// at zeros when it is read and at a spare pack when it is written.
template <Real T>
struct PackTable {
  Pack<T>* const* entries;
  Index offset = 0;

  Pack<T>& operator[](Index i) const { return entries[i][offset]; }
  PackTable shifted(Index packs) const { return {entries, offset + packs}; }
};

template <Real T>
using PackPointers = std::vector<Pack<T>*>;

/// Both directions are unnormalised, and both tables are indexed in natural order. `work` holds
/// work_size() packs and is overwritten. One object may serve many threads at once.
template <Real T>
class LineTransform {
 public:
  explicit LineTransform(Index length) : length_(length) {}
  virtual ~LineTransform() = default;

  Index length() const { return length_; }

  /// points[j] = sum over k of modes[k] exp(+2 pi i j k / n)
  virtual void to_points(PackTable<T> modes, PackTable<T> points, Pack<T>* work,
                         PrefetchQueue& queue) const = 0;
  /// modes[k] = sum over j of points[j] exp(-2 pi i j k / n)
  virtual void to_modes(PackTable<T> points, PackTable<T> modes, Pack<T>* work,
                        PrefetchQueue& queue) const = 0;

  /// How often one transform turns to the prefetch queue.
  virtual Index prefetch_points() const = 0;
  /// The mode table may point into `work` itself, provided that mode k is at this place.
  virtual Index place_in_work(Index k) const { return k; }
  /// The points are produced in some order, which is the fastest to store them in. This is the
  /// place of point j in it.
  virtual Index place_in_order(Index j) const { return j; }

 private:
  Index length_;
};

/// Enough for any back end.
constexpr Index work_size(Index length) { return length + 16; }

template <Real T>
std::unique_ptr<LineTransform<T>> make_line_transform(Index length, Backend backend);

/// For lengths 2^a 3^b 5^c, in the instruction set in use.
template <Real T>
std::unique_ptr<LineTransform<T>> make_native_line(Index length);

template <Real T>
std::unique_ptr<LineTransform<T>> make_fftw_line(Index length);

/// Copies each element to the same index on the other side, and transforms nothing.
template <Real T>
std::unique_ptr<LineTransform<T>> make_line_mover(Index length);

}  // namespace whorl::fft
