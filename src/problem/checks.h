// Finds problems that are not what was meant: refuses what cannot be meant, and warns of what only looks wrong.
#ifndef WEFT_PROBLEM_CHECKS_H
#define WEFT_PROBLEM_CHECKS_H

#include "core/context.h"
#include "level.h"

#define WEFT_WARN(context, ...) weft_device_log((context)->device, WEFT_LOG_WARNING, __VA_ARGS__)

// What the mesh and the options of the space show, before any refinement.
weft_status weft_check_mesh(const weft_statement *statement, weft_context *context, const weft_mesh *mesh);
// Checks that the keys go together, and that each reaches something on the mesh, which need not be refined.
weft_status weft_check_clauses(const weft_statement *statement, weft_context *context, weft_mesh *mesh);
// The parts of these two checks that are about H(curl) and H(div).
weft_status weft_check_vector_mesh(const weft_statement *statement, const weft_mesh *mesh);
weft_status weft_check_vector_clauses(weft_work *work, const weft_statement *statement, weft_mesh *mesh);
// Checks that something holds each body, in elasticity or in a scalar problem.
weft_status weft_check_supports(const weft_discretisation *on);
// Whether a scalar problem has nothing that holds its mean.
weft_status weft_find_free_mean(const weft_discretisation *on, bool *is_free);

#endif
