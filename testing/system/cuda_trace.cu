// The NVTX ranges, as a profiler that is linked into the program sees them.
#include <testing/support/device.h>
#include <testing/support/new_process.h>
#include <thrust_like/thrust_like.h>

#include <string>
#include <thread>
#include <vector>

namespace {

std::string seen;
void (*while_attaching)() = [] {};

int push(nvtxDomainHandle_t /*domain*/, const nvtxEventAttributes_t* range) {
  seen += std::string("(") + range->message.ascii;
  return 0;
}

int pop(nvtxDomainHandle_t /*domain*/) {
  seen += ')';
  return 0;
}

int attach(NvtxGetExportTableFunc_t export_table) {
  while_attaching();
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size);
  *table[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push);
  *table[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}

[[maybe_unused]] const bool attached = (InitializeInjectionNvtx2_fnptr = attach) != nullptr;

template <class Source, class Destination>
std::string ranges_of_copy(const Source& source, Destination destination) {
  seen.clear();
  tl::copy(source, destination);
  return seen;
}

TEST(WithoutGpuTrace, ACallHoldsItsRoute) {
  EXPECT_EQ(ranges_of_copy(std::vector<int>(3), std::vector<int>(3)), "(copy(on the host))");
}

TEST(WithoutGpuTrace, AChildThatWasForkedWhileTheProfilerAttachedCopiesWithoutIt) {
  support::expect_in_new_process([] {
    while_attaching = [] {
      std::thread([] {
        support::expect_in_forked_child([] {
          std::vector<int> copied(3);
          tl::copy(std::vector{1, 2, 3}, copied);
          EXPECT_EQ(copied, (std::vector{1, 2, 3}));
          EXPECT_EQ(seen, "");
        });
      }).join();
    };
    EXPECT_EQ(ranges_of_copy(std::vector<int>(3), std::vector<int>(3)), "(copy(on the host))");
  });
}

TEST(Trace, EachRouteHasItsName) {
  const std::vector<int> host(3);
  const tl::device_vector<int> device(3);
  const tl::universal_host_pinned_vector<int> pinned(3);
  EXPECT_EQ(ranges_of_copy(host, device), "(copy(pageable upload))");
  EXPECT_EQ(ranges_of_copy(device, host), "(copy(pageable download))");
  EXPECT_EQ(ranges_of_copy(pinned, device), "(copy(pinned upload))");
  EXPECT_EQ(ranges_of_copy(device, std::vector<float>(3)), "(copy(staged download))");
  EXPECT_EQ(ranges_of_copy(device, device), "(copy(on the device))");
}

}  // namespace
