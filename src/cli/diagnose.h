// Finds problems that are not what the user meant: refuses what cannot be meant, and warns of what only looks wrong.
#ifndef WEFT_CLI_DIAGNOSE_H
#define WEFT_CLI_DIAGNOSE_H

#include "problem.h"

// These two take the whole mesh, before refinement.
weft_status warn_of_contact(const weft_mesh *mesh);
// Checks that each option reaches something.
weft_status check_reach(const problem_options *options, const problem *equation, weft_context *context,
                        weft_mesh *mesh);
// Checks that something holds each part of a mesh that has several.
weft_status check_parts(const problem *equation, const discretisation *on);

// The nodes of a boundary group, or with NULL those of the whole boundary. The caller frees them, after a failure too.
weft_status list_boundary_nodes(const weft_space *space, const char *tag, int64_t *count, int64_t **nodes);

#endif
