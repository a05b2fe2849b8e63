// Solves -div grad u = f on the unit cube, for u = sin(pi x) sin(pi y) sin(pi z). One word is not plain MFEM: weft.
//   poisson [DEVICE]
#include <weft/mfem.hpp>

using namespace mfem;

static double Solution(const Vector &x) { return sin(M_PI * x(0)) * sin(M_PI * x(1)) * sin(M_PI * x(2)); }

int main(int argc, char **argv) try {
  const Device device(argc > 1 ? argv[1] : "cpu");
  Mesh mesh = Mesh::MakeCartesian3D(4, 4, 4, Element::HEXAHEDRON);
  H1_FECollection elements(4, 3);
  FiniteElementSpace space(&mesh, &elements);
  Array<int> boundary;
  space.GetBoundaryTrueDofs(boundary);

  FunctionCoefficient solution(Solution);
  ProductCoefficient source(3 * M_PI * M_PI, solution);
  LinearForm b(&space);
  b.AddDomainIntegrator(new DomainLFIntegrator(source));
  b.Assemble();

  weft::BilinearForm a(&space);
  a.AddDomainIntegrator(new DiffusionIntegrator);
  a.Assemble();

  GridFunction u(&space);
  u = 0.0;
  OperatorPtr A;
  Vector X, B;
  a.FormLinearSystem(boundary, u, b, A, X, B);
  OperatorJacobiSmoother jacobi(a, boundary);
  PCG(*A, jacobi, B, X, 0, 500, 1e-20, 0.0);
  a.RecoverFEMSolution(X, b, u);

  std::cout << "L2 error: " << u.ComputeL2Error(solution) << '\n';
  return 0;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
