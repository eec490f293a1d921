#include "vault/yaml/align.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <unordered_map>

namespace datanotes::yaml {

std::vector<std::pair<size_t, size_t>> Align(std::span<const std::string> before,
                                             std::span<const std::string> after) {
  std::unordered_map<std::string_view, std::vector<size_t>> unpaired;
  for (size_t i = before.size(); i-- > 0;) unpaired[before[i]].push_back(i);

  // The longest rising run of the pairs, by patience sorting.
  constexpr size_t kNone = SIZE_MAX;
  std::vector<size_t> partner(after.size(), kNone);
  std::vector<size_t> previous(after.size(), kNone);
  std::vector<size_t> run_ends;
  for (size_t i = 0; i < after.size(); ++i) {
    const auto found = unpaired.find(after[i]);
    if (found == unpaired.end() || found->second.empty()) continue;
    partner[i] = found->second.back();
    found->second.pop_back();
    const auto run = std::partition_point(run_ends.begin(), run_ends.end(),
                                          [&](size_t end) { return partner[end] < partner[i]; });
    if (run != run_ends.begin()) previous[i] = run[-1];
    if (run == run_ends.end()) {
      run_ends.push_back(i);
    } else {
      *run = i;
    }
  }

  std::vector<std::pair<size_t, size_t>> pairs;
  for (size_t i = run_ends.empty() ? kNone : run_ends.back(); i != kNone; i = previous[i]) {
    pairs.emplace_back(partner[i], i);
  }
  std::reverse(pairs.begin(), pairs.end());
  return pairs;
}

}  // namespace datanotes::yaml
