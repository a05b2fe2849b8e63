// Chooses each rank's device, and shares it with PETSc.
#include "plugin.h"

#include <petscdevice.h>
#include <stdlib.h>
#include <strings.h>

#if PETSC_VERSION_GE(3, 21, 0)
#define LEGACY_STREAM PETSC_STREAM_DEFAULT
#else
#define LEGACY_STREAM PETSC_STREAM_GLOBAL_BLOCKING
#endif

typedef struct {
  char text[32];
} device_name;

static PetscErrorCode name_petsc_gpu(device_name *name) {
  PetscDevice device = NULL;
  PetscInt id = 0;
  PetscFunctionBegin;
  PetscCall(PetscDeviceInitialize(PETSC_DEVICE_CUDA));
  PetscCall(PetscDeviceCreate(PETSC_DEVICE_CUDA, PETSC_DECIDE, &device));
  PetscCall(PetscDeviceGetDeviceId(device, &id));
  PetscCall(PetscDeviceDestroy(&device));
  PetscCall(PetscSNPrintf(name->text, sizeof name->text, "cuda:%d", (int)id));
  PetscFunctionReturn(0);
}

PetscErrorCode weft_petsc_shares_gpu(weft_context *context, PetscBool *shares) {
  const char *own = NULL;
  device_name petsc = {""};
  PetscFunctionBegin;
  PetscCallWeft(weft_context_get_info(context, "device", &own));
  if (PetscDefined(HAVE_CUDA) && strcmp(own, "cpu") != 0) PetscCall(name_petsc_gpu(&petsc));
  PetscCall(PetscStrcmp(own, petsc.text, shares));
  PetscFunctionReturn(0);
}

// The context keeps its stream: the program may have work there, and PETSc may destroy its own at any time.
PetscErrorCode weft_petsc_wait_for_stream(weft_context *context, PetscBool *waited) {
  PetscDeviceContext current = NULL;
  PetscStreamType type = PETSC_STREAM_MAX;
  void *stream = NULL;
  PetscFunctionBegin;
  PetscCallWeft(weft_context_get_stream(context, &stream));
  PetscCall(PetscDeviceContextGetCurrentContext(&current));
  PetscCall(PetscDeviceContextGetStreamType(current, &type));
  *waited = stream || type != LEGACY_STREAM ? PETSC_TRUE : PETSC_FALSE;
  if (!*waited) PetscFunctionReturn(0);
  PetscCall(PetscDeviceContextSynchronize(current));
  // Whichever context is current, PETSc's vector arithmetic is on the legacy stream, which is the NULL context's.
  PetscCall(PetscDeviceContextSynchronize(NULL));
  PetscFunctionReturn(0);
}

static PetscErrorCode find_rank_on_node(MPI_Comm comm, PetscMPIInt *rank) {
  MPI_Comm node = MPI_COMM_NULL;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  PetscCallMPI(MPI_Comm_rank(node, rank));
  PetscCallMPI(MPI_Comm_free(&node));
  PetscFunctionReturn(0);
}

PetscErrorCode PetscWeftContextCreate(MPI_Comm comm, const char *device, weft_context **context) {
  PetscMPIInt rank = 0;
  device_name chosen = {""};
  int gpus = 0;
  PetscFunctionBegin;
  PetscCall(find_rank_on_node(comm, &rank));
  if (!device) device = getenv("WEFT_DEVICE");
  // Without a GPU, opening the device gives the reason.
  if (device && (!strcasecmp(device, "cuda") || !strcasecmp(device, "gpu")) &&
      weft_cuda_device_count(&gpus) == WEFT_OK) {
    if (PetscDefined(HAVE_CUDA)) PetscCall(name_petsc_gpu(&chosen));
    else PetscCall(PetscSNPrintf(chosen.text, sizeof chosen.text, "cuda:%d", rank % gpus));
    device = chosen.text;
  }
  PetscCallWeft(weft_context_create(device && *device ? device : NULL, context));
  // Ranks that each took all of the node's cores would only be in each other's way.
  if (!getenv("OMP_NUM_THREADS")) PetscCallWeft(weft_context_set_option(*context, "threads", "1"));
  PetscFunctionReturn(0);
}
