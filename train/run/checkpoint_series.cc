#include "train/run/checkpoint_series.h"

#include <fmt/format.h>

#include <algorithm>

#include "agents/network/bot_file.h"
#include "env/file/disk.h"

namespace boxilies {
namespace {

constexpr std::size_t kWholeCheckpoints = 2;
constexpr std::size_t kIterationDigits = 6;
constexpr const char* kCheckpointExtension = ".safetensors";
constexpr const char* kDamagedSuffix = ".damaged";

bool is_checkpoint_name(const std::filesystem::path& path) {
  const std::string stem = path.stem().string();
  return path.extension() == kCheckpointExtension && stem.size() == kIterationDigits &&
         stem.find_first_not_of("0123456789") == std::string::npos;
}

}  // namespace

std::vector<std::filesystem::path> CheckpointSeries::files() const {
  std::vector<std::filesystem::path> paths;
  if (!std::filesystem::exists(folder_)) return paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (is_checkpoint_name(entry.path())) paths.push_back(entry.path());
  }
  std::ranges::sort(paths, std::greater());
  return paths;
}

CheckpointSeries::Newest CheckpointSeries::load_newest() const {
  Newest newest;
  for (const std::filesystem::path& path : files()) {
    // A file that can't be read may be sound, so that is an error and no reason to pass it over.
    const std::string bytes = read_tensor_bytes(path);
    try {
      const TensorFile file = parse_tensor_file(bytes);
      if (!is_whole_checkpoint(file)) continue;
      newest.state = read_checkpoint(file);
      break;
    } catch (const NewerFormatError& error) {
      throw InputError(path.string() + ": " + error.what());
    } catch (const InputError& error) {
      newest.damaged.push_back({path, error.what()});
    }
  }
  return newest;
}

void CheckpointSeries::set_aside(const Damaged& damaged) {
  std::filesystem::rename(damaged.path, damaged.path.string() + kDamagedSuffix);
}

bool CheckpointSeries::has_set_aside() const {
  return std::filesystem::exists(folder_) &&
         std::ranges::any_of(std::filesystem::directory_iterator(folder_), [](const auto& entry) {
           return entry.path().extension() == kDamagedSuffix;
         });
}

void CheckpointSeries::save(const RunState& state) const {
  std::filesystem::create_directories(folder_);
  write_file(folder_ / fmt::format("{:0{}}{}", state.totals.iterations, kIterationDigits,
                                   kCheckpointExtension),
             checkpoint_bytes(state));
}

void CheckpointSeries::prune() const {
  const std::vector<std::filesystem::path> paths = files();
  // Each save leaves one more to prune. A kill may have left the one before it too.
  for (std::size_t i = kWholeCheckpoints; i < std::min(paths.size(), kWholeCheckpoints + 2); ++i) {
    try {
      const std::string bytes = read_tensor_bytes(paths[i]);
      const TensorFile file = parse_tensor_file(bytes);
      if (!is_whole_checkpoint(file)) continue;
      if (is_milestone(file)) {
        save_bot(paths[i], read_weights(file));
      } else {
        std::filesystem::remove(paths[i]);
      }
    } catch (const InputError&) {
      // What can't be understood is left as it is.
      continue;
    }
  }
}

}  // namespace boxilies
