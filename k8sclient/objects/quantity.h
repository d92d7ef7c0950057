#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rollscale::k8s {

// A Kubernetes resource quantity such as 250m, 1.5Gi or 24e6, held exactly.
class Quantity {
 public:
  static std::optional<Quantity> parse(std::string_view text);

  // Rounded away from zero. It saturates where Kubernetes overflows.
  [[nodiscard]] std::int64_t milli() const;
  // The double that Kubernetes computes from the stored form, rounding error included.
  [[nodiscard]] double approximate() const;

 private:
  __extension__ using Nano = __int128;
  explicit Quantity(Nano nano) : nano_(nano) {}
  Nano nano_;
};

enum class Notation : std::uint8_t { Decimal, Binary };
std::string formatQuantity(std::int64_t milli, Notation notation = Notation::Decimal);

}  // namespace rollscale::k8s
