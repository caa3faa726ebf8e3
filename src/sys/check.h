/* Argument checks that, unlike PETSc's, stay in optimised builds. */
#pragma once

#include <petsc/private/petscimpl.h>
#include "sys/compat.h"

#define GraftCheckPointer(pointer) PetscCheck(pointer, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "Argument %s is NULL", #pointer)

#define GraftCheckObject(object, class_id) \
  do { \
    GraftCheckPointer(object); \
    PetscCheck(((PetscObject)(object))->classid == (class_id), PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, \
               "Argument %s is the wrong kind of object", #object); \
  } while (0)
