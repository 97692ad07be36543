// A copy of the state at the start of a trial step, from which a rejected step is undone.
#pragma once

#include "solvers/src/loops/mode_loops.hpp"
#include "solvers/src/runtime/workspace.hpp"

namespace whorl::solvers {

template <Real T>
class SavedState {
 public:
  /// Collective.
  explicit SavedState(Workspace<T>& workspace)
      : workspace_(workspace),
        components_(workspace.model.equations.components),
        store_(workspace.allocate_like_state()) {}

  /// Copies one tile of the state. The sweep must list store() among the stores that it uses.
  void save(const BlockFields<T>& tile) const {
    copy_modes(tile.block, components_, tile.state, block_view(*store_, tile.block));
  }

  /// Collective. Copies the saved modes back into the state.
  void restore() const {
    const auto copy_back = [&](const BlockFields<T>& tile) {
      copy_modes(tile.block, components_, block_view(*store_, tile.block), tile.state);
    };
    workspace_.sweep({}, copy_back, {{store_.get()}, true});
  }

  const fft::ModeStore<T>& store() const { return *store_; }

 private:
  Workspace<T>& workspace_;
  int components_;
  ModeStorePtr<T> store_;
};

}  // namespace whorl::solvers
