#include "agents/io/tensor_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <nlohmann/json.hpp>

#include "env/io/text.h"
#include "env/system/disk.h"

namespace boxilies {
namespace {

static_assert(std::endian::native == std::endian::little, "tensors are copied as they are");

constexpr const char* kMetadataKey = "__metadata__";
constexpr const char* kChecksumKey = "checksum";
constexpr const char* kFormatName = "boxilies";
constexpr std::size_t kLengthBytes = 8;
constexpr std::size_t kMaxHeaderBytes = 1 << 20;
// Each one costs the parser an allocation.
constexpr std::ptrdiff_t kMaxHeaderBrackets = 1 << 16;
// Beyond any real tensor, and small enough that the sum over a header's tensors can't overflow.
constexpr std::uint64_t kLargestExtent = std::uint64_t{1} << 40;
constexpr const char* kDamagedHeader = "the header is damaged";

std::uint64_t element_bytes(const std::string& type) {
  if (type == "BOOL" || type == "F8_E4M3" || type == "F8_E5M2") return 1;
  if (type == "BF16" || type == "F16") return 2;
  if (type == "F32") return 4;
  if (type == "F64" || type == "C64") return 8;
  if (type == "C128") return 16;
  for (const std::uint64_t bytes : {1, 2, 4, 8}) {
    const std::string bits = std::to_string(8 * bytes);
    if (type == "U" + bits || type == "I" + bits) return bytes;
  }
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

struct Header {
  TensorFile file;  // Its tensors are without their bytes.
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> offsets;
  std::size_t bytes = 0;  // With the length before it.
  std::uint64_t data_bytes = 0;
};

void add_tensor(const std::string& name, const nlohmann::json& entry, Header& header) {
  TensorFile::Tensor& tensor = header.file.tensors[name] = {entry.at("dtype").get<std::string>()};
  const auto whole = [](const nlohmann::json& number) {
    if (!number.is_number_unsigned() || number.get<std::uint64_t>() > kLargestExtent) {
      throw InputError(kDamagedHeader);
    }
    return number.get<std::uint64_t>();
  };
  std::uint64_t size = element_bytes(tensor.type);
  for (const nlohmann::json& number : entry.at("shape")) {
    if (__builtin_mul_overflow(size, whole(number), &size)) throw InputError(kDamagedHeader);
    tensor.shape.push_back(static_cast<std::int64_t>(whole(number)));
  }
  const std::uint64_t begin = whole(entry.at("data_offsets").at(0));
  const std::uint64_t end = whole(entry.at("data_offsets").at(1));
  if (end < begin || end - begin != size) throw InputError(kDamagedHeader);
  header.offsets[name] = {begin, end};
  header.data_bytes += size;
}

void check_format(const TensorFile& file) {
  if (!file.metadata.contains("format") || file.text("format") != kFormatName) {
    throw InputError("a safetensors file, but not one of Boxilies");
  }
  const std::int64_t version = file.whole_number("format_version", 1, INT_MAX);
  if (version > kFormatVersion) throw NewerFormatError(newer_version_text(version, kFormatVersion));
}

Header parse_header(std::string_view bytes) {
  if (bytes.empty()) throw InputError("the file is empty");
  std::uint64_t length = 0;
  if (bytes.size() > kLengthBytes) std::memcpy(&length, bytes.data(), kLengthBytes);
  if (length == 0 || length > kMaxHeaderBytes || bytes[kLengthBytes] != '{') {
    throw InputError("not a safetensors file, or its start is damaged");
  }
  if (length > bytes.size() - kLengthBytes) throw InputError("the file is cut short");
  const std::string_view text = bytes.substr(kLengthBytes, length);
  if (std::ranges::count(text, '[') + std::ranges::count(text, '{') > kMaxHeaderBrackets) {
    throw InputError(kDamagedHeader);
  }

  Header header{.bytes = kLengthBytes + text.size()};
  try {
    const auto json = nlohmann::json::parse(text);
    if (json.contains(kMetadataKey)) json[kMetadataKey].get_to(header.file.metadata);
    check_format(header.file);
    for (const auto& [name, entry] : json.items()) {
      if (name != kMetadataKey) add_tensor(name, entry, header);
    }
  } catch (const nlohmann::json::exception&) {
    throw InputError(kDamagedHeader);
  }
  for (const auto& [name, offsets] : header.offsets) {
    if (offsets.second > header.data_bytes) throw InputError(kDamagedHeader);
  }
  return header;
}

}  // namespace

std::string newer_version_text(std::int64_t version, int known) {
  return fmt::format(
      "its format version is {}, and Boxilies {} reads versions up to {}; a newer release opens it",
      version, BOXILIES_VERSION, known);
}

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
  whole.metadata.emplace("format_version", "1");
  whole.metadata[kChecksumKey] = checksum_of(whole);

  nlohmann::json header = {{kMetadataKey, whole.metadata}};
  std::vector<std::string_view> parts;
  std::size_t offset = 0;
  // Wider types first, so that every tensor is aligned.
  for (const std::uint64_t element : {16, 8, 4, 2, 1}) {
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
  if (text.size() + kLengthBytes > kMaxHeaderBytes) {
    throw InputError(
        fmt::format("{} tensors are too many for a file: their names and shapes may take {} bytes",
                    file.tensors.size(), kMaxHeaderBytes));
  }
  text.append((kLengthBytes - text.size() % kLengthBytes) % kLengthBytes, ' ');

  const auto length = std::bit_cast<std::array<char, kLengthBytes>>(std::uint64_t{text.size()});
  std::string bytes;
  bytes.reserve(kLengthBytes + text.size() + offset);
  bytes.append(length.data(), kLengthBytes).append(text);
  for (const std::string_view part : parts) bytes.append(part);
  return bytes;
}

TensorFile parse_tensor_layout(std::string_view bytes) {
  Header header = parse_header(bytes);
  const std::string_view data = bytes.substr(header.bytes);
  if (data.size() < header.data_bytes) throw InputError("the file is cut short");
  if (data.size() > header.data_bytes) throw InputError("the file is longer than its header says");
  for (auto& [name, tensor] : header.file.tensors) {
    const auto [begin, end] = header.offsets.at(name);
    tensor.bytes = data.substr(begin, end - begin);
  }
  return std::move(header.file);
}

TensorFile parse_tensor_file(std::string_view bytes) {
  TensorFile file = parse_tensor_layout(bytes);
  if (file.text(kChecksumKey) != checksum_of(file)) {
    throw InputError("the checksum is wrong, so the file is damaged");
  }
  return file;
}

std::string read_tensor_bytes(const std::filesystem::path& path) {
  std::string start = read_start(path, kLengthBytes + kMaxHeaderBytes);
  if (start.size() < kLengthBytes + kMaxHeaderBytes) return start;
  Header header;
  try {
    header = parse_header(start);
  } catch (const InputError&) {
    return start;
  }
  // One more byte shows whether the file is too long.
  return read_start(path, header.bytes + header.data_bytes + 1);
}

std::optional<TensorFile> read_tensor_header(const std::filesystem::path& path) {
  try {
    return parse_header(read_start(path, kLengthBytes + kMaxHeaderBytes)).file;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace boxilies
