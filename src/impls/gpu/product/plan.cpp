// The table's slots for products, and the plan: the rows of C in bins, for the numeric phase.
#include <memory>

#include "impls/gpu/product/product.hpp"
#include "impls/gpu/slots.hpp"

struct GraftProductPlan {
  graft::Method                      method = {};
  graft::Bins                        bins;
  size_t                             segmentCount = 0;
  graft::DeviceArray<graft::Segment> segments;
};

namespace graft
{
namespace
{

// A table word holds a column above a position.
constexpr int mostColumnBits = 52;

struct ByLength {
  const GraftInt *startsOfA, *startsOfC;

  __device__ int operator()(GraftInt row) const
  {
    const GraftInt length = startsOfC[row + 1] - startsOfC[row];

    if (length == 0) return noBin;
    return startsOfA[row + 1] - startsOfA[row] == 1 ? singleBin : binOfLength(length);
  }
};

GraftStatus binRows(GraftProductPlan &plan, const GraftCsr &a, const GraftCsr &c)
{
  GraftTry(plan.bins.build({size_t(c.rows)}, ByLength{a.starts, c.starts}));
  return cutIntoSegments(plan.bins.rows(longBin), c, plan.segments, &plan.segmentCount);
}

} // namespace

GraftStatus productSymbolic(const GraftCsr *a, const GraftCsr *b, const GraftProductOptions *options, GraftCsr *c, GraftProductSize *size,
                            GraftProductPlan **result)
{
  std::unique_ptr<GraftProductPlan> plan(new (std::nothrow) GraftProductPlan);
  GraftCsr                          pattern = {};

  if (!plan) return fail(GRAFT_OUT_OF_MEMORY, "out of host memory: %zu bytes asked for", sizeof(GraftProductPlan));
  if (uint64_t(b->columns) >> mostColumnBits != 0)
    return fail(GRAFT_FAILED, "a product may have at most 2^%d local columns", mostColumnBits);
  GraftTry(findPattern({*a, *b}, *options, &pattern, size, &plan->method));
  if (size->entries > GRAFT_INT_MAX) return GRAFT_OK;
  const GraftStatus status = binRows(*plan, *a, pattern);

  if (status != GRAFT_OK) {
    runtimeOps.release(pattern.starts);
    runtimeOps.release(pattern.indices);
    return status;
  }
  *c      = pattern;
  *result = plan.release();
  return GRAFT_OK;
}

GraftStatus productNumeric(GraftProductPlan *plan, const GraftCsr *a, const GraftCsr *b, const GraftCsr *c)
{
  const Factors f = {*a, *b};

  GraftTry(sumSegments(f, plan->method, plan->segmentCount, plan->segments.get(), *c));
  for (int bin = longBin - 1; bin >= firstShortBin; bin--) GraftTry(sumShortRows(f, plan->method, plan->bins.rows(bin), *c));
  return copySingleRows(f, plan->method, plan->bins.rows(singleBin), *c);
}

void destroyProductPlan(GraftProductPlan *plan)
{
  delete plan;
}

} // namespace graft
