// The tables of a GPU device: the one symbol that its module exports.
#include "impls/gpu/slots.hpp"

const GraftDeviceOps *GraftDeviceModule(void)
{
  using namespace graft;
  static const GraftSparseOps sparse = {
      .compress      = compress,
      .transpose     = transpose,
      .expand_rows   = expandRows,
      .find_diagonal = findDiagonal,
      .scale         = scale,
      .clear         = clear,
      .add_row_norms = addRowNorms,
      .join          = join,
      .sum_lengths   = sumLengths,
      .create_plan   = createPlan,
      .destroy_plan  = destroyPlan,
      .multiply      = multiply,
  };
  static const GraftProductOps product = {
      .symbolic     = productSymbolic,
      .numeric      = productNumeric,
      .destroy_plan = destroyProductPlan,
  };
  static const GraftDeviceOps device = {
      .host_memory  = false,
      .poison_stale = poisonStale,
      .runtime      = &runtimeOps,
      .vector       = &GRAFT_OF_PETSC_TYPE(vectorOps),
      .vector_of    = {GRAFT_EACH_TYPE(&vectorOps)},
      .index        = &GRAFT_OF_PETSC_TYPE(indexOps),
      .index_of     = {GRAFT_EACH_TYPE(&indexOps)},
      .dense        = &GRAFT_OF_PETSC_TYPE(denseOps),
      .dense_of     = {GRAFT_EACH_TYPE(&denseOps)},
      .sparse       = &sparse,
      .product      = &product,
      .multigrid    = &multigridOps,
      .cg           = &cgOps,
      .batch_of     = {GRAFT_EACH_TYPE(&batchOps)},
      .sweep        = &sweepOps,
      .permute_of   = {GRAFT_EACH_TYPE(&permuteOps)},
      .dirac        = &diracOps,
      .field        = &fieldOps,
      .gauge        = &gaugeOps,
      .update       = &updateOps,
      .fermion      = &fermionOps,
      .spmm         = &spmmOps,
  };

  return &device;
}
