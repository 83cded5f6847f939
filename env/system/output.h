#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "env/base/error.h"

// How every file reaches the disk. The product replaces only what it can tell that it wrote itself,
// unchanged and for the same purpose. A write that fails or is killed leaves what was there, and
// throws std::system_error.
namespace boxilies {

// Tells that of a regular file with something in it.
using IsOwn = std::function<bool(const std::filesystem::path&)>;
inline bool never_own(const std::filesystem::path& /*path*/) { return false; }
// For a file whose bytes are known.
IsOwn holds_exactly(std::string_view bytes);

// What becomes of any other file in the way.
struct InTheWay {
  // It stops the write with an InputError: "PATH `cause`, so it is kept".
  static InTheWay refuse(std::string cause) { return {std::move(cause), nullptr}; }
  // It gets a new name. For the files of work that must go on, such as a run.
  static InTheWay set_aside(Notice notice) { return {"", std::move(notice)}; }

  std::string cause;
  Notice notice;
};

struct OutputFile {
  std::filesystem::path name;             // Below the folder.
  std::optional<std::string_view> bytes;  // Without any, the file is removed if it is own.
  IsOwn is_own;
};

// Puts them in place in their order, once all are on the disk, and makes the folders that are
// missing. Other threads and processes that write to the folder wait meanwhile.
void put_files(const std::filesystem::path& folder, std::span<const OutputFile> files,
               const InTheWay& in_the_way);
void put_file(const std::filesystem::path& path, std::string_view bytes, const IsOwn& is_own,
              const InTheWay& in_the_way);
// False, and nothing is written, if the name is taken.
bool put_new_file(const std::filesystem::path& path, std::string_view bytes);

// To a file that one of those has made. With `syncs`, all of it is on the disk when this returns.
void append_file(const std::filesystem::path& path, std::string_view bytes, bool syncs = false);
// The same, in place of its last `dropped` bytes, which are fewer.
void replace_end_of_file(const std::filesystem::path& path, std::size_t dropped,
                         std::string_view bytes);

inline constexpr const char* kAsideSuffix = ".aside";
// Gives it `suffix`, after a number if that name is taken, and tells `notice` so after `cause`.
void set_aside(const std::filesystem::path& path, const std::string& cause, const Notice& notice,
               const char* suffix = kAsideSuffix);

// Whether it has only what a write has there for a moment, or what a kill left of that.
bool is_empty_folder(const std::filesystem::path& folder);
// Removes what a kill left.
void clear_drafts(const std::filesystem::path& folder);

}  // namespace boxilies
