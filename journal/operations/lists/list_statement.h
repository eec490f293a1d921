#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "journal/operations/lists/list_writer.h"

namespace datanotes {

// One statement's writes to a list. Each is applied as it comes, so that it is refused as its own
// row. But that is quadratic where many rewrite one note. So once a note has cost enough, its
// further writes are only checked, and are applied together by Finish. That comes with the last row
// or, where it cannot be told which that is, before anything else reads or writes the draft.
class ListStatement {
 public:
  // Runs one step of the transaction.
  using Stepper = std::function<void(const std::function<Operation(Edits&)>&)>;

  explicit ListStatement(std::unique_ptr<ListWriter> writer) : writer_(std::move(writer)) {}

  void Write(const Stepper& step, ListWrite write);
  // With `skips_refused`, as under OR IGNORE, a write that is refused only now is left out.
  void Finish(const Stepper& step, bool skips_refused);

  const ListWriter& writer() const { return *writer_; }

 private:
  void Apply(const Stepper& step, std::span<const ListWrite> writes, bool skips_refused);

  std::unique_ptr<ListWriter> writer_;
  std::unordered_map<NoteId, size_t> spent_;
  std::vector<ListWrite> put_off_;
};

}  // namespace datanotes
