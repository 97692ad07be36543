// Loops over the modes of a block, which run across SIMD lanes on the CPU and as kernels on a GPU.
#pragma once

#include <stdexcept>

#include "fftcore/src/execution/mode_block.hpp"
#include "fftcore/src/simd/simd.hpp"

namespace whorl::fft::exec {

/// Where for_each_component() keeps its weights on the CPU.
struct WeightTables {
  int first = 2;            ///< the number of the first of three tables of the block
  bool are_filled = false;  ///< whether an earlier loop has left the weights there
};

namespace detail {

/// Each GPU thread takes a few modes of one column, which share the cost of looking it up.
template <Real T, class Body>
struct ModeKernel {
  static constexpr Index kModesPerThread = 8;

  BlockRows rows;
  Index threads_per_column;
  Body body;

  WHORL_KERNEL void operator()(Index i) const {
    rows.visit<T>({i / rows.width, rows.count}, threads_per_column, i % rows.width, body);
  }
};

template <Real T, class Body>
void for_each_cell(const ModeBlock<T>& block, const Body& body) {
  const BlockRows rows = block.shifted_rows();
  const Index threads_per_column = divide_up(rows.count, ModeKernel<T, Body>::kModesPerThread);
  gpu::launch(*block.space.stream(), threads_per_column * rows.width,
              ModeKernel<T, Body>{rows, threads_per_column, body});
}

template <Real T, class Body>
void for_each_lane(const ModeBlock<T>& block, const Body& body) {
  vectorized([packs = block.packs, k = block.shifted_packs(), body] {
    for (Index pack = 0; pack < packs; ++pack) {
      const T* const kx = k.kx + pack * k.x_step;
      const T ky = k.ky[pack * k.y_step];
      const T kz = k.kz[pack * k.z_step];
      WHORL_INDEPENDENT_LANES
      for (int lane = 0; lane < kLanes<T>; ++lane) {
        body(Wavevector<T>{kx[lane], ky, kz}, PackLane<T>{pack, lane});
      }
    }
  });
}

template <Real T, class Body>
struct AllComponents {
  Body body;
  int components;

  WHORL_KERNEL void operator()(Wavevector<T> k, TileCell<T> at) const {
    const auto common = body.load(k, at);
    Vector<T> weights{};
    if constexpr (Body::kWeights > 0) weights = body.weights(common);
    for (int c = 0; c < components; ++c) body(k, at, c, common, weights);
  }
};

template <Real T, class Body>
void for_each_component_in_lanes(const ModeBlock<T>& block, int components, const Body& body,
                                 WeightTables kept) {
  const Vector<T*> tables{block.table(kept.first), block.table(kept.first + 1),
                          block.table(kept.first + 2)};
  if constexpr (Body::kWeights > 0) {
    const auto tabulate = [=](Wavevector<T> k, PackLane<T> at) {
      const Vector<T> weights = body.weights(body.load(k, at));
      tables.x[at.index()] = weights.x;
      if (Body::kWeights > 1) tables.y[at.index()] = weights.y;
      if (Body::kWeights > 2) tables.z[at.index()] = weights.z;
    };
    if (!kept.are_filled) for_each_lane(block, tabulate);
  }
  for (int c = 0; c < components; ++c) {
    for_each_lane(block, [=](Wavevector<T> k, PackLane<T> at) {
      const Index i = at.index();
      body(k, at, c, body.load(k, at),
           Vector<T>{Body::kWeights > 0 ? tables.x[i] : 0, Body::kWeights > 1 ? tables.y[i] : 0,
                     Body::kWeights > 2 ? tables.z[i] : 0});
    });
  }
}

}  // namespace detail

/// Calls `body(k, at)` for every retained mode of a block. The CPU also calls it for the lanes
/// beyond the cutoff, where it must turn zeros into zeros.
template <Real T, class Body>
void for_each_mode(const ModeBlock<T>& block, const Body& body) {
  block.rows != nullptr ? detail::for_each_cell(block, body) : detail::for_each_lane(block, body);
}

/// The same as for_each_mode(), for a block on the CPU. No GPU version of the body is compiled.
template <Real T, class Body>
void for_each_mode_on_host(const ModeBlock<T>& block, const Body& body) {
  if (block.rows != nullptr) throw std::logic_error("this block is not on the host");
  detail::for_each_lane(block, body);
}

/// The same as for_each_mode(), for a large kernel that is used only where the execution space
/// prefers_fused_kernels(). No SIMD version of it is compiled.
template <Real T, class Body>
void for_each_mode_fused(const ModeBlock<T>& block, const Body& body) {
  if (block.rows == nullptr) throw std::logic_error("this execution space has no fused kernels");
  detail::for_each_cell(block, body);
}

/// Loops over several components at every mode, with weights that are computed once for each mode.
///
///     Body::kWeights                    how many weights there are, from 0 to 3
///     common = body.load(k, at)         reads what all components need, and is cheap on the CPU
///     weights = body.weights(common)    returns a Vector<T>; it is not called if there are none
///     body(k, at, c, common, weights)   does the work for component c
///
/// The CPU tabulates the weights, and then takes one component at a time. A GPU runs one kernel.
template <Real T, class Body>
void for_each_component(const ModeBlock<T>& block, int components, const Body& body,
                        WeightTables tables = {}) {
  if (block.rows == nullptr)
    return detail::for_each_component_in_lanes(block, components, body, tables);
  detail::for_each_cell(block, detail::AllComponents<T, Body>{body, components});
}

}  // namespace whorl::fft::exec
