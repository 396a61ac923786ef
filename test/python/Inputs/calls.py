"""Spends its time at known lines, below each kind of call that Python has."""
import threading
import time


def spin(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        sum(range(3000))  # SPIN


def produce():
    spin(0.1)
    yield 1


def größe(item):
    spin(0.1)
    return item


class Shape:
    def __init__(self):
        spin(0.1)


def rest():
    time.sleep(0.05)


def main():
    list(produce())
    sorted([1], key=größe)
    Shape()
    worker = threading.Thread(target=spin, args=(0.1,))
    worker.start()
    worker.join()
    rest()
    print("done")


if not hasattr(time, "thread_time"):
    time.thread_time = time.process_time
main()
