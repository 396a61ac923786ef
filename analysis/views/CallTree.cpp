// The `calltree` view: time by call path, from the top down or from the bottom
// up.
#include "analysis/views/Views.h"

#include <fmt/core.h>
#include <queue>
#include <set>

namespace instr {

namespace {

struct Tree {
  /// Parents come before their children. A node weighs at least as much as any
  /// child.
  std::vector<Profile::Node> Nodes;
  std::vector<Time> Weights;
  Time Whole = 0;
  /// Nodes that stand for the function that holds their site, which neither
  /// records nor samples have seen.
  std::set<uint32_t> Callers{};
};

/// No function of prebuilt code is recorded, so its MPI calls hang from the
/// last recorded one above them. This moves each to the function that makes it,
/// and below as many of its callers as samples have shown.
Tree withMpiBelowCallers(const Trace &T, const Profile &P) {
  std::set<std::string_view> Instrumented;
  for (const Profile::Node &N : P.Tree)
    if (N.Calls && N.Site != NoSite &&
        T.regionOf(N.Site).Role == abi::Role::Function)
      Instrumented.insert(T.Sites[N.Site].Module);
  const auto IsPrebuiltCall = [&](SiteRef Call) {
    return T.regionOf(Call).Paradigm == abi::Paradigm::Mpi &&
           !T.Sites[Call].Caller.empty() &&
           !Instrumented.contains(T.Sites[Call].Module);
  };
  Tree Out{{P.Tree[0]}, {}};
  // Functions, by parent and name.
  std::map<std::pair<uint32_t, std::string_view>, uint32_t> Functions;
  // Of each of the profile's nodes, its place in the new tree.
  std::vector<uint32_t> Places(P.Tree.size());
  std::set<uint32_t> Added;
  for (uint32_t I = 1; I < P.Tree.size(); ++I) {
    Profile::Node N = P.Tree[I];
    N.Parent = Places[N.Parent];
    const auto Descend = [&](SiteRef To, std::string_view Name) {
      const auto [Known, IsNew] =
          Functions.try_emplace({N.Parent, Name}, Out.Nodes.size());
      if (IsNew) {
        Added.insert(Known->second);
        if (To == N.Site)
          Out.Callers.insert(Known->second);
        Out.Nodes.push_back({To, N.Parent, 0, 0, {}});
      }
      N.Parent = Known->second;
    };
    if (IsPrebuiltCall(N.Site)) {
      const auto Seen = P.OfMpi.Paths.find(N.Site);
      if (Seen == P.OfMpi.Paths.end() || Seen->second.empty())
        Descend(N.Site, T.Sites[N.Site].Caller);
      else
        for (auto Next = Seen->second.rbegin(); Next != Seen->second.rend();
             ++Next)
          Descend(*Next, T.regionOf(*Next).Name);
    }
    // A function takes the place that was added for it.
    const uint32_t Own =
        Functions
            .try_emplace({N.Parent, T.regionOf(N.Site).Name}, Out.Nodes.size())
            .first->second;
    Places[I] = Added.erase(Own) ? Own : Out.Nodes.size();
    Out.Callers.erase(Places[I]);
    Out.Nodes.resize(std::max<size_t>(Out.Nodes.size(), Places[I] + 1));
    Out.Nodes[Places[I]] = N;
  }
  return Out;
}

/// The time that the tree is about, of that in the node alone.
Time weightOf(const Trace &T, const Profile::Node &N, bool OnlyWaits) {
  const Category Is =
      N.Site == NoSite ? Category::Compute : categoryOf(T.regionOf(N.Site));
  return !OnlyWaits                                        ? N.Own
         : Is == Category::Locks || Is == Category::OpenMP ? N.Self
                                                           : 0;
}

Tree topDown(const Trace &T, const Tree &From, bool OnlyWaits) {
  Tree Out = From;
  Out.Weights.resize(Out.Nodes.size());
  for (size_t I = Out.Nodes.size(); I-- > 0;) {
    Out.Weights[I] += weightOf(T, Out.Nodes[I], OnlyWaits);
    (I ? Out.Weights[Out.Nodes[I].Parent] : Out.Whole) += Out.Weights[I];
  }
  return Out;
}

/// Each function is a root with its own time, and below it are the callers that
/// this time came through.
Tree bottomUp(const Trace &T, const Tree &Paths, bool OnlyWaits) {
  Tree Out{std::vector<Profile::Node>(1), std::vector<Time>(1),
           weightOf(T, Paths.Nodes[0], OnlyWaits)};
  // By parent, and by region or else the name of an unseen caller.
  std::map<std::tuple<uint32_t, RegionRef, std::string_view>, uint32_t> Known;
  for (uint32_t Leaf = 1; Leaf < Paths.Nodes.size(); ++Leaf) {
    const Profile::Node &From = Paths.Nodes[Leaf];
    const Time Weight = weightOf(T, From, OnlyWaits);
    Out.Whole += Weight;
    for (uint32_t Up = Leaf, At = 0; Up && Weight;
         Up = Paths.Nodes[Up].Parent) {
      const Site &Own = T.Sites[Paths.Nodes[Up].Site];
      const bool IsCaller = Paths.Callers.contains(Up);
      const auto [Found, IsNew] =
          Known.try_emplace({At, IsCaller ? NoRegion : Own.Region,
                             IsCaller ? std::string_view(Own.Caller) : ""},
                            Out.Nodes.size());
      if (IsNew && IsCaller)
        Out.Callers.insert(Out.Nodes.size());
      if (IsNew) {
        Out.Nodes.push_back({Paths.Nodes[Up].Site, At, 0, 0, {}});
        Out.Weights.push_back(0);
      }
      At = Found->second;
      Profile::Node &To = Out.Nodes[At];
      Out.Weights[At] += Weight;
      To.Calls += From.Calls;
      To.Self += From.Self;
      To.Cpu += From.Cpu;
      To.Total.add(From.Self, false);
      To.Throttled |= From.Throttled;
    }
  }
  return Out;
}

using Children = std::vector<std::vector<uint32_t>>;

/// The children to show of each node, heaviest first: the `Top` heaviest nodes,
/// which are connected because no child outweighs its parent.
Children chooseNodes(const Tree &Of, size_t Top) {
  Children All(Of.Nodes.size()), Chosen(Of.Nodes.size());
  for (uint32_t I = 1; I < Of.Nodes.size(); ++I)
    All[Of.Nodes[I].Parent].push_back(I);
  const auto IsLighter = [&](uint32_t A, uint32_t B) {
    return std::pair(Of.Weights[A], Of.Nodes[B].Site) <
           std::pair(Of.Weights[B], Of.Nodes[A].Site);
  };
  std::priority_queue Next(IsLighter, All[0]);
  for (size_t Count = 0; Count < Top && !Next.empty(); ++Count) {
    const uint32_t Node = Next.top();
    Next.pop();
    Chosen[Of.Nodes[Node].Parent].push_back(Node);
    for (const uint32_t Child : All[Node])
      Next.push(Child);
  }
  return Chosen;
}

} // namespace

Report callTreeView(Results &Found, const ViewRequest &Request, Coverage &Run) {
  const Trace &T = Found.T;
  const auto &P = Found.get<Profile>();
  Run = P.Run;
  const Tree Whole = (Request.BottomUp ? bottomUp : topDown)(
      T, withMpiBelowCallers(T, P), Request.Waits);
  const bool IsPlain = !Request.BottomUp && !Request.Waits;
  Table Out{"rows",
            fmt::format("{} tree{}", Request.Waits ? "Wait" : "Call",
                        Request.BottomUp
                            ? ", from each function up to its callers"
                            : ""),
            {{"name", "name", Unit::Name},
             {"", Request.Waits ? "waiting" : "time", Unit::Seconds},
             {"", "share", Unit::Share},
             {"", "", Unit::Bar, 3},
             {"", IsPlain ? P.Cpu ? "own" : "self" : "", Unit::Seconds},
             {"total_s", "", Unit::Seconds},
             {"total_share", "", Unit::Share},
             {"self_s", "", Unit::Seconds},
             {"calls", "calls", Unit::Count}},
            {}};
  if (!Request.BottomUp)
    addSpreadColumns(Out, "total_", P);
  Out.Columns.insert(Out.Columns.end(), {{"", "source", Unit::Text, 2},
                                         {"id", "", Unit::Number},
                                         {"parent", "", Unit::Number},
                                         {"depth", "", Unit::Number},
                                         {"throttled", ""},
                                         {"file", ""},
                                         {"line", "", Unit::Number},
                                         {"time_s", "", Unit::Seconds},
                                         {"cpu_s", "", Unit::Seconds}});

  struct Visit {
    uint32_t Node;
    unsigned Depth;
    Cell Parent;
  };
  const size_t Paths =
      Request.Waits ? std::ranges::count_if(std::span(Whole.Weights).subspan(1),
                                            std::identity())
                    : Whole.Nodes.size() - 1;
  const Children Shown = chooseNodes(Whole, std::min(Request.Top, Paths));
  std::vector<Visit> Stack;
  const auto Schedule = [&](uint32_t Node, unsigned Depth, const Cell &Id) {
    for (size_t I = Shown[Node].size(); I-- > 0;)
      Stack.push_back({Shown[Node][I], Depth, Id});
  };
  for (Schedule(0, 0, {}); !Stack.empty();) {
    const Visit Now = Stack.back();
    Stack.pop_back();
    const Profile::Node &N = Whole.Nodes[Now.Node];
    const Site &At = T.Sites[N.Site];
    const Region &Of = T.regionOf(N.Site);
    const double Weight = seconds(Whole.Weights[Now.Node]),
                 Share = shareOf(Whole.Weights[Now.Node], Whole.Whole);
    const uint64_t Id = Out.Rows.size();
    Row &New = Out.Rows.emplace_back();
    const bool IsCaller = Whole.Callers.contains(Now.Node);
    New = {{IsCaller ? At.Caller : Of.Name, Weight, Share, Share,
            seconds(N.Own), seconds(N.Total.sum()),
            shareOf(N.Total.sum(), P.total()), seconds(N.Self), N.Calls},
           Now.Depth,
           N.Throttled,
           !N.Calls && !N.Self};
    if (!Request.BottomUp)
      addSpreadCells(New, N.Total, P);
    // A prebuilt call's position names its function, which the tree has too.
    const std::string Position =
        Of.Paradigm == abi::Paradigm::Mpi && !At.Line
            ? At.Position.substr(0, At.Position.rfind(" in " + At.Caller))
            : At.Position;
    New.Cells.insert(New.Cells.end(),
                     {Of.IsConstruct || IsCaller ? "" : Position, Id,
                      Now.Parent, uint64_t{Now.Depth}, N.Throttled, At.File,
                      lineCell(At.Line), Weight,
                      P.Cpu ? Cell(seconds(N.Cpu)) : Cell()});
    Schedule(Now.Node, Now.Depth + 1, Id);
  }

  Report R;
  if (!Request.Waits)
    noteUnattributed(R, P);
  else if (!Paths)
    R.Notes.emplace_back("No thread had to wait.");
  if (Out.Rows.size() < Paths)
    R.Notes.push_back(fmt::format("These are the heaviest {} of {} paths; "
                                  "--top N gives more, and --top 0 all.",
                                  Out.Rows.size(), Paths));
  R.Tables.push_back(std::move(Out));
  return R;
}

} // namespace instr
