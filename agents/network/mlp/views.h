#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "agents/network/architecture.h"
#include "agents/network/mlp/encoding.h"

namespace boxilies::mlp {

// How a symmetric network shares its weights. Its hidden units are in equal groups, each of which
// views the position through one of Encoding::views(). The arrays hold one group's weights:
//
//   a view's units start as the sum of the embeddings of the features' images
//   output i of a layer = the sum over the views of (relu(its units) @ weight + bias)[image of i]
//
// So a position and its image get the same answer, and a sample teaches about all its images. Any
// other network has one view, in which everything is its own image.
struct Views {
  // By view, and then by what it is the image of.
  using Images = std::vector<std::int32_t>;

  // The units are rounded up to fill the views.
  Views(const Encoding& encoding, int all_units);

  // Of a layer's outputs, by the layer's name.
  const Images& images_of(const std::string& linear) const;

  int count;
  int width;  // Of one view.
  Images features;
  Images units;
  Images outputs;
};

// Arrays with the weights of every view, for the same answers from the plain forward pass.
Arrays unshared_arrays(const Weights& weights, const Views& views);

}  // namespace boxilies::mlp
