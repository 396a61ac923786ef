// Sorts more items than memory holds, by merging sorted runs. An item has a
// `key()`.
#ifndef INSTR_ANALYSIS_SUPPORT_SORTER_H
#define INSTR_ANALYSIS_SUPPORT_SORTER_H

#include "analysis/support/Spool.h"

#include <optional>
#include <span>

namespace instr {

template <class T> class Sorter {
public:
  void push(const T &Item) {
    constexpr size_t BufferBytes = 2 << 20;
    Buffer.push_back(Item);
    if (Buffer.size() == BufferBytes / sizeof(T))
      endRun();
  }
  /// Puts the newest items aside too.
  std::vector<Spool<T>> &seal() {
    endRun();
    Buffer = std::vector<T>();
    Greatest.reset();
    return Runs;
  }
  void absorb(Sorter &More) {
    for (Spool<T> &Run : More.seal())
      if (!Run.empty())
        seal().push_back(std::move(Run));
    More.Runs.clear();
  }

  class Reader {
  public:
    explicit Reader(std::span<const Spool<T>> Runs)
        : Inputs(Runs.begin(), Runs.end()) {
      for (auto &In : Inputs)
        if (In.peek())
          Heap.push_back(&In);
      std::ranges::make_heap(Heap, IsLater);
    }
    Reader(const Reader &) = delete;
    Reader &operator=(const Reader &) = delete;

    /// Null at the end.
    const T *peek() const { return Heap.empty() ? nullptr : Heap[0]->peek(); }
    void pop() {
      Heap[0]->pop();
      if (!Heap[0]->peek()) {
        Heap[0] = Heap.back();
        Heap.pop_back();
      }
      // The least often comes from the same run again, and then nothing moves.
      for (size_t At = 0, Child = 1; Child < Heap.size();
           At = Child, Child = 2 * At + 1) {
        Child +=
            Child + 1 < Heap.size() && IsLater(Heap[Child], Heap[Child + 1]);
        if (!IsLater(Heap[At], Heap[Child]))
          break;
        std::swap(Heap[At], Heap[Child]);
      }
    }
    /// The next item, and those after it that `GroupOf` does not tell from it.
    /// False at the end.
    bool take(std::vector<T> &Group, auto GroupOf) {
      for (Group.clear();
           peek() && (Group.empty() || GroupOf(*peek()) == GroupOf(Group[0]));
           pop())
        Group.push_back(*peek());
      return !Group.empty();
    }

  private:
    using Input = typename Spool<T>::Reader;
    static constexpr auto IsLater = [](const Input *A, const Input *B) {
      return B->peek()->key() < A->peek()->key();
    };
    std::vector<Input> Inputs;
    std::vector<Input *> Heap;
  };

  Reader read() {
    constexpr size_t MostRuns = 256;
    for (size_t First = 0; seal().size() - First > MostRuns;) {
      const std::span<Spool<T>> Some(
          &Runs[First], std::min(MostRuns, Runs.size() - First - MostRuns + 1));
      Spool<T> Merged;
      for (Reader In(Some); In.peek(); In.pop())
        Merged.push(*In.peek());
      for (Spool<T> &Run : Some)
        Run = {};
      First += Some.size();
      Merged.seal();
      Runs.push_back(std::move(Merged));
    }
    return Reader(Runs);
  }

private:
  void endRun() {
    if (Buffer.empty())
      return;
    const auto IsEarlier = [](const T &A, const T &B) {
      return A.key() < B.key();
    };
    if (!std::ranges::is_sorted(Buffer, IsEarlier))
      std::ranges::sort(Buffer, IsEarlier);
    if (!Greatest || IsEarlier(Buffer.front(), *Greatest))
      Runs.emplace_back();
    for (const T &Item : Buffer)
      Runs.back().push(Item);
    Runs.back().seal();
    Greatest = Buffer.back();
    Buffer.clear();
  }

  std::vector<T> Buffer;
  std::vector<Spool<T>> Runs;
  /// Of the last run, while that may go on.
  std::optional<T> Greatest;
};

} // namespace instr

#endif
