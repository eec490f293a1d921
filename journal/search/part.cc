#include "journal/search/part.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "journal/sqlite/checked_pages.h"
#include "platform/fork.h"
#include "vault/markdown/blocks.h"
#include "vault/search/property_texts.h"
#include "vault/search/words.h"

namespace datanotes {
namespace {

// Binds a file's pages to its name, and to all that decides what it holds.
uint64_t SeedOfPart(std::string_view path) {
  constexpr std::string_view kOurRelease =
#include "version.inc"
      ;
  // Rises whenever a part is laid out, or a note read, in another way.
  constexpr int kPartLayout = 3;
  return Digest(
      fmt::format("{} {} {} {}", FileNameOf(path), kOurRelease, kPartLayout, UnicodeVersion()));
}

// By the blocks alone. To know which of them a comment hides would cost a tenth of all the work.
std::string HeadingsField(std::string_view body) {
  std::string field;
  const markdown::Layout layout = markdown::FindLayout(body, markdown::Dialect::kMarkdown);
  for (const markdown::Block& block : layout.blocks) {
    if (block.kind != markdown::Block::Kind::kHeading) continue;
    field.append(body.substr(block.begin, block.end - block.begin)) += kPhraseBreak;
  }
  return field;
}

std::string PropertiesField(const Content& content) {
  std::string field;
  for (const PropertyText& value : FindPropertyTexts(content))
    field.append(value.text) += kPhraseBreak;
  return field;
}

}  // namespace

IndexPart::IndexPart(std::string path)
    : path_(std::move(path)), connection_(path_.empty() ? ":memory:" : path_) {
  if (!path_.empty()) CheckPages(connection_, SeedOfPart(path_));
  words_ = std::make_unique<WordTable>(connection_);
}

std::unique_ptr<IndexPart> IndexPart::Start(const std::string& path) {
  const NoFork no_fork;
  std::unique_ptr<IndexPart> part(new IndexPart(path));
  RunSql(part->connection_.handle(), "BEGIN; CREATE TABLE entries (bytes BLOB)");
  part->words_->Create();
  return part;
}

void IndexPart::Add(Entry entry, std::string_view name, std::string_view text) {
  const Content content(text);
  const std::string_view body = text.substr(content.body());
  const std::string headings = HeadingsField(body);
  const std::string properties = PropertiesField(content);
  const NoFork no_fork;
  entry.words = words_->Insert(entries_.size(), {name, headings, properties, body});
  entries_.push_back(entry);
}

void IndexPart::Finish() {
  const NoFork no_fork;
  PreparedSql insert(connection_.handle(), "INSERT INTO entries VALUES (?)");
  insert.BindAll(Blob{{reinterpret_cast<const char*>(entries_.data()), entries().size_bytes()}});
  insert.Run();
  RunSql(connection_.handle(), "COMMIT");
}

std::unique_ptr<IndexPart> IndexPart::Open(const std::string& path) {
  const NoFork no_fork;
  std::unique_ptr<IndexPart> part(new IndexPart(path));
  PreparedSql read(part->connection_.handle(), "SELECT bytes FROM entries");
  const std::string bytes = read.Step() ? read.Text(0) : std::string();
  if (bytes.size() < sizeof(Entry)) throw SqlError(SQLITE_CORRUPT, "it has no entries");
  part->entries_.resize(bytes.size() / sizeof(Entry));
  std::memcpy(part->entries_.data(), bytes.data(), part->entries().size_bytes());
  return part;
}

void IndexPart::ForEachMatch(const SearchTerm& term, const WordTable::Visitor& visit) {
  const NoFork no_fork;
  words_->ForEachMatch(term, visit);
}

}  // namespace datanotes
