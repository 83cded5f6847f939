#include "agents/network/mlp/views.h"

#include <algorithm>

#include "agents/network/mlp/network.h"

namespace boxilies::mlp {
namespace {

// The one that leads on from `from` to `to`. The images of two adjacent sides tell it.
int view_between(const std::vector<Symmetry>& views, const Symmetry& from, const Symmetry& to) {
  const auto found = std::find_if(views.begin(), views.end(), [&](const Symmetry& view) {
    return view.side(from.side(kNorth)) == to.side(kNorth) &&
           view.side(from.side(kEast)) == to.side(kEast);
  });
  return static_cast<int>(found - views.begin());
}

Array unshared_embedding(const Array& shared, const Views& views) {
  const std::int64_t features = shared.shape[0];
  Array all = {{features, std::int64_t{views.count} * views.width}};
  all.values.reserve(shared.values.size() * views.count);
  for (int feature = 0; feature < features; ++feature) {
    for (int view = 0; view < views.count; ++view) {
      const auto row = shared.values.begin() +
                       std::ptrdiff_t{views.features[view * features + feature]} * views.width;
      all.values.insert(all.values.end(), row, row + views.width);
    }
  }
  return all;
}

}  // namespace

Views::Views(const Encoding& encoding, int all_units)
    : count(static_cast<int>(encoding.views().size())), width((all_units - 1) / count + 1) {
  for (const Symmetry& view : encoding.views()) {
    const Images of_features = encoding.feature_images(view);
    features.insert(features.end(), of_features.begin(), of_features.end());
    const Images of_outputs = encoding.output_images(view);
    outputs.insert(outputs.end(), of_outputs.begin(), of_outputs.begin() + encoding.output_count());
    for (const Symmetry& other : encoding.views()) {
      const int first = view_between(encoding.views(), view, other) * width;
      for (int unit = 0; unit < width; ++unit) units.push_back(first + unit);
    }
  }
}

const Views::Images& Views::images_of(const std::string& linear) const {
  return linear == kHead ? outputs : units;
}

Arrays unshared_arrays(const Weights& weights, const Views& views) {
  Arrays all = {{kEmbedding, unshared_embedding(weights.arrays.at(kEmbedding), views)}};
  for (const std::string& name : linear_names(weights.shape)) {
    const Array& weight = weights.arrays.at(name + ".weight");
    const Array& bias = weights.arrays.at(name + ".bias");
    const std::int64_t columns = bias.shape[0];
    Array& all_weights = all[name + ".weight"] = {{views.count * weight.shape[0], columns}};
    Array& sum = all[name + ".bias"] = {bias.shape, std::vector<float>(columns)};
    all_weights.values.resize(weight.values.size() * views.count);
    float* next = all_weights.values.data();
    for (int view = 0; view < views.count; ++view) {
      const std::int32_t* const images = &views.images_of(name)[view * columns];
      for (int i = 0; i < columns; ++i) sum.values[i] += bias.values[images[i]];
      for (int unit = 0; unit < views.width; ++unit) {
        for (int i = 0; i < columns; ++i) *next++ = weight.values[unit * columns + images[i]];
      }
    }
  }
  return all;
}

}  // namespace boxilies::mlp
