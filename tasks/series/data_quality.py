"""Count the text and the repeated times in many stretches, for one finding each."""

from dataclasses import dataclass, field

from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.schemas.findings import Findings
from eigenrank.tasks.series.readings import Readings
from eigenrank.tasks.series.timeline import Timeline


@dataclass
class DataQuality:
    """The cells of text and the repeated times met so far."""

    texts: dict[str, tuple[int, str]] = field(default_factory=dict)
    repeats: list[int] = field(default_factory=list)

    def add(self, readings: Readings, since: int) -> DataQuality:
        for name, (times, text) in readings.texts.items():
            if count := int((times >= since).sum()):
                self.texts[name] = (count + self.texts.get(name, (0, ""))[0], text)
        self.repeats += readings.repeats[readings.repeats >= since].tolist()
        return self

    def report(self, findings: Findings, timeline: Timeline) -> None:
        for name, (count, text) in self.texts.items():
            findings.add(SeriesFinding.TEXT, indicator=name, count=count, text=text)
        if self.repeats:
            findings.add(
                SeriesFinding.DUPLICATES, count=len(self.repeats), first=timeline.clock.show(self.repeats[0])
            )
        if timeline.order is not None:
            findings.add(SeriesFinding.UNSORTED)
