"""What `gesilab check` prints of a valid study."""

from collections.abc import Iterator

from gesilab.design.forecast import forecast
from gesilab.design.items import Word
from gesilab.design.study import Study
from gesilab.design.words.entries import some_named
from gesilab.report import conditions, items
from gesilab.report.levels import level_notes
from gesilab.report.wording import listed


def report(study: Study) -> Iterator[str]:
    """The words come first, so that the summary is what stays on the screen."""
    settings, design, words = study.settings, study.settings.design, study.materials.words
    noun = study.mode.item_noun
    yield f"Test {noun}s, in the groups that rotate through the cells:"
    for index, word in enumerate(words):
        if index == len(study.test_words):
            yield f"Practice {noun}s:"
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
        "Noise": f"{noise}, {design.noise_before_s:g} s before the {noun} "
        f"and {design.noise_after_s:g} s after",
        f"{noun.capitalize()}s": f"{settings.word_count} ({design.words_per_cell} per {design.cell_noun}) "
        f"in blocks of {conditions.block_sizes(settings)}, and {design.practice_words} for practice",
        "Answers": items.answering(study),
        "Talkers": some_named(study.talkers),
        "Listeners": f"recruited by {settings.recruiter.kind}"
        + f"; multiples of {settings.cell_count} balance" * (settings.cell_count > 1),
        "Duration": f"about {expected.minutes} minutes",
        "Precision": f"about {expected.srt_error_db:.1f} dB RMS error in one SRT if fitted alone, simulated",
        "Disk space": f"about {expected.disk_bytes / 1e6:,.0f} MB for {expected.stimuli:,} stimuli",
    }
    yield ""
    yield from (f"{name + ':':<12}{fact}" for name, fact in facts.items() if fact)
    yield from (f"{'Note:':<12}{remark}" for remark in study.materials.remarks)
    yield from (f"{note.label + ':':<12}{note.text}" for note in level_notes(study))
    yield "\nNo problems found."


def _described(word: Word) -> str:
    details = items.details(word)
    file, also = details.pop("File"), details.pop("Also right")
    others = (f"{heading.lower()} {text}" for heading, text in details.items() if text)
    return f"{word.name:<14} {'; '.join([file, *[f'also {also}'] * bool(also), *others])}"
