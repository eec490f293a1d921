#include "tests/unit/disk/recording.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "base/path.h"

namespace datanotes {

Recording::Recording(const Tree& start) {
  for (const auto& [path, bytes] : start) {
    const bool is_folder = path.ends_with('/');
    names_[NameOf(is_folder ? path.substr(0, path.size() - 1) : path)] = ++last_node_;
    if (!is_folder) start_.bytes[last_node_] = bytes;
  }
  start_.names = names_;
}

void Recording::Create(const std::string& path, bool is_folder) {
  Add({.description = "create " + path, .names = {{NameOf(path), ++last_node_}}});
  if (!is_folder) start_.bytes[last_node_];
}

void Recording::Write(const std::string& path, size_t offset, std::string bytes) {
  Add({.description = "write " + path,
       .node = Find(path),
       .offset = offset,
       .bytes = std::move(bytes)});
}

void Recording::Truncate(const std::string& path, size_t size) {
  Add({.description = "truncate " + path, .node = Find(path), .offset = size});
}

void Recording::Swap(const std::string& from, const std::string& to) {
  Add({.description = "rename " + from + " to " + to,
       .names = {{NameOf(from), Find(to)}, {NameOf(to), Find(from)}}});
}

void Recording::Remove(const std::string& path) {
  if (!Exists(path)) return;
  Add({.description = "remove " + path, .names = {{NameOf(path), kNoNode}}, .node = Find(path)});
}

void Recording::Sync(const std::string& path, SyncKind kind) {
  Add({.description = "sync " + path, .node = Find(path), .sync = kind});
}

Recording Recording::Until(size_t count) const {
  Recording earlier = *this;
  earlier.steps_.clear();
  earlier.names_ = start_.names;
  for (size_t i = 0; i < count; ++i) earlier.Add(steps_[i]);
  return earlier;
}

std::string Recording::Describe(size_t count) const {
  if (count == 0) return "at the start";
  return "after step " + std::to_string(count) + " (" + steps_[count - 1].description + ")";
}

Recording::Node Recording::Find(const std::string& path) const {
  if (path.empty()) return kRootNode;
  const auto found = names_.find(NameOf(path));
  return found == names_.end() ? kNoNode : found->second;
}

Recording::Name Recording::NameOf(const std::string& path) const {
  return {Find(std::string(FolderOf(path))), std::string(FileNameOf(path))};
}

void Recording::Add(Step step) {
  for (const auto& [name, node] : step.names) names_[name] = node;
  steps_.push_back(std::move(step));
}

// Goes backwards, since it is later steps that make an earlier one safe.
std::vector<Fate> Recording::Fates(size_t count, const std::function<Fate()>& fate,
                                   std::optional<SyncKind> ignored) const {
  std::vector<Fate> fates(count, Fate::kLost);
  std::set<Node> synced;
  std::set<Name> changed_later;
  std::set<Node> moved_across;
  std::set<Node> removed;
  for (size_t i = count; i-- > 0;) {
    const Step& step = steps_[i];
    if (step.sync) {
      if (step.sync != ignored) synced.insert(step.node);
    } else if (step.names.empty()) {
      fates[i] = synced.contains(step.node) ? Fate::kKept : fate();
    } else {
      const auto is_synced = [&](const auto& name) { return synced.contains(name.first.first); };
      const auto is_needed = [&](const auto& name) {
        return changed_later.contains(name.first) || moved_across.contains(name.second) ||
               removed.contains(name.first.first);
      };
      const bool safe =
          std::ranges::all_of(step.names, is_synced) || std::ranges::any_of(step.names, is_needed);
      if (!safe && fate() == Fate::kLost) continue;
      fates[i] = Fate::kKept;
      removed.insert(step.node);
      const bool across = step.names.begin()->first.first != step.names.rbegin()->first.first;
      for (const auto& [name, node] : step.names) {
        changed_later.insert(name);
        if (across) moved_across.insert(name.first);
      }
    }
    // A folder that must exist needs the folders above it.
    for (const auto& [name, node] : step.names) {
      if (moved_across.contains(node)) moved_across.insert(name.first);
    }
  }
  return fates;
}

Tree Recording::AfterCut(size_t count, const std::function<Fate()>& fate,
                         std::optional<SyncKind> ignored) const {
  const std::vector<Fate> fates = Fates(count, fate, ignored);
  Contents contents = start_;
  for (size_t i = 0; i < count; ++i) {
    const Step& step = steps_[i];
    if (fates[i] == Fate::kLost) continue;
    for (const auto& [name, node] : step.names) contents.names[name] = node;
    if (!step.offset) continue;
    std::string& file = contents.bytes[step.node];
    if (!step.bytes) {
      file.resize(*step.offset);
      continue;
    }
    const size_t size = step.bytes->size() / (fates[i] == Fate::kTorn ? 2 : 1);
    file.resize(std::max(file.size(), *step.offset + size));
    file.replace(*step.offset, size, *step.bytes, 0, size);
  }
  Tree tree;
  Collect(contents, kRootNode, "", tree);
  return tree;
}

void Recording::Collect(Contents& contents, Node folder, const std::string& prefix, Tree& tree) {
  for (auto at = contents.names.lower_bound({folder, ""});
       at != contents.names.end() && at->first.first == folder; ++at) {
    if (at->second == kNoNode) continue;
    const std::string path = prefix + at->first.second;
    if (const auto file = contents.bytes.find(at->second); file != contents.bytes.end()) {
      tree[path] = file->second;
    } else {
      tree[path + '/'];
      Collect(contents, at->second, path + '/', tree);
    }
  }
}

}  // namespace datanotes
