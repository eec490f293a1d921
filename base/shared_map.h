#pragma once

#include <bit>
#include <cstdint>
#include <memory>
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
    for (const Node* node = root_.get(); node != nullptr;) {
      const uint32_t bit = node->BitOf(key);
      if ((node->entry_bits & bit) != 0) {
        const Entry& entry = node->entries[Place(node->entry_bits, bit)];
        return entry.first == key ? &entry.second : nullptr;
      }
      if ((node->child_bits & bit) == 0) break;
      node = node->children[Place(node->child_bits, bit)].get();
    }
    return nullptr;
  }

  // The value under `key`, made if there was none. Valid until this map is changed or copied.
  T& operator[](uint32_t key) {
    if (!root_) root_ = std::make_shared<Node>();
    for (Node* node = &Unshared(root_);;) {
      const uint32_t bit = node->BitOf(key);
      const auto entry = node->entries.begin() + Place(node->entry_bits, bit);
      const auto place = Place(node->child_bits, bit);
      if ((node->entry_bits & bit) != 0) {
        if (entry->first == key) return entry->second;
        auto child = std::make_shared<Node>();
        child->shift = node->shift + kBits;
        child->entry_bits = child->BitOf(entry->first);
        child->entries.push_back(std::move(*entry));
        node->children.insert(node->children.begin() + place, std::move(child));
        node->child_bits |= bit;
        node->entries.erase(entry);
        node->entry_bits ^= bit;
      } else if ((node->child_bits & bit) == 0) {
        T& value = node->entries.insert(entry, {key, T()})->second;
        node->entry_bits |= bit;
        ++size_;
        return value;
      }
      node = &Unshared(node->children[place]);
    }
  }

  void Set(uint32_t key, T value) { (*this)[key] = std::move(value); }

  // Calls `visit(key, value)` for each entry, in no useful order.
  template <typename Visitor>
  void ForEach(const Visitor& visit) const {
    if (root_) Walk(*root_, visit);
  }

  // Calls `visit(key)` for each key whose value is not the same in `other`, and perhaps for a few
  // more, or twice. What the two share costs nothing.
  template <typename Visitor>
  void ForEachDifference(const SharedMap& other, const Visitor& visit) const {
    WalkDifferences(root_.get(), other.root_.get(), visit);
  }

  std::vector<uint32_t> Keys() const {
    std::vector<uint32_t> keys;
    keys.reserve(size_);
    ForEach([&](uint32_t key, const T& /*value*/) { keys.push_back(key); });
    return keys;
  }

 private:
  static constexpr uint32_t kBits = 4;

  using Entry = std::pair<uint32_t, T>;
  // Each value of the key's next bits has an entry, a child, or neither.
  struct Node {
    uint32_t shift = 0;
    uint32_t entry_bits = 0;
    uint32_t child_bits = 0;
    std::vector<Entry> entries;
    std::vector<std::shared_ptr<Node>> children;

    uint32_t BitOf(uint32_t key) const { return 1U << (key >> shift & ((1U << kBits) - 1)); }
    const Entry* EntryAt(uint32_t bit) const {
      return (entry_bits & bit) != 0 ? &entries[Place(entry_bits, bit)] : nullptr;
    }
    const Node* ChildAt(uint32_t bit) const {
      return (child_bits & bit) != 0 ? children[Place(child_bits, bit)].get() : nullptr;
    }
  };

  static int Place(uint32_t bits, uint32_t bit) { return std::popcount(bits & (bit - 1)); }

  // A node that no other map has is changed in place, so a run of changes copies little.
  static Node& Unshared(std::shared_ptr<Node>& node) {
    // Dropping the copy, unlike counting, comes after what earlier owners read in other threads.
    const bool shared = std::shared_ptr<Node>(node).use_count() > 2;
    if (shared) node = std::make_shared<Node>(*node);
    return *node;
  }

  template <typename Visitor>
  static void Walk(const Node& node, const Visitor& visit) {
    for (const auto& [key, value] : node.entries) visit(key, value);
    for (const auto& child : node.children) Walk(*child, visit);
  }

  template <typename Visitor>
  static void WalkDifferences(const Node* a, const Node* b, const Visitor& visit) {
    if (a == b) return;
    if (a == nullptr || b == nullptr) {
      return Walk(a != nullptr ? *a : *b, [&](uint32_t key, const T& /*value*/) { visit(key); });
    }
    for (uint32_t bit = 1; bit < 1U << (1U << kBits); bit <<= 1U) {
      WalkDifferences(a->ChildAt(bit), b->ChildAt(bit), visit);
      const Entry* ours = a->EntryAt(bit);
      const Entry* theirs = b->EntryAt(bit);
      if (ours != nullptr && theirs != nullptr && *ours == *theirs) continue;
      if (ours != nullptr) visit(ours->first);
      if (theirs != nullptr) visit(theirs->first);
    }
  }

  std::shared_ptr<Node> root_;
  size_t size_ = 0;
};

}  // namespace datanotes
