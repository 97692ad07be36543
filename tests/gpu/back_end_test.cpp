// Properties of the GPU back end that only the test double can observe.
#include <gmock/gmock.h>

#include <cuda_double.hpp>

#include "support/simulation.hpp"

namespace whorl::test {
namespace {

using Modes = std::vector<std::complex<double>>;

std::string stirred_flow(const std::string& points, const std::string& forcing = "constant_power") {
  return deck_of(
      "{points: " + points + "}",
      "viscosity: 0.01, forcing: {kind: " + forcing + "}, scalars: {s: {diffusivity: 1}}",
      "velocity: {kind: random}, s: {kind: random}", "rk2");
}

class Gpu : public testing::Test {
 protected:
  void TearDown() override {
    cuda_double::ignore_wait(std::nullopt);
    cuda_double::set_memory(std::size_t{2} << 30U);
    fft::gpu::always_stream(false);
  }
};

TEST_F(Gpu, AResidentStepOnOneRankMovesNoFieldAcrossTheBusAndAllocatesNothing) {
  const auto bytes_in_a_step = [](const std::string& points) {
    SolverFixture run(stirred_flow(points), {}, alone());
    run.advance(1, 0.01);
    cuda_double::reset_counters();
    run.advance(1, 0.01);
    const cuda_double::Counters counted = cuda_double::counters();
    EXPECT_EQ(counted.to_device, 0);
    EXPECT_EQ(counted.allocations + counted.plans, 0);
    EXPECT_GT(counted.fft, 0);
    return counted.to_host;
  };
  const std::size_t small = bytes_in_a_step("[12, 12, 12]");
  constexpr std::size_t kMostSums = 50;
  EXPECT_LE(small, kMostSums * solvers::ExactAccumulator::kSumSlots * sizeof(std::uint64_t));
  EXPECT_EQ(bytes_in_a_step("[40, 40, 40]"), small);
}

TEST_F(Gpu, ThePlanCountsTheMemoryThatIsTaken) {
  for (const bool streamed : {false, true}) {
    for (const fft::Layout layout : {fft::Layout::slab, fft::Layout::pencil}) {
      fft::gpu::always_stream(streamed);
      cuda_double::reset_counters();
      SolverFixture run(stirred_flow("[96, 64, 48]"),
                        {.execution = {.layout = layout, .chunks = 3}});
      run.points("pressure");
      const auto taken = static_cast<double>(cuda_double::counters().peak_memory);
      const double planned = run.plan.loads({})[world().rank()].device_memory;
      EXPECT_LE(taken, planned);
      EXPECT_GE(taken, 0.99 * (planned - run.plan.caller_memory().other_bytes));
    }
  }
}

TEST_F(Gpu, ThePlanCountsTheMemoryBetweenWalls) {
  constexpr fft::Basis kWalls = fft::Basis::sine_cosine;
  for (const fft::Bases& bases :
       {fft::Bases{kWalls}, {fft::Basis::fourier, kWalls}, {kWalls, kWalls, kWalls}}) {
    for (const fft::Layout layout : {fft::Layout::slab, fft::Layout::pencil}) {
      const fft::Grid grid(std::array<Index, 3>{32, 32, 16}, fft::Truncation::none,
                           fft::Numbers::real, bases);
      const fft::Execution execution = as_tested({.layout = layout, .chunks = 2});
      const fft::Plan plan(grid, fft::kLanes<double>, {3, 2}, execution,
                           fft::Cluster::running(world(), execution));
      cuda_double::reset_counters();
      const fft::Pipeline<double> pipeline(world(), plan);
      const auto taken = static_cast<double>(cuda_double::counters().peak_memory);
      const double planned = plan.loads({})[world().rank()].device_memory;
      EXPECT_LE(taken, planned);
      EXPECT_GE(taken, 0.99 * planned);
    }
  }
}

TEST_F(Gpu, ALimitShrinksTheTilesAndThenStreamsThemAndChangesNoBit) {
  const std::string deck = stirred_flow("[64, 64, 64]");
  SolverFixture free(deck, {}, alone());
  const Modes expected = free.advance(1, 0.01).modes(free.mine.modes);
  for (const auto& [mebibytes, streams] : {std::pair{40, false}, {12, true}}) {
    const Index limit = Index{mebibytes} << 20;
    const std::size_t before = cuda_double::counters().memory_in_use;
    cuda_double::reset_counters();
    SolverFixture limited(deck, {.execution = {.device_memory = limit}}, alone());
    EXPECT_EQ(limited.plan.streams(), streams);
    EXPECT_GT(limited.plan.execution().chunks, free.plan.execution().chunks);
    EXPECT_TRUE(limited.advance(1, 0.01).modes(free.mine.modes) == expected);
    EXPECT_LE(cuda_double::counters().peak_memory - before, limit);
  }
}

TEST_F(Gpu, MemoryThatRunsOutOnOneRankIsReportedOnAll) {
  const solvers::Model model = model_of(stirred_flow("[48, 48, 48]"));
  const fft::Plan plan = Compute{}.plan(model, world());
  if (world().rank() == world().size() - 1) cuda_double::set_memory(1 << 20);
  EXPECT_THAT([&] { const app::SimulationCore core(model, plan, world()); },
              testing::ThrowsMessage<fft::CollectiveError>(
                  testing::HasSubstr("failed with cudaErrorMemoryAllocation")));
  EXPECT_EQ(cuda_double::counters().memory_in_use, 0);
}

TEST_F(Gpu, AFailureWithinASweepLeavesNoRankWaiting) {
  const fft::Execution execution = as_tested({.layout = fft::Layout::pencil, .chunks = 4});
  const fft::Grid grid(std::array<Index, 3>{48, 48, 16}, fft::Truncation::none);
  fft::Pipeline<double> pipeline(world(), fft::Plan(grid, fft::kLanes<double>, {1, 1}, execution,
                                                    fft::Cluster::running(world(), execution)));
  if (world().is_root()) cuda_double::fail("cufftExecZ2Z", 5);
  const auto sweep = [&] { pipeline.device()->sweep_planes({.to_modes = 1}, [](const auto&) {}); };
  EXPECT_THAT([&] { world().together(sweep); },
              testing::ThrowsMessage<fft::CollectiveError>(
                  testing::HasSubstr("cufftExecZ2Z failed with CUFFT_")));
}

/// Counts the event waits of a run, and how many of them are needed, in that some order of work
/// gives a wrong result without them.
std::pair<int, int> needed_waits(const fft::Execution& execution) {
  constexpr int kOrders = 12;
  const auto run = [&] {
    cuda_double::forget_waits();
    SolverFixture flow(stirred_flow("[36, 18, 24]", "constant_energy"), {.execution = execution});
    Modes result = flow.advance(1, 0.01).modes(flow.mine.modes);
    result.emplace_back(flow.statistic("energy"));
    return result;
  };
  const Modes expected = run();
  const std::vector<cuda_double::Wait> waits = cuda_double::waits();
  int needed = 0;
  for (const cuda_double::Wait& wait : waits) {
    cuda_double::ignore_wait(wait);
    bool spoilt = false;
    for (int seed = 0; seed < kOrders && !spoilt; ++seed) {
      cuda_double::set_seed(seed * world().size() + world().rank());
      spoilt = world().any(run() != expected);
    }
    needed += spoilt ? 1 : 0;
  }
  cuda_double::ignore_wait(std::nullopt);
  EXPECT_TRUE(run() == expected);
  return {std::ssize(waits), needed};
}

TEST_F(Gpu, RemovingAnEventWaitSpoilsTheResult) {
  if (world().size() > 2) GTEST_SKIP() << "two ranks have every kind of wait";
  fft::gpu::always_stream(world().size() == 1);
  const auto [waits, needed] = needed_waits({.layout = fft::Layout::slab, .chunks = 6});
  EXPECT_GE(waits, 5);
  EXPECT_EQ(needed, waits);
  if (world().size() == 1) return;
  // Each of the pencils' two exchanges has the same seven waits. Two of them guard against a race
  // that the next task rules out as well.
  EXPECT_EQ(needed_waits({.layout = fft::Layout::pencil, .chunks = 6}), std::pair(14, 10));
}

}  // namespace
}  // namespace whorl::test
