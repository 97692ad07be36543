#include "solvers/src/chebyshev/lane_group.hpp"

#include <vector>

namespace whorl::solvers {
namespace {

struct ScratchStack {
  std::vector<std::vector<Row>> levels;
  std::size_t depth = 0;
};

ScratchStack& scratch_stack() {
  thread_local ScratchStack stack;
  return stack;
}

}  // namespace

RowScratch::RowScratch(int fields, fft::Index modes) {
  ScratchStack& stack = scratch_stack();
  if (stack.depth == stack.levels.size()) stack.levels.emplace_back();
  std::vector<Row>& level = stack.levels[stack.depth];
  if (std::ssize(level) < fields * modes) level.resize(fields * modes);
  rows_ = {level.data(), modes};
  ++stack.depth;
}

RowScratch::~RowScratch() { --scratch_stack().depth; }

}  // namespace whorl::solvers
