/* The types of a field: the devices, and those that programs register. */
#include "field/impl.h"
#include "sys/agree.h"

PetscClassId     GRAFT_FIELD_CLASSID;
GraftFieldEvents graft_field_events;

static PetscFunctionList outside_types;

static PetscErrorCode GraftFieldFinalize(void)
{
  return PetscFunctionListDestroy(&outside_types);
}

PetscErrorCode GraftFieldRegisterAll(void)
{
  PetscFunctionBegin;
  PetscCall(PetscClassIdRegister("Graft Lattice", &GRAFT_LATTICE_CLASSID));
  PetscCall(PetscClassIdRegister("Graft Field", &GRAFT_FIELD_CLASSID));
  PetscCall(PetscLogEventRegister("FieldSetUp", GRAFT_FIELD_CLASSID, &graft_field_events.set_up));
  PetscCall(PetscLogEventRegister("FieldImport", GRAFT_FIELD_CLASSID, &graft_field_events.import));
  PetscCall(PetscLogEventRegister("FieldExport", GRAFT_FIELD_CLASSID, &graft_field_events.export));
  PetscCall(PetscLogEventRegister("FieldCopy", GRAFT_FIELD_CLASSID, &graft_field_events.copy));
  PetscCall(PetscLogEventRegister("FieldShift", GRAFT_FIELD_CLASSID, &graft_field_events.shift));
  PetscCall(PetscLogEventRegister("FieldSetRandom", GRAFT_FIELD_CLASSID, &graft_field_events.set_random));
  PetscCall(PetscLogEventRegister("FieldMap", GRAFT_FIELD_CLASSID, &graft_field_events.map));
  PetscCall(PetscLogEventRegister("FieldReduce", GRAFT_FIELD_CLASSID, &graft_field_events.reduce));
  PetscCall(PetscRegisterFinalize(GraftFieldFinalize));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldRegister - Adds a type of field, under a name that is not a device's. It lasts until `PetscFinalize()`.

  Not Collective

  Note:
  `GraftFieldSetType()` calls the constructor, which calls `GraftFieldSetImplementation()`. Duplicates of a field are constructed anew.
@*/
PetscErrorCode GraftFieldRegister(const char name[], PetscErrorCode (*create)(GraftField))
{
  const GraftDeviceType *devices;
  PetscInt               count;

  PetscFunctionBegin;
  GraftCheckPointer(name);
  GraftCheckPointer(create);
  PetscCheck(GraftIsInitialized(), PETSC_COMM_SELF, PETSC_ERR_ORDER, "Call GraftInitialize() before GraftFieldRegister()");
  PetscCall(GraftDeviceGetTypes(&count, &devices));
  for (PetscInt k = 0; k < count; k++) {
    PetscCheck(strcmp(name, devices[k]) != 0, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "The field type %s is a device's", name);
  }
  PetscCall(PetscFunctionListAdd(&outside_types, name, create));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MoveBuffer(GraftField field, GraftDevice device)
{
  PetscFunctionBegin;
  PetscCheck(field->readers + field->writers == 0 && field->halo_state == GRAFT_HALO_IDLE, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "A field cannot change its device while its arrays are out or its halo is being exchanged");
  PetscCall(GraftBufferMoveNow(field->buffer, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MoveBufferOnAllRanks(GraftField field, GraftDevice device)
{
  PetscFunctionBegin;
  GraftCallAgreed(PetscObjectComm((PetscObject)field), MoveBuffer(field, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftFieldMove(GraftField field, GraftDevice device)
{
  PetscFunctionBegin;
  if (field->buffer && device != field->shape.device) {
    const PetscErrorCode error = MoveBufferOnAllRanks(field, device);

    if (error && field->buffer->device == device) PetscCall(GraftBufferMoveNow(field->buffer, field->shape.device));
    PetscCall(error);
    PetscCall(GraftExchangeDestroy(&field->exchange));
  }
  field->shape.device = device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftFieldDropImplementation(GraftField field)
{
  PetscFunctionBegin;
  PetscTryTypeMethod(field, destroy);
  *field->ops    = (GraftFieldMethods){0};
  field->context = NULL;
  PetscCall(PetscObjectChangeTypeName((PetscObject)field, field->shape.device ? field->shape.device->name : NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldSetImplementation - Gives a field of an outside type its device, its methods and a context. The type's constructor calls it.

  Collective

  Note:
  Pass `sizeof(GraftFieldMethods)` as `size`, so that the program also runs with a later Graft that knows more methods. The methods are
  copied, and may be NULL. If this fails, the context stays the caller's to free.
@*/
PetscErrorCode GraftFieldSetImplementation(GraftField field, GraftDeviceType type, const GraftFieldMethods *methods, size_t size,
                                           void *context)
{
  GraftDevice device;

  PetscFunctionBegin;
  GraftCheckObject(field, GRAFT_FIELD_CLASSID);
  PetscCheck(size <= sizeof(GraftFieldMethods) && size % sizeof(methods->setup) == 0, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "Methods of %zu bytes do not suit this version of Graft, in which they have %zu", size, sizeof(GraftFieldMethods));
  GraftCallAgreed(PetscObjectComm((PetscObject)field), GraftDeviceGet(type, &device));
  PetscCall(GraftFieldMove(field, device));
  *field->ops = (GraftFieldMethods){0};
  if (methods) memcpy(field->ops, methods, size);
  field->context = context;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldGetContext - Sets the pointer at `address` to the context that an outside type gave a field, or to NULL.
@*/
PetscErrorCode GraftFieldGetContext(GraftField field, void *address)
{
  PetscFunctionBegin;
  GraftCheckObject(field, GRAFT_FIELD_CLASSID);
  GraftCheckPointer(address);
  memcpy(address, (void *)&field->context, sizeof(field->context));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetDeviceType(GraftField field, GraftDeviceType type)
{
  GraftDevice device;

  PetscFunctionBegin;
  GraftCallAgreed(PetscObjectComm((PetscObject)field), GraftDeviceGet(type, &device));
  PetscCall(GraftFieldMove(field, device));
  PetscCall(GraftFieldDropImplementation(field));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Construct(GraftField field, GraftFieldType type, PetscErrorCode (*create)(GraftField))
{
  PetscFunctionBegin;
  PetscCall(create(field));
  if (!field->shape.device) PetscCall(SetDeviceType(field, NULL));
  PetscCall(PetscObjectChangeTypeName((PetscObject)field, type));
  if (field->buffer) PetscTryTypeMethod(field, setup);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldSetType - Sets a field's device, or the default one for NULL, or a type given to `GraftFieldRegister()`. The values are kept.

  Collective

  Note:
  The values are also kept if this fails. Where an outside type's constructor or set-up failed, the field is left with its device's type.
@*/
PetscErrorCode GraftFieldSetType(GraftField field, GraftFieldType type)
{
  PetscErrorCode (*create)(GraftField) = NULL;
  PetscBool same                       = PETSC_FALSE;
  bool      changes;

  PetscFunctionBegin;
  GraftCheckObject(field, GRAFT_FIELD_CLASSID);
  if (type) PetscCall(PetscObjectTypeCompare((PetscObject)field, type, &same));
  PetscCall(GraftOnAnyRank(PetscObjectComm((PetscObject)field), !same, &changes));
  if (!changes) PetscFunctionReturn(PETSC_SUCCESS);
  if (type && outside_types) PetscCall(PetscFunctionListFind(outside_types, type, &create));
  if (!create) PetscFunctionReturn(SetDeviceType(field, type));
  PetscCall(GraftFieldDropImplementation(field));
  const PetscErrorCode error = Construct(field, type, create);

  if (error) PetscCall(GraftFieldDropImplementation(field));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldGetType - Gives a field's type, or NULL if it has none yet.
@*/
PetscErrorCode GraftFieldGetType(GraftField field, GraftFieldType *type)
{
  PetscFunctionBegin;
  GraftCheckObject(field, GRAFT_FIELD_CLASSID);
  GraftCheckPointer(type);
  *type = ((PetscObject)field)->type_name;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldGetDevice - Gives the device that holds a field's memory, or NULL if the field has no type yet.
@*/
PetscErrorCode GraftFieldGetDevice(GraftField field, GraftDeviceType *type)
{
  PetscFunctionBegin;
  GraftCheckObject(field, GRAFT_FIELD_CLASSID);
  GraftCheckPointer(type);
  *type = field->shape.device ? field->shape.device->name : NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}
