#pragma once

#include <cstdint>

#include "reconciler/autoscaler/step.h"
#include "reconciler/history/history_writer.h"

// The AutoscalerCheckpoint resource: how a memory is stored and recalled, and when it is worth storing.
namespace rollscale {

// What this process knows of the stored checkpoint.
struct CheckpointState {
  bool exists = false;
  k8s::Version version = 0;  // 0 if it is not known
  Time savedAt;
  std::size_t factsHash = 0;
  std::size_t trialsHash = 0;
  Count lastProposal = 0;
  std::optional<Time> idleSince;
  bool isOld = false;     // as it was recalled
  bool isSaving = false;  // the hashes are of a save that has not been confirmed
  int failures = 0;       // in a row
  std::string failure;    // why saves fail, once that is known not to be passing
  HistoryWriter history;
};

struct Recalled {
  AutoscalerMemory memory;
  CheckpointState checkpoint;
  std::string problem;  // why one that exists could not be used
};

boost::json::object checkpointObject(const AutoscalerRecord& autoscaler, const std::string& name,
                                     const std::string& memory, Time savedAt);
k8s::Request storingRequest(const k8s::Key& key, bool exists, const boost::json::object& checkpoint);
// Throws InputError if the checksum is wrong.
std::string checkedMemoryIn(const k8s::Field& checkpoint);

// From the reply to a read of the checkpoint. Without a usable one, status says when the count last changed.
Recalled recall(const AutoscalerRecord& autoscaler, const std::optional<k8s::Response>& reply, Time now);

// Whether the checkpoint must be stored before these writes. Plain growth need not wait, because the next
// leader can tell it from the count that it finds.
bool mustPrecede(const std::vector<ScaleWrite>& writes, const AutoscalerMemory& memory,
                 const CheckpointState& stored);
// Whether a restart would now decide differently from the memory. `isShrinking`: lower proposals are waiting
// out a window or a policy.
bool isWorthSaving(const AutoscalerRecord& autoscaler, const AutoscalerMemory& memory,
                   const CheckpointState& stored, bool isShrinking, Time now);

enum class Urgency : std::uint8_t { BeforeWrites, Background };
k8s::Request saveRequest(const AutoscalerRecord& autoscaler, const AutoscalerMemory& memory, Urgency urgency,
                         CheckpointState& stored, Time now);
// Returns true if the object was not as expected, so that a new request may succeed.
bool recordSave(const k8s::Response& reply, CheckpointState& stored);

}  // namespace rollscale
