// The table's slots for products, and the plan: what the numeric phase needs, which is the terms or else the rows of C in bins.
#include <memory>

#include "impls/gpu/product/merge_order.hpp"
#include "impls/gpu/product/segments.hpp"
#include "impls/gpu/product/terms.hpp"
#include "impls/gpu/slots.hpp"

struct GraftProductPlan {
  graft::Terms      terms;
  graft::Method     method = {};
  graft::Bins       bins;
  graft::MergeOrder mergeOrder;
  graft::Segments   segments;
};

namespace graft
{
namespace
{

struct ByLength {
  const GraftInt *startsOfA, *startsOfC;

  __device__ int operator()(GraftInt row) const
  {
    const GraftInt entries = startsOfA[row + 1] - startsOfA[row], length = startsOfC[row + 1] - startsOfC[row];

    if (length == 0) return noBin;
    if (entries == 1) return singleBin;
    return entries <= mergeWays && length <= longestMerged ? mergeBin : binOfLength(length);
  }
};

GraftStatus binRows(GraftProductPlan &plan, const Factors &f, const GraftProductOptions &options, const GraftCsr &c)
{
  GraftTry(plan.bins.build({size_t(c.rows)}, ByLength{f.a.starts, c.starts}));
  if (hasAmpleSpace(options)) GraftTry(plan.mergeOrder.build(plan.bins.rows(mergeBin), c));
  return plan.segments.build(f, plan.bins.rows(longBin), c, options.work_bytes - size_t(c.rows) * Bins::bytesPerRow);
}

GraftStatus planByRows(GraftProductPlan &plan, const Factors &f, const GraftProductOptions &options, GraftCsr *c, GraftProductSize *size)
{
  GraftCsr pattern = {};

  GraftTry(findPattern(f, options, &pattern, size, &plan.method));
  if (size->entries > GRAFT_INT_MAX) return GRAFT_OK;
  const GraftStatus status = binRows(plan, f, options, pattern);

  if (status == GRAFT_OK) *c = pattern;
  else releasePattern(pattern);
  return status;
}

} // namespace

GraftStatus productSymbolic(const GraftCsr *a, const GraftCsr *b, const GraftProductOptions *options, GraftCsr *c, GraftProductSize *size,
                            GraftProductPlan **result)
{
  std::unique_ptr<GraftProductPlan> plan(new (std::nothrow) GraftProductPlan);
  const Factors                     f = {*a, *b};

  if (!plan) return fail(GRAFT_OUT_OF_MEMORY, "out of host memory: %zu bytes asked for", sizeof(GraftProductPlan));
  if (hasAmpleSpace(*options)) GraftTry(plan->terms.build(f, options->listed_terms, c, size));
  if (plan->terms.empty()) GraftTry(planByRows(*plan, f, *options, c, size));
  if (size->entries <= GRAFT_INT_MAX) *result = plan.release();
  return GRAFT_OK;
}

GraftStatus productNumeric(GraftProductPlan *plan, const GraftCsr *a, const GraftCsr *b, const GraftCsr *c)
{
  const Factors f = {*a, *b};

  if (!plan->terms.empty()) return plan->terms.sum(f, *c);
  return plan->bins.launchEach([&](RowSet rows) {
    if (rows.bin == longBin) return plan->segments.sum(f, *c);
    if (rows.bin == mergeBin) return mergeValues(f, plan->mergeOrder.apply(rows), *c);
    return rows.bin == singleBin ? copySingleRows(f, plan->method, rows, *c) : sumShortRows(f, plan->method, rows, *c);
  });
}

void destroyProductPlan(GraftProductPlan *plan)
{
  delete plan;
}

} // namespace graft
