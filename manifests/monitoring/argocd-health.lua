-- For resource.customizations.health.rollscale.dev_Autoscaler in Argo CD's argocd-cm.
if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
  return { status = "Progressing", message = "Waiting for rollscale's first decision" }
end
local badWhenTrue = { RevisionUnresponsive = true, Contested = true, PoolUnreachable = true, InvalidSetting = true }
for _, condition in ipairs(obj.status.conditions or {}) do
  local failing = condition.status == "False" and condition.type ~= "ScalingLimited" and condition.reason ~= "ScalingDisabled"
  if failing or (condition.status == "True" and badWhenTrue[condition.type]) then
    return { status = "Degraded", message = condition.message }
  end
end
return { status = "Healthy", message = obj.status.reason }
