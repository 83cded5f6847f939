#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

// Writes ONNX models. The field numbers are those of onnx.proto.
namespace boxilies::onnx {

enum class Type : std::uint8_t { kFloat = 1, kInt8 = 3, kInt32 = 6, kInt64 = 7, kBool = 9 };

using Name = std::string;  // Of a tensor.
using Shape = std::vector<std::int64_t>;

// The bytes with which each model written here starts.
std::string signature();

class Graph {
 public:
  // An input's or output's shape is that of one row of the batch.
  Name input(const Name& name, Type type, const Shape& shape);
  void output(const Name& name, const Name& source, const Shape& shape);

  Name floats(const Shape& shape, std::span<const float> values);
  Name indices(const Shape& shape, std::span<const std::int32_t> values);

  Name apply(const std::string& operation, const std::vector<Name>& inputs,
             const std::map<std::string, std::int64_t>& attributes = {});
  Name cast(const Name& tensor, Type type);
  Name reshape_rows(const Name& tensor, Shape shape);
  // Appends a zero to each row of a matrix.
  Name pad_rows(const Name& tensor);
  Name sum(const Name& tensor, int axis);

  std::string model(const std::map<std::string, std::string>& metadata) const;

 private:
  Name constant(Type type, const Shape& shape, std::span<const std::byte> data);
  Name list(const Shape& values);

  std::string fields_;
  int tensors_ = 0;
};

}  // namespace boxilies::onnx
