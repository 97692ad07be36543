// The interface between Whorl (io/src/catalyst) and the Catalyst plugins in this folder, which are
// the only code that links to ParaView. It is plain C, so that a plugin can be built with the
// compiler that ParaView was built with.
#pragma once

#include <mpi.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct WhorlField {
  const char* name;
  int components;  // 1 or 3
  void* values;    // dense [z][y][x][component]; stays valid until stop()
};

// The fields at one step, on this rank's block of the grid. Axes are x, y, z.
struct WhorlFrame {
  int64_t step;
  double time;
  double origin[3];  // the whole grid's first point
  double spacing[3];
  // Null if the grid is uniform. Otherwise these are the coordinates of this block's points, which
  // take the place of the origin and the spacing, and stay valid until stop().
  double* coordinates[3];
  int whole[3];          // the number of points of the whole grid
  int first[3];          // the index of this block's first point
  int count[3];          // the number of points of this block
  uint8_t* ghost_cells;  // for each cell, 1 if it is another rank's; null if none is
  int64_t cell_count;
  int single_precision;
  int field_count;
  const struct WhorlField* fields;
  int channel_count;
  const char* const* channels;  // the names under which pipelines find the grid
};

// All functions are collective over the communicator. They return null, or an error message.
struct WhorlAdaptor {
  // Sets up `copies` pipelines from one Python file.
  const char* (*start)(MPI_Comm communicator, const char* pipeline, int copies);
  const char* (*execute)(const struct WhorlFrame* frame);
  const char* (*stop)(void);  // NOLINT(modernize-redundant-void-arg): C needs it
};

// The only symbol that Whorl looks up. Raise its number with any change to these structures.
const struct WhorlAdaptor* whorl_adaptor_3(void);  // NOLINT(modernize-redundant-void-arg)

#ifdef __cplusplus
}
#endif
