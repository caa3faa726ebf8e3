target_sources(graft PRIVATE
  access.c check.c pinned.c shape.c storage.c streams.c tile.c work.c
  algebra.c batch.c boxes.c contract.c labels.c permute.c plan.c reduce.c)
