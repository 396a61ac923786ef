"""Makes and frees frames and code as fast as it can, in several threads."""
import threading
import time


def descend(depth):
    return descend(depth - 1) + 1 if depth else sum(each for each in range(20))


def churn():
    until = time.process_time() + 0.6
    while time.process_time() < until:
        for name in ("aaaa", "bbbb"):
            names = {}
            exec(compile("def %s():\n  return sum(range(4000))" % name, "<made>", "exec"), names)
            names[name]()
        assert descend(400) == 590
        try:
            list(map(lambda each: 1 // each, range(3, -1, -1)))
        except ZeroDivisionError:
            pass


def forever():
    while True:
        descend(50)
        time.sleep(0.0001)


threading.Thread(target=forever, daemon=True).start()
worker = threading.Thread(target=churn)
worker.start()
churn()
worker.join()
print("done")
