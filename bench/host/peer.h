/* Other libraries' sparse products on the host, as peers. Each is optional, and runs on one rank with the threads of its build. */
#pragma once

#include "vendor.h"

#if defined(__cplusplus)
extern "C" {
#endif

typedef struct HostProduct HostProduct;

typedef struct {
  const char *name;
  PetscBool   adds_diagonal; /* to a square result, as zeros */
  Failure (*start)(void);
  void (*stop)(void);
  /* C = A B, with rows in any order. The arrays of C belong to the product, which is set also on failure and borrows A and B. */
  Failure (*create)(const HostMatrix *A, const HostMatrix *B, HostMatrix *C, HostProduct **product);
  /* Computes the values again. It is NULL if the library keeps nothing for that. */
  Failure (*refill)(HostProduct *product);
  /* NULL may be destroyed. */
  void (*destroy)(HostProduct *product);
} HostPeer;

extern const HostPeer peer_hypre, peer_kokkos;

#if defined(__cplusplus)
}
#endif
