#include "analysis/render/ServedPage.h"

#include "analysis/render/HtmlData.h"

namespace instr {

ServedPage::ServedPage(Results &Found) : Found(Found), Index(Found) {
  Page Early;
  Early.Selected = describeSelection(Found.Asked);
  Early.IsServed = Early.IsPending = true;
  Early.Lines = Index.overview({});
  auto First = std::make_shared<Contents>();
  First->Html = fillTemplate(Found.T, Early);
  Current = std::move(First);
}

void ServedPage::complete(const ViewRequest &Request, Coverage &Run) {
  wantTimelineLinks(Found);
  Page Whole = buildReports(Found, Request, Run);
  auto Next = std::make_shared<Contents>();
  Next->Links = Index.findLinks(Found);
  Whole.IsServed = true;
  Whole.Lines = Index.overview(Next->Links);
  Whole.Sources =
      findExcerpts(Found.T, Whole, Request.SearchDirs, PageSourceBytes);
  Next->Html = fillTemplate(Found.T, Whole);
  Next->IsComplete = true;
  const std::lock_guard Guard(Replacing);
  Current = std::move(Next);
}

std::string ServedPage::timeline(const Viewport &Part) const {
  return compactText(
      encodeViewport(Found.T, Index.read(Part, current()->Links)));
}

std::shared_ptr<const ServedPage::Contents> ServedPage::current() const {
  const std::lock_guard Guard(Replacing);
  return Current;
}

} // namespace instr
