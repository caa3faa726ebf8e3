// The streams of a GPU device, each with its mailbox.
#pragma once

#include <functional>

#include "impls/gpu/runtime.hpp"

namespace graft::streams
{

// The slot use_stream().
GraftStatus use(int stream);
// The number of the current stream.
int current();
// Later work on the current stream starts once the work queued so far on another, which has been used, is done.
GraftStatus follow(int other);
// Queues independent jobs on different streams, after the work so far and before later work. The first stays on the current stream, and
// only that one may do more than launch kernels.
GraftStatus abreast(int count, const std::function<GraftStatus(int job)> &queue);
// All streams must be idle.
void stop();

} // namespace graft::streams
