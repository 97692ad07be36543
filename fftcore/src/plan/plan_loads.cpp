// Predicts the memory and the messages of each rank.
#include <map>

#include "fftcore/src/plan/device_sizes.hpp"
#include "fftcore/src/plan/message_schedule.hpp"
#include "fftcore/src/plan/plan.hpp"
#include "fftcore/src/plan/scratch_sizes.hpp"

namespace whorl::fft {
namespace {

void add(RankLoad& sum, const RankLoad& part, double times = 1) {
  for (const auto figure :
       {&RankLoad::memory, &RankLoad::shared_memory, &RankLoad::messages, &RankLoad::bytes_sent,
        &RankLoad::messages_off_node, &RankLoad::bytes_off_node}) {
    sum.*figure += times * part.*figure;
  }
}

/// Adds up the buffers and messages of the CPU's transposes.
class TransposeCosts {
 public:
  TransposeCosts(const Plan& plan, FieldCounts field_counts, int repeats)
      : plan_(plan), field_counts_(field_counts), repeats_(repeats) {}

  /// Adds the costs of one kind of transpose to the load of every rank.
  void add_transposes(TransposeKind kind, std::vector<RankLoad>& loads) {
    for (int first = 0; first < std::ssize(loads); ++first) {
      const TransposeGroup group = TransposeGroup::of(plan_, kind, first);
      if (group.me != 0) continue;
      const auto [entry, is_new] = known_.try_emplace(group.nodes(plan_.cluster()));
      Known& known = entry->second;
      if (is_new) known.node_map = std::make_shared<const NodeMap>(entry->first);
      const TransposeSpec spec = TransposeSpec::of(plan_, kind, first);
      for (int member = 0; member < group.size; ++member) {
        const auto [load, unseen] =
            known.loads.try_emplace(signature(kind, spec, *known.node_map, member));
        if (unseen) load->second = cost(kind, {spec, known.node_map, member}, first);
        add(loads[group.rank(member)], load->second);
      }
    }
  }

 private:
  struct Known {
    std::shared_ptr<const NodeMap> node_map;
    std::map<std::vector<Index>, RankLoad> loads;
  };

  // Costing one rank takes time in proportion to its peers, but few ranks differ, so costs are
  // cached. This key holds all that they depend on, apart from how the group is spread over nodes.
  std::vector<Index> signature(TransposeKind kind, const TransposeSpec& spec,
                               const NodeMap& node_map, int member) const {
    std::vector<Index> key{static_cast<Index>(kind), spec.batch, spec.total_batch};
    if (spec.mask) key.insert(key.end(), {member, spec.mask->inactive(spec.partitions[0].whole)});
    const auto add_sizes = [&](int rank) {
      for (const Partition& partition : spec.partitions) key.push_back(partition[rank].size());
    };
    add_sizes(member);
    const int node = node_map.node[member];
    for (const int neighbour : node_map.members[node]) add_sizes(neighbour);
    if (plan_.execution().exchange == Exchange::two_level) {
      key.push_back(std::ranges::find(node_map.members[node], member) -
                    node_map.members[node].begin());
      key.push_back(node_map.aggregator(node, node) == member ? 1 : 0);
    }
    return key;
  }

  RankLoad cost(TransposeKind kind, TransposeLayout layout, int rank) const {
    const Exchange exchange = plan_.execution().exchange;
    const Index slots = kind == TransposeKind::within_planes ? pencil_slots(plan_) : 1;
    const Index in_place = layout.in_place_packs() * kPackBytes;
    const Index buffers =
        (layout.receive_buffer_packs(Side::columns) + layout.receive_buffer_packs(Side::planes)) *
            kPackBytes +
        layout.send_buffers() *
            (layout.send_buffer_packs() * kPackBytes + forwarding_bytes(layout, exchange));
    RankLoad load{
        .memory = static_cast<double>(slots * (in_place + buffers)),
        .shared_memory = layout.on_node_ranks() > 1 ? static_cast<double>(slots * in_place) : 0};
    if (kind != TransposeKind::within_planes) {
      // A distributed line needs its first transpose only for input and output.
      if (kind != TransposeKind::between_sweeps || !plan_.decomposition().distributes_line())
        count_messages(layout, load);
      return load;
    }
    // The pencils' second transpose runs once for each chunk of the first.
    const TransposeSpec outer = TransposeSpec::of(plan_, TransposeKind::between_sweeps, rank);
    std::map<Index, double> chunks_by_size;
    for (int chunk = 0; chunk < outer.chunks; ++chunk) {
      ++chunks_by_size[outer
                           .chunk(Side::planes,
                                  TransposeGroup::of(plan_, TransposeKind::between_sweeps, rank).me,
                                  chunk)
                           .size()];
    }
    for (const auto& [planes, count] : chunks_by_size) {
      RankLoad one;
      layout.set_batch(planes);
      count_messages(layout, one);
      add(load, one, count);
    }
    return load;
  }

  void count_messages(const TransposeLayout& layout, RankLoad& load) const {
    const Transport transport =
        field_counts_.exact ? Transport::native : plan_.execution().transport;
    const Index pack_bytes = encoded_bytes(transport, plan_.decomposition().lanes());
    const std::vector<int>& node = layout.node_map().node;
    for (const Side sender : {Side::columns, Side::planes}) {
      const Payload payload{
          sender, sender == Side::columns ? field_counts_.to_points : field_counts_.to_modes,
          pack_bytes};
      int longest = 0;
      for (int rank = 1; rank < layout.ranks(); ++rank)
        longest = layout.owned(sender, rank).size() > layout.owned(sender, longest).size()
                      ? rank
                      : longest;
      // Once the chunk of the rank with the most indices is empty, all are.
      for (int chunk = 0; payload.fields > 0 && chunk < layout.chunks() &&
                          !layout.chunk(sender, longest, chunk).empty();
           ++chunk) {
        for (const MessageRound& round :
             make_schedule(layout, plan_.execution().exchange, payload, chunk).rounds) {
          for (const Message& message : round.sends) {
            if (message.peer == layout.rank()) continue;
            const auto bytes = static_cast<double>(message.bytes());
            const auto messages =
                static_cast<double>(divide_up(message.bytes(), plan_.message_limit()));
            const double off_node = node[message.peer] == node[layout.rank()] ? 0 : 1;
            add(load, {0, 0, messages, bytes, off_node * messages, off_node * bytes}, repeats_);
          }
        }
      }
    }
  }

  const Plan& plan_;
  FieldCounts field_counts_;
  int repeats_;
  std::map<std::vector<int>, Known> known_;
};

}  // namespace

std::vector<RankLoad> Plan::loads(FieldCounts field_counts, int repeats) const {
  if (on_gpu()) {
    std::vector<RankLoad> loads;
    for (int rank = 0; rank < cluster_.ranks(); ++rank)
      loads.push_back(gpu::device_load(*this, rank, field_counts, repeats));
    return loads;
  }
  std::vector<RankLoad> loads;
  for (int rank = 0; rank < cluster_.ranks(); ++rank)
    loads.push_back({.memory = static_cast<double>(scratch_packs(*this, rank)) * kPackBytes});
  TransposeCosts costs(*this, field_counts, repeats);
  costs.add_transposes(TransposeKind::between_sweeps, loads);
  if (pencils()) costs.add_transposes(TransposeKind::within_planes, loads);
  if (decomposition_.distributes_line()) {
    costs.add_transposes(TransposeKind::to_fold_columns, loads);
    costs.add_transposes(TransposeKind::to_fold_rows, loads);
  }
  return loads;
}

}  // namespace whorl::fft
