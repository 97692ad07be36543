#include "fftcore/src/execution/reproducible_reduction.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace whorl::fft::exec {
namespace {

/// Brings every digit into [0, 2^32), except the last, which keeps the sign.
void carry(std::span<std::int64_t> digits) {
  for (std::size_t i = 0; i + 1 < digits.size(); ++i) {
    digits[i + 1] += digits[i] >> 32;
    digits[i] = static_cast<std::uint32_t>(digits[i]);
  }
}

/// A short range that has all nonzero digits, and two more for their carries.
std::span<std::int64_t> used_digits(std::span<std::int64_t> digits) {
  constexpr std::size_t kAtOnce = 4;
  const auto are_zero = [&](std::size_t i) {
    return (digits[i] | digits[i + 1] | digits[i + 2] | digits[i + 3]) == 0;
  };
  std::size_t end = digits.size();
  while (end >= kAtOnce && are_zero(end - kAtOnce)) end -= kAtOnce;
  std::size_t begin = 0;
  while (begin + kAtOnce < end && are_zero(begin)) begin += kAtOnce;
  return digits.subspan(begin, std::min(end + 2, digits.size()) - begin);
}

double to_double(std::span<std::int64_t> all) {
  constexpr int kExponentOfFirstDigit = -1075;
  const std::span<std::int64_t> digits = used_digits(all);
  carry(digits);
  if (digits.back() < 0) {
    for (std::int64_t& digit : digits) digit = -digit;
    return -to_double(all);
  }
  double value = 0;
  auto place = static_cast<int>(digits.data() - all.data());
  for (const std::int64_t digit : digits) {
    if (digit != 0)
      value += std::ldexp(static_cast<double>(digit), 32 * place + kExponentOfFirstDigit);
    ++place;
  }
  return value;
}

/// Adds up one slot of all replicas, or takes its maximum, and resets it to zero.
struct CombineReplicas {
  ExactAccumulator accumulator;
  bool by_maximum;
  std::uint64_t* combined;

  WHORL_KERNEL void operator()(Index slot) const {
    std::uint64_t total = 0;
    for (Index replica = 0; replica <= accumulator.replica_mask; ++replica) {
      std::uint64_t& part = accumulator.replica(replica)[slot];
      total = by_maximum ? (part > total ? part : total) : total + part;
      part = 0;
    }
    combined[slot] = total;
  }
};

}  // namespace

ReproducibleReduction::ReproducibleReduction(ExecutionSpace space, Index slots)
    : space_(space), combined_(space, slots) {
  constexpr Index kMaxDeviceSlots = 1 << 16;
  // The padding keeps threads off each other's cache lines.
  const Index size = slots + 16;
  const Index wanted = space.stream() != nullptr ? std::clamp<Index>(kMaxDeviceSlots / size, 1, 32)
                                                 : space.host_threads();
  const auto replicas = static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(wanted)));
  replicas_ = {space, replicas * size};
  accumulator_ = {replicas_.data(), replicas - 1, size};
}

std::vector<std::uint64_t> ReproducibleReduction::combine_replicas(bool by_maximum) {
  if (space_.stream() == nullptr && accumulator_.replica_mask == 0) {
    std::vector<std::uint64_t> only(replicas_.data(), replicas_.data() + combined_.size());
    std::fill_n(replicas_.data(), combined_.size(), 0);
    return only;
  }
  space_.for_each(combined_.size(), CombineReplicas{accumulator_, by_maximum, combined_.data()});
  return combined_.fetch();
}

std::vector<std::int64_t> ReproducibleReduction::take_counts(const Communicator& communicator) {
  const std::vector<std::uint64_t> local = combine_replicas(false);
  std::vector<std::int64_t> counts(local.begin(), local.end());
  communicator.sum(counts);
  return counts;
}

std::vector<double> ReproducibleReduction::take_peaks(const Communicator& communicator) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63U;
  std::vector<double> peaks;
  for (const std::uint64_t key : combine_replicas(true))
    peaks.push_back(key == 0 ? -HUGE_VAL
                             : std::bit_cast<double>(key >= kSign ? key - kSign : ~key));
  communicator.max(peaks);
  return peaks;
}

std::vector<double> ReproducibleReduction::take_sums(const Communicator& communicator) {
  std::vector<std::uint64_t> local = combine_replicas(false);
  const std::span all(reinterpret_cast<std::int64_t*>(local.data()), local.size());
  const auto digits = [&](Index first) { return all.subspan(first, ExactAccumulator::kDigits); };
  if (communicator.size() > 1) {
    for (Index first = 0; first < std::ssize(all); first += ExactAccumulator::kSumSlots)
      carry(used_digits(digits(first)));
    communicator.sum(all);
  }
  std::vector<double> sums;
  sums.reserve(all.size() / ExactAccumulator::kSumSlots);
  for (Index first = 0; first < std::ssize(all); first += ExactAccumulator::kSumSlots) {
    sums.push_back(all[first + ExactAccumulator::kDigits] > 0
                       ? std::numeric_limits<double>::quiet_NaN()
                       : to_double(digits(first)));
  }
  return sums;
}

}  // namespace whorl::fft::exec
