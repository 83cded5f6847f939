#pragma once

#include <string>
#include <vector>

#include "agents/network/mlp/views.h"
#include "train/loss/layers.h"

namespace boxilies::mlp {

// A DenseLayer whose weights the Views share. A row of its input has the units of all views.
class SharedLayer {
 public:
  SharedLayer(const Parameters& parameters, const std::string& name, const Views& views,
              const DenseOps& ops)
      : dense_(parameters, name, ops), views_(views.count), images_(views.images_of(name)) {}

  int outputs() const { return dense_.outputs(); }
  // With `adds`, to what `out` has.
  void forward(const float* input, int rows, bool adds, float* out);
  // As DenseLayer's, with the input as the mask. It follows forward() of the same rows.
  void backward(const float* input, const float* slope, int rows, GradientSum sum,
                const float* addend, float* out);

 private:
  DenseLayer dense_;
  int views_;
  Views::Images images_;
  std::vector<float> of_views_;  // A row of outputs for each view, and on the way back its slope.
};

}  // namespace boxilies::mlp
