#include "fftcore/src/api/pipeline.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "fftcore/src/plan/scratch_sizes.hpp"
#include "support/device.hpp"
#include "support/spectrum.hpp"

namespace {

struct {
  double messages = 0;
  double bytes = 0;
  int longest = 0;
} sent;

}  // namespace

// Counts the messages that are sent, through MPI's profiling interface.
int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  int size = 0;
  MPI_Type_size(datatype, &size);
  if (dest != whorl::fft::Communicator(comm).rank()) {
    sent = {sent.messages + 1, sent.bytes + count * size, std::max(sent.longest, count * size)};
  }
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

namespace whorl::fft {
namespace {

using test::Mode;
using test::Spectrum;
using test::Triple;
using test::world;
using test::Worst;
using Points = std::vector<Index>;

/// Two random fields a and b in a pipeline.
template <Real T>
class TwoFields {
 public:
  TwoFields(const Grid& grid, const Execution& execution, const Communicator& ranks = world(),
            Index message_limit = Plan::kMessageLimit)
      : a(Spectrum::random(grid, 1)),
        b(Spectrum::random(grid, 2)),
        plan(grid, kLanes<T>, {2, 3}, test::as_tested(execution),
             Cluster::running(ranks, test::as_tested(execution)), {}, message_limit),
        pipeline(ranks, plan),
        modes(plan.decomposition().mode_box(ranks.rank())),
        points(plan.decomposition().point_box(ranks.rank())),
        array_(plan.decomposition(), ranks.rank(), 3) {
    array_.write(0, modes, a.dense(grid, modes));
    array_.write(1, modes, b.dense(grid, modes));
    pipeline.sweep_columns({.to_points = 2}, [&](const ColumnTile<T>& tile) {
      for (int f = 0; f < 2; ++f)
        std::copy_n(array_.column(tile.column).field(f), length(tile), tile.leaving.field(f));
    });
  }

  /// Computes the modes of the three outputs a * b, a * a and b.
  void multiply() {
    const auto products = [](const PointTile<T>& tile) {
      for (Index i = 0; i < tile.size(); ++i) {
        tile.outputs[i] = tile.inputs[i] * tile.inputs[tile.stride + i];
        tile.outputs[tile.stride + i] = tile.inputs[i] * tile.inputs[i];
        tile.outputs[2 * tile.stride + i] = tile.inputs[tile.stride + i];
      }
    };
    pipeline.sweep_planes({2, 3}, products, Extent::folded);
    pipeline.sweep_columns({.to_modes = 3}, [&](const ColumnTile<T>& tile) {
      for (int f = 0; f < 3; ++f)
        std::copy_n(tile.arriving.field(f), length(tile), array_.column(tile.column).field(f));
    });
  }

  std::vector<Mode> result(int field, const Box& box) const {
    std::vector<Mode> values(volume(box));
    array_.read(field, box, values);
    return values;
  }

  /// Multiplies, and returns the largest error in this rank's modes of the output b.
  double round_trip_error() {
    multiply();
    const std::vector<Mode> expected = b.dense(plan.grid(), modes);
    const std::vector<Mode> returned = result(2, modes);
    Worst worst;
    for (std::size_t i = 0; i < expected.size(); ++i)
      worst.add(std::abs(returned[i] - expected[i]));
    return worst.value;
  }

  Spectrum a;
  Spectrum b;
  Plan plan;
  Pipeline<T> pipeline;
  Box modes;
  Box points;

 private:
  Index length(const ColumnTile<T>& tile) const { return array_.column(tile.column).stride; }

  ModeArray<T> array_;
};

template <class T>
class PipelineIn : public testing::Test {
 protected:
  static constexpr double kTolerance = 50 * std::numeric_limits<T>::epsilon();

  static double convolution_error(const Points& points, const Execution& execution,
                                  Cutoff cutoff = Cutoff::two_thirds) {
    const Grid grid(points, cutoff);
    TwoFields<T> fields(grid, execution);
    fields.multiply();
    const std::vector<Mode> ab = fields.result(0, fields.modes);
    const std::vector<Mode> aa = fields.result(1, fields.modes);
    Worst worst;
    test::for_each_in(fields.modes, [&](Index at, Triple i) {
      const Triple m = Spectrum::numbers(grid, i);
      const double kept = grid.keeps(m) ? 1 : 0;
      worst.add(std::abs(ab[at] - kept * fields.a.product_mode(fields.b, m)));
      worst.add(std::abs(aa[at] - kept * fields.a.product_mode(fields.a, m)));
    });
    return worst.value;
  }
};
using Precisions = testing::Types<double, float>;
TYPED_TEST_SUITE(PipelineIn, Precisions, );

TYPED_TEST(PipelineIn, ProductEqualsTheDirectConvolution) {
  for (const Points& points : {Points{12, 12, 12},
                               {15, 15, 15},
                               {16, 16, 16},
                               {8, 5, 6},
                               {54, 7, 11},
                               {4, 35, 4},
                               {1, 1, 1},
                               {64, 48},
                               {7, 70},
                               {130, 1},
                               {17, 19, 34},
                               {96},
                               {101},
                               {256},
                               {408},
                               {1040}}) {
    EXPECT_LT(this->convolution_error(points, {}), this->kTolerance)
        << testing::PrintToString(points);
  }
}

TYPED_TEST(PipelineIn, ProductWithinASphereEqualsTheDirectConvolution) {
  for (const Points& points : {Points{12, 12, 12},
                               {15, 15, 15},
                               {16, 16, 16},
                               {60, 20, 5},
                               {2, 9, 1},
                               {64, 48},
                               {50},
                               {768}}) {
    EXPECT_LT(this->convolution_error(points, {}, Cutoff::sphere), this->kTolerance)
        << testing::PrintToString(points);
  }
}

TYPED_TEST(PipelineIn, EveryInstructionSetAndBackendGivesTheConvolution) {
  if (test::on_gpu()) GTEST_SKIP() << "only a CPU has this choice";
  test::with_each_instruction_set([&](std::string_view set) {
    for (const Backend backend : {Backend::native, Backend::fftw}) {
      EXPECT_LT(this->convolution_error({54, 6, 4}, {.backend = backend}), this->kTolerance) << set;
    }
  });
}

TYPED_TEST(PipelineIn, EveryPointIsVisitedOnceWithTheDirectSum) {
  for (const Points& points :
       {Points{8, 5, 6}, {18, 4, 3}, {2, 34, 2}, {20, 37}, {33, 2}, {40}, {1}}) {
    const Grid grid(points, Truncation::none);
    TwoFields<TypeParam> fields(
        grid, {.layout = points[0] == 8 ? Layout::slab : Layout::pencil, .chunks = 2});
    std::map<Triple, int> visits;
    Worst worst;
    fields.pipeline.visit_points(
        2, grid.all_points()[grid.column_axis()], [&](const PointTile<TypeParam>& tile) {
          tile.for_each_point([&](Index i, Triple point) {
            ++visits[point];
            worst.add(tile.inputs[tile.stride + i] - fields.b.at(grid, point));
          });
        });
    std::map<Triple, int> once;
    test::for_each_in(fields.points, [&](Index, Triple point) { once[point] = 1; });
    EXPECT_EQ(visits, once);
    EXPECT_LT(worst.value, this->kTolerance) << testing::PrintToString(points);

    // The visit has left the fields in place, and the Nyquist modes survive the round trip.
    worst.add(fields.round_trip_error());
    EXPECT_LT(worst.value, this->kTolerance) << testing::PrintToString(points);
  }
}

TYPED_TEST(PipelineIn, AFoldedLineFillsTheLanesAndEqualsTheDirectSum) {
  if (test::on_gpu()) GTEST_SKIP() << "only a CPU folds a line";
  for (const auto& [length, cutoff] : {std::pair{Index{512}, Cutoff::none},
                                       {512, Cutoff::two_thirds},
                                       {80, Cutoff::none},
                                       {592, Cutoff::nyquist},
                                       {1536, Cutoff::half}}) {
    const Grid grid(Points{length}, cutoff);
    TwoFields<TypeParam> fields(grid, {});
    std::vector<int> visits(volume(fields.points));
    Index values = 0;
    Worst worst;
    const auto visit = [&](const PointTile<TypeParam>& tile) {
      values += tile.size();
      tile.for_each_point([&](Index i, Triple point) {
        ++visits.at(point[0]);
        worst.add(tile.inputs[tile.stride + i] - fields.b.at(grid, point));
      });
    };
    fields.pipeline.sweep_planes({.to_points = 2}, visit, Extent::folded);
    EXPECT_EQ(visits, std::vector<int>(visits.size(), 1));
    EXPECT_TRUE(length % 512 != 0 || values == std::ssize(visits)) << length;

    // The sweep has left its inputs in place, and all modes survive the round trip.
    worst.add(fields.round_trip_error());
    EXPECT_LT(worst.value, this->kTolerance) << length;
  }
}

TYPED_TEST(PipelineIn, TheRanksShareTheFoldOfALongLine) {
  if (test::on_gpu()) GTEST_SKIP() << "only a CPU folds a line";
  const Grid grid(Points{36000}, Cutoff::none);
  TwoFields<TypeParam> fields(grid, {.chunks = 2});
  std::vector<std::int64_t> visits(grid.points(0));
  Worst worst;
  const auto visit = [&](const PointTile<TypeParam>& tile) {
    tile.for_each_point([&](Index i, Triple point) {
      ++visits.at(point[0]);
      if (point[0] % 2999 == 0) worst.add(tile.inputs[tile.stride + i] - fields.b.at(grid, point));
    });
  };
  fields.pipeline.sweep_planes({.to_points = 2}, visit, Extent::folded);
  EXPECT_LT(worst.value, this->kTolerance);
  EXPECT_LE(std::reduce(visits.begin(), visits.end()), world().size() > 1 ? 36000 * 2 / 3 : 36000);
  world().sum(visits);
  EXPECT_EQ(visits, std::vector<std::int64_t>(visits.size(), 1));
}

TYPED_TEST(PipelineIn, ThinPlanesShareATileAndEqualTheDirectSum) {
  if (test::on_gpu()) GTEST_SKIP() << "only a CPU stacks planes";
  for (const auto& [points, layout] : {std::pair{Points{4, 4, 64}, Layout::slab},
                                       {{6, 3, 67}, Layout::slab},
                                       {{2, 7, 65}, Layout::pencil}}) {
    const Grid grid(points, Cutoff::two_thirds);
    TwoFields<TypeParam> fields(grid, {.layout = layout, .chunks = 3});
    std::map<Triple, int> visits;
    Index values = 0;
    Worst worst;
    const auto visit = [&](const PointTile<TypeParam>& tile) {
      values += tile.size();
      tile.for_each_point([&](Index i, Triple point) {
        ++visits[point];
        worst.add(tile.inputs[tile.stride + i] - fields.b.at(grid, point));
      });
    };
    fields.pipeline.sweep_planes({.to_points = 2}, visit, Extent::folded);
    std::map<Triple, int> once;
    test::for_each_in(fields.points, [&](Index, Triple point) { once[point] = 1; });
    EXPECT_EQ(visits, once);
    EXPECT_TRUE(points[1] != 4 || values == volume(fields.points));

    worst.add(fields.round_trip_error());
    EXPECT_LT(worst.value, this->kTolerance) << testing::PrintToString(points);
  }
}

TYPED_TEST(PipelineIn, LongColumnsWithFewLanesArePackedAndGiveTheConvolution) {
  if (test::on_gpu()) GTEST_SKIP() << "only a CPU packs columns";
  for (const auto& [points, cutoff, layout] :
       {std::tuple{Points{8, 5600}, Cutoff::two_thirds, Layout::slab},
        {{50, 5600}, Cutoff::two_thirds, Layout::slab},
        {{4, 4, 5600}, Cutoff::two_thirds, Layout::pencil},
        {{8, 4, 5600}, Cutoff::sphere, Layout::slab}}) {
    const Grid grid(points, cutoff);
    TwoFields<TypeParam> fields(grid, {.threads = 2, .layout = layout});
    EXPECT_GT(packed_column_packs(fields.plan), 0);
    Worst worst;
    worst.add(fields.round_trip_error());
    const std::vector<Mode> ab = fields.result(0, fields.modes);
    const std::vector<Mode> aa = fields.result(1, fields.modes);
    const Index sampled = std::ssize(ab) / 4 | 1;
    test::for_each_in(fields.modes, [&](Index at, Triple i) {
      const Triple m = Spectrum::numbers(grid, i);
      if (at % sampled != 0 || !grid.keeps(m)) return;
      worst.add(std::abs(ab[at] - fields.a.product_mode(fields.b, m)));
      worst.add(std::abs(aa[at] - fields.a.product_mode(fields.a, m)));
    });
    EXPECT_LT(worst.value, this->kTolerance) << testing::PrintToString(points);
  }
}

/// Lists every pair of process grid and exchange, with the other settings varied among them.
std::vector<Execution> many_executions() {
  std::vector<Execution> executions;
  const int ranks = world().size();
  for (int columns = 1; columns <= ranks; ++columns) {
    if (ranks % columns != 0) continue;
    for (const Exchange exchange : {Exchange::shared_memory, Exchange::point_to_point,
                                    Exchange::alltoall, Exchange::two_level}) {
      if (test::on_gpu() && exchange != Exchange::point_to_point) continue;
      const int variant = static_cast<int>(executions.size()) + columns + (test::on_gpu() ? 2 : 0);
      executions.push_back({.threads = 1 + variant % 3,
                            .process_grid = {ranks / columns, columns},
                            .chunks = variant % 7,
                            .exchange = exchange,
                            .ranks_per_node = 2 + variant % 2});
    }
  }
  return executions;
}

TYPED_TEST(PipelineIn, ThePlanAndSplitMessagesChangeNoBit) {
  if (test::plans_change_bits()) GTEST_SKIP() << "only rounding is promised";
  for (const auto& [points, cutoff] : {std::pair{Points{8, 5, 6}, Cutoff::two_thirds},
                                       {{60, 36, 20}, Cutoff::two_thirds},
                                       {{160, 210}, Cutoff::two_thirds},
                                       {{1600}, Cutoff::two_thirds},
                                       {{32768}, Cutoff::two_thirds},
                                       {{30, 5, 70}, Cutoff::sphere},
                                       {{108, 40, 10}, Cutoff::wide_sphere}}) {
    const Grid grid(points, cutoff);
    TwoFields<TypeParam> serial(grid, {}, test::alone());
    serial.multiply();
    for (const Execution& execution : many_executions()) {
      TwoFields<TypeParam> parallel(grid, execution, world(), 5000);
      parallel.multiply();
      for (int f = 0; f < 3; ++f) {
        EXPECT_TRUE(parallel.result(f, parallel.modes) == serial.result(f, parallel.modes))
            << testing::PrintToString(points) << " on "
            << testing::PrintToString(execution.process_grid) << " by exchange "
            << static_cast<int>(execution.exchange);
      }
    }
  }
}

TEST(Pipeline, SplitsACollectiveWhoseLongestChunkIsNotTheFirstRanks) {
  if (test::on_gpu()) GTEST_SKIP() << "only a CPU has this choice";
  const Grid grid(Points{40, 20, 4 * world().size() + 1}, Truncation::two_thirds);
  TwoFields<double> serial(grid, {}, test::alone());
  TwoFields<double> parallel(
      grid, {.threads = 2, .layout = Layout::slab, .chunks = 2, .exchange = Exchange::alltoall},
      world(), 1024);
  serial.multiply();
  parallel.multiply();
  EXPECT_TRUE(parallel.result(0, parallel.modes) == serial.result(0, parallel.modes));
}

TEST(Pipeline, SendsExactlyWhatThePlanCounts) {
  for (Execution execution : many_executions()) {
    if (execution.exchange == Exchange::alltoall) continue;
    if (execution.threads == 2) execution.transport = Transport::fixed16;
    for (const Grid& grid :
         {Grid(Points{60, 50, 21}, Cutoff::two_thirds), Grid(Points{60, 50, 21}, Cutoff::sphere),
          Grid(Points{32768}, Cutoff::two_thirds)}) {
      sent = {};
      TwoFields<double> fields(grid, execution, world(), 20000);
      fields.multiply();
      const RankLoad planned = fields.plan.loads({2, 3})[world().rank()];
      EXPECT_EQ(sent.messages, planned.messages);
      EXPECT_EQ(sent.bytes, planned.bytes_sent);
      EXPECT_LE(sent.longest, 20000);
    }
  }
}

TEST(Pipeline, ASphereStoresAndMovesOnlyItsShareOfTheBox) {
  const auto plan = [](Cutoff cutoff) {
    return Plan(Grid(Points{1536, 1536, 1536}, cutoff), kLanes<double>, {3, 5}, {},
                Cluster::hypothetical(2, 1));
  };
  const Plan sphere = plan(Cutoff::sphere);
  const Plan box = plan(Cutoff::two_thirds);
  EXPECT_NEAR(static_cast<double>(sphere.decomposition().packs(0)) /
                  static_cast<double>(box.decomposition().packs(0)),
              std::numbers::pi / 6, 0.01);
  const RankLoad lean = sphere.loads({3, 5})[0];
  const RankLoad full = box.loads({3, 5})[0];
  EXPECT_NEAR(lean.bytes_sent / full.bytes_sent, std::numbers::pi / 4, 0.01);
  EXPECT_NEAR(lean.memory / full.memory, std::numbers::pi / 4, 0.02);
}

TEST(Pipeline, TwoLevelWorksWithoutSharedMemory) {
  if (test::on_gpu()) GTEST_SKIP() << "only a CPU has this choice";
  Cluster cluster = Cluster::of(world(), 2);
  cluster.shared_bytes_per_rank = 0;
  const Grid grid(Points{20, 20, 20}, Truncation::two_thirds);
  Pipeline<double> pipeline(
      world(), Plan(grid, kLanes<double>, {1, 1}, {.exchange = Exchange::two_level}, cluster));
  pipeline.sweep_planes({.to_modes = 1}, [](const PointTile<double>& tile) {
    std::fill_n(tile.outputs, tile.size(),
                std::cos(2 * std::numbers::pi * static_cast<double>(tile.z) / 20));
  });
  pipeline.sweep_columns({1, 1}, [](const ColumnTile<double>& tile) {
    std::copy_n(tile.arriving.data, 13, tile.leaving.data);
  });
  Worst worst;
  pipeline.visit_points(1, {0, 20}, [&](const PointTile<double>& tile) {
    worst.add(tile.inputs[0] - std::cos(2 * std::numbers::pi * static_cast<double>(tile.z) / 20));
  });
  EXPECT_LT(worst.value, 1e-14);
}

TEST(Pipeline, AFailureOnOneRankReachesAllWithoutAHang) {
  TwoFields<double> fields(Grid(Points{16, 16, 16}, Truncation::two_thirds),
                           {.threads = 2, .chunks = 4});
  try {
    world().together([&] {
      fields.pipeline.sweep_planes({2, 3}, [](const PointTile<double>& tile) {
        if (tile.z == 15) throw std::runtime_error("the last plane");
      });
    });
    ADD_FAILURE() << "nothing was thrown";
  } catch (const CollectiveError& error) {
    EXPECT_STREQ(error.what(), "the last plane");
  }
}

TEST(Pipeline, RefusesSweepsOutOfOrder) {
  TwoFields<double> fields(Grid(Points{8, 8}, Truncation::none), {});
  EXPECT_THROW(fields.pipeline.sweep_columns({.to_modes = 1}, [](const auto&) {}),
               std::logic_error);
  EXPECT_THROW(fields.pipeline.sweep_planes({2, 4}, [](const auto&) {}), std::logic_error);
}

}  // namespace
}  // namespace whorl::fft
