// All boxes have the same eigenvectors, so their inverses are an ordinary operator: its basis is those vectors, and its
// point data the inverse eigenvalues. The boxes are fitted to what the map does, and so follow its coefficients too.
#include "schwarz.h"

#include "core/lanes.h"
#include "core/point_data.h"
#include "core/restriction.h"
#include "kernels/algebra/schwarz.h"
#include "line_modes.h"
#include "single.h"

typedef struct {
  weft_smoother smoother;
  weft_restriction *cells; // of one component: each of the space's has its own run of cells
  int components, dimension, side, nodes;
  int64_t count;              // of cells, in all components
  const double *line;         // on the device: the table of kernels/algebra/schwarz.h
  double smooth, rough, mean; // eigenvalues on a line: those of the two bubbles, and the mean of the box's
  weft_basis *modes;
  // In double precision, and then in single or NULL.
  weft_point_data *inverses[2]; // of the boxes' eigenvalues
  weft_operator *boxes[2];
  double *scales; // 0 for fixed unknowns
  void *rounded_scales;
  double *scaled, *result; // what the boxes take and give, in either precision
} weft_schwarz;

WEFT_WITH_SOURCE(
    divide_source,
    int weft_divide_modes(void *parameters, int n, const weft_scalar *const *in, weft_scalar *const *out) {
      (void)parameters;
      for (int j = 0; j < n; j++) out[0][j] = in[0][j] * in[1][j];
      return 0;
    })

static weft_status split_components(weft_work *scratch, weft_restriction *cells, weft_restriction **split) {
  int32_t *offsets = NULL;
  if (cells->components == 1) return *split = weft_retain(cells), WEFT_OK;
  WEFT_TRY(WEFT_WORK_NEW(scratch, offsets, cells->components * cells->elements * cells->nodes));
  int32_t *next = offsets;
  for (int c = 0; c < cells->components; c++)
    for (int64_t e = 0; e < cells->elements; e++)
      for (int node = 0; node < cells->nodes; node++)
        *next++ = (int32_t)(weft_restriction_entry(cells, e, node) + c * cells->component_stride);
  return weft_restriction_create(cells->context, cells->components * cells->elements, cells->nodes, 1, cells->length,
                                 cells->length, offsets, split);
}

// Gives the box's modes as [mode][node].
static weft_status tabulate(weft_work *work, weft_work *scratch, weft_schwarz *schwarz, double **modes) {
  const int side = schwarz->side;
  weft_line_modes *line = NULL;
  double *table = NULL, *on_device = NULL;
  int smooth = 1, rough = 1;
  WEFT_TRY(WEFT_WORK_NEW(scratch, line, 1));
  WEFT_TRY(WEFT_WORK_NEW(scratch, table, (int64_t)WEFT_LINE_ROWS * side));
  WEFT_TRY(WEFT_WORK_NEW(scratch, *modes, (int64_t)side * side));
  weft_line_modes_begin(line, side);
  weft_line_modes_find(line, 1);
  for (int m = 2; m < side - 1; m++) {
    if (line->eigenvalues[m] < line->eigenvalues[smooth]) smooth = m;
    if (line->eigenvalues[m] > line->eigenvalues[rough]) rough = m;
  }
  schwarz->smooth = line->eigenvalues[smooth];
  schwarz->rough = line->eigenvalues[rough];
  for (int i = 0; i < side; i++) {
    table[WEFT_LINE_SMOOTH * side + i] = line->modes[smooth][i];
    table[WEFT_LINE_ROUGH * side + i] = line->modes[rough][i];
    table[WEFT_LINE_MASS * side + i] = line->mass[i][i];
    table[WEFT_LINE_STIFFNESS * side + i] = line->stiffness[i][i];
  }
  weft_line_modes_find(line, 0);
  for (int m = 0; m < side; m++) {
    table[WEFT_LINE_EIGENVALUES * side + m] = line->eigenvalues[m];
    schwarz->mean += line->eigenvalues[m] / side;
    for (int i = 0; i < side; i++) (*modes)[m * side + i] = line->modes[m][i];
  }
  const int64_t length = (int64_t)WEFT_LINE_ROWS * side;
  WEFT_TRY(weft_work_vector(work, length, &on_device));
  schwarz->line = on_device;
  return weft_copy(work->context, weft_host_span(table, length), weft_device_span(on_device, length));
}

static weft_status create_boxes(weft_work *work, const weft_schwarz *schwarz, bool single, weft_point_data **inverses,
                                weft_operator **op) {
  weft_function *divide = NULL;
  const weft_pencils *const pencils = &schwarz->modes->pencils;
  const int lanes =
      weft_preferred_lanes(work->context->device, pencils, 1, single ? WEFT_UNFOLDED : WEFT_STREAMED, single);
  WEFT_TRY(weft_point_data_allocate(work->context, pencils, schwarz->count, 1, lanes, single, inverses));
  WEFT_TRY(weft_work_hold(work, *inverses));
  WEFT_TRY(weft_function_create(work->context, "weft_divide_modes", divide_source, weft_divide_modes, &divide));
  WEFT_TRY(weft_work_hold(work, divide));
  WEFT_TRY(weft_operator_create(divide, op));
  WEFT_TRY(weft_work_hold(work, *op));
  WEFT_TRY(weft_operator_set_option(*op, "precision", single ? "single" : "double"));
  WEFT_TRY(weft_operator_add_input(*op, "residual", schwarz->cells, schwarz->modes, WEFT_VALUE));
  WEFT_TRY(weft_operator_add_input_data(*op, "inverses", *inverses));
  return weft_operator_add_output(*op, "correction", schwarz->cells, schwarz->modes, WEFT_VALUE);
}

static weft_status build(weft_work *work, weft_work *scratch, weft_restriction *cells, bool single,
                         weft_schwarz *schwarz) {
  double *modes = NULL;
  WEFT_TRY(split_components(scratch, cells, &schwarz->cells));
  WEFT_TRY(weft_work_hold(work, schwarz->cells));
  WEFT_TRY(tabulate(work, scratch, schwarz, &modes));
  WEFT_TRY(weft_basis_create_tensor(work->context, schwarz->dimension, schwarz->side, schwarz->side, modes, NULL, NULL,
                                    &schwarz->modes));
  WEFT_TRY(weft_work_hold(work, schwarz->modes));
  for (int i = 0; i <= single; i++) WEFT_TRY(create_boxes(work, schwarz, i, &schwarz->inverses[i], &schwarz->boxes[i]));
  WEFT_TRY(weft_work_vector(work, cells->length, &schwarz->scales));
  WEFT_TRY(weft_work_vector(work, cells->length, &schwarz->scaled));
  return weft_work_vector(work, cells->length, &schwarz->result);
}

typedef struct {
  const weft_schwarz *schwarz;
  weft_map *map;
  const double *scales; // on both sides of the map, or NULL
  double *values;       // [cell][node]
  double *bubble, *boxes;
} fitting;

static weft_span values_of(const fitting *fit) {
  return weft_device_span(fit->values, fit->schwarz->count * fit->schwarz->nodes);
}

static weft_status add_up(const fitting *fit, double *sums) {
  return weft_restriction_apply(fit->schwarz->cells, WEFT_TRANSPOSE, WEFT_BY_ELEMENT, values_of(fit),
                                weft_device_span(sums, fit->map->rows));
}

static weft_status scale(const fitting *fit, double *v) {
  const weft_combination scaled = {.c = 1, .weights = fit->scales, .f = v};
  return fit->scales ? weft_work_combine(&fit->map->work, fit->map->rows, scaled, v) : WEFT_OK;
}

// Bubbles of different cells do not meet, so one product gives the energies of all.
static weft_status measure(const fitting *fit, int component, int term) {
  const weft_schwarz *const s = fit->schwarz;
  weft_context *const context = fit->map->work.context;
  const int64_t cells = s->count / s->components, first = component * cells;
  WEFT_TRY(WEFT_LAUNCH(context, weft_schwarz_probe, s->count, s->nodes, s->dimension, s->side, s->line, term, first,
                       first + cells, fit->values));
  WEFT_TRY(weft_copy(context, weft_device_span(fit->values + first * s->nodes, s->nodes),
                     weft_device_span(fit->bubble, s->nodes)));
  WEFT_TRY(add_up(fit, s->scaled));
  WEFT_TRY(scale(fit, s->scaled));
  WEFT_TRY(weft_map_run(fit->map, 0, s->scaled, s->result));
  WEFT_TRY(scale(fit, s->result));
  WEFT_TRY(weft_restriction_apply(s->cells, 0, WEFT_BY_ELEMENT, weft_device_span(s->result, fit->map->rows),
                                  values_of(fit)));
  return WEFT_LAUNCH(context, weft_schwarz_measure, cells, s->nodes, fit->bubble, fit->values + first * s->nodes,
                     fit->boxes + first * WEFT_BOX_TERMS + term);
}

static weft_status spread(const fitting *fit, int diagonal) {
  const weft_schwarz *const s = fit->schwarz;
  return WEFT_LAUNCH(fit->map->work.context, weft_schwarz_spread, s->count, s->nodes, s->dimension, s->side, s->line,
                     diagonal, fit->boxes, fit->values);
}

static weft_status fit_once(const fitting *fit, const double *weights) {
  const weft_schwarz *const s = fit->schwarz;
  weft_context *const context = fit->map->work.context;
  for (int c = 0; c < s->components; c++)
    for (int term = 0; term <= s->dimension; term++) WEFT_TRY(measure(fit, c, term));
  WEFT_TRY(WEFT_LAUNCH(context, weft_schwarz_fit, s->count, s->dimension, s->smooth, s->rough, s->mean, fit->boxes));
  WEFT_TRY(spread(fit, 1));
  WEFT_TRY(add_up(fit, s->result));
  return WEFT_LAUNCH(context, weft_schwarz_scale, fit->map->rows, weights, s->result, s->scales);
}

// The boxes stand for the scaled map, so the second fit is to that. The first one sees mostly a cell's stiffest part.
static weft_status fit_boxes(weft_work *scratch, fitting *fit, const double *weights) {
  const weft_schwarz *const s = fit->schwarz;
  WEFT_TRY(weft_work_vector(scratch, s->count * s->nodes, &fit->values));
  WEFT_TRY(weft_work_vector(scratch, s->nodes, &fit->bubble));
  WEFT_TRY(weft_work_vector(scratch, s->count * WEFT_BOX_TERMS, &fit->boxes));
  WEFT_TRY(fit_once(fit, weights));
  fit->scales = s->scales;
  WEFT_TRY(fit_once(fit, weights));
  WEFT_TRY(spread(fit, 0));
  for (int i = 0; i < 2 && s->inverses[i]; i++)
    WEFT_TRY(weft_point_data_import(s->inverses[i], WEFT_BY_ELEMENT, values_of(fit)));
  return weft_operator_prepare(s->boxes[0], 0);
}

static weft_status prepare(weft_work *work, const weft_level *level) {
  weft_work scratch = {.context = work->context};
  fitting fit = {.schwarz = (weft_schwarz *)level->smoother, .map = level->map};
  return weft_work_end(&scratch, fit_boxes(&scratch, &fit, level->weights));
}

static weft_status prepare_single(weft_work *work, const weft_level *level) {
  weft_schwarz *const schwarz = (weft_schwarz *)level->smoother;
  WEFT_TRY(weft_round_to_floats(work, level->n, schwarz->scales, &schwarz->rounded_scales));
  return weft_operator_prepare(schwarz->boxes[1], 0);
}

static weft_status invert_boxes(const weft_work *work, const weft_level *level, bool single, weft_answer *answer) {
  const weft_schwarz *const schwarz = (weft_schwarz *)level->smoother;
  const void *const scales = single ? schwarz->rounded_scales : schwarz->scales;
  WEFT_TRY(weft_work_weigh(work, level->n, single, scales, answer->values, schwarz->scaled));
  *answer = (weft_answer){scales, schwarz->result};
  return weft_operator_apply(schwarz->boxes[single], 0, weft_reals(schwarz->scaled, level->n, single),
                             weft_reals(schwarz->result, level->n, single));
}

// It is chosen for stretched cells, where the errors that no coarser level holds reach far down the spectrum.
weft_status weft_schwarz_create(weft_work *work, weft_restriction *cells, int dimension, int order, bool single,
                                weft_smoother **smoother) {
  weft_work scratch = {.context = work->context};
  weft_schwarz *made = NULL;
  WEFT_TRY(WEFT_WORK_NEW(work, made, 1));
  *made = (weft_schwarz){.smoother = {"schwarz", {8, 0.003}, {6, 0.01}, prepare, prepare_single, invert_boxes},
                         .components = cells->components,
                         .dimension = dimension,
                         .side = order + 1,
                         .nodes = cells->nodes,
                         .count = cells->components * cells->elements};
  WEFT_TRY(weft_work_end(&scratch, build(work, &scratch, cells, single, made)));
  *smoother = &made->smoother;
  return WEFT_OK;
}
