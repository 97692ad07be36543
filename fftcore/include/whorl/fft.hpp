// Whorl's distributed FFT: plain transforms, and the fused pseudo-spectral operation.
//
// Normalisation: a field is the plain sum of its modes times exp(2 pi i m.j / N). The forward
// transform (points to modes) therefore divides by the number of points, and the backward one does
// not. For a real field the sum includes the conjugate modes, which are not stored. Series
// describes the sine and cosine transforms.
//
// Constructors, destructors, assignments and all functions that take data are collective. They
// throw CollectiveError, on every rank, when any rank has a bad argument or runs out of memory. MPI
// is called only from the calling thread. An object that was moved from can only be assigned to or
// destroyed.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <complex>
#include <concepts>
#include <functional>
#include <memory>
#include <numbers>
#include <span>
#include <string>
#include <vector>

#include "whorl/fft_types.hpp"

namespace whorl::fft {
namespace detail {

template <class T>
concept Precision = std::same_as<T, float> || std::same_as<T, double>;
template <class V>
concept Value =
    Precision<V> || std::same_as<V, std::complex<float>> || std::same_as<V, std::complex<double>>;

template <class T>
class DenseSweeps;

}  // namespace detail

/// How the modes are distributed over the ranks and ordered in memory.
enum class Order {
  transposed,  ///< modes stay where the transform leaves them, with the axes in reverse order
  restored,    ///< modes are split over ranks and ordered in memory as the points are
};

/// The functions in which a real field is expanded along one axis.
///
/// All but `fourier` are for an axis between two walls, a length L apart. Point j lies at
/// x = (j + 1/2) L / N. The axis stores the mode numbers m = 0, ..., K, where K is N without
/// truncation, and (2N - 1) / 3 with it. A mode stands for the function below, in which k is its
/// wavenumber(), but without the sqrt(2) if k is 0 or pi N / L. So a derivative multiplies a mode
/// by i k and swaps cosines with sines, and the squares of the modes add up to the mean square. A
/// mode whose function vanishes at all points, whose m + 1/2 exceeds N, or whose k is truncated is
/// ignored by the backward transform and zeroed by the forward one.
///
/// If x has walls, it is the first periodic axis that stores no negative mode numbers. Its modes
/// are then multiplied by sqrt(2), except for m = 0 and m = N / 2, and the field is the real part
/// of the sum in which they are multiplied by sqrt(2) again.
enum class Series {
  fourier,         ///< exp(i k x), on a periodic axis
  cosine,          ///< sqrt(2) cos(k x), which has no slope at either wall
  sine,            ///< i sqrt(2) sin(k x), which vanishes at both walls
  quarter_cosine,  ///< sqrt(2) cos(k x), which vanishes at the upper wall only
  quarter_sine,    ///< i sqrt(2) sin(k x), which vanishes at the lower wall only
};

/// A field's series along x, y and z. Those of absent axes must be `fourier`.
using FieldSeries = std::array<Series, 3>;

/// The wavenumber k of mode number m on an axis of length L. It is 2 pi m / L for `fourier`,
/// pi m / L for `cosine` and `sine`, and pi (m + 1/2) / L for the quarter waves.
constexpr double wavenumber(Series series, Index mode_number, double length) {
  const auto m = static_cast<double>(mode_number);
  const bool is_quarter = series == Series::quarter_cosine || series == Series::quarter_sine;
  return std::numbers::pi * (series == Series::fourier ? 2 * m : is_quarter ? m + 0.5 : m) / length;
}

/// The options of a transform, which must be the same on every rank.
struct Options {
  Truncation truncation = Truncation::none;
  Order order = Order::transposed;
  Execution execution{};
  FieldSeries series{};  ///< of all fields; complex values allow only `fourier`
};

/// One rank's part of a field, and its layout in memory. It may be empty. In an array of several
/// fields, each starts `size()` values after the one before.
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

/// Describes the points and modes that this rank holds. No member function is collective.
class Distribution {
 public:
  /// This rank's points, with x varying fastest and no padding.
  const Portion& points() const { return points_; }
  /// This rank's modes, in the layout that Options::order selects.
  const Portion& modes() const { return modes_; }

  /// The signed mode number of index `i` along an axis. The order is 0, ..., K, -K, ..., -1, with a
  /// Nyquist mode once, as +N/2. Real fields have only 0, ..., K along their first periodic axis,
  /// and along axes with walls.
  Index mode_number(int axis, Index i) const {
    return i <= highest_.at(axis) ? i : i - count_.at(axis);
  }

  /// The execution with its automatic choices resolved. Only the back end can still be automatic,
  /// which means that the axes use different ones.
  const Execution& execution() const { return execution_; }
  /// Explains why the execution differs from the one that was asked for. Empty if it does not.
  const std::string& note() const { return note_; }

 protected:
  Distribution() = default;
  Distribution(const Distribution&) = default;
  Distribution(Distribution&&) = default;
  Distribution& operator=(const Distribution&) = default;
  Distribution& operator=(Distribution&&) = default;
  ~Distribution() = default;

 private:
  template <class>
  friend class detail::DenseSweeps;

  Portion points_{};
  Portion modes_{};
  std::array<Index, 3> highest_{};
  std::array<Index, 3> count_{};
  Execution execution_;
  std::string note_;
};

/// Transforms `batch` fields at a time. `Value` is float, double, or std::complex of either.
template <detail::Value Value>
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

  /// Transforms points to modes, and divides by the number of points. The input is preserved. The
  /// two arrays must not overlap, and need no special alignment.
  void forward(std::span<const Value> points, std::span<Mode> modes);
  /// Transforms modes to points, without scaling. The arrays follow the rules of forward(). If both
  /// a real field's mode and its conjugate are stored, their mean is used.
  void backward(std::span<const Mode> modes, std::span<Value> points);

 private:
  std::unique_ptr<detail::DenseSweeps<Scalar>> sweeps_;
  Index batch_;
};

/// The values of all fields of a fused operation at some grid points, in no particular order. This
/// object and the spans that it returns are valid only while the user's function runs.
template <detail::Precision T>
class Points {
 public:
  Index size() const { return std::ssize(x_) * kRows; }
  /// input() and output() throw std::out_of_range for a field that the operation does not have.
  std::span<const T> input(int field) const { return values(inputs_, field, input_count_); }
  /// The user's function must set every value, including those for which is_repeat() holds.
  std::span<T> output(int field) const { return values(outputs_, field, output_count_); }

  /// The global x, y and z indices of value `i`.
  std::array<Index, 3> position(Index i) const {
    return {x_[i / kRows], std::min(y_.begin + i % kRows, y_.end - 1), z_};
  }
  /// Whether value `i` is a copy of another point that only fills a SIMD lane. Leave such values
  /// out of sums.
  bool is_repeat(Index i) const { return i % kRows >= y_.size(); }
  /// The number of the calling thread, from 0 to Execution::threads - 1.
  int thread() const { return thread_; }

 private:
  friend class detail::DenseSweeps<T>;
  static constexpr Index kRows = 128 / sizeof(T);

  Points() = default;

  template <class V>
  std::span<V> values(V* first, int field, int count) const {
    if (field < 0 || field >= count)
      throw std::out_of_range("the fused operation has no field " + std::to_string(field));
    return {first + field * stride_, static_cast<std::size_t>(size())};
  }

  const T* inputs_ = nullptr;
  T* outputs_ = nullptr;
  int input_count_ = 0;
  int output_count_ = 0;
  Index stride_ = 0;
  std::span<const Index> x_;
  Range y_;
  Index z_ = 0;
  int thread_ = 0;
};

/// Transforms the modes of real fields to points, applies a pointwise function, and transforms its
/// results back to modes, without ever forming a whole array of points. `T` is float or double.
template <detail::Precision T>
class FusedOperation : public Distribution {
 public:
  using Mode = std::complex<T>;

  FusedOperation(MPI_Comm communicator, const std::vector<Index>& points, int inputs, int outputs,
                 const Options& options = {});
  /// The same, with the series of each input and each output in place of Options::series. All must
  /// have walls along the same axes. An output is expanded as it says, whatever its symmetry.
  FusedOperation(MPI_Comm communicator, const std::vector<Index>& points,
                 const std::vector<FieldSeries>& inputs, const std::vector<FieldSeries>& outputs,
                 const Options& options = {});
  FusedOperation(FusedOperation&& other) noexcept;
  FusedOperation& operator=(FusedOperation&& other) noexcept;
  ~FusedOperation();

  /// Each array holds its fields one after another, laid out as modes() says. The two may overlap.
  /// `function` is called from all threads at once. If it throws on any rank, all ranks throw a
  /// CollectiveError with its message.
  void apply(std::span<const Mode> inputs, std::span<Mode> outputs,
             const std::function<void(const Points<T>&)>& function);

 private:
  std::unique_ptr<detail::DenseSweeps<T>> sweeps_;
  int inputs_;
  int outputs_;
};

}  // namespace whorl::fft
