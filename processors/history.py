"""Finds frames from before the current block."""

from bisect import bisect_right

from msgspec import Struct

from .block import STEP_MS, Block, Moment

KEPT_TICKS = 45


class History(Struct):
    """The period's first frame and latest ticks. Frames between them are placed by proportion."""

    marks: list[Moment] = []

    def add(self, block: Block, row: int) -> Moment:
        if not self.marks and row:
            self.marks.append(block.moment(0))
        self.marks.append(block.moment(row))
        del self.marks[1:-KEPT_TICKS]
        return self.marks[-1]

    def at(self, step: int) -> Moment:
        """The frame at a step, which may be still to come. Steps before the period give its first frame."""
        first, last = self.marks[0], self.marks[-1]
        step = max(step, first.step)
        after = bisect_right(self.marks, step, key=lambda mark: mark.step)
        start, end = (first, last) if after == len(self.marks) else self.marks[after - 1 : after + 1]
        anchor = self.marks[after - 1]
        ids_per_step = max(end.frame_id - start.frame_id, 0) / max(end.step - start.step, 1)
        ahead = step - anchor.step
        return Moment(step, anchor.frame_id + round(ahead * ids_per_step), anchor.time_ms + ahead * STEP_MS)
