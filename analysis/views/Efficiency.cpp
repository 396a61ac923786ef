// The `efficiency` view: the POP model's factors.
#include "analysis/views/Diagnosis.h"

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

std::vector<std::pair<std::string, double>> efficiencyOf(const Trace &T,
                                                         const Diagnosis &D) {
  if (D.Threads.empty() || D.To == D.From)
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
  Add("", All.parallel(), All);
  if (!T.MpiRanks || OfRanks.empty() || OfRanks.size() == OfThreads.size())
    return Metrics;
  // What MPI does not explain is OpenMP's.
  const Factors Mpi = factorsOf(OfRanks, D.To - D.From);
  const auto Rest = [](double Whole, double Part) {
    return Whole < Part ? Whole / Part : 1;
  };
  Add("mpi_", Mpi.parallel(), Mpi);
  Add("openmp_", Rest(All.parallel(), Mpi.parallel()),
      {Rest(All.Balance, Mpi.Balance),
       Rest(All.Communication, Mpi.Communication)});
  return Metrics;
}

Report efficiencyView(const Trace &T, const ViewRequest &Request, Survey &Run) {
  const Diagnosis D = diagnose(T, Request.Only);
  Run = D.Run;
  Table Out{"rows",
            "Efficiency",
            {{"metric", ""},
             {"", "factor", Unit::Name},
             {"value", "value", Unit::Share},
             {"", "", Unit::Bar}},
            {}};
  for (const auto &[Name, Value] : efficiencyOf(T, D)) {
    std::string Shown = Name;
    std::ranges::replace(Shown, '_', ' ');
    Out.Rows.push_back(
        {{Name, Shown, Value, Value}, !Name.ends_with("parallel")});
  }
  Report R;
  R.Facts = {{{"from_s", "From", Unit::Seconds}, seconds(D.From)},
             {{"to_s", "To", Unit::Seconds}, seconds(D.To)},
             {{"threads", "Threads", Unit::Count}, uint64_t{D.Threads.size()}}};
  if (Out.Rows.empty())
    R.Notes.emplace_back("No time lies in the window.");
  R.Tables.push_back(std::move(Out));
  return R;
}

} // namespace instr
