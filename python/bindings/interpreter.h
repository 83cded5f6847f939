#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <memory>
#include <stdexcept>

// The ways in and out of Python. Once a script has ended, Python ends any daemon thread that asks
// for the GIL by unwinding it, which C++ frames don't survive. These stop such a thread where it
// is.
namespace boxilies::python {
namespace py = pybind11;

class WithoutGil {
 public:
  WithoutGil();
  ~WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  PyThreadState* state_;
};

// On any thread.
class WithGil {
 public:
  WithGil();
  ~WithGil() { PyGILState_Release(state_); }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;

 private:
  PyGILState_STATE state_;
};

template <typename Work>
auto without_gil(const Work& work) {
  const WithoutGil released;
  return work();
}

// Releases the GIL for work on an object that one thread may use at a time.
class ExclusiveWork {
 public:
  explicit ExclusiveWork(std::atomic<bool>& busy) : busy_(busy) {
    if (busy.exchange(true)) throw std::runtime_error("this object is in use by another call");
  }
  ~ExclusiveWork() { busy_ = false; }

 private:
  std::atomic<bool>& busy_;
  WithoutGil released_;
};

py::object call_with(py::handle function, const py::tuple& arguments);
template <typename... Arguments>
py::object call(py::handle function, Arguments&&... arguments) {
  return call_with(function, py::make_tuple(std::forward<Arguments>(arguments)...));
}
// A function of one of the package's private modules.
py::object helper(const char* module, const char* name);

// A Python object that C++ may copy and drop without the GIL.
std::shared_ptr<py::object> share(py::object object);

// The CancelCheck of every call: throws KeyboardInterrupt after Ctrl-C. It needs no GIL.
void check_interrupt();

// So that the process's exit destroys nothing under a daemon thread that is still at work.
void guard_exit();

}  // namespace boxilies::python
