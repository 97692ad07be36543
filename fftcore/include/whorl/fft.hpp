// Whorl's distributed FFT: plain transforms, and the fused pseudo-spectral operation.
//
// Normalisation: a field is the plain sum of its modes times exp(2 pi i m.j / N), so the way to
// modes divides by the number of points and the way back does not.
//
// Constructors, destructors and all functions that take data are collective. They throw
// CollectiveError, on every rank, when any rank has a bad argument or runs out of memory. MPI is
// called only from the calling thread.
#pragma once

#include <mpi.h>

#include <complex>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "whorl/fft_types.hpp"

namespace whorl::fft {

enum class Order {
  transposed,  ///< modes stay where the transform leaves them, with the axes in reverse order
  restored,    ///< modes are split over ranks and ordered in memory as the points are
};

/// Must be the same on every rank.
struct Options {
  Truncation truncation = Truncation::none;
  Order order = Order::transposed;
  Execution execution{};
};

/// One rank's part of a field, and how it lies in memory. It may be empty. Several fields follow
/// one another, `size()` values apart.
struct Portion {
  Box box;
  std::array<Index, 3> stride;

  Index size() const { return box[0].size() * box[1].size() * box[2].size(); }

  /// Calls `visit(offset, {x, y, z})` for each element, with its global indices.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (Index z = 0; z < box[2].size(); ++z) {
      for (Index y = 0; y < box[1].size(); ++y) {
        for (Index x = 0; x < box[0].size(); ++x) {
          visit(x * stride[0] + y * stride[1] + z * stride[2],
                std::array{box[0].begin + x, box[1].begin + y, box[2].begin + z});
        }
      }
    }
  }
};

/// Who holds what. None of this is collective.
class Distribution {
 public:
  /// This rank's points, with x varying fastest and no padding.
  const Portion& points() const { return points_; }
  /// This rank's modes.
  const Portion& modes() const { return modes_; }

  /// The signed mode number of index `i` along an axis. The order is 0, ..., K, -K, ..., -1, with a
  /// Nyquist mode once, as +N/2. Real fields have only 0, ..., K along x.
  Index mode_number(int axis, Index i) const {
    return i <= highest_.at(axis) ? i : i - count_.at(axis);
  }

  /// As resolved, with nothing left automatic.
  const Execution& execution() const { return execution_; }
  /// Says why, if the exchange is not the one that was asked for; otherwise empty.
  const std::string& note() const { return note_; }

 private:
  template <class>
  friend class DenseSweeps;

  Portion points_{};
  Portion modes_{};
  std::array<Index, 3> highest_{};
  std::array<Index, 3> count_{};
  Execution execution_;
  std::string note_;
};

template <class T>
class DenseSweeps;

/// Transforms `batch` fields at a time. `Value` is float, double, or std::complex of either.
template <class Value>
class Transform : public Distribution {
 public:
  using Scalar = decltype(std::real(Value{}));
  using Mode = std::complex<Scalar>;

  /// `points` has the global sizes along x, then y and z if there are such axes.
  Transform(MPI_Comm communicator, const std::vector<Index>& points, const Options& options = {},
            Index batch = 1);
  Transform(Transform&& other) noexcept;
  Transform& operator=(Transform&& other) noexcept;
  ~Transform();

  /// The input is left as it is. The two arrays must not overlap, and need no special alignment.
  void forward(std::span<const Value> points, std::span<Mode> modes);
  /// Likewise. For a real field, the result is the real part of the sum.
  void backward(std::span<const Mode> modes, std::span<Value> points);

 private:
  std::unique_ptr<DenseSweeps<Scalar>> sweeps_;
  Index batch_;
};

/// Some points of all fields of a fused operation, in no particular order. A few may be repeats.
template <class T>
class Points {
 public:
  virtual Index size() const = 0;
  virtual std::span<const T> input(int field) const = 0;
  /// Every value must be set.
  virtual std::span<T> output(int field) const = 0;
  /// The global x, y and z indices of value `i`.
  virtual std::array<Index, 3> position(Index i) const = 0;

 protected:
  ~Points() = default;
};

/// Real fields' modes -> points -> a pointwise function -> modes, with no whole array of points at
/// any time. `T` is float or double.
template <class T>
class FusedOperation : public Distribution {
 public:
  using Mode = std::complex<T>;

  FusedOperation(MPI_Comm communicator, const std::vector<Index>& points, int inputs, int outputs,
                 const Options& options = {});
  FusedOperation(FusedOperation&& other) noexcept;
  FusedOperation& operator=(FusedOperation&& other) noexcept;
  ~FusedOperation();

  /// `function` is called from all threads at once. If it throws on any rank, all ranks throw a
  /// CollectiveError with its message. The two arrays may overlap.
  void apply(std::span<const Mode> inputs, std::span<Mode> outputs,
             const std::function<void(const Points<T>&)>& function);

 private:
  std::unique_ptr<DenseSweeps<T>> sweeps_;
  int inputs_;
  int outputs_;
};

}  // namespace whorl::fft
