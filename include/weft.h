/* Weft: matrix-free high-order finite element kernels for CPUs and GPUs.
 *
 * An operator is A = R^T B^T D B R: a restriction R takes a vector to elements, a basis B takes nodal values to
 * points, and a function D acts at each point.
 *
 * Rules for every call, unless its own comment says otherwise:
 * - Errors. It returns a status, and after a failure weft_last_error() says why. Weft never aborts, exits or prints.
 *   Any call may give WEFT_ERROR_ARGUMENT or _MEMORY, and one that works on the device _DEVICE, _COMPILE or
 *   _UNSUPPORTED. After a failure a handle that was to be made is NULL, and other results are undefined.
 * - Handles. A call that makes one gives the caller one reference, to drop with weft_release(). Objects keep what they
 *   depend on alive, so the order of release is free. A get call only lends a handle or a text, for as long as its
 *   object lives. Objects that meet in a call belong to one context.
 * - Memory. Plain pointers, texts included, are host memory, read or written before the call returns. Vectors are
 *   spans of exactly the length needed. They stay the caller's, and Weft does not keep them.
 * - Precision. Vectors are WEFT_FLOAT64, or WEFT_FLOAT32 for an operator of single precision. A restriction, basis or
 *   function that is applied alone takes either, if all its arrays agree. Coordinates and coefficients are doubles.
 * - NULL. It is an error as a call's only result, and as an input other than an array of no entries. Of several
 *   results, NULL leaves one out.
 * - GPUs. A call on device spans returns once its work is queued, so they must last until that is done. The failure of
 *   such work, WEFT_ERROR_FUNCTION included, comes from a later call that waits.
 * - Threads. One thread at a time uses a context and its objects, also to retain or release them. Contexts are
 *   independent.
 * - Indices are written as C arrays: in [element][node], the node runs fastest.
 *
 * Later releases keep every struct as it is, and may add values to any enum, statuses included. */
#ifndef WEFT_H
#define WEFT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define WEFT_API __attribute__((visibility("default")))
#else
#define WEFT_API
#endif

#define WEFT_VERSION_MAJOR 0
#define WEFT_VERSION_MINOR 2
#define WEFT_VERSION_PATCH 0

/* ---- Errors and handles ---- */

typedef enum {
  WEFT_OK = 0,
  WEFT_ERROR_ARGUMENT,    /* the caller's input is wrong */
  WEFT_ERROR_MEMORY,      /* host or device memory ran out */
  WEFT_ERROR_DEVICE,      /* the device is missing, or its driver failed */
  WEFT_ERROR_COMPILE,     /* a kernel could not be compiled; the message holds the compiler's log */
  WEFT_ERROR_UNSUPPORTED, /* valid input that Weft cannot handle */
  WEFT_ERROR_FILE,        /* a file is unreadable, unwritable or broken */
  WEFT_ERROR_FUNCTION,    /* a pointwise function returned non-zero */
  WEFT_ERROR_CONVERGENCE, /* a solver did not reach its tolerance */
  WEFT_ERROR_INTERRUPTED  /* the callback of weft_context_set_interrupt asked to stop */
} weft_status;

typedef struct weft_context weft_context;
typedef struct weft_restriction weft_restriction;
typedef struct weft_basis weft_basis;
typedef struct weft_function weft_function;
typedef struct weft_point_data weft_point_data;
typedef struct weft_operator weft_operator;
typedef struct weft_geometry weft_geometry;

/* The version of the library in use, as "major.minor.patch". */
WEFT_API const char *weft_version(void);
/* The message of this thread's latest failure. It lasts until the thread's next failure. */
WEFT_API const char *weft_last_error(void);
/* Add and drop a reference to any Weft handle. Both accept NULL, and weft_retain returns its argument. */
WEFT_API void *weft_retain(void *handle);
WEFT_API void weft_release(void *handle);

/* ---- Spans ---- */

typedef enum { WEFT_FLOAT64, WEFT_INT32, WEFT_INT64, WEFT_FLOAT32 } weft_type;
typedef enum { WEFT_MEMORY_HOST, WEFT_MEMORY_DEVICE } weft_memory;

/* An array that the caller owns. Device memory is used in place, in the order of the context's stream. Host memory
 * on a GPU context is copied in and out, and the call waits for the result. On the CPU the two are the same. An
 * empty span has NULL data and no length, as {0} does. */
typedef struct {
  void *data;
  int64_t length; /* in entries */
  weft_type type;
  weft_memory memory;
} weft_span;

/* Spans of doubles. Weft never writes to a span that it takes as an input. */
static inline weft_span weft_host_span(const double *data, int64_t length) {
  const weft_span span = {(void *)data, length, WEFT_FLOAT64, WEFT_MEMORY_HOST};
  return span;
}
static inline weft_span weft_device_span(const double *data, int64_t length) {
  const weft_span span = {(void *)data, length, WEFT_FLOAT64, WEFT_MEMORY_DEVICE};
  return span;
}

/* Spans of integers, such as indices. */
static inline weft_span weft_int32_span(const int32_t *data, int64_t length, weft_memory memory) {
  const weft_span span = {(void *)data, length, WEFT_INT32, memory};
  return span;
}
static inline weft_span weft_int64_span(const int64_t *data, int64_t length, weft_memory memory) {
  const weft_span span = {(void *)data, length, WEFT_INT64, memory};
  return span;
}

/* Flags of the apply calls, joined by |. With 0 the output is overwritten. */
enum { WEFT_TRANSPOSE = 1, WEFT_ADD = 2, WEFT_RANGE = 4 /* for weft_operator_prepare only */ };

/* The order of values held element by element, at nodes or at points. In a gradient, derivative d of component c
 * counts as component d * components + c. */
typedef enum {
  WEFT_BY_ELEMENT,  /* [element][component][node], as in MFEM */
  WEFT_BY_COMPONENT /* [component][element][node], as in libCEED's GPU back ends */
} weft_layout;

/* ---- Contexts ---- */

typedef enum { WEFT_LOG_WARNING, WEFT_LOG_INFO } weft_log_level;
typedef void (*weft_log_callback)(void *user, weft_log_level level, const char *message);

/* Opens "cpu" (or "omp"), "cuda" (or "gpu") or "cuda:N", in any letter case. NULL reads WEFT_DEVICE, and means "cpu"
 * when that is unset. "cuda:sm_90", or another architecture, needs no GPU: it compiles kernels into the cache and runs
 * nothing, so asking it for a result is an error. */
WEFT_API weft_status weft_context_create(const char *device, weft_context **context);
/* Counts the GPUs, "cuda:0" and onwards. With none the count is 0, and WEFT_ERROR_DEVICE gives the reason. */
WEFT_API weft_status weft_cuda_device_count(int *count);
/* Sets an option; each starts from the environment variable beside it. An unknown key or value is an error.
 *   jit            WEFT_JIT            auto, lazy, require, cache-only or off: when kernels are compiled
 *   deterministic  WEFT_DETERMINISTIC  0 or 1: the same bits on every run and at every thread count
 *   cache_dir      WEFT_CACHE_DIR      where compiled kernels are kept
 *   cache_mb       WEFT_CACHE_MB       the size of that cache, in megabytes; 0 stores nothing
 *   compiler       WEFT_CC             the C compiler for CPU kernels
 *   cflags         WEFT_CFLAGS         more flags for that compiler
 *   cuda_flags     WEFT_CUDA_FLAGS     more flags for NVRTC
 *   include_path   WEFT_INCLUDE_PATH   directories, joined by ':', that hold the headers of users' sources
 *   debug          WEFT_DEBUG          0 or 1: check the bounds of views in compiled kernels
 *   threads        OMP_NUM_THREADS     CPU threads; 0 leaves the number to OpenMP */
WEFT_API weft_status weft_context_set_option(weft_context *context, const char *key, const char *value);
/* Reads an option, or "device" ("cpu" or "cuda:N"), "description" (the hardware), "target" (its instruction set),
 * "toolchain" (what compiles its kernels) or "dry_run" (1 while `weft precompile` stands in for a GPU: kernels then do
 * nothing, else 0). "threads" gives the number in use. The text lasts until the next call on the context. */
WEFT_API weft_status weft_context_get_info(weft_context *context, const char *key, const char **value);
/* Later work runs on this CUDA stream, which stays the caller's. The default, NULL, is the legacy stream, and is all
 * that a CPU accepts. It is not ordered after earlier work on another stream: synchronize first. */
WEFT_API weft_status weft_context_set_stream(weft_context *context, void *stream);
WEFT_API weft_status weft_context_get_stream(weft_context *context, void **stream);
/* Reports compilations, cache problems and changes of path. NULL, the default, discards them. `user` is kept, and a
 * message lasts only for the callback. */
WEFT_API weft_status weft_context_set_log(weft_context *context, weft_log_callback callback, void *user);
/* Solvers and maps call `interrupted` between applies, at most 20 times a second and on the caller's thread. A result
 * other than 0 ends their call with WEFT_ERROR_INTERRUPTED, after which they can be used again. It makes no call of
 * Weft's. NULL is the default. */
WEFT_API weft_status weft_context_set_interrupt(weft_context *context, int (*interrupted)(void *user), void *user);
/* Waits for the context's work, and reports a failure of work that had not yet been waited for. */
WEFT_API weft_status weft_context_synchronize(weft_context *context);

/* Allocates memory on the context's device, not initialised. A span is no handle: it does not keep the context alive,
 * and what has not been freed goes with the context. weft_free empties the span, and accepts an empty one. */
WEFT_API weft_status weft_allocate(weft_context *context, weft_type type, int64_t length, weft_span *span);
WEFT_API weft_status weft_free(weft_context *context, weft_span *span);
/* These take spans of any type, in any memory. A copy is between spans of one type and length that do not overlap. */
WEFT_API weft_status weft_copy(weft_context *context, weft_span from, weft_span to);
WEFT_API weft_status weft_fill(weft_context *context, weft_span span, double value);
/* A copy between WEFT_FLOAT64 and WEFT_FLOAT32, either way. A double beyond a float's range becomes infinite. */
WEFT_API weft_status weft_convert(weft_context *context, weft_span from, weft_span to);

/* ---- Restrictions ---- */

/* Component c of node n of element e is entry offsets[e][n] + c * component_stride of a vector of `length` entries.
 * An offset of -1 is a node that reads 0 and is not written. The offsets are copied. */
WEFT_API weft_status weft_restriction_create(weft_context *context, int64_t elements, int nodes, int components,
                                             int64_t component_stride, int64_t length, const int32_t *offsets,
                                             weft_restriction **restriction);
/* The same entry is n * node_stride + c * component_stride + e * element_stride. */
WEFT_API weft_status weft_restriction_create_strided(weft_context *context, int64_t elements, int nodes, int components,
                                                     int64_t node_stride, int64_t component_stride,
                                                     int64_t element_stride, int64_t length,
                                                     weft_restriction **restriction);
/* The nodes of `plain`, times a matrix for each element, by which vector elements agree with their neighbours. With 1
 * band, node n is multiplied by matrix[e][n], which is 1 or -1. With 3 it sums matrix[e][n][k] times node n - 1 + k, as
 * in libCEED's curl-oriented restrictions. Those entries are from -11 to 11, and 0 outside the element. The matrix is
 * copied, and `plain` must have none of its own. */
WEFT_API weft_status weft_restriction_create_oriented(weft_restriction *plain, int bands, const int8_t *matrix,
                                                      weft_restriction **oriented);
/* Keeps the listed elements, in the order given. The vector stays the same. */
WEFT_API weft_status weft_restriction_create_subset(weft_restriction *whole, int64_t count, const int64_t *elements,
                                                    weft_restriction **subset);
WEFT_API weft_status weft_restriction_get_sizes(const weft_restriction *restriction, int64_t *elements, int *nodes,
                                                int *components, int64_t *length);
/* Takes a vector to element values in `layout`, or sums those into a vector with WEFT_TRANSPOSE. */
WEFT_API weft_status weft_restriction_apply(weft_restriction *restriction, int flags, weft_layout layout, weft_span in,
                                            weft_span out);
/* Counts, for each entry of the vector, the element nodes that refer to it, whatever their orientation. */
WEFT_API weft_status weft_restriction_multiplicity(weft_restriction *restriction, weft_span counts);

/* ---- Reference cells ---- */

/* Segments, quadrilaterals and hexahedra are [0, 1]^d. A simplex has its corners at the origin and the unit points,
 * and a prism is a triangle times [0, 1] in z. A pyramid has the base [0, 1]^2 and its apex at (0, 0, 1). */
typedef enum {
  WEFT_SEGMENT,
  WEFT_QUADRILATERAL,
  WEFT_HEXAHEDRON,
  WEFT_TRIANGLE,
  WEFT_TETRAHEDRON,
  WEFT_PRISM,
  WEFT_PYRAMID
} weft_shape;

/* A family of nodes or of quadrature points. */
typedef enum {
  WEFT_GAUSS,   /* inside the cell: L2 nodes, from order 0, and the usual quadrature */
  WEFT_LOBATTO, /* reaching its boundary: H1 nodes, and collocated quadrature on tensor shapes */
  WEFT_UNIFORM  /* evenly spaced nodes, as mesh files have; not a quadrature */
} weft_family;

/* Gives the nodes of a Lagrange element as [node][dimension]; with NULL coordinates, only their number. Nodes follow
 * their lattice indices (i, j, k), with i fastest. WEFT_LOBATTO nodes have the cell's symmetries, and on each face they
 * are that face's own, so that neighbouring cells of any shape conform. */
WEFT_API weft_status weft_shape_nodes(weft_shape shape, int order, weft_family family, int *count, double *coordinates);
/* Gives a rule with positive weights, as [point][dimension] and [point]. Tensor shapes have `points` a direction, x
 * fastest. Other shapes take WEFT_GAUSS, and are exact to the same degree, 2 * points - 1. */
WEFT_API weft_status weft_shape_quadrature(weft_shape shape, weft_family family, int points, int *count,
                                           double *coordinates, double *weights);
/* Evaluates the Lagrange functions at coordinates[count][dimension], into values[point][node] and
 * gradients[dimension][point][node]. */
WEFT_API weft_status weft_shape_tabulate(weft_shape shape, int order, weft_family family, int count,
                                         const double *coordinates, double *values, double *gradients);

/* ---- Bases ---- */

typedef enum {
  WEFT_VALUE,     /* values at the points */
  WEFT_GRADIENT,  /* derivatives in reference coordinates */
  WEFT_WEIGHT,    /* quadrature weights; an input only */
  WEFT_MEASURE,   /* w |det J|; of a geometry only */
  WEFT_NORMAL,    /* the unit normal of a face; of a geometry only */
  WEFT_CURL,      /* of a covariant basis: 3 values, or on a cell of dimension 2 the one value du_y/dx - du_x/dy */
  WEFT_DIVERGENCE /* of a contravariant basis */
} weft_mode;

/* How a function u of the reference cell becomes one in space. det J has its sign, so a mirrored cell needs no other
 * orientation. On a cell with fewer dimensions than its space it is the positive stretch. */
typedef enum {
  WEFT_COVARIANT = 1, /* H(curl): J^-T u. Its curl is contravariant, or integral if it is one value. */
  WEFT_CONTRAVARIANT, /* H(div): J u / det J. Its divergence is integral. */
  WEFT_INTEGRAL       /* L2, and the normal trace of H(div): u / det J */
} weft_piola;

/* The Lagrange basis on weft_shape_nodes(shape, order, nodes), at weft_shape_quadrature(shape, rule, points). */
WEFT_API weft_status weft_basis_create_lagrange(weft_context *context, weft_shape shape, int order, weft_family nodes,
                                                weft_family rule, int points, weft_basis **basis);
/* A tensor product of one-dimensional tables: values[points][nodes], gradients[points][nodes] and weights[points].
 * Nodes and points run with x fastest. Without gradients or weights (NULL), that mode is refused. */
WEFT_API weft_status weft_basis_create_tensor(weft_context *context, int dimension, int nodes, int points,
                                              const double *values, const double *gradients, const double *weights,
                                              weft_basis **basis);
/* A basis of any shape: values[points][nodes], gradients[dimension][points][nodes] and weights[points]. */
WEFT_API weft_status weft_basis_create_dense(weft_context *context, int dimension, int nodes, int points,
                                             const double *values, const double *gradients, const double *weights,
                                             weft_basis **basis);
/* Nedelec's and Raviart and Thomas's elements on tensor shapes, from closed_values[points][order + 1], their
 * closed_gradients, open_values[points][order] and weights[points]. There is a block of nodes for each direction d,
 * with x fastest, whose functions are products of the tables times the unit vector along d. A covariant block is open
 * along d and closed along the others, and a contravariant one the other way round. An integral basis is one scalar
 * block, open on all axes, and ignores the closed tables. Without gradients or weights (NULL), those modes are refused.
 *
 * WEFT_VALUE has a value for each direction, so a vector field needs only one component. With more, direction d of
 * component c counts as d * components + c, also in a curl. */
WEFT_API weft_status weft_basis_create_tensor_piola(weft_context *context, weft_piola piola, int dimension, int order,
                                                    int points, const double *closed_values,
                                                    const double *closed_gradients, const double *open_values,
                                                    const double *weights, weft_basis **basis);
/* The same for any shape: values[direction][points][nodes], and the curls or divergences as
 * derivatives[3 or 1][points][nodes]. An integral basis has one direction and no derivatives. */
WEFT_API weft_status weft_basis_create_dense_piola(weft_context *context, weft_piola piola, int dimension, int nodes,
                                                   int points, const double *values, const double *derivatives,
                                                   const double *weights, weft_basis **basis);
/* Nodes and points are those of a whole element. */
WEFT_API weft_status weft_basis_get_sizes(const weft_basis *basis, int *dimension, int *nodes, int *points);
/* Takes nodal values to points, or back with WEFT_TRANSPOSE. WEFT_WEIGHT takes one component and ignores `in`. */
WEFT_API weft_status weft_basis_apply(weft_basis *basis, weft_mode mode, int flags, int64_t elements, int components,
                                      weft_layout layout, weft_span in, weft_span out);

/* ---- Pointwise functions ---- */

/* libCEED's convention: derivative d of component c of field f, at point j of n, is in[f][(d * components + c) * n +
 * j]. It must set every output, must not write to copied parameters, and returns 0 for success. */
typedef int (*weft_pointwise)(void *parameters, int n, const double *const *in, double *const *out);

/* Compiles definitions into the caller's file, and keeps their text in the static string `name`, which gives
 * weft_function_create both forms from one. They may call <math.h>, if the file includes it. They hold no directive,
 * and use none of the file's macros. The preprocessor joins their lines, so a compiler's messages about the text all
 * name the file and line of this macro's call. */
#define WEFT_WITH_SOURCE(name, ...)                                                                                    \
  static const char name[] = "#include <math.h>\n#line " WEFT_QUOTE_(__LINE__ __FILE__) "\n" #__VA_ARGS__;             \
  __VA_ARGS__
#define WEFT_QUOTE_(text) WEFT_QUOTE_EXPANDED_(text)
#define WEFT_QUOTE_EXPANDED_(text) #text

/* `source` defines the function `name`, in C11 or C++17. A GPU and a Jacobian always take it as C++. `compiled` is the
 * same function in the caller's program, for CPUs without a compiler. Either may be NULL, but a GPU needs the source.
 * An error in the source is WEFT_ERROR_COMPILE from the first call that prepares or runs it. */
WEFT_API weft_status weft_function_create(weft_context *context, const char *name, const char *source,
                                          weft_pointwise compiled, weft_function **function);
/* The same for a function whose parameters are its sizes, as those of the library's forms are: WEFT_SIZES of
 * weft/function.h reads them, and they are constants in a compiled kernel. It takes no other parameters. */
WEFT_API weft_status weft_function_create_sized(weft_context *context, const char *name, const char *source,
                                                weft_pointwise compiled, int dimension, int space_dimension,
                                                weft_function **function);
/* Copies its one input, of any width, to its one output. An operator made from it is R^T B^T B R for any two fields. */
WEFT_API weft_status weft_function_create_identity(weft_context *context, weft_function **function);
/* Declares the values that each input and output has at a point. Preparing or applying it with any other fields
 * is then an error. */
WEFT_API weft_status weft_function_set_widths(weft_function *function, int inputs, const int *in, int outputs,
                                              const int *out);
/* Copies the bytes that the function gets as `parameters`. New values need no recompilation. */
WEFT_API weft_status weft_function_set_parameters(weft_function *function, const void *parameters, size_t bytes);
/* Gives the function this address as `parameters` instead, until either call is made again. The memory is on the
 * context's device, and must outlive the applies. The function may write to it, but it runs on many threads at once,
 * and more than once at some points. */
WEFT_API weft_status weft_function_bind_parameters(weft_function *function, void *parameters);
/* Runs the function on arrays of [component][point]; each array's length gives its number of components. */
WEFT_API weft_status weft_function_apply(weft_function *function, int64_t points, int inputs, const weft_span *in,
                                         int outputs, const weft_span *out);

/* ---- Point data ---- */

/* Values at the points of `basis` in each element, in the layout that the device reads fastest. They start as 0. */
WEFT_API weft_status weft_point_data_create(weft_basis *basis, int64_t elements, int components,
                                            weft_point_data **data);
/* The same in WEFT_FLOAT32, for operators of single precision. One of double precision can write it, as a set-up. Its
 * values are imported and exported as either type. */
WEFT_API weft_status weft_point_data_create_single(weft_basis *basis, int64_t elements, int components,
                                                   weft_point_data **data);
WEFT_API weft_status weft_point_data_get_sizes(const weft_point_data *data, int64_t *elements, int *points,
                                               int *components);
WEFT_API weft_status weft_point_data_import(weft_point_data *data, weft_layout layout, weft_span values);
WEFT_API weft_status weft_point_data_export(weft_point_data *data, weft_layout layout, weft_span values);

/* ---- Operators ---- */

/* An operator runs `function` on its input fields and sums its output fields, all in one kernel. The function gets
 * the fields, 64 at most, in the order in which they are added. */
WEFT_API weft_status weft_operator_create(weft_function *function, weft_operator **op);
/* A field reads x or writes y, unless it is bound. With a NULL basis its nodes are the points, and its mode is
 * WEFT_VALUE. WEFT_WEIGHT needs no restriction. Names are unique within an operator. Whether the fields fit together is
 * checked when the operator is prepared. A sum or a one-call operator takes no fields, vectors or options. */
WEFT_API weft_status weft_operator_add_input(weft_operator *op, const char *name, weft_restriction *restriction,
                                             weft_basis *basis, weft_mode mode);
WEFT_API weft_status weft_operator_add_output(weft_operator *op, const char *name, weft_restriction *restriction,
                                              weft_basis *basis, weft_mode mode);
/* The same in physical space. A gradient then has a derivative along each direction of space, tangential on a face. An
 * output multiplies that gradient of the test function, and so needs the measure as a factor. Values, curls and
 * divergences go through their basis's weft_piola in the same way. */
WEFT_API weft_status weft_operator_add_input_physical(weft_operator *op, const char *name,
                                                      weft_restriction *restriction, weft_basis *basis, weft_mode mode,
                                                      weft_geometry *geometry);
WEFT_API weft_status weft_operator_add_output_physical(weft_operator *op, const char *name,
                                                       weft_restriction *restriction, weft_basis *basis, weft_mode mode,
                                                       weft_geometry *geometry);
/* The points' positions x (WEFT_VALUE), the Jacobian dx_i/dr_d as its gradient (WEFT_GRADIENT), the weights, the
 * measure, or the normal: dx/dr_0 x dx/dr_1 or (dy/dr, -dx/dr) with unit length, which points out of a mesh. Each apply
 * reads the geometry as it then is. One made from Jacobians gives neither of the first two. An operator's measures,
 * normals and physical gradients all come from one geometry. */
WEFT_API weft_status weft_operator_add_input_geometry(weft_operator *op, const char *name, weft_geometry *geometry,
                                                      weft_mode mode);
/* A field that reads or writes point data in place. */
WEFT_API weft_status weft_operator_add_input_data(weft_operator *op, const char *name, weft_point_data *data);
WEFT_API weft_status weft_operator_add_output_data(weft_operator *op, const char *name, weft_point_data *data);
/* Gives a field a vector of its own, which each apply reads or writes afresh: it must outlive them. */
WEFT_API weft_status weft_operator_bind(weft_operator *op, const char *name, weft_span vector);
/* Options:
 *   symmetric      0 or 1: the operator is its own transpose, so one kernel serves both
 *   componentwise  0 or 1: the function is written for one component of x and y, and runs on each in turn
 *   precision      "double" or "single": the type of all its vectors and point data. Set it before adding fields.
 *   linearization  for Jacobians created afterwards: "stored" keeps the function's matrix at each point, "recomputed"
 *                  keeps the state there, and "auto", the default, stores a small matrix */
WEFT_API weft_status weft_operator_set_option(weft_operator *op, const char *key, const char *value);
/* The sum of one or more operators whose x and y have the same lengths. */
WEFT_API weft_status weft_operator_create_sum(int count, weft_operator *const *terms, weft_operator **sum);

/* The derivative of y with respect to x, as an operator with a transpose, diagonals and COO. The residual's function
 * must be written in the weft_scalar of weft/function.h, and a CPU needs a C++ compiler. A one-call operator is its own
 * derivative, and a sum gives a sum. The residual must get no more fields. */
WEFT_API weft_status weft_operator_create_jacobian(weft_operator *residual, weft_operator **jacobian);
/* Sets the x at which a Jacobian is taken, which is read during the call only. Call it before the first apply, and
 * again once anything else that the residual reads has changed. It counts as an update for weft_operator_watch. */
WEFT_API weft_status weft_operator_linearize(weft_operator *jacobian, weft_span state);

/* The lengths of y and x. */
WEFT_API weft_status weft_operator_get_sizes(const weft_operator *op, int64_t *rows, int64_t *columns);
/* Prepares the operator, and reads one of these keys. The text lasts until the operator's next call.
 *   path      "fused": one kernel, compiled for these sizes
 *             "spilled": the same, with its scratch in GPU memory because it does not fit on the chip
 *             "fallback": the library's own copy of the kernel, with run-time sizes
 *   factors   "stored", "recomputed" or "affine", for a one-call operator, or one with fields in physical space
 *   precision "double" or "single"
 *   linearization  "stored" or "recomputed", for a Jacobian that is no sum */
WEFT_API weft_status weft_operator_get_info(weft_operator *op, const char *key, const char **value);
/* Compiles and allocates now what an apply with these flags needs. From then on such an apply on device spans neither
 * allocates nor waits, so a CUDA graph can capture it. */
WEFT_API weft_status weft_operator_prepare(weft_operator *op, int flags);
/* y = A x. No output may also be an input. Pass an empty span for a vector that no field uses. Bound outputs and point
 * data follow WEFT_ADD as y does. */
WEFT_API weft_status weft_operator_apply(weft_operator *op, int flags, weft_span x, weft_span y);
/* The same with only `count` of the elements, from `first` on, as if the others gave 0. So inner elements can run while
 * the entries of x that only the others name are on their way, and those can follow with WEFT_ADD. The elements of a
 * sum are counted term after term. Other entries of y may have 0 added to them, so nothing else may write
 * to y meanwhile. To prepare it, add WEFT_RANGE to the flags. */
WEFT_API weft_status weft_operator_apply_range(weft_operator *op, int flags, int64_t first, int64_t count, weft_span x,
                                               weft_span y);
WEFT_API weft_status weft_operator_get_elements(const weft_operator *op, int64_t *elements);

/* WEFT_TRANSPOSE and the calls below need a function that is linear in the fields of x. They write only their result,
 * never a bound output or point data. */
WEFT_API weft_status weft_operator_diagonal(weft_operator *op, weft_span diagonal);
/* The blocks that couple the components of a node, as [node][row][column]. Components are interleaved or blocked. */
WEFT_API weft_status weft_operator_block_diagonal(weft_operator *op, weft_span blocks);
/* The matrix as (row, column, value) triples, in which repeats are summed. Rows and columns are WEFT_INT64, and are -1
 * for a node with offset -1. The pattern holds for as long as the fields do. */
WEFT_API weft_status weft_operator_coo_count(weft_operator *op, int64_t *count);
WEFT_API weft_status weft_operator_coo_pattern(weft_operator *op, weft_span rows, weft_span columns);
WEFT_API weft_status weft_operator_coo_values(weft_operator *op, weft_span values);

/* ---- Geometry ---- */

/* Cells given by their nodes. The restriction has a component for each dimension of space, which may exceed that of
 * the basis, as on a boundary. The basis sets the quadrature. The coordinates are copied. */
WEFT_API weft_status weft_geometry_create(weft_restriction *restriction, weft_basis *basis, weft_span coordinates,
                                          weft_geometry **geometry);
/* Cells given by dx_i/dr_j at the points of `basis`, as [element][j][i][point]. The Jacobians are not copied, and must
 * outlive each call that creates or updates an operator from them. */
WEFT_API weft_status weft_geometry_create_from_jacobians(weft_basis *basis, int64_t elements, int space_dimension,
                                                         weft_span jacobians, weft_geometry **geometry);
/* Replaces the coordinates or the Jacobians. One-call operators follow at their next weft_operator_update. */
WEFT_API weft_status weft_geometry_update(weft_geometry *geometry, weft_span values);
/* Options hold for operators created afterwards.
 *   factors  "stored" keeps geometric factors at every point. "recomputed" derives them from the corners of multilinear
 *            tensor cells, or keeps one set for each affine cell of another shape. "quadratic" does the same, and also
 *            derives them from the nodes of tensor cells of order 2. "auto", the default, takes the fastest of these
 *            that all cells allow. Other cells and given Jacobians are always stored.
 *   precision  "double", the default, or "single": that of one-call operators. Their set-up is always in double.
 *   fixed    With 0, the default, cells count as affine or multilinear only if their basis has order 1 and makes them
 *            so. With 1, for cells that will keep their shape, they also do if their coordinates are so to rounding. */
WEFT_API weft_status weft_geometry_set_option(weft_geometry *geometry, const char *key, const char *value);
WEFT_API weft_status weft_geometry_get_sizes(const weft_geometry *geometry, int64_t *elements, int *points,
                                             int *dimension, int *space_dimension);
/* Gives the points' positions as [element][coordinate][point], and w |det J| as [element][point]. A span with NULL
 * data is left out. A geometry made from Jacobians has no positions. */
WEFT_API weft_status weft_geometry_evaluate(weft_geometry *geometry, weft_span positions, weft_span measures);

/* ---- One-call operators ---- */

/* `values` holds one constant for each component, or [element][component][point]. It is read during the call only. */
typedef struct {
  weft_span values;
  int components;
} weft_coefficient;

/* Each basis has the geometry's points, and a NULL coefficient is the scalar 1. Cells may have either orientation.
 * Mass, diffusion and convection act on each component of the restriction alike. */

/* (c u, v) */
WEFT_API weft_status weft_operator_create_mass(weft_geometry *geometry, weft_restriction *restriction,
                                               weft_basis *basis, const weft_coefficient *c, weft_operator **op);
/* (k grad u, grad v), where k is a scalar or a matrix [row][column] in the dimension of space */
WEFT_API weft_status weft_operator_create_diffusion(weft_geometry *geometry, weft_restriction *restriction,
                                                    weft_basis *basis, const weft_coefficient *k, weft_operator **op);
/* (b . grad u, v) */
WEFT_API weft_status weft_operator_create_convection(weft_geometry *geometry, weft_restriction *restriction,
                                                     weft_basis *basis, const weft_coefficient *b, weft_operator **op);
/* (lambda div u, div v) + (2 mu strain u, strain v); the coefficient's components are lambda and mu */
WEFT_API weft_status weft_operator_create_elasticity(weft_geometry *geometry, weft_restriction *restriction,
                                                     weft_basis *basis, const weft_coefficient *lame,
                                                     weft_operator **op);
/* (c grad u, v), for a scalar u and a vector v */
WEFT_API weft_status weft_operator_create_gradient(weft_geometry *geometry, weft_restriction *trial,
                                                   weft_basis *trial_basis, weft_restriction *test,
                                                   weft_basis *test_basis, const weft_coefficient *c,
                                                   weft_operator **op);
/* (c div u, v), for a vector u and a scalar v */
WEFT_API weft_status weft_operator_create_divergence(weft_geometry *geometry, weft_restriction *trial,
                                                     weft_basis *trial_basis, weft_restriction *test,
                                                     weft_basis *test_basis, const weft_coefficient *c,
                                                     weft_operator **op);
/* Any of these by the last word of its name, such as "mass". A form on one space takes it as both trial and test.
 * These forms take bases with a weft_piola, beside each other or beside plain ones:
 *   mass        (c u, v)            gradient  (c grad u, v)     maxwell   (a curl u, curl v) + (b u, v)
 *   curl        (c curl u, v)       curl_curl (c curl u, curl v)
 *   divergence  (c div u, v)        div_div   (c div u, div v)  grad_div  (a div u, div v) + (b u, v)
 * Both sides of a product are scalars, or both are vectors, for which a plain basis needs a component for each
 * dimension of space. Between vectors, c may be a matrix [row][column]. A sum's coefficient holds a and then b: two
 * scalars, or with matrices wherever they fit. On a face, mass is that of the tangential or the normal trace. */
WEFT_API weft_status weft_operator_create_form(weft_geometry *geometry, const char *name, weft_restriction *trial,
                                               weft_basis *trial_basis, weft_restriction *test, weft_basis *test_basis,
                                               const weft_coefficient *coefficient, weft_operator **op);
/* Repeats the set-up after the geometry or the coefficient has changed. The coefficient keeps its components, and stays
 * constant or per point. This allocates nothing, unless the geometry is "fixed" and its cells have nevertheless stopped
 * being affine or straight: then the operator changes its kind of factors, and must be prepared and captured again.
 * It also takes a sum of one-call operators of one form, whose values at the points then follow term after term. */
WEFT_API weft_status weft_operator_update(weft_operator *op, const weft_coefficient *coefficient);
/* Each weft_operator_update of the operator, or of a term of this sum, then calls `callback`, for a caller who keeps
 * something derived from it. The callback makes no call of Weft's. weft_operator_unwatch undoes one such call with the
 * same arguments, and must come before `user` goes away. */
typedef void (*weft_update_callback)(void *user);
WEFT_API weft_status weft_operator_watch(weft_operator *op, weft_update_callback callback, void *user);
WEFT_API weft_status weft_operator_unwatch(weft_operator *op, weft_update_callback callback, void *user);
/* Lends a one-call operator's factors at every point. Those of mass are w c |det J|. Those of the gradient and the
 * divergence are w c adj(J): exported WEFT_BY_ELEMENT, they are MFEM's column-major NQ x d x d x NE array. The others
 * may change between releases. An operator that does not store them makes a copy, which updates keep current (the next
 * one may allocate) and applies do not read. */
WEFT_API weft_status weft_operator_get_factors(weft_operator *op, weft_point_data **factors);

/* ---- Users' own kernels: see weft/forall.h ---- */

typedef enum { WEFT_ARGUMENT_INTEGER, WEFT_ARGUMENT_REAL, WEFT_ARGUMENT_POINTER } weft_argument_kind;

typedef struct {
  weft_argument_kind kind;
  union {
    int64_t integer;
    double real;
    const void *pointer; /* to memory on the context's device */
  } value;
} weft_argument;

/* Copies a text of WEFT_KERNEL definitions into the context. `label` stands for its file name in compiler messages. */
WEFT_API weft_status weft_context_add_kernels(weft_context *context, const char *label, const char *source);
/* Compiles one of those kernels on first use, and runs it on the context's device. */
WEFT_API weft_status weft_launch(weft_context *context, const char *name, int count, const weft_argument *arguments);

#ifdef __cplusplus
}
#endif

#endif
