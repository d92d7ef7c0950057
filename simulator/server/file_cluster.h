#pragma once

#include <string>
#include <vector>

#include "k8sclient/manifests/manifest.h"
#include "simulator/server/api_server.h"
#include "strategies/units.h"

namespace rollscale::sim {

struct FileObject {
  std::string apiVersion;
  std::string kind;
  boost::json::value value;       // it has a namespace, and an HPA is autoscaling/v2
  bool namesItsNamespace = true;  // or it was given the default
};

// The objects that rollscale has a use for. Each is checked here, where a fault can be given its file and
// line.
std::vector<FileObject> readObjects(const std::vector<k8s::Manifest>& files,
                                    const std::string& defaultNamespace);
// Makes the server answer as a cluster with exactly these objects and metrics would.
void serveObjects(std::vector<FileObject> objects, const std::string& defaultNamespace, Time now,
                  ApiServer& server);
// Lets discovery find the kinds that an Autoscaler or an HPA names.
void addKindsNamedBy(const k8s::Field& autoscaler, ApiServer& server);

}  // namespace rollscale::sim
