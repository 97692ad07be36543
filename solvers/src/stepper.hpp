// Advances a model's state through the fused pipeline.
#pragma once

#include <optional>
#include <vector>

#include "fftcore/mode_array.hpp"
#include "fftcore/pipeline.hpp"
#include "solvers/model.hpp"
#include "solvers/solver.hpp"
#include "wavenumbers.hpp"

namespace whorl::solvers {

/// The arrays the size of the state that a stepper holds, the state included.
inline int registers(const Model& model) { return model.is_linear() ? 1 : 2; }

/// A stage is one plane sweep (the products) and one column sweep (tendency, update, and the next
/// stage's inputs). The last stage also sums the statistics and starts the next step's inputs.
template <Real T>
class Stepper {
 public:
  /// Collective. The model and the pipeline must outlive the stepper.
  Stepper(const Model& model, fft::Pipeline<T>& pipeline, const fft::Communicator& communicator,
          int threads);

  const fft::ModeArray<T>& state() const { return *state_; }
  fft::ModeArray<T>& state_to_change();

  // All of these are collective.
  void step(double dt);
  const std::vector<double>& statistics();
  void constrain_state();
  double mean_square(const Field& field);
  /// Leaves a field in the pipeline for Pipeline::visit_points().
  void send_to_points(const Observable& observable);

  const SweepSeconds& seconds() const { return seconds_; }

 private:
  struct Scratch {
    fft::Buffer<T> packs;
    ColumnView<T> tendency;
    ColumnView<T> staged;
    T* decay;
    std::vector<double> sums;  ///< [statistic][lane]
  };

  void step_linear(double dt);
  void send_inputs();
  void multiply();
  template <int Stage>
  void finish_stage(double dt);

  void compute_inputs(const Stretch<T>& stretch, ColumnView<T> value, ColumnView<T> leaving) const;
  void compute_tendency(const Stretch<T>& stretch, ColumnView<T> products,
                        ColumnView<T> tendency) const;
  void constrain(const Stretch<T>& stretch, ColumnView<T> values) const;
  void compute_decay(const Stretch<T>& stretch, const Field& field, double time, T* decay) const;
  void measure_column(const fft::ColumnTile<T>& tile);
  void total_statistics();

  const Model& model_;
  fft::Pipeline<T>& pipeline_;
  fft::Communicator communicator_;
  Wavenumbers<T> wavenumbers_;
  std::optional<fft::ModeArray<T>> state_, sum_;
  std::vector<Scratch> scratch_;     ///< by thread
  std::vector<double> column_sums_;  ///< [column][statistic]: a fixed order for any thread count
  std::vector<double> statistics_;
  bool statistics_current_ = false;
  bool inputs_in_pipeline_ = false;
  SweepSeconds seconds_;
};

}  // namespace whorl::solvers
