// fft::Transform for Python. python/whorl/fft.py checks and shapes its arguments.
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/tuple.h>

#include <complex>

#include "python/src/bindings.hpp"
#include "python/src/distributed_object.hpp"
#include "whorl/fft.hpp"
#include "whorl/simulation.hpp"

namespace whorl::python {
namespace {

template <class Value>
using Flat = nb::ndarray<Value, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// For each axis: the first index, the end and the stride.
using Axes = std::vector<std::tuple<fft::Index, fft::Index, fft::Index>>;

Axes describe_portion(const fft::Portion& portion, std::size_t dimensions) {
  const fft::Box box = box_of_array(portion.box, dimensions);
  Axes axes(dimensions);
  for (std::size_t axis = 0; axis < dimensions; ++axis)
    axes[axis] = {box[axis].begin, box[axis].end, portion.stride[axis]};
  return axes;
}

template <class Value>
class PythonTransform : public DistributedObject {
 public:
  using Transform = fft::Transform<Value>;
  using Mode = typename Transform::Mode;

  PythonTransform(const std::vector<fft::Index>& points, const fft::Options& options,
                  fft::Index batch, CommunicatorHandle communicator)
      : dimensions_(points.size()) {
    try {
      create(communicator, [&](const fft::Communicator& world) {
        return std::make_shared<Transform>(world.handle(), points, options, batch);
      });
    } catch (const fft::CollectiveError& error) {
      throw InputError(error.what());
    }
  }

  auto describe() {
    Axes points;
    Axes modes;
    std::vector<std::vector<fft::Index>> numbers(dimensions_);
    call([&](const Transform& transform) {
      points = describe_portion(transform.points(), dimensions_);
      modes = describe_portion(transform.modes(), dimensions_);
      for (int axis = 0; axis < std::ssize(modes); ++axis) {
        for (fft::Index i = std::get<0>(modes[axis]); i < std::get<1>(modes[axis]); ++i)
          numbers[axis].push_back(transform.mode_number(axis, i));
      }
    });
    return std::tuple(points, modes, numbers);
  }

  void forward(const Flat<const Value>& points, const Flat<Mode>& modes) {
    call([&](Transform& transform) {
      transform.forward({points.data(), points.size()}, {modes.data(), modes.size()});
    });
  }

  void backward(const Flat<const Mode>& modes, const Flat<Value>& points) {
    call([&](Transform& transform) {
      transform.backward({modes.data(), modes.size()}, {points.data(), points.size()});
    });
  }

 private:
  void call(const std::function<void(Transform&)>& work) {
    use(Access::shared, [&](void* object, const fft::Communicator& /*world*/) {
      work(*static_cast<Transform*>(object));
    });
  }

  std::size_t dimensions_;
};

template <class Value>
void bind_transform_of(nb::module_& module, const char* name) {
  using Self = PythonTransform<Value>;
  nb::class_<Self, DistributedObject>(module, name)
      .def(nb::init<const std::vector<fft::Index>&, const fft::Options&, fft::Index,
                    CommunicatorHandle>(),
           nb::arg("points"), nb::arg("options"), nb::arg("batch"), nb::arg("communicator").none())
      .def("describe", &Self::describe)
      .def("forward", &Self::forward)
      .def("backward", &Self::backward);
}

/// Each choice is the position of an enumerator.
void make_options(fft::Options* options, int truncation, int order, int backend, int layout,
                  int threads, const std::array<int, 3>& series) {
  new (options) fft::Options{static_cast<fft::Truncation>(truncation),
                             static_cast<fft::Order>(order),
                             {.backend = static_cast<fft::Backend>(backend),
                              .threads = threads,
                              .layout = static_cast<fft::Layout>(layout)}};
  for (std::size_t axis = 0; axis < series.size(); ++axis)
    options->series[axis] = static_cast<fft::Series>(series[axis]);
}

}  // namespace

void bind_transform(nb::module_& module) {
  nb::class_<fft::Options>(module, "TransformOptions").def("__init__", &make_options);
  bind_transform_of<float>(module, "Float32Transform");
  bind_transform_of<double>(module, "Float64Transform");
  bind_transform_of<std::complex<float>>(module, "Complex64Transform");
  bind_transform_of<std::complex<double>>(module, "Complex128Transform");
}

}  // namespace whorl::python
