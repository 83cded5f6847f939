#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "env/base/error.h"

// The safetensors format, with a format version and a checksum in its metadata.
namespace boxilies {

// The newest of bot files and checkpoints. A file has the oldest that can hold it.
inline constexpr int kFormatVersion = 2;

// The file may well be sound, but a later release wrote it.
class NewerFormatError : public InputError {
 public:
  using InputError::InputError;
};

// Such as F32, U16 or I8.
template <typename Element>
std::string element_type() {
  const char* const kind = std::is_signed_v<Element> ? "I" : "U";
  return (std::is_floating_point_v<Element> ? "F" : kind) + std::to_string(8 * sizeof(Element));
}

// Its tensors are views: what they were added or parsed from must outlive it.
struct TensorFile {
  struct Tensor {
    std::string type;
    std::vector<std::int64_t> shape;
    std::string_view bytes;
  };

  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> tensors;

  template <typename Element>
  void add(const std::string& name, const std::vector<Element>& values,
           std::vector<std::int64_t> shape = {}) {
    if (shape.empty()) shape = {std::ssize(values)};
    tensors[name] = {
        element_type<Element>(),
        shape,
        {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Element)}};
  }

  // These throw InputError if the entry is missing or of another type.
  const std::string& text(const std::string& key) const;
  std::int64_t whole_number(const std::string& key, std::int64_t least, std::int64_t most) const;
  const Tensor& tensor(const std::string& name, std::string_view type) const;
  template <typename Element>
  std::vector<Element> values(const std::string& name) const {
    const std::string_view bytes = tensor(name, element_type<Element>()).bytes;
    std::vector<Element> copy(bytes.size() / sizeof(Element));
    if (!copy.empty()) std::memcpy(copy.data(), bytes.data(), bytes.size());
    return copy;
  }
};

// Why a file of a later version is refused.
std::string newer_version_text(std::int64_t version, int known);

// Adds the checksum, and format version 1 unless it has another.
std::string serialize(const TensorFile& file);

// Throws InputError with the cause, or NewerFormatError.
TensorFile parse_tensor_file(std::string_view bytes);
// The same without comparing the checksum, which would turn nearly all of a fuzzer's inputs away.
TensorFile parse_tensor_layout(std::string_view bytes);

// As much of a file as parsing it takes, so that a huge file of another kind is refused at once.
// Throws InputError only if it can't be read.
std::string read_tensor_bytes(const std::filesystem::path& path);
// The metadata and the tensors' shapes, unchecked. Nothing if they can't be read.
std::optional<TensorFile> read_tensor_header(const std::filesystem::path& path);

}  // namespace boxilies
