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

// The folder itself, or the nearest one above it. Throws InputError if a file is in the way.
std::filesystem::path nearest_existing_folder(const std::filesystem::path& folder);

// For a check before long work: throws unless files could be made in the folder, once it is there.
void check_writable_folder(const std::filesystem::path& folder);

// CRC-32C. To go on over more bytes, pass the result so far.
std::uint32_t checksum(std::string_view bytes, std::uint32_t so_far = 0);

}  // namespace boxilies
