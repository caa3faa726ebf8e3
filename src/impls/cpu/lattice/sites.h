/* What the tables that run site kernels share. */
#pragma once

#include <graftsite.h>
#include "impls/cpu/cpu.h"

GRAFT_INLINE size_t NumbersOfSite(const GraftFieldArrays *field)
{
  return (size_t)field->elements * field->length;
}

/* Makes a site kernel of one that takes the order of its matrices, with copies for the small ones. */
#define BY_ORDER(kernel, Job, links) \
  static void kernel##OfAnyOrder(const void *job, size_t item) \
  { \
    const int order = ((const Job *)job)->links.columns; \
\
    if (order == 2) kernel(2, job, item); \
    else if (order == 3) kernel(3, job, item); \
    else if (order == 4) kernel(4, job, item); \
    else kernel(order, job, item); \
  }
