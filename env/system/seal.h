#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "env/system/output.h"

// A file that carries its own checksum, so that it is known again wherever it lies: as unchanged,
// and as written for one purpose.
namespace boxilies {

// The checksum of a file's bytes. A checkout may have changed the line ends, which is no edit.
std::uint32_t fingerprint(std::string bytes, std::uint32_t so_far = 0);

// A writer puts this near the start of the file, before any text of the user's.
inline constexpr std::string_view kBlankSeal = "boxilies-seal:00000000";

// Fills it in.
std::string sealed(std::string bytes, std::string_view purpose);
IsOwn is_sealed_for(std::string purpose);

}  // namespace boxilies
