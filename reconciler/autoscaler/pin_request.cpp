#include "reconciler/autoscaler/pin_request.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "reconciler/names.h"
#include "reconciler/records/overrides_decoder.h"

namespace rollscale {

k8s::Request pinRequest(const k8s::Key& autoscaler, const std::optional<bounds::Pin>& pin) {
  boost::json::object patch;
  patch["metadata"].emplace_object()["annotations"].emplace_object()[names::kPinAnnotation] =
      pin ? boost::json::value(encodePin(*pin)) : nullptr;
  return {.method = k8s::Method::Patch,
          .path = names::autoscalers().object(autoscaler),
          .body = boost::json::serialize(patch)};
}

}  // namespace rollscale
