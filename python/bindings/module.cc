#include <system_error>

#include "agents/solver/solver.h"
#include "env/base/processor.h"
#include "python/bindings/bindings.h"

namespace boxilies::python {
namespace {

// A message may quote a file's bytes, which need not be UTF-8.
void raise_as(PyObject* type, std::string_view message) {
  py::set_error(type, py::bytes(message).attr("decode")("utf-8", "replace"));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const SolverStopped& error) {
    raise_as(PyExc_TimeoutError, error.what());
  } catch (const InputError& error) {
    raise_as(PyExc_ValueError, error.what());
  } catch (const std::system_error& error) {
    raise_as(PyExc_OSError, error.what());
  }
}

}  // namespace

}  // namespace boxilies::python

PYBIND11_MODULE(_core, module) {
  namespace python = boxilies::python;
  if (const char* const fault = boxilies::processor_fault()) throw pybind11::import_error(fault);
  pybind11::register_local_exception_translator(python::translate);
  python::guard_exit();
  module.attr("version") = BOXILIES_VERSION;
  python::bind_game(module);
  python::bind_state(module);
  python::bind_games(module);
  python::bind_views(module);
  python::bind_players(module);
  python::bind_network(module);
  python::bind_environment(module);
  python::bind_search(module);
  python::bind_batch(module);
  python::bind_judging(module);
  python::bind_truth(module);
  python::bind_training(module);
  python::bind_named_models(module);
}
