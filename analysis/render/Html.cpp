#include "analysis/render/Html.h"

#include "analysis/model/Progress.h"
#include "analysis/render/HtmlData.h"

namespace instr {

namespace {

/// html/page.html with its style and scripts, which the build puts together.
constexpr char PageTemplate[] =
#include "Page.inc"
    ;

} // namespace

std::string fillTemplate(const Trace &T, const Page &Of) {
  constexpr std::string_view Template(PageTemplate, sizeof PageTemplate - 1),
      Mark = "{{data}}";
  const size_t At = Template.find(Mark);
  std::string Out(Template.substr(0, At));
  // Without a '<', no text can end the element that holds the data.
  for (const char C : compactText(encodePage(T, Of)))
    if (C == '<')
      Out += "\\u003c";
    else
      Out += C;
  return Out.append(Template.substr(At + Mark.size()));
}

std::string renderHtml(Results &Found, const ViewRequest &Request,
                       const View &Start, Coverage &Run, size_t MostBytes) {
  constexpr size_t MostReduction = 64, TimelineDetail = 300000;
  wantTimeline(Found);
  for (size_t Reduction = 1;; Reduction *= 2) {
    Page Whole = buildReports(Found, Request, Run, Reduction);
    ReadingProgress.Stage = "timeline";
    Whole.Lines = buildTimeline(Found, Run.End, TimelineDetail / Reduction,
                                Whole.CloseUps);
    Whole.Sources = findExcerpts(Found.T, Whole, Request.SearchDirs,
                                 PageSourceBytes / Reduction);
    Whole.Start = Start.Name;
    if (std::string Out = fillTemplate(Found.T, Whole);
        Out.size() <= MostBytes || Reduction == MostReduction)
      return Out;
  }
}

std::string renderHtml(const Report &R) {
  Page Alone;
  Alone.Parts.push_back({"", R});
  return fillTemplate(Trace(), Alone);
}

} // namespace instr
