#include "src/launch/scratch_pool.hpp"

#include "tests/support/device/on_device.hpp"

namespace clhone::test {
namespace {

constexpr std::int64_t kLoanBytes = 1000;

/// A pool with room for two loans, whose borrowers stay busy until the gate opens.
class ScratchLoan : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    pool = std::make_unique<ScratchPool>(context, 2 * kLoanBytes);
    gate = cl::UserEvent(context);
  }

  // NVIDIA's driver never lets go of a context that has an unfinished user event.
  void TearDown() override {
    if (gate() != nullptr && gate.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE)
      gate.setStatus(CL_COMPLETE);
  }

  cl_mem borrow(const cl::CommandQueue& user, bool in_order, bool may_queue = false, std::int64_t bytes = kLoanBytes) {
    const ScratchPool::Loan loan = pool->borrow({&bytes, 1}, user(), in_order, may_queue);
    if (!loan) return nullptr;
    had_to_wait = loan.last_use()() != nullptr;
    loan.last_use() = gate;
    return loan.buffer(0);
  }

  std::unique_ptr<ScratchPool> pool;
  cl::UserEvent gate;
  bool had_to_wait = false;
};

TEST_F(ScratchLoan, OfAnInOrderQueueIsReusedWhileBusy) {
  cl_mem first = borrow(queue, true);
  EXPECT_EQ(borrow(queue, true), first);
}

TEST_F(ScratchLoan, ThatIsBusyGoesToNoOtherQueueNorToAnOutOfOrderOne) {
  cl_mem first = borrow(queue, true);
  cl_mem second = borrow(make_queue(), true);
  EXPECT_NE(second, nullptr);
  EXPECT_NE(second, first);
  EXPECT_EQ(borrow(queue, false), nullptr);
}

TEST_F(ScratchLoan, PastTheCapIsQueuedForOldestFirst) {
  cl_mem first = borrow(queue, false);
  cl_mem second = borrow(queue, false);
  EXPECT_FALSE(had_to_wait);
  EXPECT_EQ(borrow(queue, false, true), first);
  EXPECT_TRUE(had_to_wait);
  EXPECT_EQ(borrow(queue, false, true), second);
}

TEST_F(ScratchLoan, IsFreeForAnyQueueOnceItsLastUseHasEndedEvenInFailure) {
  cl_mem first = borrow(queue, true);
  gate.setStatus(CL_OUT_OF_RESOURCES);
  EXPECT_EQ(borrow(make_queue(), true), first);
  EXPECT_FALSE(had_to_wait);
}

TEST_F(ScratchLoan, ThatAnInOrderQueueUsedWithoutAnEventGoesToNoOtherQueueWhileThatOneIsBusy) {
  const std::vector<cl::Event> closed{gate};
  queue.enqueueBarrierWithWaitList(&closed);
  cl_mem first = pool->borrow({&kLoanBytes, 1}, queue(), true, false).buffer(0);
  EXPECT_NE(borrow(make_queue(), true), first);
  gate.setStatus(CL_COMPLETE);
  queue.finish();
  EXPECT_EQ(borrow(make_queue(), true), first);
}

TEST_F(ScratchLoan, OfASlotThatIsKeptZeroStartsZero) {
  std::vector<std::int64_t> bytes(ScratchPool::slot_of(0, true) + 1, kLoanBytes);
  const ScratchPool::Loan loan = pool->borrow(bytes, queue(), true, false);
  EXPECT_EQ(download(queue, cl::Buffer(loan.buffer(bytes.size() - 1), true)),
            std::vector(kLoanBytes / sizeof(float), 0.0F));
}

TEST_F(ScratchLoan, OfASlotThatIsKeptZeroIsZeroAfterAUseThatFailed) {
  const std::vector<std::int64_t> bytes{0, 0, 0, sizeof(float)};
  constexpr std::size_t slot = ScratchPool::slot_of(0, true);
  {
    const ScratchPool::Loan loan = pool->borrow(bytes, queue(), true, false);
    queue.enqueueFillBuffer(cl::Buffer(loan.buffer(slot), true), 1.0F, 0, sizeof(float));
    loan.last_use() = gate;
  }
  gate.setStatus(CL_OUT_OF_RESOURCES);
  const ScratchPool::Loan loan = pool->borrow(bytes, queue(), true, false);
  EXPECT_EQ(download(queue, cl::Buffer(loan.buffer(slot), true)), std::vector{0.0F});
}

TEST_F(ScratchLoan, GrowsToTheLargestLoan) {
  borrow(queue, true);
  EXPECT_EQ(cl::Buffer(borrow(queue, true, false, 5 * kLoanBytes), true).getInfo<CL_MEM_SIZE>(), 5 * kLoanBytes);
}

TEST_F(ScratchLoan, OfQueuesThatStartedSmallStaysUnderTheCapWhenTheyAllGrow) {
  const std::array queues{make_queue(), make_queue(), make_queue()};
  for (const std::int64_t bytes : {kLoanBytes / 10, 3 * kLoanBytes / 2}) {
    for (const cl::CommandQueue& user : queues) {
      EXPECT_GE(cl::Buffer(borrow(user, true, true, bytes), true).getInfo<CL_MEM_SIZE>(), bytes);
      EXPECT_LE(pool->held_bytes(), pool->cap_bytes());
    }
  }
  EXPECT_TRUE(had_to_wait);
}

TEST_F(ScratchLoan, IsNotLentTwiceAtOnce) {
  const ScratchPool::Loan held = pool->borrow({&kLoanBytes, 1}, queue(), true, true);
  EXPECT_NE(borrow(queue, true), held.buffer(0));
}

}  // namespace
}  // namespace clhone::test
