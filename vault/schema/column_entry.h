#pragma once

#include <array>
#include <string>
#include <string_view>

#include "vault/schema/schema.h"
#include "vault/schema/setting.h"

// One item of a `columns` list in the metastore.
namespace datanotes {

inline constexpr auto kColumnKeys = std::to_array<std::string_view>(
    {"name",      "type",    "description", "required",   "default",
     "unique",    "values",  "items",       "ref",        "dense",
     "identity",  "min",     "max",         "step",       "value_descriptions",
     "label",     "aliases", "note",        "ordered",    "generated",
     "hierarchy", "acyclic", "inverse",     "vocabulary", "external_default",
     "ref_where", "ref_by",  "exact",       "must_exist", "vocabulary_column",
     "deferred"});

// A column and the item that declares it.
struct DeclaredColumn {
  Column column;
  Setting entry;
};

std::string ReadColumnName(const Setting& entry);

// All but what depends on other tables and columns.
Column ReadColumn(const Setting& entry);

// Applies an item that repeats the name of an inherited column.
void OverrideColumn(const Setting& entry, Column& column);

// Why a table with this column refuses writes; empty if it does not.
std::string UnenforcedKey(const DeclaredColumn& declared);

}  // namespace datanotes
