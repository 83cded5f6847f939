// A stand-in for CUDA, for a LibTorch that has none: LD_PRELOAD=build/bin/libstand_in_gpu.so
//
// Its tensors are host memory behind addresses that can't be read, and its operators run their CPU
// kernels. So mixing devices throws, touching its memory from the host crashes, and its traffic can
// be counted. It shows nothing of speed, of races between streams, or of what CUDA lacks.
//
// STAND_IN_GPUS is their number, STAND_IN_BYTES their memory, and STAND_IN_WITHOUT_KERNELS makes
// them cards that LibTorch was not compiled for.
#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <atomic>
#include <bit>
#include <cstdlib>
#include <mutex>
#include <set>
#include <span>

namespace {

std::int64_t setting(const char* name, std::int64_t usual) {
  const char* const value = std::getenv(name);
  return value != nullptr ? std::stoll(value) : usual;
}

std::atomic<std::int64_t> kernels;
std::atomic<std::int64_t> uploads;
std::atomic<std::int64_t> downloads;
std::atomic<std::int64_t> waits;
std::atomic<std::int64_t> bytes_in_use;

struct Block {
  at::Storage host;
  std::int64_t bytes;
};

at::Storage device_storage(const at::Storage& host, at::Device device) {
  static const std::int64_t most = setting("STAND_IN_BYTES", INT64_MAX);
  const auto bytes = static_cast<std::int64_t>(host.nbytes());
  TORCH_CHECK_WITH(OutOfMemoryError, bytes <= most - bytes_in_use, "CUDA out of memory");
  bytes_in_use += bytes;
  const auto release = [](void* context) {
    const std::unique_ptr<Block> block(static_cast<Block*>(context));
    bytes_in_use -= block->bytes;
  };
  const auto unreadable = std::bit_cast<std::uintptr_t>(host.data()) | std::uintptr_t{1} << 62;
  return {c10::Storage::use_byte_size_t(), host.nbytes(),
          at::DataPtr(std::bit_cast<void*>(unreadable), new Block{host, bytes}, release, device)};
}

const at::Storage& host_storage(const at::Tensor& tensor) {
  return static_cast<Block*>(tensor.storage().data_ptr().get_context())->host;
}

void give_shape(const at::Tensor& tensor, const at::Tensor& like) {
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(like.sizes(), like.strides(),
                                                      like.storage_offset());
}

at::Tensor tensor_over(at::Storage storage, const at::Tensor& like) {
  const auto key = storage.device().is_cpu() ? at::DispatchKey::CPU : at::DispatchKey::CUDA;
  at::Tensor tensor = at::detail::make_tensor<at::TensorImpl>(
      std::move(storage), at::DispatchKeySet(key), like.dtype());
  give_shape(tensor, like);
  return tensor;
}

// One call of an operator.
class Call {
 public:
  Call(const c10::OperatorHandle& op, torch::jit::Stack& stack)
      : op_(op), name_(op.schema().name()), stack_(stack) {}

  void run() {
    count();
    convert(op_.schema().arguments().size(), &Call::to_host);
    {
      const at::AutoDispatchBelowADInplaceOrView plainly;
      op_.redispatchBoxed(at::DispatchKeySet(at::DispatchKey::CPU), &stack_);
    }
    // It may have resized its outputs.
    for (const auto& [given, host] : inputs_) {
      if (given.storage().nbytes() != host.storage().nbytes() ||
          !host_storage(given).is_alias_of(host.storage())) {
        given.unsafeGetTensorImpl()->set_storage_keep_dtype(
            device_storage(host.storage(), device()));
      }
      if (given.sizes() != host.sizes() || given.strides() != host.strides()) {
        give_shape(given, host);
      }
    }
    convert(op_.schema().returns().size(), &Call::to_device);
  }

 private:
  bool is_copy() const { return name_ == "aten::copy_"; }
  at::Device device() const { return device_.value_or(at::Device(at::kCUDA, 0)); }

  void count() const {
    static const std::set<std::string> waiting = {"aten::_local_scalar_dense",
                                                  "aten::nonzero",
                                                  "aten::masked_select",
                                                  "aten::equal",
                                                  "aten::_unique2",
                                                  "aten::bincount",
                                                  "aten::repeat_interleave",
                                                  "aten::_linalg_eigh"};
    if (is_copy()) {
      const c10::ArrayRef<c10::IValue> given = torch::jit::last(stack_, 3);
      const at::Tensor& to = given[0].toTensor();
      const at::Tensor& from = given[1].toTensor();
      if (to.is_cuda() != from.is_cuda()) {
        ++(to.is_cuda() ? uploads : downloads);
        if (!given[2].toBool() || !(to.is_cuda() ? from : to).is_pinned()) ++waits;
        return;
      }
    }
    const auto& results = op_.schema().returns();
    const c10::AliasInfo* const alias = results.empty() ? nullptr : results[0].alias_info();
    const bool is_view = alias != nullptr && !alias->isWrite();
    if (is_view || name_.starts_with("aten::empty") || name_ == "aten::resize_") return;
    static const bool lacks_kernels = setting("STAND_IN_WITHOUT_KERNELS", 0) != 0;
    TORCH_CHECK(!lacks_kernels,
                "CUDA error: no kernel image is available for execution on the device");
    ++kernels;
    if (waiting.contains(name_)) ++waits;
  }

  void convert(std::size_t values, at::Tensor (Call::*how)(const at::Tensor&)) {
    for (c10::IValue& value : std::span(stack_).last(values)) {
      if (value.isDevice()) {
        if (value.toDevice().has_index()) device_ = value.toDevice();
        value = at::Device(at::kCPU);
      } else if (value.isTensor()) {
        value = (this->*how)(value.toTensor());
      } else if (value.isList()) {
        const c10::List<c10::IValue> list = value.toList().copy();
        for (std::size_t i = 0; i < list.size(); ++i) {
          if (list.get(i).isTensor()) list.set(i, (this->*how)(list.get(i).toTensor()));
        }
        value = list;
      }
    }
  }

  at::Tensor to_host(const at::Tensor& tensor) {
    if (!tensor.defined() || (tensor.is_cpu() && (tensor.dim() == 0 || is_copy()))) return tensor;
    if (!device_ && tensor.is_cuda()) device_ = tensor.device();
    TORCH_CHECK(tensor.device() == device() || is_copy(), name_, ": tensors on two devices, ",
                device(), " and ", tensor.device());
    const at::Tensor& host =
        inputs_.emplace_back(tensor, tensor_over(host_storage(tensor), tensor)).second;
    // Tensor cores sum in float. So does this, and it is many times as fast on most CPUs.
    const bool is_product =
        (name_ == "aten::mm" || name_ == "aten::addmm") && op_.schema().overload_name().empty();
    if (!is_product || host.element_size() != 2) return host;
    product_type_ = host.scalar_type();
    return host.to(at::kFloat);
  }

  at::Tensor to_device(const at::Tensor& tensor) {
    for (const auto& [given, host] : inputs_) {
      if (host.is_same(tensor)) return given;
    }
    if (!tensor.defined() || is_copy()) return tensor;
    for (const auto& [given, host] : inputs_) {
      if (!host.storage().is_alias_of(tensor.storage())) continue;
      const c10::InferenceMode as_its_base(given.is_inference());
      return tensor_over(given.storage(), tensor);
    }
    const at::Tensor result = tensor.to(product_type_.value_or(tensor.scalar_type()));
    return tensor_over(device_storage(result.storage(), device()), result);
  }

  const c10::OperatorHandle& op_;
  const std::string& name_;
  torch::jit::Stack& stack_;
  std::optional<at::Device> device_;
  std::optional<at::ScalarType> product_type_;
  std::vector<std::pair<at::Tensor, at::Tensor>> inputs_;  // As given, and on the host.
};

void run_on_host(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  Call(op, *stack).run();
}

class PinnedMemory final : public at::Allocator {
 public:
  // It is never destroyed, since tensors may outlive this library's other objects.
  static PinnedMemory& instance() {
    static auto* const only = new PinnedMemory;
    return *only;
  }

  at::DataPtr allocate(std::size_t bytes) override {
    void* const block = c10::GetDefaultCPUAllocator()->raw_allocate(bytes + 1);
    const std::scoped_lock lock(mutex_);
    blocks_.insert(block);
    return {block, block, [](void* freed) { instance().release(freed); }, at::kCPU};
  }
  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
  bool holds(const void* block) {
    const std::scoped_lock lock(mutex_);
    return blocks_.contains(block);
  }

 private:
  void release(void* block) {
    const std::scoped_lock lock(mutex_);
    blocks_.erase(block);
    c10::GetDefaultCPUAllocator()->raw_deallocate(block);
  }

  std::mutex mutex_;
  std::set<const void*> blocks_;
};

at::DeviceIndex gpus() { return static_cast<at::DeviceIndex>(setting("STAND_IN_GPUS", 1)); }

// All runs at once, so each device has one stream, and an event has always passed.
struct Guard final : c10::impl::NoOpDeviceGuardImpl<at::kCUDA> {
  at::Device getDevice() const override { return {at::kCUDA, 0}; }
  at::Device exchangeDevice(at::Device /*device*/) const override { return getDevice(); }
  at::DeviceIndex deviceCount() const noexcept override { return gpus(); }
  at::Stream getStream(at::Device device) const noexcept override {
    return at::Stream(at::Stream::DEFAULT, device);
  }
  at::Stream getDefaultStream(at::Device device) const override { return getStream(device); }
  at::Stream getStreamFromGlobalPool(at::Device device, bool /*urgent*/) const override {
    return getStream(device);
  }
  at::Stream exchangeStream(at::Stream stream) const noexcept override { return stream; }
  void record(void** /*event*/, const at::Stream& /*stream*/, at::DeviceIndex /*device*/,
              c10::EventFlag /*flag*/) const override {}
  void block(void* /*event*/, const at::Stream& /*stream*/) const override {}
  bool queryEvent(void* /*event*/) const override { return true; }
  void synchronizeEvent(void* /*event*/) const override { ++waits; }
  void synchronizeStream(const at::Stream& /*stream*/) const override { ++waits; }
  void synchronizeDevice(at::DeviceIndex /*device*/) const override { ++waits; }
};

struct Hooks final : at::CUDAHooksInterface {
  void init() const override {}
  bool isBuilt() const override { return true; }
  bool hasCUDA() const override { return gpus() > 0; }
  bool isAvailable() const override { return hasCUDA(); }
  bool hasPrimaryContext(at::DeviceIndex /*device*/) const override { return true; }
  at::DeviceIndex deviceCount() const override { return gpus(); }
  at::DeviceIndex getCurrentDevice() const override { return 0; }
  at::Allocator* getPinnedMemoryAllocator() const override { return &PinnedMemory::instance(); }
  bool isPinnedPtr(const void* data) const override { return PinnedMemory::instance().holds(data); }
};

[[gnu::constructor]] void install() {
  at::CUDAHooksRegistry()->Register(
      "CUDAHooks", [](at::CUDAHooksArgs /*unused*/) { return std::make_unique<Hooks>(); });
  static const c10::impl::DeviceGuardImplRegistrar guard(at::kCUDA, new Guard);
  static auto* const handles = new std::vector<c10::RegistrationHandleRAII>;
  c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
    const auto op = dispatcher.findOp(name);
    const bool is_copy = name.name == "aten::copy_" && name.overload_name.empty();
    if (!op || !name.name.starts_with("aten::")) continue;
    if (!is_copy && !op->hasKernelForDispatchKey(at::DispatchKey::CPU)) continue;
    handles->push_back(dispatcher.registerImpl(
        name, at::DispatchKey::CUDA, c10::KernelFunction::makeFromBoxedFunction<&run_on_host>(), {},
        nullptr, "the stand-in"));
  }
}

}  // namespace

// So far, as JSON. It is valid until the thread's next call.
extern "C" [[gnu::visibility("default")]] const char* stand_in_traffic() {
  thread_local std::string json;
  json = c10::str(R"({"kernels": )", kernels.load(), R"(, "uploads": )", uploads.load(),
                  R"(, "downloads": )", downloads.load(), R"(, "waits": )", waits.load(), "}");
  return json.c_str();
}
