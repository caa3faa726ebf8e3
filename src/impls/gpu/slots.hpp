// The slots of the GPU devices' tables, by the file that defines them. Their contracts are in impls/table.h.
#pragma once

#include "impls/gpu/kernel.hpp"

namespace graft
{

// map.cpp
GraftStatus map(GraftMap, size_t n, const GraftMapOperands *, GraftScalar *w);
GraftStatus swap(size_t n, GraftScalar *x, GraftScalar *y);
GraftStatus maxpy(size_t n, int count, const GraftScalar a[], const GraftScalar *const x[], GraftScalar *y);

// reduce.cpp
GraftStatus reduce(GraftReduction, size_t n, GraftReal a, const GraftScalar *x, const GraftScalar *y, GraftScalar *result);
GraftStatus mdot(bool conjugate, size_t n, const GraftScalar *x, int count, const GraftScalar *const y[], GraftScalar results[]);
GraftStatus axpyDot(size_t n, GraftScalar a, const GraftScalar *x, GraftScalar *y, const GraftScalar *w, GraftScalar *result);
GraftStatus search(GraftSearch, size_t n, const GraftScalar *x, GraftFound *);

// index.cpp
GraftStatus gather(GraftInt n, const GraftInt *index, const GraftScalar *x, GraftScalar *y);
GraftStatus scatter(GraftInt n, const GraftInt *index, bool add, const GraftScalar *x, GraftScalar *y);
GraftStatus renumber(GraftInt n, const GraftInt *numbers, GraftInt *index);
GraftStatus combine(GraftCombine, const GraftGroups *, GraftScalar a, const GraftValues *, const GraftInt *targets, GraftScalar *out);

// compress.cpp
GraftStatus compress(const GraftCoordinates *, GraftCsr *, GraftGroups *);

// csr.cpp
GraftStatus expandRows(const GraftCsr *, GraftInt *rows);
GraftStatus findDiagonal(const GraftCsr *, GraftInt *positions, GraftInt *missing);
GraftStatus scale(const GraftCsr *, const GraftScalar *left, const GraftScalar *right);
GraftStatus clear(const GraftCsr *, const GraftScalar *rowMask, const GraftScalar *columnMask);
GraftStatus addRowNorms(const GraftCsr *, GraftScalar *sums);

// spmv/plan.cpp
GraftStatus createPlan(const GraftCsr *, GraftSpmvPlan **);
void        destroyPlan(GraftSpmvPlan *);
GraftStatus multiply(GraftSpmvPlan *, const GraftCsr *, int64_t version, const GraftScalar *x, const GraftScalar *y, GraftScalar *z);

// product/plan.cpp
GraftStatus productSymbolic(const GraftCsr *a, const GraftCsr *b, const GraftProductOptions *, GraftCsr *c, GraftProductSize *,
                            GraftProductPlan **);
GraftStatus productNumeric(GraftProductPlan *, const GraftCsr *a, const GraftCsr *b, const GraftCsr *c);
void        destroyProductPlan(GraftProductPlan *);

} // namespace graft
