// docs/solver.md gives the reasons for these rules.
#include "verdict.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static const double longest_stride = 100;    // by which the residual falls between pauses
static const double allowed_excess = 100;    // in tolerances, for the tests that bound an error and not a residual
static const double ordinary_contrast = 100; // of a diagonal, from the order and the grading of cells
static const double harmless_contrast = 10;  // of materials, beyond what the diagonal shows
static const double highest_contrast = 1e16; // that is worth iterations
static const double noticed_excess = 100;    // a result this far from its tolerance gets a warning
static const double always_trusted = 1e-9;   // a true residual that is never worth another pass
static const double residual_rounding = 32;  // in roundings of the terms of A x
static const double deepest_pass = 1e-12;    // for a recurrence that stalls at rounding
static const double weakest_hold = 1e-22;    // below this share of the diagonal, a constant meets only rounding
static const double most_uncertainty = 0.01; // beyond which there is no answer
static const double hopeless_residual = 1e6; // only growth in a null space gets this far

static double ratio(double part, double whole) { return part == 0 ? 0 : part / whole; }

// Without data the solution is 0, and only the guess gives a scale.
static double variation(const weft_verdict *verdict, weft_gauge now) {
  return verdict->scales.cold_residual == 0 ? verdict->guess.size : now.spread;
}

// By how much the softest material is softer than the diagonal shows. Other terms may be what makes the rows larger, so
// the contrast between the materials bounds that.
static double find_unseen_contrast(weft_scales scales) {
  const double row = scales.least_potential > 0 ? scales.least_potential : ratio(scales.unknowns, scales.weight_sum);
  return ratio(fmin(row, scales.mean_stiffness), scales.least_stiffness);
}

// A stiff inclusion moves as a whole against the soft rows around it, so its residual counts at the mean weight and not
// at its own. Under a high contrast the forces on its nodes add up. A body that is held only weakly moves likewise.
static double find_hidden_weight(weft_scales scales) {
  const bool has_potentials = scales.least_potential > 0;
  const double seen = ratio(scales.weight_sum, scales.unknowns), diagonal = ratio(scales.diagonal_sum, scales.unknowns);
  const double unseen = fmin(find_unseen_contrast(scales), highest_contrast);
  const double weight = has_potentials ? seen : seen * fmax(unseen / harmless_contrast, 1);
  const double inclusion = weight * fmax(fmin(weight * diagonal / ordinary_contrast, sqrt(scales.unknowns)), 1);
  const double level = (has_potentials ? fmax(unseen, 1) : 1) / (allowed_excess * scales.level_stiffness);
  return scales.level_stiffness > weakest_hold * diagonal ? fmax(inclusion, level) : inclusion;
}

static double visible_error(const weft_verdict *verdict, weft_gauge now) {
  return fmax(now.scaled, verdict->hidden_weight * now.residual);
}

static double last_digit(const weft_verdict *verdict, weft_gauge now) {
  return 0.1 * DBL_EPSILON * fmax(now.size, verdict->start.size);
}

// Unlike the variation, the energy does not grow with a constant that only one part of the mesh has.
static double energy_shortfall(const weft_verdict *verdict, weft_gauge now, double energy) {
  if (verdict->scales.cold_residual == 0 || now.residual <= verdict->absolute) return 0;
  return fmin(ratio(now.weighted, allowed_excess * verdict->tolerance * sqrt(fmax(energy, 0))),
              ratio(visible_error(verdict, now), last_digit(verdict, now)));
}

weft_verdict weft_verdict_begin(weft_tolerances tolerances, weft_scales scales, weft_gauge guess) {
  // A guess at rounding level is never asked for more than a solve from nothing would be.
  const double rounding =
      fmin(residual_rounding * DBL_EPSILON * scales.guess_terms, tolerances.relative * scales.cold_residual);
  const double needed = fmax(fmax(tolerances.relative * guess.residual, rounding),
                             fmax(tolerances.relative_to_b * scales.cold_residual, tolerances.absolute));
  return (weft_verdict){.target = longest_stride * needed,
                        .accuracy = {.residual = 1, .scaled_residual = 1, .true_residual = NAN},
                        .scales = scales,
                        .guess = guess,
                        .start = guess,
                        .latest = guess,
                        .tolerance = fmax(tolerances.relative, tolerances.relative_to_b),
                        .absolute = tolerances.absolute,
                        .hidden_weight = find_hidden_weight(scales),
                        .needed = needed,
                        .moved_before = INFINITY};
}

bool weft_verdict_ends_pass(weft_verdict *verdict, weft_gauge now) {
  const double allowed = fmax(verdict->tolerance * variation(verdict, now), last_digit(verdict, now));
  // If x goes on moving as it did for the latest fall of the residual, this much is left.
  const double drift = now.change * ratio(now.residual, verdict->latest.residual);
  const bool drifts = drift > allowed_excess * allowed;
  // A guess of 0 has no energy to go by.
  const double energy = verdict->passes || verdict->start.energy > 0 ? verdict->start.energy : INFINITY;
  const double shortfall = fmax(ratio(visible_error(verdict, now), allowed), energy_shortfall(verdict, now, energy));
  const bool reached = now.residual <= verdict->needed;
  const bool ends = now.residual <= verdict->absolute || (reached && !drifts && !(shortfall > 1));
  verdict->moved += now.change;
  verdict->latest = now;
  if (ends || !verdict->passes) {
    verdict->accuracy.residual = ratio(now.residual, verdict->guess.residual);
    verdict->accuracy.scaled_residual = verdict->tolerance * ratio(now.scaled, allowed);
  }
  if (ends) return true;

  const double stride = fmin(fmax(allowed > 0 ? shortfall : 0, drifts ? 10 : 2), longest_stride);
  verdict->target = reached ? fmax(now.residual / stride, 0.999 * verdict->absolute) : 0.999 * verdict->needed;
  verdict->cut_short =
      reached && verdict->scales.stalls_at_rounding && verdict->target < deepest_pass * verdict->start.residual;
  return verdict->cut_short;
}

// A constant solution has no variation to measure by. It is right unless the fixed values have swallowed the load.
static double scale_of_uncertainty(const weft_verdict *verdict, weft_gauge truth, double uncertainty) {
  const weft_scales *const scales = &verdict->scales;
  const bool constant = truth.spread <= 10 * uncertainty && uncertainty <= 1e-11 * truth.size;
  const bool load_lost =
      scales->load > 0 && scales->load < 1e-3 * scales->cold_residual && truth.residual > 1e-3 * scales->load;
  return constant && !load_lost ? truth.size : variation(verdict, truth);
}

static weft_ruling find_singular(weft_verdict *verdict) {
  (void)snprintf(
      verdict->message, sizeof verdict->message,
      "the operator is singular, or too nearly so for double precision: the solution does not settle, and its "
      "true residual is %.3g; can a part of the mesh still move or turn?",
      verdict->accuracy.true_residual);
  return WEFT_SINGULAR;
}

static weft_ruling settle(weft_verdict *verdict, weft_gauge truth, double uncertainty) {
  const double notable = noticed_excess * verdict->tolerance;
  weft_accuracy *const accuracy = &verdict->accuracy;
  accuracy->rounding_error = fmin(ratio(uncertainty, scale_of_uncertainty(verdict, truth, uncertainty)), 1);
  // A constant that has grown in a null space can dwarf every correction.
  if (accuracy->rounding_error == 1 && accuracy->true_residual > 1) return find_singular(verdict);
  if (find_unseen_contrast(verdict->scales) > highest_contrast)
    (void)snprintf(verdict->message, sizeof verdict->message,
                   "rounding limits the contrast between materials to about %g, and here it is higher: if a thin soft "
                   "layer cuts off a part, the solution there may be wholly wrong",
                   highest_contrast);
  else if (accuracy->rounding_error > fmax(notable, 1e-11))
    (void)snprintf(
        verdict->message, sizeof verdict->message,
        "rounding limits the accuracy: the solution is uncertain by about %.1g of its variation, and the true "
        "residual is %.1g",
        accuracy->rounding_error, accuracy->true_residual);
  else if (truth.residual > noticed_excess * verdict->needed && uncertainty > 0)
    (void)snprintf(verdict->message, sizeof verdict->message,
                   "rounding limits the true residual to %.1g, but the solution has settled to %.1g of its variation",
                   accuracy->true_residual, accuracy->rounding_error);
  else if (truth.residual > noticed_excess * verdict->needed)
    (void)snprintf(verdict->message, sizeof verdict->message, "rounding limits the true residual to %.1g",
                   accuracy->true_residual);
  return WEFT_SETTLED;
}

// Fixed values of both signs can cancel in every free row. Then x and the first residual are no scales to judge by.
bool weft_verdict_is_cancelled(weft_scales scales, weft_gauge truth, double correction) {
  return truth.size < 1e-3 * scales.fixed_size &&
         fmax(correction, truth.scaled) <= residual_rounding * DBL_EPSILON * scales.fixed_size;
}

// A large true residual may be mere rounding in A x. Another pass tells: it moves a sound solution by its error, and
// one that has grown in a null space by its whole size.
weft_ruling weft_verdict_review(weft_verdict *verdict, weft_gauge truth) {
  const double reference = fmax(verdict->guess.residual, verdict->scales.cold_residual);
  const double trusted = fmax(10 * verdict->tolerance, always_trusted) * variation(verdict, truth);
  const double rounding = DBL_EPSILON * truth.size, moved = verdict->moved;
  weft_verdict_note_truth(verdict, truth);
  verdict->passes++;
  verdict->cut_short |= energy_shortfall(verdict, verdict->latest, truth.energy) > 2;
  if (verdict->passes > 1 && weft_verdict_is_cancelled(verdict->scales, truth, moved)) {
    verdict->accuracy.rounding_error = moved / verdict->scales.fixed_size;
    return WEFT_SETTLED;
  }
  if (!(verdict->accuracy.true_residual < hopeless_residual)) return find_singular(verdict);
  if (verdict->absolute > 0 && truth.residual <= 10 * verdict->absolute) return WEFT_SETTLED;
  if (truth.residual <= fmax(10 * verdict->needed, always_trusted * reference) &&
      fmax(visible_error(verdict, truth), rounding) <= trusted && !verdict->cut_short)
    return settle(verdict, truth, 0);

  const bool stalled = moved > verdict->moved_before / 2;
  if (stalled && moved > most_uncertainty * truth.size) return find_singular(verdict);
  if (stalled || (moved <= fmax(trusted, 16 * rounding) && !verdict->cut_short))
    return settle(verdict, truth, fmax(moved, rounding / 2));
  verdict->target = fmin(fmax(verdict->latest.residual, verdict->target), truth.residual / longest_stride);
  if (verdict->scales.stalls_at_rounding) verdict->target = fmax(verdict->target, deepest_pass * truth.residual);
  verdict->start = verdict->latest = truth;
  verdict->moved_before = moved;
  verdict->moved = 0;
  verdict->cut_short = false;
  return WEFT_REFINE;
}

void weft_verdict_note_truth(weft_verdict *verdict, weft_gauge truth) {
  verdict->accuracy.true_residual = ratio(truth.residual, fmax(verdict->guess.residual, verdict->scales.cold_residual));
}

bool weft_verdict_survives_cut_off(weft_verdict *verdict, long long iterations) {
  weft_accuracy *const accuracy = &verdict->accuracy;
  const double moved = fmax(verdict->moved, verdict->passes > 1 ? verdict->moved_before : 0);
  const weft_gauge now = verdict->latest;
  const bool reached = now.residual <= verdict->needed;
  const bool is_near = (reached || verdict->passes) && !(accuracy->true_residual > most_uncertainty);
  if (is_near && fmax(now.spread, visible_error(verdict, now)) <= verdict->tolerance * now.size) {
    (void)snprintf(verdict->message, sizeof verdict->message,
                   "the solution is constant to %.1g of its size, and the iterations ran out before they could resolve "
                   "a smaller variation",
                   now.spread / now.size);
    accuracy->rounding_error = 1;
    return true;
  }
  if (!verdict->passes) {
    if (reached)
      (void)snprintf(verdict->message, sizeof verdict->message,
                     "no convergence: after %lld iterations the residual is %.3g, but large rows or a large constant "
                     "hide an error: the scaled residual is %.3g, and the solution has not settled",
                     iterations, accuracy->residual, accuracy->scaled_residual);
    else
      (void)snprintf(verdict->message, sizeof verdict->message,
                     "no convergence: after %lld iterations the residual is %.3g, not %.3g%s", iterations,
                     accuracy->residual, verdict->needed / verdict->guess.residual,
                     accuracy->residual > 1e3 ? "; the operator may be singular" : "");
    return false;
  }
  if (moved > most_uncertainty * verdict->start.size ||
      accuracy->true_residual > (verdict->passes == 1 ? most_uncertainty : 1)) {
    (void)snprintf(verdict->message, sizeof verdict->message,
                   "no convergence: after %lld iterations the true residual is %.3g; the operator is singular, or so "
                   "ill-conditioned that it needs more iterations",
                   iterations, accuracy->true_residual);
    return false;
  }
  // How far an unfinished correction has moved x says nothing of the modes that it has not reached.
  const double unreached = allowed_excess * ratio(visible_error(verdict, now), variation(verdict, now));
  const double seen = ratio(fmax(moved, verdict->start.scaled), variation(verdict, verdict->start));
  const double doubt = fmax(seen, unreached);
  if (doubt > most_uncertainty) {
    (void)snprintf(verdict->message, sizeof verdict->message,
                   "no convergence: after %lld iterations the true residual is %.3g, but large rows or a large "
                   "constant may hide an error of %.1g times the solution's variation",
                   iterations, accuracy->true_residual, doubt);
    return false;
  }
  accuracy->rounding_error = doubt;
  (void)snprintf(verdict->message, sizeof verdict->message,
                 "rounding limits the accuracy, and the iterations ran out while measuring how far: the solution is "
                 "uncertain by perhaps %.1g of its variation, and the true residual is %.1g",
                 accuracy->rounding_error, accuracy->true_residual);
  return true;
}

// Quadrature and curved faces leave some imbalance in data that balance exactly.
bool weft_verdict_allows_imbalance(double sum, double magnitudes, char message[WEFT_VERDICT_BYTES]) {
  const double share = ratio(fabs(sum), magnitudes);
  const bool allowed = !(share > 0.01);
  *message = '\0';
  if (share > 1e-4)
    (void)snprintf(message, WEFT_VERDICT_BYTES,
                   "%s: with nothing fixed its sources must add up to 0, but they add up to %g%s",
                   allowed ? "the problem is not quite balanced" : "the problem is singular and has no solution", sum,
                   allowed ? ", which has been taken out as a uniform source" : "");
  return allowed;
}
