#include "env/base/disk.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"
#include "tests/support/temporary_folder.h"

namespace boxilies {
namespace {

using testing::HasSubstr;

TEST(Disk, ReplacesAFileWholeAndLeavesNoDraft) {
  const TemporaryFolder folder;
  const std::string bytes = std::string(200'000, 'a') + '\0' + "b";
  write_file(folder / "é.bin", "old");
  write_file(folder / "é.bin", bytes);
  EXPECT_EQ(read_file(folder / "é.bin", bytes.size()), bytes);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / ""), {}), 1);
}

TEST(Disk, AFailedWriteChangesNothing) {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder / "taken");
  write_file(folder / "taken/kept", "old");
  EXPECT_THROW(write_file(folder / "taken", "new"), std::system_error);
  EXPECT_THROW(write_file(folder / "missing/file", "new"), std::system_error);
  EXPECT_EQ(read_file(folder / "taken/kept", 3), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / ""), {}), 1);
}

TEST(Disk, NamesTheFileThatCannotBeRead) {
  const TemporaryFolder folder;
  write_file(folder / "big", "12345");
  EXPECT_THAT(refusal_of([&] { read_file(folder / "gone", 9); }),
              HasSubstr("gone: can't be read: No such file"));
  EXPECT_THAT(refusal_of([&] { read_file(folder / "", 9); }), HasSubstr("Is a directory"));
  EXPECT_THAT(refusal_of([&] { read_file(folder / "big", 4); }), HasSubstr("limit of 4 bytes"));
  EXPECT_THAT(refusal_of([&] { read_file("/dev/zero", 4); }), HasSubstr("limit of 4 bytes"));
}

TEST(Disk, TheChecksumIsCrc32cAndCanBeContinued) {
  EXPECT_EQ(checksum("123456789"), 0xe3069283);
  EXPECT_EQ(checksum(std::string(32, '\xff')), 0x62a8ab43);
  EXPECT_EQ(checksum("456789", checksum("123")), 0xe3069283);
}

}  // namespace
}  // namespace boxilies
