// The `efficiency` view: the POP model's factors.
#include "analysis/base/AnalysisRanks.h"
#include "analysis/passes/prediction/Prediction.h"
#include "analysis/views/SummaryParts.h"

#include <cmath>

namespace instr {

namespace {

struct Factors {
  double Balance = 1, Communication = 1;
  double parallel() const { return Balance * Communication; }
};

Factors factorsOf(const std::vector<Time> &Useful, Time Window) {
  Time Sum = 0;
  for (const Time Each : Useful)
    Sum += Each;
  const Time Most = std::ranges::max(Useful);
  return {Most ? shareOf(Sum, Most * Useful.size()) : 1, shareOf(Most, Window)};
}

} // namespace

Results::Finisher IdealNetwork::plan(Results &Found, IdealNetwork &Into) {
  wantPrediction(Found);
  return [&] {
    Into.Run = Found.get<DependencyGraph>().Run;
    const Scenario Ideal{{}, Network()};
    if (AnalysisRanks::isRoot())
      Into.Saving =
          std::llround(std::max(predictSavings(Found, {&Ideal, 1})[0], 0.0));
  };
}

std::vector<std::pair<std::string, double>>
efficiencyOf(const Trace &T, const Diagnosis &D, const IdealNetwork *Ideal) {
  if (D.Threads.empty() || D.To == D.From || !D.Run.unrecordedApis(T).empty())
    return {};
  std::vector<Time> OfThreads, OfRanks;
  for (const ThreadUse &Each : D.Threads) {
    OfThreads.push_back(Each.Useful);
    if (!Each.Where.Thread)
      OfRanks.push_back(Each.OutsideMpi);
  }
  const Factors All = factorsOf(OfThreads, D.To - D.From);
  std::vector<std::pair<std::string, double>> Metrics;
  const auto Add = [&](const std::string &Prefix, double Parallel,
                       const Factors &Of) {
    Metrics.insert(Metrics.end(),
                   {{Prefix + "parallel", Parallel},
                    {Prefix + "load_balance", Of.Balance},
                    {Prefix + "communication", Of.Communication}});
  };
  const auto Split = [&](const std::string &Prefix, const Factors &Of) {
    if (!Ideal)
      return;
    const double Transfer =
        std::max(1 - shareOf(Ideal->Saving, D.To - D.From), Of.Communication);
    Metrics.insert(Metrics.end(),
                   {{Prefix + "serialisation",
                     Transfer > 0 ? Of.Communication / Transfer : 1},
                    {Prefix + "transfer", Transfer}});
  };
  Add("", All.parallel(), All);
  Split("", All);
  if (!T.MpiRanks || OfRanks.empty() || OfRanks.size() == OfThreads.size() ||
      std::ranges::none_of(T.Processes, &Process::UsesOpenMP))
    return Metrics;
  // What MPI does not explain is OpenMP's.
  const Factors Mpi = factorsOf(OfRanks, D.To - D.From);
  const auto Rest = [](double Whole, double Part) {
    return Whole < Part ? Whole / Part : 1;
  };
  Add("mpi_", Mpi.parallel(), Mpi);
  Split("mpi_", Mpi);
  Add("openmp_", Rest(All.parallel(), Mpi.parallel()),
      {Rest(All.Balance, Mpi.Balance),
       Rest(All.Communication, Mpi.Communication)});
  return Metrics;
}

Report efficiencyView(Results &Found, const ViewRequest &Request,
                      Coverage &Run) {
  const Trace &T = Found.T;
  Found.want<Diagnosis>();
  const IdealNetwork *Ideal = T.MpiRanks ? &Found.get<IdealNetwork>() : nullptr;
  const auto &D = Found.get<Diagnosis>();
  Run = D.Run;
  Table Out{"rows",
            "Efficiency",
            {{"metric", ""},
             {"", "factor", Unit::Name},
             {"value", "value", Unit::Share},
             {"", "", Unit::Bar}},
            {}};
  for (const auto &[Name, Value] : efficiencyOf(T, D, Ideal)) {
    std::string Shown = Name;
    std::ranges::replace(Shown, '_', ' ');
    const unsigned Depth =
        Name.ends_with("serialisation") || Name.ends_with("transfer") ? 2
        : Name.ends_with("parallel")                                  ? 0
                                                                      : 1;
    Out.Rows.push_back({{Name, Shown, Value, Value}, Depth});
  }
  Report R;
  R.Facts = {{{"from_s", "From", Unit::Seconds}, seconds(D.From)},
             {{"to_s", "To", Unit::Seconds}, seconds(D.To)},
             {{"threads", "Threads", Unit::Count}, uint64_t{D.Threads.size()}}};
  if (Out.Rows.empty() && Run.unrecordedApis(T).empty())
    R.Notes.emplace_back("No time lies in the window.");
  keepTop(R, R.Tables.emplace_back(std::move(Out)), Request.Top);
  return R;
}

} // namespace instr
