// Vectors, streams and futures pass between the parts of a program, however those were built and
// linked. CMakeLists.txt makes one program for each arrangement.
#include <testing/build/part.h>
#include <testing/support/device.h>
#include <testing/support/new_process.h>

#include <dlfcn.h>

#include <cstddef>
#include <cstdlib>
#include <sstream>
#include <string>
#include <typeinfo>
#include <vector>

namespace {

std::vector<part>& parts() {
  static std::vector<part> loaded;
  return loaded;
}

using support::contents;
using chars = std::vector<char>;

// Enough for the workers to take part.
constexpr std::size_t many = support::mib + 3;

class WithoutGpuParts : public testing::Test {
 protected:
  /// Loads the libraries that PLUGINS lists, privately, as Python loads its extensions.
  static void SetUpTestSuite() {  // NOLINT(readability-identifier-naming): GoogleTest's name
    const char* listed = std::getenv("PLUGINS");  // NOLINT(concurrency-mt-unsafe): nobody sets it
    std::istringstream paths(listed ? listed : "");
    for (std::string path; std::getline(paths, path, ':');) {
      void* plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
      ASSERT_NE(plugin, nullptr) << path;
      dlclose(plugin);  // which must leave it in place
    }
  }

  void SetUp() override { ASSERT_GE(parts().size(), 2U); }

  template <class Check>
  static void each_way(Check check) {
    for (const part& one : parts()) {
      for (const part& other : parts()) {
        SCOPED_TRACE(std::string("from ") + one.name + " to " + other.name);
        if (&one != &other) check(one, other);
      }
    }
  }
};

class Parts : public WithoutGpuParts {};

TEST_F(WithoutGpuParts, HaveOneVectorType) {
  for (const part& each : parts()) {
    EXPECT_STREQ(each.vector_type, typeid(tl::device_vector<char>).name());
    EXPECT_EQ(each.vector_size, sizeof(tl::device_vector<char>));
  }
}

TEST_F(WithoutGpuParts, ShareLimits) {
  const support::scoped_limits restored({});
  std::size_t workers = 100;
  each_way([&](const part& one, const part& other) {
    one.set_limits({.workers = ++workers});
    EXPECT_EQ(other.get_limits().workers, workers);
  });
}

#ifndef THRUST_LIKE_CPU_DEVICE
TEST_F(WithoutGpuParts, HaveOneErrorCategory) {
  for (const part& each : parts()) EXPECT_EQ(*each.category(), tl::cuda_category());
}

// A child that was forked during a later start would wait for its end for ever.
TEST_F(WithoutGpuParts, StartNvtxOnce) {
  support::expect_in_new_process([] {
    static int attaches = 0;
    // A part that exports its symbols may be bound to the program's NVTX, or to another part's.
    InitializeInjectionNvtx2_fnptr = [](NvtxGetExportTableFunc_t /*table*/) { return ++attaches; };
    for (const part& each : parts()) *each.profiler = InitializeInjectionNvtx2_fnptr;
    for (const part& each : parts()) each.trace();
    EXPECT_EQ(attaches, 1);
  });
}

TEST_F(WithoutGpuParts, CatchEachOthersErrors) {
  if (int devices = 0; cudaGetDeviceCount(&devices) == cudaSuccess) return;
  for (const part& each : parts()) EXPECT_THROW(each.make(1), tl::system_error);
}
#endif

TEST_F(Parts, PassASizedVector) {
  each_way([](const part& one, const part& other) {
    tl::device_vector<char> vector = one.make(100);
    other.grow(vector, 5000, 'x');
    chars expected(100);
    expected.resize(5000, 'x');
    EXPECT_EQ(contents(vector), expected);
    EXPECT_EQ(one.read(vector, 4999), 'x');
    one.drop(vector);
  });
}

TEST_F(Parts, FillAndConvertAlike) {
  each_way([](const part& one, const part& other) {
    tl::device_vector<triple> triples(1001, tl::no_init);
    one.fill(triples.data(), triples.size(), {1, 2, 3});
    EXPECT_EQ(contents(triples), std::vector(1001, triple{1, 2, 3}));

    for (const std::size_t count : {std::size_t{1000}, many}) {
      const auto sent = support::random_numbers<short>(count, count);
      tl::device_vector<int> device(count, tl::no_init);
      one.widen(sent.data(), count, device.data());
      EXPECT_TRUE(contents(device) == std::vector<int>(sent.begin(), sent.end()));
      std::vector<short> back(count);
      other.narrow(device.data(), count, back.data());
      EXPECT_TRUE(back == sent);
    }
  });
}

TEST_F(Parts, CopyBatchesAlike) {
  constexpr std::size_t buffers = 50;
  const chars sent = support::random_numbers<char>(2 * buffers, 1);
  for (const part& each : parts()) {
    tl::device_vector<char> device(buffers);
    chars expected;
    std::vector<const char*> from;
    std::vector<char*> to;
    for (std::size_t at = 0; at < buffers; ++at) {
      expected.push_back(sent[2 * at]);
      from.push_back(&sent[2 * at]);
      to.push_back(device.data().get() + at);
    }
    const std::vector<std::size_t> counts(buffers, 1);
    each.upload_batch(from.data(), to.data(), counts.data(), buffers);
    EXPECT_EQ(contents(device), expected) << each.name;
  }
}

TEST_F(Parts, ShareTheCacheOfBlocks) {
  each_way([](const part& one, const part& other) {
    one.make(100);
    EXPECT_GT(support::cached_bytes(), 0U);
    other.trim();
    EXPECT_EQ(support::cached_bytes(), 0U);
  });
}

/// An upload by `one` to a vector of its own, behind a stall that soon ends.
struct pending_upload {
  pending_upload(const part& one, bool on_stream)
      : vector(on_stream ? one.make_on(stream, many) : one.make(many)),
        held(stream, support::a_while),
        future(one.upload(stream, sent, vector)) {}

  const tl::stream stream;
  const chars sent = chars(many, 'x');
  tl::device_vector<char> vector;
  const support::stall held;
  const tl::future<> future;
};

TEST_F(Parts, FinishEachOthersFutures) {
  each_way([](const part& one, const part& other) {
    pending_upload pending(one, false);
    other.wait(pending.future);
    EXPECT_TRUE(contents(pending.vector) == pending.sent);
    one.drop(pending.vector);  // never returns if it still finds the transfer listed
  });
}

TEST_F(Parts, ReleaseAVectorAfterEachOthersTransfers) {
  each_way([](const part& one, const part& other) {
    other.trim();  // a full cache would wait for the device anyway
    pending_upload pending(one, false);
    other.drop(pending.vector);
    EXPECT_TRUE(pending.held.over());
  });
}

TEST_F(Parts, FindTheStreamOfAVector) {
  each_way([](const part& one, const part& other) {
    const pending_upload pending(one, true);
    EXPECT_EQ(other.read(pending.vector, many - 1), 'x');
  });
}

TEST_F(Parts, EachFindsItsOwnKernel) {
  for (const part& each : parts()) {
    if (each.registers == nullptr) continue;
    EXPECT_GT(each.registers(), 0) << each.name;
  }
}

// A part that exports its symbols may be bound to another's, and so launch that one's kernel.
TEST_F(Parts, RunKernelsBuiltForDifferentArchitectures) {
  for (const part& each : parts()) {
    if (each.architecture == nullptr) continue;
    const int ran = each.architecture();
    const std::string name = each.name;
    EXPECT_TRUE(ran == 750 || ran == 800) << name << " ran " << ran;
    if (name.starts_with("hidden")) {
      EXPECT_TRUE(name.ends_with(std::to_string(ran / 10))) << name << " ran " << ran;
    }
  }
}

}  // namespace

bool add_part(const part& added) {
  parts().push_back(added);
  return true;
}
