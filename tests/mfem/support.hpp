// The cases of the MFEM plug-in compare it with matrices that MFEM assembles in full.
#ifndef WEFT_TESTS_MFEM_SUPPORT_HPP
#define WEFT_TESTS_MFEM_SUPPORT_HPP

#include "tests/tap.h"

#include <functional>
#include <map>
#include <weft/mfem.hpp>

using Cases = std::map<std::string, std::function<void()>>;
void AddMatrixCases(Cases &cases);
void AddBasisCases(Cases &cases);
void AddBehaviourCases(Cases &cases);
void AddFamilyCases(Cases &cases);
void AddLevelCases(Cases &cases);
void AddParallelCases(Cases &cases);

constexpr double kTolerance = 1e-12;

// A few distorted cells, of attributes 1 and 2. With `curvature` 0 the mesh has no nodes.
mfem::Mesh MakeMesh(mfem::Element::Type type, int curvature);
// Quadrilaterals and triangles; or hexahedra, prisms, tetrahedra and pyramids.
mfem::Mesh MakeMixedMesh(int dimension, int curvature);
void Bend(const mfem::Vector &x, mfem::Vector &y);
// A matrix that is not symmetric.
void Skewed(const mfem::Vector &x, mfem::DenseMatrix &K);
double Smooth(const mfem::Vector &x);
mfem::Vector Random(int size, int seed);

void CompareVectors(const mfem::Vector &got, const mfem::Vector &expected, const std::string &name,
                    double tolerance = kTolerance);
// Compares the products of two operators, and those of their transposes.
void CompareProducts(const mfem::Operator &got, const mfem::Operator &expected, const std::string &name);
// Also compares the diagonals, where the true degrees of freedom are the local ones.
void CompareForms(const mfem::BilinearForm &got, const mfem::BilinearForm &expected, const std::string &name);

// Solves a u = b by `cg` with Jacobi's preconditioner, and checks that it converges. u brings the boundary values.
void Solve(mfem::CGSolver &&cg, mfem::BilinearForm &a, mfem::Vector &u, mfem::Vector &b, const std::string &name);

// What the plug-in has logged since the last call. A case fails if it leaves a line by which MFEM ran something.
std::string TakeLog();
void ExpectLog(const char *words);
void Throws(weft_status status, const char *words, const std::function<void()> &action);

template <class Form> struct Partial : Form {
  template <class... Spaces> explicit Partial(Spaces... spaces) : Form(spaces...) {
    this->SetAssemblyLevel(mfem::AssemblyLevel::PARTIAL);
  }
};

// Assembles a form with these integrators, and returns it.
template <class Form> Form &Assemble(Form &form, std::initializer_list<mfem::BilinearFormIntegrator *> integrators) {
  for (mfem::BilinearFormIntegrator *const integrator : integrators) form.AddDomainIntegrator(integrator);
  form.Assemble();
  form.Finalize();
  return form;
}

#endif
