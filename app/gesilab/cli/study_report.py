"""What `gesilab check` prints of a valid study."""

from collections.abc import Iterator

from gesilab.design.forecast import forecast
from gesilab.design.items import Word
from gesilab.design.study import Study
from gesilab.report import conditions
from gesilab.report.levels import level_notes
from gesilab.report.wording import listed


def report(study: Study) -> Iterator[str]:
    """The words come first, so that the summary is what stays on the screen."""
    settings, design, words = study.settings, study.settings.design, study.materials.words
    yield "Test words, in the groups that rotate through the cells:"
    for index, word in enumerate(words):
        if index == len(study.test_words):
            yield "Practice words:"
        group = f"{index // design.words_per_cell + 1:>4}" if index in study.test_words else "    "
        yield f"{group}  {_described(word)}"
    expected = forecast(study)
    noise = listed([each.summary for each in settings.noises])
    facts = {
        "Study": f"{settings.name}, in {settings.language}, with seed {settings.seed}",
        "Conditions": ("; " if len(settings.noises) == 1 else "\n" + " " * 12).join(
            f"{name} ({summary})" for name, summary in conditions.summaries(settings).items()
        ),
        "SNRs": "adaptive, in " * design.is_adaptive + conditions.snrs(settings),
        "Noise": f"{noise}, {design.noise_before_s:g} s before the word and {design.noise_after_s:g} s after",
        "Words": f"{settings.word_count} ({design.words_per_cell} per {design.cell_noun}) "
        f"in blocks of {conditions.block_sizes(settings)}, and {design.practice_words} for practice",
        "Listeners": f"recruited by {settings.recruiter.kind}"
        + f"; multiples of {settings.cell_count} balance" * (settings.cell_count > 1),
        "Duration": f"about {expected.minutes} minutes",
        "Precision": f"about {expected.srt_error_db:.1f} dB RMS error in one SRT if fitted alone, simulated",
        "Disk space": f"about {expected.disk_bytes / 1e6:,.0f} MB for {expected.stimuli:,} stimuli",
    }
    yield ""
    yield from (f"{name + ':':<12}{fact}" for name, fact in facts.items())
    yield from (f"{'Note:':<12}{remark}" for remark in study.materials.remarks)
    yield from (f"{note.label + ':':<12}{note.text}" for note in level_notes(study))
    yield "\nNo problems found."


def _described(word: Word) -> str:
    details = [
        word.file,
        word.alternatives and f"also {', '.join(word.alternatives)}",
        word.familiarity and f"familiarity {word.familiarity}",
        word.group and f"list {word.group}",
    ]
    return f"{word.text:<14} {'; '.join(each for each in details if each)}"
