// The benchmark's checksum on three cubes a side, point by point and without the library.
// usage: checksum FACTOR FORM ORDER POINTS gauss|lobatto hex|tet        (tetrahedra are of order 1)
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 3, MOST = 16 };

typedef struct {
  int count;
  double x[MOST], w[MOST];
} rule;

// A value, and its derivatives in reference coordinates.
typedef struct {
  double value, slope[3];
} jet;

static double legendre(int n, double x) {
  double before = 0, now = 1;
  for (int k = 0; k < n; k++) {
    const double next = ((2 * k + 1) * x * now - k * before) / (k + 1);
    before = now;
    now = next;
  }
  return now;
}

// On [0, 1]. Gauss points are the roots of P(n), and Lobatto points those of P(n) - P(n - 2).
static rule make_rule(int n, bool lobatto) {
  rule made = {.count = n};
  for (int i = 0; i < n; i++) {
    double x = -cos(M_PI * (lobatto ? i / (n - 1.0) : (i + 0.75) / (n + 0.5)));
    for (int turn = 0; turn < 30; turn++) {
      const double top = legendre(n, x), below = legendre(n - 1, x);
      x -= lobatto ? (top - legendre(n - 2, x)) / ((2 * n - 1) * below) : top * (x * x - 1) / (n * (x * top - below));
    }
    made.x[i] = (x + 1) / 2;
    made.w[i] = (lobatto ? 1.0 / (n * (n - 1)) : (1 - x * x) / (n * n)) / pow(legendre(n - 1, x), 2);
  }
  return made;
}

// Fields 0 to 2 are the moved coordinates, 3 is u and 4 is v.
static double field_at(int field, const double p[3]) {
  static const double move[3] = {1, -1, 0.5};
  const double x = p[0] / SIDE, y = p[1] / SIDE, z = p[2] / SIDE;
  if (field == 3) return sin(x + 2 * y + 3 * z);
  if (field == 4) return cos(2 * x - y + z);
  return p[field] / SIDE + move[field] * 0.05 * sin(M_PI * x) * sin(M_PI * y) * sin(M_PI * z);
}

static void lagrange(const rule *nodes, int i, double x, double *value, double *slope) {
  *value = 1;
  *slope = 0;
  for (int j = 0; j < nodes->count; j++) {
    if (j == i) continue;
    *slope = (*slope * (x - nodes->x[j]) + *value) / (nodes->x[i] - nodes->x[j]);
    *value *= (x - nodes->x[j]) / (nodes->x[i] - nodes->x[j]);
  }
}

static jet on_hexahedron(int field, const rule *nodes, const int cube[3], const double r[3]) {
  const int n = nodes->count;
  jet sum = {0};
  for (int node = 0; node < n * n * n; node++) {
    const int index[3] = {node % n, node / n % n, node / n / n};
    double position[3], f[3], df[3];
    for (int d = 0; d < 3; d++) {
      position[d] = cube[d] + nodes->x[index[d]];
      lagrange(nodes, index[d], r[d], &f[d], &df[d]);
    }
    const double nodal = field_at(field, position);
    sum.value += nodal * f[0] * f[1] * f[2];
    for (int d = 0; d < 3; d++) sum.slope[d] += nodal * df[d] * f[(d + 1) % 3] * f[(d + 2) % 3];
  }
  return sum;
}

// A tetrahedron is a walk along three edges of the cube, and r is collapsed onto 1 >= s0 >= s1 >= s2 >= 0.
static jet on_tetrahedron(int field, int walk, const int cube[3], const double r[3]) {
  double position[3] = {cube[0], cube[1], cube[2]}, before = field_at(field, position), s = 1;
  jet sum = {.value = before};
  for (int step = 0; step < 3; step++) {
    position[(walk + step * (1 + walk / 3)) % 3] += 1;
    s *= r[step];
    sum.slope[step] = field_at(field, position) - before;
    sum.value += s * sum.slope[step];
    before += sum.slope[step];
  }
  return sum;
}

static double triple(const double *a, const double *b, const double *c) {
  return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
}

static double integrand(const char *form, const jet f[5], double weight) {
  const double determinant = triple(f[0].slope, f[1].slope, f[2].slope), measure = weight * fabs(determinant);
  if (!strcmp(form, "mass")) return measure * f[3].value * f[4].value;
  if (!strcmp(form, "interp") || !strcmp(form, "restriction")) return f[3].value * f[4].value;
  double sum = 0;
  for (int d = 0; d < 3; d++) {
    const double du = triple(f[3].slope, f[(d + 1) % 3].slope, f[(d + 2) % 3].slope) / determinant;
    const double dv = triple(f[4].slope, f[(d + 1) % 3].slope, f[(d + 2) % 3].slope) / determinant;
    if (!strcmp(form, "grad-basis")) sum += f[3].slope[d] * f[4].slope[d];
    else sum += measure * du * (!strcmp(form, "diffusion") ? dv : (d + 1) * f[4].value);
  }
  return sum;
}

int main(int argc, char **argv) {
  if (argc != 7) return 2;
  const char *form = argv[2];
  const bool tetrahedra = !strcmp(argv[6], "tet");
  const rule corners = make_rule(2, true), nodes = make_rule((int)strtol(argv[3], NULL, 10) + 1, true);
  const rule points =
      !strcmp(form, "restriction") ? nodes : make_rule((int)strtol(argv[4], NULL, 10), !strcmp(argv[5], "lobatto"));
  const int n = points.count, cubes = SIDE * SIDE * SIDE;
  double sum = 0;
  for (int element = 0; element < cubes * (tetrahedra ? 6 : 1); element++)
    for (int q = 0; q < n * n * n; q++) {
      const int cube[3] = {element % SIDE, element / SIDE % SIDE, element / SIDE / SIDE % SIDE};
      const double r[3] = {points.x[q % n], points.x[q / n % n], points.x[q / n / n]};
      const double weight = points.w[q % n] * points.w[q / n % n] * points.w[q / n / n];
      jet fields[5];
      for (int f = 0; f < 5; f++)
        fields[f] = tetrahedra ? on_tetrahedron(f, element / cubes, cube, r)
                               : on_hexahedron(f, f < 3 ? &corners : &nodes, cube, r);
      sum += integrand(form, fields, tetrahedra ? weight * r[0] * r[0] * r[1] : weight);
    }
  printf("%.17g\n", strtod(argv[1], NULL) * sum);
  return 0;
}
