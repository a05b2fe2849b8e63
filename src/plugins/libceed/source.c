#include "plugins/libceed/source.h"

#include <stdlib.h>
#include <string.h>

// As in libCEED's own compilations, ceed.h gives only the types: later versions see to that, and CEED_H does in 0.12.
static const char prelude[] = "#include <math.h>\n"
                              "#include <stdbool.h>\n"
                              "#include <stddef.h>\n"
                              "#include <stdint.h>\n"
                              "#define CEED_RUNNING_JIT_PASS 1\n"
                              "#define CEED_H\n"
                              "#define CEED_QFUNCTION(name) WEFT_INLINE int name\n"
                              "#define CEED_QFUNCTION_HELPER WEFT_INLINE\n";
// Weft first vectorises its own loop around a call for one point, and all the function's loops must unroll for that. If
// it passes a whole batch instead, the loop over those few points must stay a loop until it has been vectorised.
//
// gcc vectorises no loop with a switch in it. It does turn a switch on this chain of tests, which only gives x again,
// into plain branches, and those on the context then leave the loop.
static const char cpu_prelude[] =
    "#ifndef WEFT_WHOLE_BATCH\n"
    "#define CeedPragmaSIMD\n"
    "#elif defined __clang__\n"
    "#define CeedPragmaSIMD _Pragma(\"clang loop vectorize(assume_safety)\")\n"
    "#else\n"
    "#define CeedPragmaSIMD _Pragma(\"GCC ivdep\") _Pragma(\"GCC unroll 1\")\n"
    "#endif\n"
    "#if !defined __clang__ && !defined __cplusplus\n"
    "#define WEFT_BY_TESTS_(x) \\\n"
    "  (x < 0 || x > 7 ? x : x < 1 ? 0 : x < 2 ? 1 : x < 3 ? 2 : x < 4 ? 3 : x < 5 ? 4 : x < 6 ? 5 : x < 7 ? 6 : 7)\n"
    "#define switch(...) switch (({ const __auto_type weft_x_ = +(__VA_ARGS__); WEFT_BY_TESTS_(weft_x_); }))\n"
    "#endif\n";
static const char gpu_prelude[] = "#define CeedPragmaSIMD\n"
                                  "#define CEED_Q_VLA 1\n";

// QFunctions call helpers whose short loops have long bodies, which gcc would not unroll.
int source_set_flags(const backend *owner) {
  const char *users = NULL;
  char *flags = NULL;
  CALL_WEFT(owner, weft_context_get_info(owner->context, "cflags", &users));
  CHECK_MEMORY(owner->ceed, asprintf(&flags, "--param max-completely-peeled-insns=400 %s", users) >= 0);
  const weft_status status = weft_context_set_option(owner->context, "cflags", flags);
  free(flags);
  CALL_WEFT(owner, status);
  return CEED_ERROR_SUCCESS;
}

// libCEED takes a missing file for an error, which by default ends the program.
static int find_file(ceed_operator *self, char file[PATH_MAX]) {
  ceed_text path = NULL;
  backend_mute_delegate(self->backend, true);
  const int error = CeedQFunctionGetSourcePath(self->qfunction, &path);
  backend_mute_delegate(self->backend, false);
#if AFTER_0_12
  // A search that fails keeps its hold on the list of roots, and CeedDestroy would refuse.
  const char **roots = NULL;
  if (error) CeedCall(CeedRestoreJitSourceRoots(self->backend->ceed, &roots));
#endif
  if (!error && !path) return decline(self, "the QFunction names no source");
  if (error || !realpath(path, file)) return decline(self, "the QFunction's source file was not found");
  if (strpbrk(file, "\"\n")) return decline(self, "the path %s cannot be included", file);
  return CEED_ERROR_SUCCESS;
}

// What the program has set with CeedAddJitDefine and CeedAddJitSourceRoot. libCEED 0.12 uses neither for this.
static int add_settings(const backend *owner, FILE *source, FILE *include_path) {
  (void)fputs(owner->include_path, include_path);
#if AFTER_0_12
  CeedInt count = 0;
  const char **list = NULL;
  CeedCall(CeedGetJitSourceRoots(owner->ceed, &count, &list));
  for (int i = 0; i < count; i++) (void)fprintf(include_path, ":%s", list[i]);
  CeedCall(CeedRestoreJitSourceRoots(owner->ceed, &list));
  CeedCall(CeedGetJitDefines(owner->ceed, &count, &list));
  for (int i = 0; i < count; i++) {
    const int name = (int)strcspn(list[i], "=");
    (void)fprintf(source, "#define %.*s %s\n", name, list[i], list[i][name] ? &list[i][name + 1] : "1");
  }
  CeedCall(CeedRestoreJitDefines(owner->ceed, &list));
#else
  (void)source;
#endif
  return CEED_ERROR_SUCCESS;
}

static bool close_stream(FILE *stream) {
  const bool failed = !stream || ferror(stream);
  return stream && fclose(stream) == 0 && !failed;
}

static int write_texts(const ceed_operator *self, const char *file, char **text, char **include_path) {
  const backend *const owner = self->backend;
  size_t sizes[2] = {0};
  FILE *const source = open_memstream(text, &sizes[0]), *const path = open_memstream(include_path, &sizes[1]);
  int error = CEED_ERROR_SUCCESS;
  if (source && path) {
    error = add_settings(owner, source, path);
    (void)fprintf(source, "%s%s#include <ceed/types.h>\n#include \"%s\"\n", prelude,
                  owner->is_gpu ? gpu_prelude : cpu_prelude, file);
  }
  const bool has_source = close_stream(source), has_path = close_stream(path);
  CeedCall(error);
  CHECK_MEMORY(owner->ceed, has_source && has_path && *text && *include_path);
  CALL_WEFT(owner, weft_context_set_option(owner->context, "include_path", *include_path));
  return CEED_ERROR_SUCCESS;
}

int source_create(ceed_operator *self, char **text) {
  char file[PATH_MAX], *include_path = NULL;
  CeedCall(find_file(self, file));
  const int error = write_texts(self, file, text, &include_path);
  free(include_path);
  return error;
}
