#include "agents/export/onnx_graph.h"

#include <bit>

#include "agents/export/protobuf.h"

namespace boxilies::onnx {
namespace {

using protobuf::bytes;
using protobuf::integer;

// Old enough for every runtime in use, also those for browsers.
constexpr int kIrVersion = 8;
constexpr int kOpset = 17;

static_assert(std::endian::native == std::endian::little, "tensors are written as they lie");

std::string value_info(const Name& name, Type type, const Shape& shape) {
  std::string dimensions = bytes(1, bytes(2, "batch"));
  for (const std::int64_t extent : shape) dimensions += bytes(1, integer(1, extent));
  return bytes(1, name) +
         bytes(2, bytes(1, integer(1, static_cast<int>(type)) + bytes(2, dimensions)));
}

std::string node(const std::string& operation, const std::vector<Name>& inputs, const Name& output,
                 const std::map<std::string, std::int64_t>& attributes) {
  constexpr int kIntegerAttribute = 2;
  std::string fields;
  for (const Name& input : inputs) fields += bytes(1, input);
  fields += bytes(2, output) + bytes(4, operation);
  for (const auto& [name, value] : attributes) {
    fields += bytes(5, bytes(1, name) + integer(3, value) + integer(20, kIntegerAttribute));
  }
  return bytes(1, fields);
}

}  // namespace

std::string signature() { return integer(1, kIrVersion) + bytes(2, "boxilies"); }

Name Graph::input(const Name& name, Type type, const Shape& shape) {
  fields_ += bytes(11, value_info(name, type, shape));
  return name;
}

void Graph::output(const Name& name, const Name& source, const Shape& shape) {
  fields_ +=
      node("Identity", {source}, name, {}) + bytes(12, value_info(name, Type::kFloat, shape));
}

Name Graph::constant(Type type, const Shape& shape, std::span<const std::byte> data) {
  Name name = "constant_" + std::to_string(tensors_++);
  std::string tensor;
  for (const std::int64_t extent : shape) tensor += integer(1, extent);
  tensor += integer(2, static_cast<int>(type)) + bytes(8, name) +
            bytes(9, {reinterpret_cast<const char*>(data.data()), data.size()});
  fields_ += bytes(5, tensor);
  return name;
}

Name Graph::floats(const Shape& shape, std::span<const float> values) {
  return constant(Type::kFloat, shape, std::as_bytes(values));
}

Name Graph::indices(const Shape& shape, std::span<const std::int32_t> values) {
  return constant(Type::kInt32, shape, std::as_bytes(values));
}

Name Graph::list(const Shape& values) {
  return constant(Type::kInt64, {std::ssize(values)}, std::as_bytes(std::span(values)));
}

Name Graph::apply(const std::string& operation, const std::vector<Name>& inputs,
                  const std::map<std::string, std::int64_t>& attributes) {
  Name name = operation + "_" + std::to_string(tensors_++);
  fields_ += node(operation, inputs, name, attributes);
  return name;
}

Name Graph::cast(const Name& tensor, Type type) {
  return apply("Cast", {tensor}, {{"to", static_cast<int>(type)}});
}

Name Graph::reshape_rows(const Name& tensor, Shape shape) {
  shape.insert(shape.begin(), 0);  // 0 keeps the batch as it is.
  return apply("Reshape", {tensor, list(shape)});
}

Name Graph::pad_rows(const Name& tensor) { return apply("Pad", {tensor, list({0, 0, 0, 1})}); }

Name Graph::sum(const Name& tensor, int axis) {
  return apply("ReduceSum", {tensor, list({axis})}, {{"keepdims", 0}});
}

std::string Graph::model(const std::map<std::string, std::string>& metadata) const {
  std::string fields = signature() + bytes(3, BOXILIES_VERSION) +
                       bytes(7, bytes(2, "boxilies") + fields_) +
                       bytes(8, bytes(1, "") + integer(2, kOpset));
  for (const auto& [key, value] : metadata) fields += bytes(14, bytes(1, key) + bytes(2, value));
  return fields;
}

}  // namespace boxilies::onnx
