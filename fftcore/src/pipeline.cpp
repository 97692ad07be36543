#include "fftcore/pipeline.hpp"

#include <exception>
#include <stdexcept>
#include <vector>

#include "column_worker.hpp"
#include "plane_worker.hpp"

namespace whorl::fft {
namespace {

/// Calls `work(thread)` for each thread at once. Returns an exception if any threw one.
template <class Work>
std::exception_ptr in_parallel(int threads, const Work& work) {
  std::exception_ptr failure;
#pragma omp parallel for num_threads(threads) schedule(static, 1)
  for (int thread = 0; thread < threads; ++thread) {
    try {
      work(thread);
    } catch (...) {
#pragma omp critical(whorl_failure)
      failure = std::current_exception();
    }
  }
  return failure;
}

}  // namespace

template <Real T>
class Pipeline<T>::Engine {
 public:
  Engine(const Communicator& communicator, const Grid& grid, const PipelineOptions& options)
      : communicator_(communicator.split(0)),
        slabs_(grid, communicator.size(), kLanes<T>),
        threads_(options.threads) {
    communicator.together([&] {
      for (int axis = 0; axis < 3; ++axis) {
        lines_[axis] = make_line_transform<T>(grid.points(axis), options.backend);
      }
      transpose_ = std::make_unique<Transpose<T>>(
          communicator_.handle(), TransposeLayout(slabs_, communicator.rank(), options));
      for (int thread = 0; thread < threads_; ++thread) {
        column_workers_.push_back(std::make_unique<ColumnWorker<T>>(
            slabs_, *lines_[grid.column_axis()], *transpose_, options.capacity, thread));
        plane_workers_.push_back(make_plane_worker(slabs_, *lines_[0], *lines_[1], *transpose_,
                                                   options.capacity, thread));
      }
    });
  }

  const Slabs& slabs() const { return slabs_; }

  void sweep_columns(const ColumnJob<T>& job) {
    sweep(Side::columns, job.traffic.to_modes, job.traffic.to_points,
          transpose_->layout().owned(Side::columns),
          [&](Range chunk, int thread) { column_workers_[thread]->run(job, chunk, threads_); });
  }

  void sweep_planes(const PlaneJob<T>& job, Range planes) {
    sweep(Side::planes, job.traffic.to_points, job.traffic.to_modes, planes,
          [&](Range chunk, int thread) { plane_workers_[thread]->run(job, chunk, threads_); });
  }

 private:
  /// `wanted` limits a sweep that sends nothing; one that sends covers all that this rank owns.
  template <class Work>
  void sweep(Side side, int fields_read, int fields_sent, Range wanted, const Work& work) {
    const TransposeLayout& layout = transpose_->layout();
    if (fields_read > transpose_->waiting(side)) {
      throw std::logic_error("a sweep asked for more fields than the one before it produced");
    }
    if (fields_sent > layout.capacity(side)) {
      throw std::logic_error("a sweep produced more fields than the pipeline has room for");
    }
    std::exception_ptr failure;
    const auto compute = [&](Range indices) {
      if (failure || indices.empty()) return;
      failure = in_parallel(threads_, [&](int thread) { work(indices, thread); });
    };
    if (fields_sent == 0) {
      compute(intersect(wanted, layout.owned(side)));
    } else {
      transpose_->begin(side, fields_sent);
      for (int chunk = 0; chunk < layout.chunks(); ++chunk) {
        compute(transpose_->open(chunk));
        transpose_->send(chunk);
      }
      transpose_->finish();
    }
    if (failure) std::rethrow_exception(failure);
  }

  OwnedCommunicator communicator_;
  Slabs slabs_;
  int threads_;
  std::array<std::unique_ptr<LineTransform<T>>, 3> lines_;
  std::unique_ptr<Transpose<T>> transpose_;
  std::vector<std::unique_ptr<ColumnWorker<T>>> column_workers_;
  std::vector<std::unique_ptr<PlaneWorker<T>>> plane_workers_;
};

template <Real T>
Pipeline<T>::Pipeline(const Communicator& communicator, const Grid& grid,
                      const PipelineOptions& options)
    : engine_(std::make_unique<Engine>(communicator, grid, options)) {}

template <Real T>
Pipeline<T>::~Pipeline() = default;

template <Real T>
double Pipeline<T>::bytes(const Slabs& slabs, int rank, const PipelineOptions& options) {
  const Index scratch = ColumnWorker<T>::scratch_packs(slabs, options.capacity) +
                        plane_worker_packs<T>(slabs, options.capacity);
  return kPackBytes * (Transpose<T>::packs(TransposeLayout(slabs, rank, options)) +
                       static_cast<double>(scratch) * options.threads);
}

template <Real T>
int Pipeline<T>::chunks(const Slabs& slabs, const PipelineOptions& options) {
  return TransposeLayout(slabs, 0, options).chunks();
}

template <Real T>
const Slabs& Pipeline<T>::slabs() const {
  return engine_->slabs();
}

template <Real T>
void Pipeline<T>::sweep_columns(Traffic traffic, const ColumnFunction& function,
                                std::span<const ModeArray<T>* const> prefetch) {
  engine_->sweep_columns({traffic, function, prefetch});
}

template <Real T>
void Pipeline<T>::sweep_planes(Traffic traffic, const PointFunction& function) {
  engine_->sweep_planes({traffic, function}, slabs().plane_partition().whole);
}

template <Real T>
void Pipeline<T>::visit_points(int fields, Range planes, const PointFunction& function) {
  engine_->sweep_planes({{.to_points = fields}, function}, planes);
}

template class Pipeline<float>;
template class Pipeline<double>;

}  // namespace whorl::fft
