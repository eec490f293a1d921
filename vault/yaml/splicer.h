#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "vault/yaml/entries.h"
#include "vault/yaml/lines.h"
#include "vault/yaml/node.h"
#include "vault/yaml/writer.h"

namespace datanotes::yaml {

// A new entry of a list or map.
struct Addition {
  size_t before = 0;                 // The index of the old entry that it precedes, or their count.
  const std::string* key = nullptr;  // Null in a list.
  const Json* value = nullptr;
  Strings strings = Strings::kText;
  std::string_view comment;  // In block style, ends its first line.
};

// Which entries of a list or map go, and which come.
struct Reshaping {
  std::vector<bool> erased;         // One for each old entry.
  std::vector<Addition> additions;  // In their final order.
};

// A natural edit can change how its neighbours read: a `|` block swallows a comment that is
// indented below it, and a list left alone in a list is a link. A wary one avoids that.
enum class Manner : uint8_t { kNatural, kWary };

// Gathers the splices that give parsed YAML new values. The caller checks the result by reading it.
class Splicer {
 public:
  // The YAML ends at the offset `end`, and `text` must outlive the splicer.
  Splicer(std::string_view text, size_t end, Manner manner)
      : whole_(text), text_(text.substr(0, end)), line_break_(LineBreakOf(text)), manner_(manner) {}

  // Gives an entry this value, rewriting only the parts that differ.
  // `dropped`, unless it is empty, tells which items of a list go; the others keep their order.
  void Assign(const Entries& entries, size_t index, const Json& value, Strings strings,
              const std::vector<bool>& dropped = {});
  // Assigns the entries that `value` shares with `entries`, and says what else must change.
  Reshaping Compare(const Entries& entries, const Json& value, Strings strings,
                    const std::vector<bool>& dropped = {});
  // Applies `change` to the top map, or to the null of blank YAML.
  void ReshapeRoot(const Node& root, const Reshaping& change);
  void Rename(const Entries& map, size_t index, std::string_view key);

  // The whole text, spliced. Call it once.
  std::string Finish();

 private:
  bool CanReshape(const Entries& parent, const Node& node, const Json& value) const;
  void Replace(const Entries& entries, size_t index, const Json& value, Strings strings);
  void ReshapeBlock(const Entries& entries, const Reshaping& change, bool root);
  void EraseFromBlock(const Entries& entries, size_t index, bool next_stays);
  void ReshapeFlow(const Entries& entries, const Reshaping& change);
  void EraseFromFlow(size_t begin, size_t end, bool in_tail);
  void EndFlow(const Entries& entries, size_t last, const std::vector<std::string>& tail);
  Style StyleFor(Strings strings) const;
  void Put(size_t begin, size_t end, std::string text = {});
  void PutLines(size_t at, std::string lines);

  std::string_view whole_;
  std::string_view text_;
  std::string_view line_break_;
  Manner manner_;
  bool ended_last_line_ = false;
  std::vector<Splice> splices_;
};

}  // namespace datanotes::yaml
