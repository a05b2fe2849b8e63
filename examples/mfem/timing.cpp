// Times the diffusion apply on one core, by MFEM's partial assembly and by Weft, in turns and in CPU time.
//   timing [ORDER [CELLS_A_SIDE]]
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <vector>
#include <weft/mfem.hpp>

using namespace mfem;

namespace {

constexpr int kRounds = 15;

void Bend(const Vector &x, Vector &y) {
  y = x;
  for (int d = 0; d < 3; d++) y(d) += 0.05 * sin(3 * x((d + 1) % 3) + 2 * x((d + 2) % 3) + x(d));
}

double Seconds(const Operator &op, const Vector &x, Vector &y) {
  const std::clock_t start = std::clock();
  op.Mult(x, y);
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

void Compare(const char *name, Mesh &mesh, int order) {
  H1_FECollection elements(order, 3);
  FiniteElementSpace space(&mesh, &elements);
  BilinearForm own(&space), drop_in(&space);
  weft::BilinearForm fused(&space);
  own.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  drop_in.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  own.AddDomainIntegrator(new DiffusionIntegrator);
  drop_in.AddDomainIntegrator(new weft::DiffusionIntegrator);
  fused.AddDomainIntegrator(new DiffusionIntegrator);

  BilinearForm *const forms[] = {&own, &drop_in, &fused};
  Vector x(space.GetVSize()), y[3];
  x.Randomize(1);
  std::vector<double> seconds[3];
  for (int i = 0; i < 3; i++) forms[i]->Assemble(), y[i].SetSize(x.Size());
  for (int round = 0; round < kRounds; round++)
    for (int i = 0; i < 3; i++) seconds[i].push_back(Seconds(*forms[i], x, y[i]));

  double rate[3], difference = 0;
  for (int i = 0; i < 3; i++) {
    std::sort(seconds[i].begin(), seconds[i].end());
    rate[i] = 1e-6 * x.Size() / seconds[i][kRounds / 2];
    difference = std::max(difference, y[i].DistanceTo(y[0]) / y[0].Norml2());
  }
  std::printf("%-10s %9d %7.1f %11.1f %7.1f %10.1f %11.0e\n", name, x.Size(), rate[0], rate[1], rate[2],
              rate[2] / rate[0], difference);
}

} // namespace

int main(int argc, char **argv) try {
  const int order = argc > 1 ? std::stoi(argv[1]) : 4, n = argc > 2 ? std::stoi(argv[2]) : 24;
  if (order < 1 || n < 1) throw std::invalid_argument("usage: timing [ORDER [CELLS_A_SIDE]]");
  if (weft_context_set_option(weft::GetContext(), "threads", "1") != WEFT_OK)
    throw std::runtime_error(weft_last_error());
  std::printf("Order %d, median rates in millions of unknowns a second\n", order);
  std::printf("cells       unknowns    MFEM  integrator    form  form/MFEM  difference\n");
  Mesh mesh = Mesh::MakeCartesian3D(n, n, n, Element::HEXAHEDRON);
  Compare("affine", mesh, order);
  mesh.Transform(Bend);
  Compare("trilinear", mesh, order);
  mesh.SetCurvature(2);
  mesh.Transform(Bend);
  Compare("curved", mesh, order);
  return 0;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
