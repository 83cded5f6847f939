#include "agents/network/tensor_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <nlohmann/json.hpp>

#include "env/file/disk.h"
#include "env/file/text.h"

namespace boxilies {
namespace {

static_assert(std::endian::native == std::endian::little, "tensors are copied as they are");

constexpr const char* kMetadataKey = "__metadata__";
constexpr const char* kChecksumKey = "checksum";
constexpr const char* kFormatName = "boxilies";
constexpr std::size_t kLengthBytes = 8;
constexpr std::size_t kMaxHeaderBytes = 4 << 20;

std::uint64_t element_bytes(const std::string& type) {
  if (type == "F32" || type == "U32") return 4;
  if (type == "U16") return 2;
  if (type == "U8" || type == "I8") return 1;
  throw InputError("a tensor has an unknown type");
}

// Covers what the file means and not how it is laid out, so another writer's copy still passes.
std::string checksum_of(const TensorFile& file) {
  std::uint32_t sum = 0;
  const auto add = [&](std::string_view part) {
    sum = checksum(part, checksum(std::to_string(part.size()) + ":", sum));
  };
  for (const auto& [key, value] : file.metadata) {
    if (key == kChecksumKey) continue;
    add(key);
    add(value);
  }
  for (const auto& [name, tensor] : file.tensors) {
    add(name);
    add(tensor.type);
    for (const std::int64_t extent : tensor.shape) add(std::to_string(extent));
    add(tensor.bytes);
  }
  return fmt::format("crc32c:{:08x}", sum);
}

TensorFile::Tensor read_tensor(const nlohmann::json& entry, std::string_view data) {
  TensorFile::Tensor tensor{entry.at("dtype").get<std::string>()};
  const auto whole = [](const nlohmann::json& number) {
    if (!number.is_number_unsigned()) throw InputError("the header is damaged");
    return number.get<std::uint64_t>();
  };
  std::uint64_t size = element_bytes(tensor.type);
  for (const nlohmann::json& number : entry.at("shape")) {
    const std::uint64_t extent = whole(number);
    if (extent > INT64_MAX || __builtin_mul_overflow(size, extent, &size)) {
      throw InputError("the header is damaged");
    }
    tensor.shape.push_back(static_cast<std::int64_t>(extent));
  }
  const std::uint64_t begin = whole(entry.at("data_offsets").at(0));
  const std::uint64_t end = whole(entry.at("data_offsets").at(1));
  if (end < begin || end - begin != size) throw InputError("the header is damaged");
  if (end > data.size()) throw InputError("the file is cut short");
  tensor.bytes = data.substr(begin, size);
  return tensor;
}

void check_format(const TensorFile& file) {
  if (!file.metadata.contains("format") || file.text("format") != kFormatName) {
    throw InputError("a safetensors file, but not one of Boxilies");
  }
  const std::int64_t version = file.whole_number("format_version", 1, INT_MAX);
  if (version > kFormatVersion) {
    throw NewerFormatError(
        fmt::format("its format version is {}, and Boxilies {} reads versions up to {}; a newer "
                    "release opens it",
                    version, BOXILIES_VERSION, kFormatVersion));
  }
}

}  // namespace

const std::string& TensorFile::text(const std::string& key) const {
  const auto found = metadata.find(key);
  if (found == metadata.end()) throw InputError(fmt::format("the metadata lacks '{}'", key));
  return found->second;
}

std::int64_t TensorFile::whole_number(const std::string& key, std::int64_t least,
                                      std::int64_t most) const {
  const std::optional<std::int64_t> value = parse_whole_number(text(key));
  if (value && *value >= least && *value <= most) return *value;
  throw InputError(fmt::format("'{}' in the metadata must be from {} to {}", key, least, most));
}

const TensorFile::Tensor& TensorFile::tensor(const std::string& name, std::string_view type) const {
  const auto found = tensors.find(name);
  if (found == tensors.end()) throw InputError(fmt::format("the tensor '{}' is missing", name));
  if (found->second.type != type) {
    throw InputError(fmt::format("the tensor '{}' is not of type {}", name, type));
  }
  return found->second;
}

std::string serialize(const TensorFile& file) {
  TensorFile whole = file;
  whole.metadata["format"] = kFormatName;
  whole.metadata.emplace("format_version", std::to_string(kFormatVersion));
  whole.metadata[kChecksumKey] = checksum_of(whole);

  nlohmann::json header = {{kMetadataKey, whole.metadata}};
  std::vector<std::string_view> parts;
  std::size_t offset = 0;
  // Wider types first, so that every tensor is aligned.
  for (const std::uint64_t element : {4, 2, 1}) {
    for (const auto& [name, tensor] : whole.tensors) {
      if (element_bytes(tensor.type) != element) continue;
      header[name] = {{"dtype", tensor.type},
                      {"shape", tensor.shape},
                      {"data_offsets", {offset, offset + tensor.bytes.size()}}};
      parts.push_back(tensor.bytes);
      offset += tensor.bytes.size();
    }
  }
  std::string text = header.dump();
  text.append((kLengthBytes - text.size() % kLengthBytes) % kLengthBytes, ' ');

  const auto length = std::bit_cast<std::array<char, kLengthBytes>>(std::uint64_t{text.size()});
  std::string bytes;
  bytes.reserve(kLengthBytes + text.size() + offset);
  bytes.append(length.data(), kLengthBytes).append(text);
  for (const std::string_view part : parts) bytes.append(part);
  return bytes;
}

TensorFile parse_tensor_file(std::string_view bytes) {
  if (bytes.empty()) throw InputError("the file is empty");
  std::uint64_t length = 0;
  if (bytes.size() > kLengthBytes) std::memcpy(&length, bytes.data(), kLengthBytes);
  if (length == 0 || length > kMaxHeaderBytes || bytes[kLengthBytes] != '{') {
    throw InputError("not a safetensors file, or its start is damaged");
  }
  if (length > bytes.size() - kLengthBytes) throw InputError("the file is cut short");
  const std::string_view data = bytes.substr(kLengthBytes + length);

  TensorFile file;
  std::size_t used = 0;
  try {
    const auto header = nlohmann::json::parse(bytes.substr(kLengthBytes, length));
    if (header.contains(kMetadataKey)) header[kMetadataKey].get_to(file.metadata);
    check_format(file);
    for (const auto& [name, entry] : header.items()) {
      if (name == kMetadataKey) continue;
      file.tensors[name] = read_tensor(entry, data);
      used += file.tensors[name].bytes.size();
    }
  } catch (const nlohmann::json::exception&) {
    throw InputError("the header is damaged");
  }
  if (used != data.size()) throw InputError("the file has another length than its header says");
  if (file.text(kChecksumKey) != checksum_of(file)) {
    throw InputError("the checksum is wrong, so the file is damaged");
  }
  return file;
}

}  // namespace boxilies
