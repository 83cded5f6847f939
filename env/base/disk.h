#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace boxilies {

// Throws InputError if the file is missing, unreadable, a folder, or larger than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);
// The same for a file of any size, of which it reads no more than the first `most` bytes.
std::string read_start(const std::filesystem::path& path, std::size_t most);

// After a crash or an error, `path` holds either what it held before or all of `bytes`.
// Throws std::system_error.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// After an error the file is as it was. With `syncs`, all of it is on the disk when this returns.
void append_file(const std::filesystem::path& path, std::string_view bytes, bool syncs = false);

// For what is in the way of a new file, and is kept.
inline constexpr const char* kAsideSuffix = ".aside";
// `path` with `suffix`, and a number between them if that name is taken.
std::filesystem::path unused_name(const std::filesystem::path& path, const char* suffix);

// The folder itself, or the nearest one above it. Throws InputError if a file is in the way.
std::filesystem::path nearest_existing_folder(const std::filesystem::path& folder);

// For a check before long work: throws unless files could be made in the folder, once it is there.
void check_writable_folder(const std::filesystem::path& folder);

// What write_file() adds to a name until the file is whole. A kill can leave such a file behind.
inline constexpr std::string_view kUnfinishedSuffix = ".unfinished";

// CRC-32C. To go on over more bytes, pass the result so far.
std::uint32_t checksum(std::string_view bytes, std::uint32_t so_far = 0);

}  // namespace boxilies
