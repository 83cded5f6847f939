#include "env/io/document.h"

#include <gmock/gmock.h>

#include <locale>

#include "tests/support/refusal.h"

namespace boxilies {
namespace {

Node value_of(const std::string& typed) {
  return parse_document("\nkey: " + typed, "f").items.at(0);
}

std::string times(int number, const std::string& text) {
  std::string all;
  while (number-- > 0) all += text;
  return all;
}

TEST(Document, KeepsOrderAndLinesAndLowersKeys) {
  const Node root =
      parse_document("---\n# note\nB: Text\n\nempty:\n\na:\n  - 1\n  - 2\n---\n", "f");
  ASSERT_EQ(root.items.size(), 3);
  EXPECT_EQ(root.items[0].key, "b");
  EXPECT_EQ(root.items[0].text(), "Text");
  EXPECT_EQ(root.items[1].line, 5);
  EXPECT_EQ(root.items[2].list().at(1).line, 9);
}

TEST(Document, AnAliasIsACopyOnItsOwnLine) {
  const Node root = parse_document("a: &x [1, &y # note\n  two]\nb: *x\nc: *y", "f");
  EXPECT_EQ(root.items[1].list().at(0).text(), "1");
  EXPECT_EQ(root.items[2].text(), "two");
  EXPECT_EQ(root.items[2].line, 4);
}

TEST(Document, ReadsTextAsProgramsWriteIt) {
  EXPECT_EQ(value_of(R"("\xE9\_\U0001F3B2 \\")").text(), "é 🎲 \\");
  EXPECT_EQ(value_of("one\n  two").text(), "one two");
  EXPECT_EQ(value_of("'it''s\n\n  two'").text(), "it's\ntwo");
  EXPECT_EQ(value_of("\"a\\\n  b\"").text(), "ab");
  EXPECT_EQ(value_of("\ta # caf\xe9").text(), "a");
}

TEST(Document, JsonHasLinesAndLimitsAsYamlDoes) {
  const Node root = parse_document(
      "{\n\t\"A\": [1\n\t, 2.5e3],\n\t\"b\"\n\t: \"\\ud83c\\udfb2\\u00a0\\/\", \"c\": null}", "f");
  EXPECT_EQ(root.items.at(0).key, "a");
  EXPECT_EQ(root.items[0].items.at(0).line, 2);
  EXPECT_EQ(root.items[0].items.at(1).line, 3);
  EXPECT_EQ(root.items[0].items[1].whole_number(0, 9999), 2500);
  EXPECT_EQ(root.items.at(1).line, 4);
  EXPECT_EQ(root.items[1].text(), "🎲 /");
  EXPECT_EQ(root.items.at(2).kind, Node::Kind::kEmpty);
  EXPECT_EQ(refusal_of([] { parse_document("{\"a\": 1,\n\"A\": 2}", "f"); }),
            "f:2: the key 'a' is repeated; it is also on line 1");
  EXPECT_THAT(refusal_of([] { parse_document("[" + times(10'000, "1,") + "1]", "f"); }),
              testing::HasSubstr("past the limit"));
}

TEST(Document, NumbersDoNotDependOnTheLocale) {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale(), new DecimalComma));
  EXPECT_EQ(value_of("0.5").number(0, 1), 0.5);
  EXPECT_EQ(value_of("010").whole_number(0, 10), 10);
  std::locale::global(before);
}

TEST(Document, AWrongValueIsNamedWithItsLine) {
  EXPECT_EQ(refusal_of([] { value_of("11").whole_number(0, 10); }),
            "f:2: 'key' must be a whole number from 0 to 10, not '11'");
  EXPECT_EQ(refusal_of([] { value_of("\n\nnext: 1").text(); }),
            "f:2: 'key' must be text, but it is empty");
  EXPECT_THAT(refusal_of([] { value_of("0,5").number(0, 1); }), testing::HasSubstr("as 0.5"));
  EXPECT_THAT(refusal_of([] { value_of(".nan").number(0, 1); }), testing::HasSubstr("a number"));
  EXPECT_EQ(refusal_of([] { Node{.source = "--set a"}.list(); }),
            "--set a: this must be a list, but it is empty");
}

TEST(Document, WhatYamlWouldLoseOrChokeOnIsRefused) {
  std::string doubling = "a0: &a0 [1, 1]\n";
  for (int i = 1; i < 60; ++i) {
    const std::string name = "a" + std::to_string(i);
    const std::string alias = "*a" + std::to_string(i - 1);
    doubling.append(name).append(": &").append(name).append(" [" + times(2, alias + ",") + "]\n");
  }
  const std::vector<std::array<std::string, 2>> cases = {
      {"a: 1\nb: 2\nA: 3", "f:3: the key 'a' is repeated; it is also on line 1"},
      {"a:\n  - {b: 1, b: 1}", "f:2: the key 'b' is repeated"},
      {"a: &x {b: 1}\nc:\n  <<: *x", "f:3: merge keys"},
      {"a: 1\nb: \"open\nc: 2\n", "f:3: a quote on this line or above is not closed"},
      {"a: 1\nb: 'open\nc: 2", "f:3: a quote on this line or above is not closed"},
      {"a: \"open", "f:1: a quote on this line or above is not closed"},
      {"a: \"open\nb: \"x\"\n", "f:2: 'b: \"x\"' is not valid YAML"},
      {"a: 1\nb: \"open\n\n", "f:3: a quote on this line or above is not closed"},
      {"a: \"\\ud83c\\udfb2\"", "f:1: 'a: \"\\ud83c\\udfb2\"' is not valid YAML"},
      {"a: [1, 2\nb: 3\n", "f:1: a bracket on this line is not closed"},
      {"a: 1\n---\nb: 2", "f:2: a second document"},
      {"a: 1\n...\nb: 2", "f:3: a second document"},
      {",", "f:1: a second document"},
      {"a:\n  b: &x [1,\n    *x]", "f:3: this alias is inside its own anchor"},
      {"a: *nowhere", "f:1: 'a: *nowhere' is not valid YAML"},
      {"a:\n\tb: 1\n\tc: 2", "f:2: 'b: 1' is not valid YAML"},
      {"a:\n  b: 1\n\tc: 2", "f:3: 'c: 2' is not valid YAML"},
      {"a: 1\nb:2\nc: 3", "f:3: 'c: 3' is not valid YAML"},
      {"a:\n  - 1\n  -\n\n# note\nb: 2", "f:2: an item of this list is empty"},
      {"a: !include b", "f:1: tags are not supported"},
      {"a: ! b", "f:1: tags are not supported"},
      {"[a]: 1", "f:1: a key must be a word"},
      {"\na: caf\xe9", "f:2: 'caf\uFFFD' is not valid UTF-8"},
      {times(17, "[") + "1" + times(17, "]"), "f:1: nested deeper than the limit of 16"},
      {times(2000, "- "), "f:1: nested deeper than the limit of 16"},
      {doubling, "f:12: past the limit of 10000 values"},
      {"a: &a " + times(9000, "x") + "\nb: [" + times(40, "*a,") + "]", "f:2: past the limit"},
      {times(kMaxDocumentBytes + 1, "#"), "f: larger than the limit of 262144 bytes"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(refusal_of([&] { parse_document(entry[0], "f"); }), testing::StartsWith(entry[1]));
  }
}

}  // namespace
}  // namespace boxilies
