// Quadrature on segments, triangles and tetrahedra.
#include "core/shape/shape.h"

// The barycentric coordinates of an orbit's points, in every order. Letters that repeat are equal coordinates.
typedef enum {
  CENTRE, // (c, c, c) or (c, c, c, c)
  MEDIAN, // (a, a, c) or (a, a, a, c)
  EDGES,  // (a, a, c, c)
  PLANE   // (a, b, c) or (a, a, b, c)
} orbit_kind;

static const char *const patterns[2][4] = {{"ccc", "aac", "", "abc"}, {"cccc", "aaac", "aacc", "aabc"}};

typedef struct {
  int dimension, points; // of the rule that it belongs to
  orbit_kind kind;
  double a, b; // c makes the sum 1
  double weight;
} orbit;

// Rules of degree 2 * points - 1 with the cell's symmetries, so that a result does not depend on how a cell's corners
// are numbered. They solve the moment equations, and have 6, 7, 15, 19, 28 and 37 points on the triangle, and 8, 14, 35
// and 59 on the tetrahedron, where the collapsed rule has 8, 27, 64 and 125.
static const orbit orbits[] = {
    {2, 2, MEDIAN, 0.09157621350977074, 0, 0.054975871827660935},
    {2, 2, MEDIAN, 0.4459484909159649, 0, 0.11169079483900574},
    {2, 3, CENTRE, 0, 0, 0.1125},
    {2, 3, MEDIAN, 0.10128650732345634, 0, 0.06296959027241357},
    {2, 3, MEDIAN, 0.4701420641051151, 0, 0.0661970763942531},
    {2, 4, MEDIAN, 0.24199709717725698, 0, 0.06363755702917429},
    {2, 4, MEDIAN, 0.4738272184473455, 0, 0.02988094666423491},
    {2, 4, MEDIAN, 0.05470842996339872, 0, 0.01823177393932756},
    {2, 4, PLANE, 0.706778616418836, 0.24546787256248043, 0.027458194516964955},
    {2, 5, CENTRE, 0, 0, 0.048567898141399425},
    {2, 5, MEDIAN, 0.18820353561903272, 0, 0.039823869463605124},
    {2, 5, MEDIAN, 0.4896825191987376, 0, 0.01566735011356953},
    {2, 5, MEDIAN, 0.04472951339445271, 0, 0.012788837829349016},
    {2, 5, MEDIAN, 0.43708959149293664, 0, 0.03891377050238714},
    {2, 5, PLANE, 0.036838412054736286, 0.741198598784498, 0.021641769688644688},
    {2, 6, CENTRE, 0, 0, 0.04331121285500252},
    {2, 6, MEDIAN, 0.20915915127970516, 0, 0.03556591069617234},
    {2, 6, MEDIAN, 0.09969288651199033, 0, 0.019190633281396134},
    {2, 6, MEDIAN, 0.02768531046280127, 0, 0.004932472651723684},
    {2, 6, MEDIAN, 0.4953915994378249, 0, 0.00873381161389057},
    {2, 6, MEDIAN, 0.43867490133247283, 0, 0.034056347940189774},
    {2, 6, PLANE, 0.6695230508617146, 0.2848908033061164, 0.02027082491077345},
    {2, 6, PLANE, 0.004954421315310323, 0.848580690321817, 0.004604384855039878},
    {2, 7, CENTRE, 0, 0, 0.03398001829341583},
    {2, 7, MEDIAN, 0.22137228629183286, 0, 0.029139242559599998},
    {2, 7, MEDIAN, 0.4890769464525394, 0, 0.011997200964447303},
    {2, 7, MEDIAN, 0.021509681108843104, 0, 0.0030261685517695655},
    {2, 7, MEDIAN, 0.42694141425980037, 0, 0.027800983765226626},
    {2, 7, PLANE, 0.0680122435542066, 0.623545995553675, 0.017320638070424162},
    {2, 7, PLANE, 0.748507115899952, 0.16359740106785092, 0.012089519905796993},
    {2, 7, PLANE, 0.005126389102382372, 0.2725158177734294, 0.004795340501771638},
    {2, 7, PLANE, 0.024370186901093837, 0.8647077702954431, 0.007482700552582823},
    {3, 2, MEDIAN, 0.11443878781491978, 0, 0.021447988830988994},
    {3, 2, MEDIAN, 0.32915706709391696, 0, 0.020218677835677674},
    {3, 3, MEDIAN, 0.09273525031089122, 0, 0.012248840519393659},
    {3, 3, MEDIAN, 0.3108859192633006, 0, 0.018781320953002643},
    {3, 3, EDGES, 0.04550370412564965, 0, 0.007091003462846911},
    {3, 4, CENTRE, 0, 0, 0.015914214910688482},
    {3, 4, MEDIAN, 0.3157011497782028, 0, 0.00705493020166117},
    {3, 4, EDGES, 0.05048982259839637, 0, 0.005316154638809597},
    {3, 4, PLANE, 0.18883383102600104, 0.5751716375870001, 0.006201188454722437},
    {3, 4, PLANE, 0.021265472541483244, 0.14663881381848495, 0.0013517951383172236},
    {3, 5, CENTRE, 0, 0, 0.00781798947448511},
    {3, 5, MEDIAN, 0.32234535945947274, 0, 0.005048748274773441},
    {3, 5, MEDIAN, 0.17981891358890176, 0, 0.00421681023461483},
    {3, 5, MEDIAN, 0.03130763145629191, 0, 0.0002021620869971895},
    {3, 5, MEDIAN, 0.047566319413117945, 0, 0.0011772943113420621},
    {3, 5, EDGES, 0.10638902410872919, 0, 0.0059716609654412505},
    {3, 5, PLANE, 0.459641334670465, 0.0803390933164643, 0.001311591945637133},
    {3, 5, PLANE, 0.03210584180685595, 0.7192850429575398, 0.0015863452354325693},
    {3, 5, PLANE, 0.17983093231379033, 0.6021405670441394, 0.0038052837996489616},
};

// Whether the letters, two bits each, rearrange the pattern.
static bool rearranges(const char *pattern, unsigned letters) {
  int excess[4] = {0};
  for (; *pattern; pattern++, letters >>= 2U) {
    excess[*pattern - 'a']++;
    excess[letters & 3U]--;
  }
  return letters == 0 && excess[0] == 0 && excess[1] == 0 && excess[2] == 0;
}

// Appends an orbit's points to the `count` that are there, and gives the new count. Without arrays it only counts.
static int append_orbit(const orbit *o, int count, double *coordinates, double *weights) {
  const char *pattern = patterns[o->dimension - 2][o->kind];
  int uses[3] = {0};
  for (const char *letter = pattern; *letter; letter++) uses[*letter - 'a']++;
  const double values[4] = {o->a, o->b, (1 - uses[0] * o->a - uses[1] * o->b) / uses[2]};
  for (unsigned letters = 0; letters < 256; letters++) {
    if (!rearranges(pattern, letters)) continue;
    if (coordinates) {
      for (int d = 0; d < o->dimension; d++) coordinates[count * o->dimension + d] = values[letters >> (2U * d) & 3U];
      weights[count] = o->weight;
    }
    count++;
  }
  return count;
}

// Gives the number of points, which is 0 where there is no such rule.
static int symmetric_rule(int dimension, int points, double *coordinates, double *weights) {
  int count = 0;
  for (size_t i = 0; i < sizeof orbits / sizeof *orbits; i++)
    if (orbits[i].dimension == dimension && orbits[i].points == points)
      count = append_orbit(&orbits[i], count, coordinates, weights);
  return count;
}

// The cube collapsed onto the simplex. The weight of direction d's Gauss-Jacobi rule is its share of the Jacobian.
static void collapsed_rule(int dimension, int points, int count, double *coordinates, double *weights) {
  double x[3][WEFT_MAX_LINE_POINTS] = {{0}};
  double w[3][WEFT_MAX_LINE_POINTS] = {{0}};
  for (int d = 0; d < dimension; d++) weft_line_gauss_jacobi(d, points, x[d], w[d]);
  for (int q = 0; q < count; q++) {
    double room = 1;
    weights[q] = 1;
    for (int d = dimension - 1, stride = count / points; d >= 0; d--, stride /= points) {
      const int i = q / stride % points;
      coordinates[q * dimension + d] = room * x[d][i];
      room *= 1 - x[d][i];
      weights[q] *= w[d][i];
    }
  }
}

int weft_simplex_rule_count(int dimension, int points) {
  const int symmetric = symmetric_rule(dimension, points, NULL, NULL);
  int collapsed = 1;
  for (int d = 0; d < dimension; d++) collapsed *= points;
  return symmetric > 0 ? symmetric : collapsed;
}

void weft_simplex_rule(int dimension, weft_family family, int points, double *coordinates, double *weights) {
  if (dimension == 1) weft_line_points(family, points, coordinates, weights);
  else if (symmetric_rule(dimension, points, coordinates, weights) == 0)
    collapsed_rule(dimension, points, weft_simplex_rule_count(dimension, points), coordinates, weights);
}
