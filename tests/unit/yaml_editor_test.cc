// The editor on layouts of the metastore that its callers may meet, byte for byte.
#include <gtest/gtest.h>

#include <string>

#include "base/error.h"
#include "base/json.h"
#include "vault/yaml/editor.h"

namespace datanotes::yaml {
namespace {

std::string SetJson(const std::string& document, const Path& path, const char* json) {
  return Set(document, path, ParseJson(json, "value"));
}

TEST(YamlEditor, MakesTheMapsOnTheWay) {
  EXPECT_EQ(SetJson("", {"a", "b"}, "1"), "a:\n  b: 1\n");
  EXPECT_EQ(SetJson("# mine", {"a"}, "1"), "# mine\na: 1\n");
  EXPECT_EQ(SetJson("---\n", {"a"}, "1"), "---\na: 1\n");
  EXPECT_EQ(SetJson("a: 1", {"b"}, "2"), "a: 1\nb: 2\n");
  EXPECT_EQ(SetJson("a: 1\n...\n", {"b"}, "2"), "a: 1\nb: 2\n...\n");
  EXPECT_EQ(SetJson("t: {} # none\nz: 1\n", {"t", "f", "x"}, "1"),
            "t: # none\n  f:\n    x: 1\nz: 1\n");
  EXPECT_EQ(SetJson("t:\r\n# end\r\n", {"t", "f"}, "1"), "t:\r\n  f: 1\r\n# end\r\n");
  EXPECT_EQ(SetJson("a: 1\nt:", {"t", "f"}, "1"), "a: 1\nt:\n  f: 1\n");
}

TEST(YamlEditor, NewEntryGoesBeforeTheCommentsOfTheNextSection) {
  EXPECT_EQ(SetJson("t:\n    a:\n        x: 1\n        # of a\n\n# of z\nz: 1\n", {"t", "b"}, "2"),
            "t:\n    a:\n        x: 1\n        # of a\n    b: 2\n\n# of z\nz: 1\n");
}

TEST(YamlEditor, ColumnsInFlowStyleStaySo) {
  const std::string columns = "c:\n  - {name: x, type: y} # why\n";
  EXPECT_EQ(SetJson(columns, {"c", "0", "min"}, "1"), "c:\n  - {name: x, type: y, min: 1} # why\n");
  EXPECT_EQ(SetJson(columns, {"c", "1"}, R"({"name":"z"})"), columns + "  - {name: z}\n");
  EXPECT_EQ(Remove(columns, {"c", "0", "name"}), "c:\n  - {type: y} # why\n");
  EXPECT_EQ(RenameKey(columns, {"c", "0", "type"}, "a,b"), "c:\n  - {name: x, \"a,b\": y} # why\n");
}

TEST(YamlEditor, RemovalKeepsTheCommentsAround) {
  EXPECT_EQ(Remove("t: # all\n  # first\n  a: 1\n# end\n", {"t", "a"}),
            "t: {} # all\n  # first\n# end\n");
  EXPECT_EQ(Remove("c:\n- a: 1\n  b: 2\n", {"c", "0", "a"}), "c:\n- b: 2\n");
  EXPECT_EQ(Remove("a: 1 # x\n", {"b", "c"}), "a: 1 # x\n");
}

TEST(YamlEditor, CopyBringsCommentsAndTakesTheIndentation) {
  const std::string source = "old: # kept\n  a: 'x' # why\n\n  b: [1,  2]\n  # last\nnext: 1\n";
  EXPECT_EQ(
      Copy("t:\r\n  z: 1\r\n", {"t", "new"}, source, {"old"}),
      "t:\r\n  z: 1\r\n  new: # kept\r\n    a: 'x' # why\r\n\r\n    b: [1,  2]\r\n    # last\r\n");
  EXPECT_EQ(Copy("t: {z: 1}\n", {"t", "new"}, source, {"old"}),
            "t: {z: 1, new: {a: x, b: [1, 2]}}\n");
}

TEST(YamlEditor, EditThroughAnAliasLeavesItsAnchorAlone) {
  const std::string document = "a: &x\n  n: 1\nb: *x\n";
  EXPECT_EQ(SetJson(document, {"b", "m"}, "2"), "a: &x\n  n: 1\nb:\n  \"n\": 1\n  m: 2\n");
  EXPECT_THROW(SetJson(document, {"a", "m"}, "2"), Error);
}

}  // namespace
}  // namespace datanotes::yaml
