#include "train/run/checkpoint_series.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "agents/io/bot_file.h"
#include "agents/io/names.h"
#include "env/io/text.h"
#include "env/system/output.h"

namespace boxilies {

std::filesystem::path CheckpointSeries::path_of(int iteration) const {
  return folder_ / fmt::format("{:06}.safetensors", iteration);
}

std::vector<int> CheckpointSeries::iterations() const {
  std::vector<int> found;
  if (!std::filesystem::is_directory(folder_)) return found;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const auto number =
        static_cast<int>(parse_whole_number(entry.path().stem().string()).value_or(0));
    if (number >= 0 && entry.path() == path_of(number)) found.push_back(number);
  }
  std::ranges::sort(found, std::greater());
  return found;
}

std::vector<int> CheckpointSeries::whole_iterations() const {
  std::vector<int> whole = iterations();
  std::erase_if(whole, [&](int iteration) {
    return !is_whole_checkpoint(read_tensor_header(path_of(iteration)).value_or(TensorFile()));
  });
  return whole;
}

CheckpointSeries::Newest CheckpointSeries::load_newest(
    const std::function<bool(const RunState&)>& is_wanted) const {
  Newest newest;
  for (const int iteration : iterations()) {
    const std::filesystem::path path = path_of(iteration);
    // A file that can't be read may be sound, so that is an error and no reason to pass it over.
    const std::string bytes = read_tensor_bytes(path);
    try {
      const TensorFile file = parse_tensor_file(bytes);
      if (!is_whole_checkpoint(file)) continue;
      newest.state = read_checkpoint(file);
      if (is_wanted(*newest.state)) break;
      newest.state.reset();
    } catch (const NewerFormatError& error) {
      throw InputError(error.cause, {path});
    } catch (const InputError& error) {
      newest.damaged.push_back({path, error.what()});
    }
  }
  return newest;
}

CheckpointSeries::Players CheckpointSeries::players(const Games& games,
                                                    const PlayerSpec& spec) const {
  check_options(spec, games.largest());
  Players found;
  for (const std::vector<int> all = iterations(); const int iteration : std::views::reverse(all)) {
    const std::filesystem::path path = path_of(iteration);
    try {
      const Weights weights = read_weights(parse_tensor_file(read_tensor_bytes(path)));
      found.entrants.push_back({path, make_player(spec, games, weights)});
    } catch (const InputError& error) {
      found.skipped.push_back({path, error.cause});
    }
  }
  if (!found.entrants.empty()) return found;
  if (found.skipped.empty()) {
    throw InputError("'" + folder_.parent_path().string() +
                     "' is not a run folder with checkpoints/");
  }
  throw InputError(found.skipped.back().cause, {found.skipped.back().path});
}

void CheckpointSeries::save(const RunState& state, const Notice& notice) const {
  // A run may save twice in one iteration.
  const auto is_this_one = [&](const std::filesystem::path& path) {
    try {
      const RunState saved = read_checkpoint(parse_tensor_file(read_tensor_bytes(path)));
      return saved.config.seed == state.config.seed &&
             saved.totals.positions == state.totals.positions;
    } catch (const InputError&) {
      return false;
    }
  };
  put_file(path_of(state.totals.iterations), checkpoint_bytes(state), is_this_one,
           InTheWay::set_aside(notice));
}

void CheckpointSeries::prune(std::optional<int> best) const {
  constexpr int kNewestKeptWhole = 2;
  const std::vector<int> whole = whole_iterations();
  for (const int iteration : whole | std::views::drop(kNewestKeptWhole)) {
    if (iteration == best) continue;
    const std::filesystem::path path = path_of(iteration);
    try {
      const std::string bytes = read_tensor_bytes(path);
      const TensorFile file = parse_tensor_file(bytes);
      const std::string bot = serialize(to_tensor_file(read_weights(file)));
      OutputFile cut = {path.filename(), bot, holds_exactly(bytes)};
      if (!is_milestone(file)) cut.bytes.reset();
      put_files(folder_, {&cut, 1}, InTheWay::refuse("has changed"));
    } catch (const InputError&) {
      // What can't be understood is left as it is.
      continue;
    }
  }
}

}  // namespace boxilies
