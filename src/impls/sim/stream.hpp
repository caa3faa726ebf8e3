// The simulated stream.
#pragma once

#include <functional>

namespace graft::sim
{

// The task runs once something waits for it.
void enqueue(std::function<void()> task);

} // namespace graft::sim
