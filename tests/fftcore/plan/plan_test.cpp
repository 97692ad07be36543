#include "fftcore/src/plan/plan.hpp"

#include <gmock/gmock.h>
#include <numeric>

#include "fftcore/src/plan/message_schedule.hpp"

namespace whorl::fft {
namespace {

Plan cube(Index n, int ranks, const Execution& execution = {}, int ranks_per_node = 1) {
  return {Grid(std::vector{n, n, n}, Truncation::two_thirds),
          8,
          {3, 5},
          execution,
          Cluster::hypothetical(ranks, ranks_per_node)};
}

double total(const Plan& plan, double RankLoad::*figure) {
  double sum = 0;
  for (const RankLoad& load : plan.loads({3, 5})) sum += load.*figure;
  return sum;
}

double imbalance(const Plan& plan) {
  double sum = 0;
  for (int rank = 0; rank < plan.cluster().ranks(); ++rank) sum += plan.decomposition().work(rank);
  return plan.decomposition().most_work() * plan.cluster().ranks() / sum;
}

TEST(Plan, PicksSlabsWhileTheyBalanceAndThenPencils) {
  for (const int ranks : {1, 2, 7, 64, 256}) EXPECT_FALSE(cube(1024, ranks).pencils()) << ranks;
  for (const int ranks : {2048, 4096}) {
    EXPECT_TRUE(cube(1024, ranks).pencils()) << ranks;
    EXPECT_LT(imbalance(cube(1024, ranks)), 1.2) << ranks;
    EXPECT_GT(imbalance(cube(1024, ranks, {.layout = Layout::slab})), 2) << ranks;
  }
}

TEST(Plan, BalancesTheRetainedModes) {
  const Plan plan = cube(384, 20, {.process_grid = {5, 4}});
  for (int rank = 0; rank < 20; ++rank) {
    EXPECT_EQ(volume(plan.decomposition().mode_box(rank)), 128 * 255 * 255 / 20);
  }
}

TEST(Plan, BalancesTheColumnsThatMeetASphere) {
  const Decomposition parts(Grid(std::vector<Index>{1024, 1024, 1024}, Cutoff::sphere), 8, {32, 1});
  std::vector<Index> columns;
  for (int rank = 0; rank < 32; ++rank) {
    Index active = 0;
    for (Index column = 0; column < parts.columns(rank); ++column)
      active += parts.column_length(parts.column_box(rank, column)) > 0 ? 1 : 0;
    columns.push_back(active);
  }
  // Equal ranges of ky would give the first rank 4 / pi times the mean.
  EXPECT_LT(std::ranges::max(columns) * 32, 1.03 * std::reduce(columns.begin(), columns.end()));
}

TEST(Plan, FallsBackWithANoteWhenSharedMemoryIsTooSmall) {
  const Grid grid(std::vector<Index>{128, 128, 128}, Truncation::two_thirds);
  Cluster cluster = Cluster::hypothetical(4, 4);
  cluster.shared_bytes_per_rank = 64 << 20;
  const Plan roomy(grid, 8, {3, 5}, {}, cluster);
  EXPECT_EQ(roomy.execution().exchange, Exchange::shared_memory);
  EXPECT_EQ(roomy.note(), "");
  EXPECT_EQ(total(roomy, &RankLoad::bytes_sent), 0);

  cluster.shared_bytes_per_rank = 4 << 20;
  const Plan cramped(grid, 8, {3, 5}, {.exchange = Exchange::shared_memory}, cluster);
  EXPECT_EQ(cramped.execution().exchange, Exchange::point_to_point);
  EXPECT_THAT(cramped.note(), testing::HasSubstr("/dev/shm has room for 4 MiB"));
}

TEST(Plan, ALossyTransportKeepsSharedMemoryOnlyIfSomethingIsStillSent) {
  EXPECT_FALSE(cube(64, 4, {.transport = Transport::half}, 4).shares_memory());
  EXPECT_TRUE(cube(64, 4, {.transport = Transport::half}, 2).shares_memory());
  EXPECT_THAT(
      cube(64, 4, {.exchange = Exchange::shared_memory, .transport = Transport::half}, 4).note(),
      testing::HasSubstr("nothing to send"));
}

TEST(Plan, TwoLevelMessagesGrowWithNodesAndNotWithRanks) {
  for (const int ranks_per_node : {2, 8, 16}) {
    const Plan merged = cube(256, 4 * ranks_per_node,
                             {.layout = Layout::slab, .chunks = 1, .exchange = Exchange::two_level},
                             ranks_per_node);
    const Plan direct =
        cube(256, 4 * ranks_per_node, {.layout = Layout::slab, .chunks = 1}, ranks_per_node);
    EXPECT_EQ(total(merged, &RankLoad::messages_off_node), 2 * 4 * 3);
    EXPECT_EQ(total(direct, &RankLoad::messages_off_node),
              2 * 4 * 3 * ranks_per_node * ranks_per_node);
    EXPECT_EQ(total(merged, &RankLoad::bytes_off_node), total(direct, &RankLoad::bytes_off_node));
  }
}

TEST(Plan, Counts32768CubedWithoutOverflow) {
  for (const int ranks : {2, 65536}) {
    const Plan plan = cube(32768, ranks);
    const auto [rows, columns] = plan.execution().process_grid;
    // Eight fields of 1366 blocks cross each transpose, less what stays on its rank.
    const double lines = 8.0 * 1366 * 32768 * kPackBytes;
    const double expected = lines * (21845 * (1 - 1.0 / rows) + 32768 * (1 - 1.0 / columns));
    EXPECT_NEAR(total(plan, &RankLoad::bytes_sent) / expected, 1, 0.01);
    EXPECT_LE(total(plan, &RankLoad::bytes_sent) / total(plan, &RankLoad::messages),
              Plan::kMessageLimit);
  }
}

TEST(MessageSchedule, EverySpanLiesInsideItsBuffer) {
  for (const Exchange exchange : {Exchange::point_to_point, Exchange::two_level}) {
    const Plan plan =
        cube(50, 22, {.threads = 2, .process_grid = {11, 2}, .chunks = 3, .exchange = exchange}, 5);
    for (int rank = 0; rank < 22; ++rank) {
      const TransposeGroup group = TransposeGroup::of(plan, TransposeKind::between_sweeps, rank);
      const TransposeLayout layout(TransposeSpec::of(plan, TransposeKind::between_sweeps, rank),
                                   std::make_shared<const NodeMap>(group.nodes(plan.cluster())),
                                   group.me);
      for (const Side side : {Side::columns, Side::planes}) {
        const std::array<Index, 3> sizes{layout.send_buffer_packs() * kPackBytes,
                                         layout.receive_buffer_packs(opposite(side)) * kPackBytes,
                                         forwarding_bytes(layout, exchange)};
        std::vector<Message> messages;
        for (int chunk = 0; chunk < 3; ++chunk) {
          for (const MessageRound& round :
               make_schedule(layout, exchange, {side, layout.capacity(side), kPackBytes}, chunk)
                   .rounds) {
            messages.insert(messages.end(), round.sends.begin(), round.sends.end());
            messages.insert(messages.end(), round.receives.begin(), round.receives.end());
          }
        }
        EXPECT_FALSE(messages.empty());
        for (const Message& message : messages) {
          for (const BufferSpan& span : message.spans) {
            EXPECT_TRUE(span.offset >= 0 &&
                        span.offset + span.bytes <= sizes[static_cast<int>(span.buffer)]);
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace whorl::fft
