#include "env/system/disk.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"
#include "tests/support/temporary_folder.h"

namespace boxilies {
namespace {

using testing::HasSubstr;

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
