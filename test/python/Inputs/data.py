import os

import numpy


def field():
    return numpy.ones(4_000_000)


def other_field():
    return numpy.ones(2_000_000)


def first(file):
    os.write(file, b"1")


def second(file):
    os.write(file, b"22")


kept = field(), other_field()
file = os.open("data", os.O_WRONLY | os.O_CREAT)
for _ in range(3000):
    first(file)
    second(file)
