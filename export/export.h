#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "agents/engine/engine.h"
#include "env/game/sets/games.h"
#include "export/export_folder.h"

// A bot for use outside this project.
namespace boxilies {

enum class ExportFormat : std::uint8_t {
  kOnnx,       // The network as one file, with test vectors beside it.
  kC,          // A folder that CMake builds into a library with a C header.
  kJs,         // A folder with an ES module.
  kOnnxFloat,  // As kOnnx, for runtimes that take only float inputs.
  kWeb,        // The page as one file.
};
// In that order.
inline Words export_formats() { return {"onnx", "c", "js", "onnx-float", "web"}; }
inline bool is_onnx(ExportFormat format) {
  return format == ExportFormat::kOnnx || format == ExportFormat::kOnnxFloat;
}

// It refuses the options that are for each call to say. Bad input throws InputError, and no failure
// leaves a part of an export or harms what an export didn't write.
void export_bot(ShippedBot bot, ExportFormat format, const std::filesystem::path& path);
// For a user's model, of which PyTorch's exporter has made `onnx`.
void export_model(const std::string& onnx, const EvaluatorFactory& evaluators, const Games& games,
                  const std::filesystem::path& path);
std::filesystem::path test_vectors_beside(const std::filesystem::path& model);

// c/, Core, and the bot as source code.
Files c_library(const ShippedBot& bot);
// js/, and the bot as a file.
Files js_module(const ShippedBot& bot);
// boxilies.mjs with its parts, as one file.
std::string js_code();
// One of js/, which has the WebAssembly and its notices.
std::string_view js_file(std::string_view name);

// Puts this release's version in the place of the source's "0.0.0".
void stamp_version(std::string& text);

// A model that computes from observations and masks of `game` what predict() does. Its seal is
// blank.
std::string onnx_model(const Weights& weights, const Game& game, bool float_inputs);
// With that seal, and with the metadata of every export.
std::string labelled_onnx(const std::string& model, const Games& games);

}  // namespace boxilies
