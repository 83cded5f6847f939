#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

// How an export reaches the disk. Everything is written aside first, so that a failure leaves what
// was there. The checks throw InputError, and the writing std::system_error.
namespace boxilies {

// Contents by relative path.
using Files = std::map<std::string, std::string>;

// Makes the folder if it is missing, and replaces files of these names in it.
void put_files(const std::filesystem::path& folder, const Files& files);

// Passes if nothing is at `path`, or a file that is empty or has `signature` near its start.
void check_replaceable(const std::filesystem::path& path, std::string_view signature);

// Fills a folder that is missing or empty, or renews one that it filled before. Files that the user
// added stay, and one that the user changed stops it.
void put_folder(const std::filesystem::path& folder, const Files& files);

}  // namespace boxilies
