// From the ports that a caller asks for to those that the kernel runs: one for each block of a field, and one for a
// value and a derivative that come from the same nodes or go to them.
#include "base/error.h"
#include "core/fused/prepared.h"
#include "core/orientation.h"

#include <string.h>

static bool have_same_blocks(const weft_basis *a, const weft_basis *b) {
  for (int block = 0; block < a->blocks && a->blocks == b->blocks; block++)
    for (int axis = 0; axis < 3; axis++)
      if (a->block[block].axis[axis].nodes != b->block[block].axis[axis].nodes) return false;
  return a->blocks == b->blocks;
}

bool weft_port_is_tensor(const weft_port *port) {
  const weft_basis *const own = port->basis, *const probed = port->probed_basis;
  if ((own && !own->pencils.tensor) || (probed && !probed->pencils.tensor) || port->probed_shift) return false;
  if (own && probed) return have_same_blocks(own, probed);
  return own ? own->blocks == 1 || !port->choices : probed && probed->blocks == 1;
}

static int blocks_of(const weft_port *port) {
  return port->restriction && port->basis && weft_port_is_tensor(port) ? port->basis->blocks : 1;
}

int weft_port_width(const weft_port *port) { return weft_basis_rows(port->basis, port->mode) * port->components; }

static bool is_value_of(const weft_port *value, const weft_port *gradient) {
  return value->mode == WEFT_VALUE && weft_is_derivative(gradient->mode) && !gradient->with_value &&
         value->restriction && value->basis == gradient->basis && value->vector == gradient->vector &&
         value->components == gradient->components && value->componentwise == gradient->componentwise &&
         weft_restrictions_equal(value->restriction, gradient->restriction);
}

static void add_to_count(weft_request *request, int f, int more) {
  *(f < request->sources ? &request->sources : &request->sinks) += more;
}

// Moves the ports after f by `more` places.
static void shift_ports(weft_request *request, int f, int more) {
  const int later = request->sources + request->sinks - f - 1;
  memmove(&request->ports[f + 1 + more], &request->ports[f + 1], (size_t)later * sizeof *request->ports);
  add_to_count(request, f, more);
}

static bool join_gradient(weft_request *request, int f) {
  const bool source = f < request->sources;
  for (int g = source ? 0 : request->sources; g < request->sources + (source ? 0 : request->sinks); g++) {
    if (!is_value_of(&request->ports[f], &request->ports[g])) continue;
    request->ports[g].with_value = true;
    request->ports[g].value_row = request->ports[f].row;
    return true;
  }
  return false;
}

weft_status weft_arrange_ports(weft_request *request) {
  for (int f = request->sources + request->sinks - 1; f >= 0; f--)
    if (join_gradient(request, f)) shift_ports(request, f, -1);
  for (int f = request->sources + request->sinks - 1; f >= 0; f--) {
    const int blocks = blocks_of(&request->ports[f]);
    if (request->sources + request->sinks + blocks - 1 > WEFT_MAX_FIELDS)
      return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "the fields have over %d blocks of nodes", WEFT_MAX_FIELDS);
    weft_port *const port = &request->ports[f];
    if (port->restriction && !port->unoriented) port->restriction = weft_restriction_for_kernels(port->restriction);
    shift_ports(request, f, blocks - 1);
    for (int b = 1; b < blocks; b++) {
      request->ports[f + b] = request->ports[f];
      request->ports[f + b].block = b;
    }
  }
  return WEFT_OK;
}
