/* Neap, a dataflow engine for games and tools. This header includes all of libneap but plugin.h.
 *
 * Conventions:
 * - A call that can fail returns a neap_status and fills `error`, which may be NULL.
 * - A handle that a call hands out is the caller's to release. Releasing NULL does nothing.
 * - Option structs begin with their own size. Zero means the default, and so does a NULL struct.
 * - Structs that the library returns by pointer only ever gain fields at their end. */
#ifndef NEAP_NEAP_H
#define NEAP_NEAP_H

#include <neap/advisory.h>
#include <neap/cache.h>
#include <neap/context.h>
#include <neap/core.h>
#include <neap/device.h>
#include <neap/files.h>
#include <neap/graph.h>
#include <neap/host.h>
#include <neap/immediate.h>
#include <neap/job.h>
#include <neap/label.h>
#include <neap/operation.h>
#include <neap/partition.h>
#include <neap/pipeline.h>
#include <neap/profile.h>
#include <neap/suggest.h>
#include <neap/tensor.h>
#include <neap/tuning.h>

#endif
