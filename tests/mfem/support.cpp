// cases DEVICE [CASE...] runs the named cases, or all, on one of MFEM's devices. Without a device it lists them.
// cases DEVICE --open only opens the device.
#include "tests/mfem/support.hpp"

#include <cstring>
#include <fstream>
#include <unistd.h>

using namespace mfem;

namespace {

char log_path[] = "/tmp/weft-mfem-XXXXXX";

Mesh Finish(Mesh &mesh, int curvature) {
  for (int e = 0; e < mesh.GetNE(); e++) mesh.SetAttribute(e, e % 3 == 1 ? 2 : 1);
  mesh.SetAttributes();
  if (curvature > 0) mesh.SetCurvature(curvature);
  mesh.Transform(Bend);
  return std::move(mesh);
}

} // namespace

std::string TakeLog() {
  std::ostringstream text;
  text << std::ifstream(log_path).rdbuf();
  std::ofstream(log_path).close();
  return text.str();
}

void ExpectLog(const char *words) {
  const std::string log = TakeLog();
  if (!tap_ok(log.find(words) != std::string::npos, "the log says \"%s\"", words)) tap_note("%s", log.c_str());
}

void Throws(weft_status status, const char *words, const std::function<void()> &action) {
  try {
    action();
    tap_ok(false, "an error says \"%s\"", words);
  } catch (const weft::Error &error) {
    if (!tap_ok(error.GetStatus() == status && std::strstr(error.what(), words), "an error says \"%s\"", words))
      tap_note("%s", error.what());
  }
}

void Bend(const Vector &x, Vector &y) {
  const int size = x.Size();
  y = x;
  for (int d = 0; d < size; d++) y(d) += 0.06 * sin(d + 2 * x((d + 1) % size) + 1.5 * x((d + 2) % size) + x(d));
}

double Smooth(const Vector &x) { return 2 + sin(3 * x(0) + 2 * x(x.Size() - 1) + x(x.Size() / 2)); }

void Skewed(const Vector &x, DenseMatrix &K) {
  K.SetSize(x.Size());
  for (int i = 0; i < x.Size(); i++)
    for (int j = 0; j < x.Size(); j++) K(i, j) = 3 * (i == j) + sin(i + 2 * j + x(i));
}

Mesh MakeMesh(Element::Type type, int curvature) {
  Mesh mesh = type == Element::SEGMENT                                      ? Mesh::MakeCartesian1D(11)
              : type == Element::QUADRILATERAL || type == Element::TRIANGLE ? Mesh::MakeCartesian2D(5, 4, type)
                                                                            : Mesh::MakeCartesian3D(3, 2, 2, type);
  return Finish(mesh, curvature);
}

Mesh MakeMixedMesh(int dimension, int curvature) {
  const double vertices[][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0},   {2, 0.5, 0},   {0, 0, 1},
                                {1, 0, 1}, {1, 1, 1}, {0, 1, 1}, {2, 0.5, 1}, {0.5, 0.5, 2}, {1.5, 0.5, 2}};
  const int count = dimension == 2 ? 5 : 12;
  Mesh mesh(dimension, count, 0);
  for (int v = 0; v < count; v++) mesh.AddVertex(vertices[v]);
  if (dimension == 2) {
    mesh.AddQuad(0, 1, 2, 3);
    mesh.AddTriangle(1, 4, 2);
  } else {
    mesh.AddHex(0, 1, 2, 3, 5, 6, 7, 8);
    mesh.AddWedge(1, 4, 2, 6, 9, 7);
    mesh.AddPyramid(5, 6, 7, 8, 10);
    mesh.AddTet(6, 9, 7, 11);
  }
  mesh.FinalizeMesh();
  mesh.UniformRefinement();
  return Finish(mesh, curvature);
}

Vector Random(int size, int seed) {
  Vector x(size);
  x.Randomize(seed);
  x -= 0.5;
  x.UseDevice(true);
  return x;
}

void CompareVectors(const Vector &got, const Vector &expected, const std::string &name, double tolerance) {
  if (got.Size() != expected.Size()) tap_ok(false, "%s: size %d, not %d", name.c_str(), got.Size(), expected.Size());
  else tap_near_array(got.Size(), got.HostRead(), expected.HostRead(), tolerance, "%s", name.c_str());
}

void CompareProducts(const Operator &got, const Operator &expected, const std::string &name) {
  const int rows = expected.Height(), columns = expected.Width();
  const Vector x = Random(columns, 1), v = Random(rows, 2);
  Vector y = Random(rows, 3), y_expected(rows), u = Random(columns, 4), u_expected(columns);
  got.Mult(x, y);
  expected.Mult(x, y_expected);
  CompareVectors(y, y_expected, name + ": product");
  got.MultTranspose(v, u);
  expected.MultTranspose(v, u_expected);
  CompareVectors(u, u_expected, name + ": transpose");
}

void CompareForms(const BilinearForm &got, const BilinearForm &expected, const std::string &name) {
  CompareProducts(got, expected, name);
  if (expected.FESpace()->GetConformingProlongation()) return;
  Vector diagonal = Random(got.Height(), 5), expected_diagonal(got.Height());
  got.AssembleDiagonal(diagonal);
  expected.SpMat().GetDiag(expected_diagonal);
  CompareVectors(diagonal, expected_diagonal, name + ": diagonal");
}

void Solve(CGSolver &&cg, BilinearForm &a, Vector &u, Vector &b, const std::string &name) {
  Array<int> boundary;
  a.FESpace()->GetBoundaryTrueDofs(boundary);
  OperatorPtr A;
  Vector X, B;
  a.FormLinearSystem(boundary, u, b, A, X, B);
  OperatorJacobiSmoother jacobi(a, boundary);
  cg.SetRelTol(1e-15);
  cg.SetMaxIter(1000);
  cg.SetOperator(*A);
  cg.SetPreconditioner(jacobi);
  cg.Mult(B, X);
  a.RecoverFEMSolution(X, b, u);
  tap_ok(cg.GetConverged() && cg.GetNumIterations() > 2, "%s: CG converges, in more than 2 steps", name.c_str());
}

int main(int argc, char **argv) try {
  Cases cases;
  AddMatrixCases(cases);
  AddBasisCases(cases);
  AddBehaviourCases(cases);
  AddFamilyCases(cases);
  AddLevelCases(cases);
  AddParallelCases(cases);
  if (argc < 2) {
    for (const auto &entry : cases) std::cout << entry.first << '\n';
    return 0;
  }
#ifdef MFEM_USE_MPI
  Mpi::Init();
  Hypre::Init();
#endif
  const Device device(argv[1]);
  std::vector<std::string> names(argv + 2, argv + argc);
  if (names == std::vector<std::string>{"--open"}) return 0;
  if (names.empty())
    for (const auto &entry : cases) names.push_back(entry.first);
  close(mkstemp(log_path));
  setenv("WEFT_MFEM_LOG", log_path, 1);
  for (const std::string &name : names) {
    tap_set_prefix(name.c_str());
    cases.at(name)();
    const std::string log = TakeLog();
    const size_t found = log.find("MFEM");
    if (!tap_ok(found == std::string::npos, "nothing else was left to MFEM")) tap_note("%.300s", &log[found]);
    tap_set_prefix(nullptr);
  }
  unsetenv("WEFT_MFEM_LOG");
  unlink(log_path);
  return tap_done();
} catch (const std::exception &error) {
  std::cout << "Bail out! " << error.what() << std::endl;
  return 1;
}
