// The slots of the GPU devices' tables, by the file that defines them. Their contracts are in impls/table.h.
#pragma once

#include "impls/gpu/kernel.hpp"
#include "impls/permutation.h"

namespace graft
{

// reduce.cpp and index.cpp
extern GraftVectorOps GRAFT_EACH_TYPE(vectorOps);
extern GraftIndexOps  GRAFT_EACH_TYPE(indexOps);

// dense/gemm.cpp
extern GraftDenseOps GRAFT_EACH_TYPE(denseOps);

// permute.cpp
extern GraftPermuteOps GRAFT_EACH_TYPE(permuteOps);

// cg.cpp
extern struct GraftCGOps cgOps;

// compress.cpp
bool        canCompress(const GraftCsr &);
GraftStatus compress(const GraftCoordinates *, GraftCsr *, GraftGroups *);
GraftStatus transpose(const GraftCsr *a, const GraftCsr *t, GraftInt *order);

// csr.cpp
GraftStatus expandRows(const GraftCsr *, GraftInt *rows);
GraftStatus findDiagonal(const GraftCsr *, GraftInt *positions, GraftInt *missing);
GraftStatus scale(const GraftCsr *, const GraftScalar *left, const GraftScalar *right);
GraftStatus clear(const GraftCsr *, const GraftScalar *rowMask, const GraftScalar *columnMask);
GraftStatus addRowNorms(const GraftCsr *, GraftScalar *sums);
GraftStatus join(const GraftJoin *);
GraftStatus sumLengths(GraftInt n, GraftInt *starts, GraftInt *total);

// multigrid.cpp
extern struct GraftMultigridOps multigridOps;

// spmv/plan.cpp
GraftStatus createPlan(const GraftCsr *, bool lean, GraftSpmvPlan **);
void        destroyPlan(GraftSpmvPlan *);
GraftStatus multiply(GraftSpmvPlan *, const GraftCsr *, int64_t version, const GraftScalar *x, const GraftScalar *y, GraftScalar *z);

// spmm/spmm.cpp
extern struct GraftSpmmOps spmmOps;

// product/plan.cpp
GraftStatus productSymbolic(const GraftCsr *a, const GraftCsr *b, const GraftProductOptions *, GraftCsr *c, GraftProductSize *,
                            GraftProductPlan **);
GraftStatus productNumeric(GraftProductPlan *, const GraftCsr *a, const GraftCsr *b, const GraftCsr *c);
void        destroyProductPlan(GraftProductPlan *);

// sweep/factor.cpp
extern struct GraftSweepOps sweepOps;

// lattice/
extern struct GraftFermionOps fermionOps;

extern struct GraftDiracOps  diracOps;
extern struct GraftFieldOps  fieldOps;
extern struct GraftGaugeOps  gaugeOps;
extern struct GraftUpdateOps updateOps;
extern struct GraftBatchOps  GRAFT_EACH_TYPE(batchOps);

} // namespace graft
