// Takes a field on a grid of its own to modes, a few rows at a time.
#pragma once

#include "fftcore/pipeline.hpp"
#include "io/resample.hpp"

namespace whorl::app {

/// Holds one component, spread over the ranks. All functions are collective.
class PointAnalyser {
 public:
  /// Fills a dense [y][x][component] array for some whole rows of one plane.
  using RowReader = std::function<void(const io::Box&, std::span<double>)>;

  /// Keeps at least the modes that `target` retains. Throws CollectiveError, which names `purpose`,
  /// if that does not fit in memory.
  PointAnalyser(const io::Box& points, const fft::Grid& target, const fft::Communicator& world,
                const std::string& purpose);

  /// What `read` throws is thrown again, on its rank only.
  void sweep_points(int components, int component, const RowReader& read);
  /// Comes after sweep_points(). The source is good until the next.
  io::ModeSource finish();

 private:
  fft::Communicator world_;
  fft::Plan plan_;
  fft::Pipeline<double> pipeline_;
  fft::ModeArray<double> modes_;
};

}  // namespace whorl::app
