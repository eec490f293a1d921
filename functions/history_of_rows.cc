// The rows of table_changes and row_history.

#include <optional>
#include <string_view>
#include <utility>

#include "functions/history_rows.h"

namespace datanotes {
namespace {

// What both functions say of one state of a row.
class PastRowCursor : public Rows {
 public:
  PastRowCursor(const Snapshot& snapshot, ChangeList changes, std::vector<FunctionColumn> columns)
      : columns_(std::move(columns)),
        changes_(std::move(changes)),
        row_(snapshot, changes_.version().table) {}

  Value Get(size_t column) final {
    const std::string& name = columns_[column].name;
    if (name == "path") return row_.state().path;
    if (name == "row") return Dump(row_.row());
    if (name == "_body") return row_.body();
    if (name != "id" && name != "body") return GetOwn(name);
    // As in the table itself, the user's column of such a name wins.
    if (const auto declared = row_.table().FindColumn(name)) return row_.cell(*declared);
    if (name == "body") return row_.body();
    return row_.table().id_column ? row_.cell(*row_.table().id_column) : Value();
  }

  Value GetNamed(const std::string& name) final { return row_.cell(row_.table().GetColumn(name)); }

 protected:
  virtual Value GetOwn(const std::string& name) = 0;
  ChangeList& changes() { return changes_; }
  PastRowReader& row() { return row_; }

 private:
  std::vector<FunctionColumn> columns_;
  ChangeList changes_;
  PastRowReader row_;
};

class ChangeCursor final : public PastRowCursor {
 public:
  using PastRowCursor::PastRowCursor;

  bool Next() override {
    if (postimage_) return Show("update_postimage", *std::exchange(postimage_, std::nullopt));
    auto change = changes().Next();
    if (!change) return false;
    if (!change->before) return Show("insert", *std::move(change->after));
    postimage_ = std::move(change->after);
    return Show(postimage_ ? "update_preimage" : "delete", *std::move(change->before));
  }

 private:
  bool Show(std::string_view type, State state) {
    type_ = type;
    row().MoveTo(std::move(state));
    return true;
  }

  Value GetOwn(const std::string& name) override {
    const Version& version = changes().version();
    if (name == "_change_type") return std::string(type_);
    if (name == "_commit_version") return version.number;
    if (name == "_commit_timestamp") return FormatInstant(version.at);
    return version.operation;
  }

  std::string_view type_;
  std::optional<State> postimage_;
};

class RowStateCursor final : public PastRowCursor {
 public:
  RowStateCursor(const Snapshot& snapshot, ChangeList changes)
      : PastRowCursor(snapshot, std::move(changes), RowStateColumns()), snapshot_(snapshot) {}

  bool Next() override {
    auto change = changes().Next();
    while (change && !change->after) change = changes().Next();
    if (change) row().MoveTo(*std::move(change->after));
    return change.has_value();
  }

 private:
  Value GetOwn(const std::string& name) override {
    if (name == "from_version") return changes().version().number;
    if (name == "valid_from") return FormatInstant(changes().version().at);
    const auto end = EndOfRow(snapshot_, row().state());
    if (!end) return {};
    return name == "to_version" ? Value(end->version) : Value(FormatInstant(end->at));
  }

  Snapshot snapshot_;
};

std::vector<FunctionColumn> WithBodyColumns(std::vector<FunctionColumn> columns) {
  columns.push_back({.name = "body", .type = "TEXT", .hidden = true});
  columns.push_back({.name = "_body", .type = "TEXT", .hidden = true});
  return columns;
}

}  // namespace

std::vector<FunctionColumn> ChangeColumns() {
  return WithBodyColumns({{"_change_type", "TEXT"},
                          {.name = "_commit_version", .type = "INTEGER", .lookup = true},
                          {"_commit_timestamp", "TEXT"},
                          {"_operation", "TEXT"},
                          {"id", "TEXT"},
                          {"path", "TEXT"},
                          {"row", "TEXT"}});
}

std::unique_ptr<Rows> ChangeRows(const Snapshot& snapshot, ChangeList changes) {
  return std::make_unique<ChangeCursor>(snapshot, std::move(changes), ChangeColumns());
}

std::vector<FunctionColumn> RowStateColumns() {
  return WithBodyColumns({{"id", "TEXT"},
                          {"path", "TEXT"},
                          {"row", "TEXT"},
                          {.name = "from_version", .type = "INTEGER", .lookup = true},
                          {"to_version", "INTEGER"},
                          {"valid_from", "TEXT"},
                          {"valid_to", "TEXT"}});
}

std::unique_ptr<Rows> RowStateRows(const Snapshot& snapshot, ChangeList changes) {
  return std::make_unique<RowStateCursor>(snapshot, std::move(changes));
}

}  // namespace datanotes
