#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace datanotes {

// A map from 32-bit keys whose copies share structure, so that a copy is free and a Set costs a
// logarithm. It makes snapshots and savepoints cheap. Copies may be used by different threads.
template <typename T>
class SharedMap {
 public:
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  const T* Find(uint32_t key) const {
    const Node* node = root_.get();
    for (uint32_t rest = key; node != nullptr; rest >>= kBits) {
      if (node->leaf) return node->leaf->first == key ? &node->leaf->second : nullptr;
      if ((node->mask & Bit(rest)) == 0) break;
      node = node->children[node->Place(rest)].get();
    }
    return nullptr;
  }

  void Set(uint32_t key, T value) {
    if (Find(key) == nullptr) ++size_;
    auto leaf = std::make_shared<Node>();
    leaf->leaf.emplace(key, std::move(value));
    root_ = Insert(root_, std::move(leaf), 0);
  }

  // Calls `visit(key, value)` for each entry, in no useful order.
  template <typename Visitor>
  void ForEach(const Visitor& visit) const {
    if (root_) Walk(*root_, visit);
  }

  std::vector<uint32_t> Keys() const {
    std::vector<uint32_t> keys;
    keys.reserve(size_);
    ForEach([&](uint32_t key, const T& /*value*/) { keys.push_back(key); });
    return keys;
  }

 private:
  static constexpr uint32_t kBits = 4;

  struct Node;
  using Pointer = std::shared_ptr<const Node>;
  struct Node {
    std::optional<std::pair<uint32_t, T>> leaf;
    uint32_t mask = 0;  // Which of a branch's children exist.
    std::vector<Pointer> children;

    size_t Place(uint32_t rest) const {
      return static_cast<size_t>(std::popcount(mask & (Bit(rest) - 1)));
    }
  };

  static uint32_t Bit(uint32_t rest) { return 1U << (rest & ((1U << kBits) - 1)); }

  static Pointer Insert(const Pointer& node, Pointer leaf, uint32_t shift) {
    if (!node || (node->leaf && node->leaf->first == leaf->leaf->first)) return leaf;
    auto branch = std::make_shared<Node>();
    if (node->leaf) {
      branch->mask = Bit(node->leaf->first >> shift);
      branch->children = {node};
    } else {
      branch->mask = node->mask;
      branch->children = node->children;
    }
    const uint32_t rest = leaf->leaf->first >> shift;
    const auto place = branch->children.begin() + static_cast<ptrdiff_t>(branch->Place(rest));
    if ((branch->mask & Bit(rest)) != 0) {
      *place = Insert(*place, std::move(leaf), shift + kBits);
    } else {
      branch->children.insert(place, std::move(leaf));
      branch->mask |= Bit(rest);
    }
    return branch;
  }

  template <typename Visitor>
  static void Walk(const Node& node, const Visitor& visit) {
    if (node.leaf) visit(node.leaf->first, node.leaf->second);
    for (const Pointer& child : node.children) Walk(*child, visit);
  }

  Pointer root_;
  size_t size_ = 0;
};

}  // namespace datanotes
