#include "mesh/faces.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <weft/faces.h>

enum { MAX_FACES = 6 };

static int corner_at(const weft_cell *cell, const int point[3]) {
  for (int c = 0; c < cell->corners; c++)
    if (cell->corner[c][0] == point[0] && cell->corner[c][1] == point[1] && cell->corner[c][2] == point[2]) return c;
  return -1;
}

// Given where its origin and its axes go, finds whether the cell then covers itself.
static bool complete_symmetry(int shape, weft_part *symmetry) {
  const weft_cell *const cell = &weft_cells[shape];
  const weft_frame frame = weft_part_frame(shape, 1, *symmetry);
  for (int c = 0; c < cell->corners; c++) {
    int point[3];
    weft_point_in_frame(&frame, cell->corner[c][0], cell->corner[c][1], cell->corner[c][2], point);
    if (corner_at(cell, point) < 0) return false;
    symmetry->corner[c] = (uint8_t)corner_at(cell, point);
  }
  return weft_part_corner_bits(symmetry) == (1U << cell->corners) - 1;
}

static bool is_face(int shape, int part) {
  return weft_cells[weft_cells[shape].part[part].shape].dimension == weft_cells[shape].dimension - 1;
}

// A cell's faces come last among its parts, but for itself.
static int first_face(int shape) {
  int part = 0;
  while (!is_face(shape, part)) part++;
  return part;
}

// Of all symmetries, the one that gives the face the lowest corners.
static int find_symmetry(const weft_turnings *turnings, weft_part face, weft_part *pose) {
  int best = -1;
  for (int s = 0; s < turnings->count; s++) {
    weft_part seen = {.shape = face.shape};
    for (int c = 0; c < weft_cells[face.shape].corners; c++)
      while (turnings->symmetries[s].corner[seen.corner[c]] != face.corner[c]) seen.corner[c]++;
    if (best < 0 || memcmp(seen.corner, pose->corner, sizeof seen.corner) < 0) best = s, *pose = seen;
  }
  return best;
}

// Gives the count if it is not listed.
static int find_pose(const weft_turnings *turnings, const weft_part *pose) {
  int p = 0;
  while (p < turnings->pose_count && memcmp(&turnings->poses[p], pose, sizeof *pose) != 0) p++;
  return p;
}

static int count_turns(const weft_part *face) { return 2 * weft_cells[face->shape].corners; }

weft_turnings weft_find_turnings(int shape) {
  const weft_cell *const cell = &weft_cells[shape];
  weft_turnings turnings = {0};
  int choices = cell->corners;
  for (int a = 0; a < cell->dimension; a++) choices *= cell->corners;
  for (int choice = 0; choice < choices; choice++) {
    weft_part symmetry = {(uint8_t)shape, {(uint8_t)(choice % cell->corners)}};
    for (int a = 0, rest = choice / cell->corners; a < cell->dimension; a++, rest /= cell->corners)
      symmetry.corner[cell->axis[a]] = (uint8_t)(rest % cell->corners);
    if (complete_symmetry(shape, &symmetry)) turnings.symmetries[turnings.count++] = symmetry;
  }
  for (const weft_part *face = cell->part + first_face(shape); face < weft_whole_part(shape); face++) {
    for (int turn = 0; turn < count_turns(face); turn++) {
      weft_part pose = {0};
      find_symmetry(&turnings, weft_part_turn(*face, turn), &pose);
      if (find_pose(&turnings, &pose) == turnings.pose_count) turnings.poses[turnings.pose_count++] = pose;
    }
  }
  return turnings;
}

// How a cell is turned for one of its faces, in the turn that its cells agree on and then turned again.
typedef struct {
  uint8_t symmetry, pose;
  uint8_t disorder; // of the face's axes: 0 if they follow the cell's own, along which its nodes lie side by side
} placement;

typedef struct {
  const weft_mesh *mesh;
  int first_face[WEFT_CELL_SHAPES];
  placement placements[WEFT_CELL_SHAPES][MAX_FACES][WEFT_MAX_TURNS][WEFT_MAX_TURNS];
} face_tables;

static uint8_t disorder_of(int shape, weft_part face) {
  const weft_frame frame = weft_part_frame(shape, 1, face);
  int disorder = 0;
  for (int a = 0; a < 2; a++) {
    const int step = frame.axis[a][0] + 3 * frame.axis[a][1] + 9 * frame.axis[a][2];
    disorder += (a == 0 ? 4 * abs(step) : 0) + (step < 0);
  }
  return (uint8_t)disorder;
}

static void fill_tables(const weft_mesh *mesh, face_tables *tables) {
  tables->mesh = mesh;
  WEFT_EACH_SHAPE(shape, mesh) {
    const weft_turnings turnings = weft_find_turnings(shape);
    const weft_part *const faces = weft_cells[shape].part + (tables->first_face[shape] = first_face(shape));
    for (int f = 0; faces + f < weft_whole_part(shape); f++) {
      const int turns = count_turns(&faces[f]);
      for (int i = 0; i < turns * turns; i++) {
        const weft_part face = weft_part_turn(weft_part_turn(faces[f], i / turns), i % turns);
        weft_part pose = {0};
        const int symmetry = find_symmetry(&turnings, face, &pose);
        tables->placements[shape][f][i / turns][i % turns] =
            (placement){(uint8_t)symmetry, (uint8_t)find_pose(&turnings, &pose), disorder_of(shape, face)};
      }
    }
  }
}

static const placement *placements_of(const face_tables *tables, weft_element face) {
  const int32_t *const entities = weft_cell_entities(tables->mesh, face.shape, face.cell);
  const int turn = weft_joined_turn(tables->mesh->twins, face.shape, face.part, entities);
  return tables->placements[face.shape][face.part - tables->first_face[face.shape]][turn];
}

// Takes the turn with the lowest poses, so that few pairs of them occur.
static weft_turned_face turn_face(const face_tables *tables, weft_element first, weft_element second) {
  const placement *const own = placements_of(tables, first), *const other = placements_of(tables, second);
  int best = 0, lowest = INT32_MAX;
  for (int turn = 0; turn < count_turns(&weft_cells[first.shape].part[first.part]); turn++) {
    const int rank = own[turn].pose << 24 | other[turn].pose << 16 | own[turn].disorder << 8 | other[turn].disorder;
    if (rank < lowest) lowest = rank, best = turn;
  }
  return (weft_turned_face){{{first.cell, first.shape, own[best].symmetry, own[best].pose},
                             {second.cell, second.shape, other[best].symmetry, other[best].pose}}};
}

typedef struct {
  weft_element first;
  int cells;
} meeting;

static meeting *meeting_at(const weft_mesh *mesh, meeting *meetings, weft_element face) {
  return &meetings[weft_joined_entity(mesh->twins, weft_cell_entities(mesh, face.shape, face.cell)[face.part])];
}

// Counts the cells of each face, and lists the interior faces if there is an array for them.
static weft_status meet_faces(const face_tables *tables, meeting *meetings, weft_turned_faces *interior) {
  const weft_mesh *const mesh = tables->mesh;
  WEFT_EACH_SHAPE(shape, mesh) {
    WEFT_EACH_CELL(cell, mesh, shape) {
      for (int part = tables->first_face[shape]; part < weft_cells[shape].parts - 1; part++) {
        const weft_element face = {cell, (uint8_t)shape, (uint8_t)part, false};
        meeting *const met = meeting_at(mesh, meetings, face);
        if (++met->cells == 1) met->first = face;
        if (met->cells == 1 || !interior) continue;
        if (met->cells > 2)
          return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "a face of element %" PRId64 " belongs to more than two cells",
                           weft_mesh_tag(mesh, cell));
        WEFT_TRY(WEFT_APPEND(*interior, turn_face(tables, met->first, face)));
      }
    }
  }
  return WEFT_OK;
}

static weft_status list_boundary(const face_tables *tables, meeting *meetings, const weft_region *boundary,
                                 weft_turned_faces *faces) {
  WEFT_REQUIRE(boundary->dimension == tables->mesh->dimension - 1, "the region is not made of faces");
  for (int b = 0; b < boundary->blocks; b++) {
    const weft_elements *const elements = &boundary->block[b].elements;
    for (const weft_element *face = elements->at; face < elements->at + elements->count; face++) {
      WEFT_REQUIRE(meeting_at(tables->mesh, meetings, *face)->cells == 1,
                   "the region has faces inside the mesh, which have no one side");
      WEFT_TRY(WEFT_APPEND(*faces, turn_face(tables, *face, *face)));
    }
  }
  return WEFT_OK;
}

weft_status weft_mesh_turn_faces(const weft_mesh *mesh, const weft_region *boundary, weft_turned_faces *faces) {
  face_tables tables;
  meeting *meetings = NULL;
  fill_tables(mesh, &tables);
  WEFT_TRY(WEFT_NEW(meetings, mesh->entities));
  weft_status status = meet_faces(&tables, meetings, boundary ? NULL : faces);
  if (status == WEFT_OK && boundary) status = list_boundary(&tables, meetings, boundary, faces);
  free(meetings);
  return status;
}

static void describe_side(const weft_turnings *turnings, weft_turned_cell side, int corners[4]) {
  const weft_part *const pose = &turnings->poses[side.pose], *const symmetry = &turnings->symmetries[side.symmetry];
  for (int c = 0; c < 4; c++)
    corners[c] =
        c < weft_cells[pose->shape].corners ? weft_corner_node(side.shape, 1, symmetry->corner[pose->corner[c]]) : -1;
}

weft_status weft_mesh_get_faces(const weft_mesh *mesh, int64_t *count, weft_face *faces) {
  WEFT_REQUIRE_GIVEN(mesh);
  weft_turned_faces turned = {0};
  weft_turnings turnings[WEFT_CELL_SHAPES];
  const weft_status status = weft_mesh_turn_faces(mesh, NULL, &turned);
  WEFT_EACH_SHAPE(shape, mesh) { turnings[shape] = weft_find_turnings(shape); }
  if (count) *count = turned.count;
  for (int64_t f = 0; faces && status == WEFT_OK && f < turned.count; f++) {
    for (int s = 0; s < 2; s++) {
      const weft_turned_cell side = turned.at[f].side[s];
      faces[f].cells[s] = side.cell;
      describe_side(&turnings[side.shape], side, faces[f].corners[s]);
    }
  }
  free(turned.at);
  return status;
}
