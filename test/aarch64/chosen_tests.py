"""A lit format that finds only the chosen tests. lit needs it in a module."""
from collections.abc import Iterator
from pathlib import Path

import lit.formats
import lit.Test


class ChosenTests(lit.formats.ShTest):
    def __init__(self, like: lit.formats.ShTest, chosen: set[Path]) -> None:
        super().__init__(like.execute_external, [], like.preamble_commands)
        self.chosen = chosen

    def getTestsInDirectory(self, *where: object) -> Iterator[lit.Test.Test]:
        for test in super().getTestsInDirectory(*where):
            if Path(test.getSourcePath()) in self.chosen:
                yield test
