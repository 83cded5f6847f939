#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "train/backend.h"

// A user's model needs Python, and the program has none. So a command that meets one starts again
// inside Python, which runs the same commands with a host for models.
namespace boxilies::cli {

// A model is named as FILE.py:NAME.
struct ModelHost {
  std::function<BackendMaker(const std::string& model)> trained;
  std::function<void(const std::string& model, const Weights& bot, bool float_inputs,
                     const std::filesystem::path& path)>
      export_onnx;
};

void set_model_host(std::optional<ModelHost> host, const Words& arguments);
// Without one, this process is replaced. So ask before anything is read from standard input,
// printed or written.
const ModelHost& model_host();

// An interpreter that has the package boxilies.
std::string python_program();

}  // namespace boxilies::cli
