// Media: the coefficients that vary in space, and the scalars that diffuse through them.
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solvers/src/model/observable.hpp"

namespace whorl::solvers {

/// A coefficient that varies in space but not in time. The solver stores it at the grid points.
struct Medium {
  enum class Sign { any, not_negative, positive };
  /// A requirement that the medium is below `factor` times another medium at every point.
  struct Ceiling {
    std::shared_ptr<const Medium> medium;
    double factor;
    std::string reason;  ///< follows "must be" in a message
  };

  std::string key;  ///< the deck key that messages name
  /// Fills a dense [z][y][x] array with the values in a box of points. The solvers read no files,
  /// so for a medium with a `file` the application must set this.
  std::function<void(const fft::Box&, std::span<double>)> fill;
  Sign sign = Sign::any;
  std::string file{};
  std::optional<Ceiling> ceiling{};
  std::string shared_as{};  ///< media with the same nonempty name are stored only once
  std::array<bool, 3> varies_along{true, true, true};  ///< false only where it is known not to
  /// For a derived medium, the deck's media that it is computed from. Their values are checked, but
  /// not stored.
  std::vector<std::shared_ptr<Medium>> sources{};
  std::string why_positive{};  ///< follows "must be positive" in a message
};

/// A requirement on the solid's grid points that lie next to a wall.
struct SolidAtWall {
  int axis;
  int side;  ///< zero for the lower wall
  std::string key;
  std::string problem;  ///< follows the key in a message
  /// Says whether a solid point with these coordinates breaks the requirement. If it is not set, a
  /// solid that covers the whole wall does.
  std::function<bool(const std::array<double, 3>&)> is_broken_at{};
};

/// What a scan of all the values of a diffusivity has found. It decides between spectral
/// derivatives and finite volumes.
struct DiffusivityScan {
  bool has_solid = false;  ///< whether it is zero anywhere
  bool has_jumps = false;  ///< whether it jumps too much for spectral derivatives
  double lowest_positive = HUGE_VAL;

  bool has_pores() const { return lowest_positive < HUGE_VAL; }
  bool needs_finite_volumes() const { return has_solid || has_jumps; }
};
/// The scan of each diffusivity, by the name of its scalar.
using DiffusivityScans = std::map<std::string, DiffusivityScan>;

/// A scalar that diffuses through a medium.
struct ScalarInMedium {
  Field field;
  int medium;  ///< the index of its diffusivity among the media
  Vector<double> mean_gradient;
  bool may_have_solid;  ///< whether the model and the grid allow finite volumes
  Observable tendency;
  Observable diffusivity;
  Observable pores;  ///< one where the diffusivity is positive, and zero elsewhere
  /// Set for the implicit scheme if there is a solid. Its product is the scalar in the pores, and
  /// zero in the solid.
  std::optional<NonlinearTerm> pore_mask{};

  MeanId variance{};
  MeanId effective_diffusivity{};
  MeanId scaled_gradient{};  ///< see TailMeans
};

/// The extremes of a medium over the whole grid.
struct MediumRange {
  double lowest;
  double highest;
};

}  // namespace whorl::solvers
