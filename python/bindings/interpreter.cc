#include "python/bindings/interpreter.h"

#include <cxxabi.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "env/system/thread_pool.h"

namespace boxilies::python {
namespace {

std::atomic<int> calls_under_way = 0;

[[noreturn]] void wait_for_exit() {
  while (true) ::pause();
}

template <typename Call>
auto surviving(const Call& call) {
  try {
    return call();
  } catch (const abi::__forced_unwind&) {
    wait_for_exit();
  }
}

// Late in its shutdown, Python is in no state even to end the thread.
void wait_if_ended() {
  if (Py_IsInitialized() == 0 && ::syscall(SYS_gettid) != ::getpid()) wait_for_exit();
}

}  // namespace

WithoutGil::WithoutGil() : state_(PyEval_SaveThread()) { ++calls_under_way; }

WithoutGil::~WithoutGil() {
  wait_if_ended();
  surviving([&] { PyEval_RestoreThread(state_); });
  --calls_under_way;
}

WithGil::WithGil() {
  wait_if_ended();
  state_ = surviving(PyGILState_Ensure);
}

py::object call_with(py::handle function, const py::tuple& arguments) {
  PyObject* const result =
      surviving([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

py::object helper(const char* module, const char* name) {
  return py::module_::import((std::string("boxilies.") + module).c_str()).attr(name);
}

std::shared_ptr<py::object> share(py::object object) {
  return {new py::object(std::move(object)), [](const py::object* dropped) {
            const WithGil gil;
            delete dropped;
          }};
}

void check_interrupt() {
  ThreadPool::check_siblings();
  // Taking the GIL may mean waiting, and only Python's own threads see signals.
  thread_local Stopwatch since_last;
  if (since_last.seconds() < 0.02) return;
  since_last = {};
  wait_if_ended();
  if (PyGILState_GetThisThreadState() == nullptr) return;
  const WithGil gil;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

void guard_exit() {
  // The handler that is added last runs first, before any static object's destructor.
  Py_AtExit([] {
    if (calls_under_way == 0) return;
    ::on_exit(
        [](int status, void* /*unused*/) {
          std::fflush(nullptr);
          ::_exit(status);
        },
        nullptr);
  });
}

}  // namespace boxilies::python
