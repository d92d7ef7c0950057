#include "tests/support/keda.h"

#include <fmt/core.h>

#include "k8sclient/manifests/files.h"

namespace rollscale::testing {

bool hasKeda() {
  return !k8s::environment("KEDA_OPERATOR").empty();
}

std::vector<std::unique_ptr<Process>> startKeda(ControlPlane& plane, const Arguments& hpaFlags) {
  plane.kubectl({"apply", "--server-side", "-f", k8s::environment("KEDA_CRDS")});
  plane.kubectl({"wait", "--for=condition=Established", "crd", "--all"});
  const Certificate& certificate = plane.certificate();
  for (const auto& [name, source] : {std::pair("tls.crt", certificate.file),
                                     {"ca.crt", certificate.file},
                                     {"tls.key", certificate.keyFile}})
    plane.folder().write(std::string("keda/") + name, k8s::readFile(source));
  // It writes under the name of its program.
  const std::string program = plane.folder() / "keda/keda";
  std::filesystem::remove(program);
  std::filesystem::create_symlink(k8s::environment("KEDA_OPERATOR"), program);

  const ReservedPort service;
  const ReservedPort adapter;
  const std::string certificates = "--cert-dir=" + (plane.folder() / "keda");
  const Arguments environment{"WATCH_NAMESPACE=", "POD_NAMESPACE=default",
                              "KEDA_CLUSTER_OBJECT_NAMESPACE=default", "KUBECONFIG=" + plane.kubeconfig()};
  std::vector<std::unique_ptr<Process>> processes;
  processes.push_back(std::make_unique<Process>(
      Arguments{program, certificates,
                fmt::format("--metrics-service-bind-address=localhost:{}", service.number()),
                "--metrics-bind-address=0", "--health-probe-bind-address=0", "--kube-api-qps=2000",
                "--kube-api-burst=2000"},
      environment));
  processes.push_back(std::make_unique<Process>(
      Arguments{k8s::environment("KEDA_ADAPTER"), certificates,
                fmt::format("--metrics-service-address=localhost:{}", service.number()),
                fmt::format("--secure-port={}", adapter.number()), "--port=0",
                "--tls-cert-file=" + certificate.file, "--tls-private-key-file=" + certificate.keyFile,
                "--lister-kubeconfig=" + plane.kubeconfig(),
                "--authentication-kubeconfig=" + plane.kubeconfig(),
                "--authorization-kubeconfig=" + plane.kubeconfig()},
      environment));
  plane.aggregate("external.metrics.k8s.io", "v1beta1", adapter.number());
  if (!eventually([&] { return plane.admin().send({.path = "/apis/external.metrics.k8s.io/v1beta1"}).ok(); }))
    throw std::runtime_error("KEDA did not start:\n" + processes[0]->log() + processes[1]->log());
  processes.push_back(plane.startControllers("horizontal-pod-autoscaler-controller", hpaFlags));
  return processes;
}

}  // namespace rollscale::testing
