#include <gtest/gtest.h>

#include "support/simulation.hpp"

namespace whorl::test {
namespace {

const std::string kFlow = flow_deck("{points: [20, 14, 12]}", 0.01, kTangledFlow);

TEST(Reproducibility, RanksThreadsAndLayoutsChangeNoBitOfTheState) {
  for (const std::string& deck : {kFlow, flow_deck("{points: [8, 5, 6]}", 0.01, kTangledFlow),
                                  flow_deck("{points: [90, 70]}", 0.01, kTangledFlow2d)}) {
    for (const bool single : {false, true}) {
      Simulation serial(deck, {.single_precision = single}, alone());
      Simulation parallel(deck,
                          {.single_precision = single,
                           .execution = {.threads = 2,
                                         .layout = single ? fft::Layout::pencil : fft::Layout::slab,
                                         .chunks = 3}});
      serial.advance(10, 0.01);
      parallel.advance(10, 0.01);
      EXPECT_TRUE(parallel.modes(parallel.mine.modes) == serial.modes(parallel.mine.modes)) << deck;
      EXPECT_NEAR(parallel.statistic("enstrophy") / serial.statistic("enstrophy"), 1, 1e-14);
    }
  }
}

TEST(Reproducibility, LookingAtTheStateLeavesTheTrajectoryAlone) {
  Simulation watched(kFlow);
  for (int step = 0; step < 5; ++step) {
    watched.points("vorticity");
    watched.solver->stable_dt();
    watched.statistic("energy");
    watched.advance(1, 0.01);
  }
  const Box box = watched.mine.modes;
  EXPECT_TRUE(watched.modes(box) == Simulation(kFlow).advance(5, 0.01).modes(box));
}

TEST(Reproducibility, TheModesAreAllThatARestartNeeds) {
  for (const bool single : {false, true}) {
    const Compute options{.single_precision = single};
    Simulation unbroken(kFlow, options);
    const Box box = unbroken.mine.modes;
    const auto saved = unbroken.advance(37, 0.01).modes(box);

    Simulation resumed(flow_deck("{points: [20, 14, 12]}", 0.01, "[0, 0, 0]"), options);
    for (int c = 0; c < 3; ++c) {
      resumed.solver->write_modes(c, box,
                                  std::span(saved).subspan(c * fft::volume(box), fft::volume(box)));
    }
    EXPECT_EQ(resumed.solver->statistics(), unbroken.solver->statistics());
    EXPECT_TRUE(resumed.advance(63, 0.01).modes(box) == unbroken.advance(63, 0.01).modes(box));
  }
}

}  // namespace
}  // namespace whorl::test
