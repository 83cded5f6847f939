#pragma once

#include <optional>
#include <string>

#include "train/backend.h"

namespace boxilies {

struct ModelSettings {
  std::string device;
  bool has_optimizer = false;          // The user's, which has its own weight decay.
  std::optional<float> learning_rate;  // That optimizer's, in place of the config's.
  bool has_loss = false;
  bool has_scheduler = false;
};

// For a user's own model. Whoever has its code derives from this.
class ModelBackend : public Backend {
 public:
  explicit ModelBackend(ModelSettings settings) : settings_(std::move(settings)) {}

  std::vector<Node> own_settings() const final;
  void fit(TrainConfig& config, std::span<const Node> asked, std::span<const TrainConfig> usual,
           const Notice& notice) const final;
  // Each call has a large fixed cost.
  std::optional<int> shared_batch() const final { return kGamesPerSharedBatch; }
  std::pair<Layout, int> sizes(const Games& games, const NetworkShape& shape) const final;
  Weights first_weights(const TrainConfig& config,
                        const std::optional<Weights>& initial) const final;
  Weights adopt(Weights stored, const Games& games) const final;
  PlayerFactory player(const Weights& weights, const Games& games, int simulations) const final;

 protected:
  const ModelSettings& settings() const { return settings_; }

 private:
  // As the model is now.
  virtual Weights own_weights(const Games& games) const = 0;
  // The arrays of a file, as the model takes them. It throws if they are of another design.
  virtual Arrays adopted(const ModelDesign& design, const Arrays& stored) const = 0;

  Weights tried(const Games& games, const Weights* stored) const;

  ModelSettings settings_;
};

// Positions to try a model on.
std::vector<Line> trial_lines(const Games& games);

// A search over such a model. Without its margins, only the ends of games would have one.
SearchSettings model_playing_settings(int simulations, bool has_margins);

}  // namespace boxilies
