/* PETSc's hash maps, made safe against a lack of memory. */
#pragma once

#include <petsc/private/hashmap.h>
#include "sys/compat.h"

/* PETSC_HASH_MAP(), without the warnings that its functions draw. */
#define GRAFT_HASH_MAP(...) \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wunused-parameter\"") PETSC_HASH_MAP(__VA_ARGS__) \
      _Pragma("GCC diagnostic pop")

/* PETSc's own constructor ignores a failure or, when debugging, calls it a fault of PETSc. */
#define GraftHashMapCreate(name, map) \
  do { \
    (map) = kh_init(name); \
    PetscCheck(map, PETSC_COMM_SELF, PETSC_ERR_MEM, "Out of host memory for a hash table"); \
  } while (0)

/* A map never shrinks, as khash then loses its arrays if realloc() fails. */
#define GraftHashMapRehash(name, map) kh_resize(name, map, PetscMax(kh_n_buckets(map), 2 * kh_size(map) + 16))

/* Makes room for one more entry in a map of some name. Without it, PETSc writes out of bounds if a map cannot grow. */
#define GraftHashMapReserve(name, map) \
  PetscCheck((map) && ((map)->n_occupied < (map)->upper_bound || GraftHashMapRehash(name, map) >= 0), PETSC_COMM_SELF, PETSC_ERR_MEM, \
             "Out of host memory for a hash table")
