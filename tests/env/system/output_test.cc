#include "env/system/output.h"

#include <gmock/gmock.h>

#include <array>
#include <thread>

#include "env/system/disk.h"
#include "env/system/file_lock.h"
#include "env/system/seal.h"
#include "tests/support/refusal.h"
#include "tests/support/temporary_folder.h"

namespace boxilies {
namespace {

using testing::HasSubstr;

class Output : public testing::Test {
 protected:
  std::string held(const char* name) const { return read_file(folder / name, 1 << 20); }
  auto entries() const {
    return std::distance(std::filesystem::directory_iterator(folder / ""), {});
  }

  TemporaryFolder folder;
  InTheWay refuse = InTheWay::refuse("is no test file");
};

TEST_F(Output, ReplacesItsOwnFileWholeAndLeavesNoDraft) {
  const std::string bytes = std::string(200'000, 'a') + '\0' + "b";
  put_file(folder / "é.bin", "old", never_own, refuse);
  put_file(folder / "é.bin", bytes, holds_exactly("old"), refuse);
  EXPECT_EQ(held("é.bin"), bytes);
  EXPECT_EQ(entries(), 1);
}

TEST_F(Output, OneFileInTheWayStopsThemAll) {
  write_file(folder / "b", "mine");
  const std::array<OutputFile, 2> files = {
      {{"a", "new", never_own}, {"b", "new", holds_exactly("mind")}}};
  EXPECT_THAT(refusal_of([&] { put_files(folder / "", files, refuse); }),
              HasSubstr("b is no test file"));
  EXPECT_EQ(held("b"), "mine");
  EXPECT_EQ(entries(), 1);
}

TEST_F(Output, WhatIsSetAsideKeepsEveryVersion) {
  std::string notes;
  const InTheWay aside = InTheWay::set_aside([&](const std::string& note) { notes += note; });
  for (const char* const bytes : {"1", "2", "3"}) put_file(folder / "a", bytes, never_own, aside);
  EXPECT_EQ(held("a.aside") + held("a.2.aside") + held("a"), "123");
  EXPECT_THAT(notes, HasSubstr("is set aside as a.2.aside"));
}

TEST_F(Output, OnlyItsOwnFileIsRemoved) {
  for (const char* const name : {"own", "other"}) write_file(folder / name, name);
  const std::array<OutputFile, 2> files = {
      {{"own", std::nullopt, holds_exactly("own")}, {"other", std::nullopt, holds_exactly("own")}}};
  put_files(folder / "", files, refuse);
  EXPECT_EQ(held("other"), "other");
  EXPECT_EQ(entries(), 1);
}

TEST_F(Output, ALinkStaysALinkAndAFolderAFolder) {
  write_file(folder / "real", "old");
  std::filesystem::create_symlink("real", folder / "link");
  put_file(folder / "link", "new", holds_exactly("old"), refuse);
  EXPECT_EQ(held("real"), "new");
  EXPECT_TRUE(std::filesystem::is_symlink(folder / "link"));
  put_file(folder / "made/for/it", "new", never_own, refuse);
  EXPECT_THAT(refusal_of([&] { put_file(folder / "made", "new", never_own, refuse); }),
              HasSubstr("is a folder"));
  EXPECT_EQ(held("made/for/it"), "new");
}

TEST_F(Output, OfManyThreadsJustOneGetsEachNewName) {
  std::array<int, 4> written{};
  {
    std::vector<std::jthread> threads;
    for (int& count : written) {
      threads.emplace_back([&] {
        for (int i = 0; i < 10; ++i) {
          count += put_new_file(folder / "new" / std::to_string(i), "x") ? 1 : 0;
        }
      });
    }
  }
  EXPECT_EQ(written[0] + written[1] + written[2] + written[3], 10);
  EXPECT_EQ(entries(), 1);
}

TEST_F(Output, ASealShowsAnEditAndAnotherPurposeButNotOtherLineEnds) {
  const std::string text = sealed("<!-- " + std::string(kBlankSeal) + " -->\ntext\n", "page");
  const auto is_own = [&](const std::string& bytes, const char* purpose) {
    write_file(folder / "a", bytes);
    return is_sealed_for(purpose)(folder / "a");
  };
  EXPECT_TRUE(is_own(text, "page"));
  EXPECT_TRUE(is_own(text.substr(0, text.size() - 1) + "\r\n", "page"));
  EXPECT_FALSE(is_own(text + " ", "page"));
  EXPECT_FALSE(is_own(text, "model"));
  EXPECT_FALSE(is_own("text", "page"));
  EXPECT_FALSE(is_own("boxilies-seal:", "page"));
}

TEST_F(Output, AClaimKeepsOthersOutAndLeavesSomebodysFileOfItsName) {
  write_file(folder / ".lock", "mine");
  {
    const auto claim = claim_folder(folder / "", "test");
    EXPECT_THAT(refusal_of([&] { claim_folder(folder / "", "test"); }), HasSubstr("another test"));
  }
  EXPECT_NE(claim_folder(folder / "", "test"), nullptr);
  EXPECT_EQ(held(".lock"), "mine");
}

}  // namespace
}  // namespace boxilies
