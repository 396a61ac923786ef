"""Each finding's links lead to that finding's own ranks, function and cause."""
from reader import VIEW, Reader


def shown_rows():
    return page.value(
        f"{VIEW}.visibleLanes().map(l => [l.tracks[0].rank, l.tracks[0].thread])"
    )


with Reader() as page:
    page.open("waits.html")
    for cause, waiter, other in ("assemble", 1, 0), ("factorise", 0, 1):
        page.follow(f"{cause}()", "Wait states")
        row = page.selected_row()
        assert {"late sender", str(waiter), f"rank {other}", cause} <= set(row), row
        assert all(cause in text for text in page.texts("tr.evidence"))
        assert "the shared line" in page.source_line()
        page.click(".finding a", "Timeline")
        assert shown_rows() == [[0, 0], [1, 0]]
        assert page.texts("#details .path-name")[0] == f"rank {waiter}, thread 0"
        assert page.stack() == [
            "MPI_Recv", "receive", "main",
            f"Meanwhile rank {other}, thread 0 is in", "usleep", cause, "main",
        ], page.stack()  # fmt: skip
    first, last = page.in_view()
    assert page.colour(page.point((first + last) / 2, 2)) == page.colour_of("sleep")

    page.follow("refine()", "OpenMP")
    assert "the uneven region" in page.source_line() and len(page.selected_row()) > 4
    page.click(".finding a", "Timeline")
    assert "barrier" in page.stack()[0] and "refine" in page.stack()

    page.open("lock.html")
    page.follow("holds the lock", "Locks and waits")
    assert page.texts("#stack h4, #stack button") == [
        "Waiter", "lookUpLock.c:19", "serveLock.c:26",
        "Holder", "rebuildLock.c:12", "maintainLock.c:31", "mainLock.c:38",
    ], page.texts("#stack h4, #stack button")  # fmt: skip
    assert "the waiter's line" in page.source_line()
    page.click("#stack button", "rebuild")
    assert "the holder's line" in page.source_line()
    page.click(".finding a", "Timeline")
    assert page.stack()[0] == "pthread_mutex_lock" and "rebuild" in page.stack()

    page.open("crash.html")
    assert (
        page.value("document.querySelector('.heading + *').className") == "card crash"
    )
    assert page.texts(".crash p") == [
        "Rank 1, thread 1 crashed with signal 11 (Segmentation fault)"
        " in store at Crash.c:7."
    ]
    assert "the faulting line" in page.texts(".crash pre")[0]
    page.click(".crash a", "Its call stack")
    assert (
        page.stack() == ["store", "update"]
        and "the faulting line" in page.source_line()
    )
    page.click("td", "update")
    assert "the calling line" in page.source_line()
    page.click("td", "MPI_Barrier")
    assert page.stack() == ["MPI_Barrier", "main"] and "Barrier" in page.source_line()
    page.go("Summary")
    page.click(".crash a", "Timeline")
    assert page.stack() == ["store", "update"]
