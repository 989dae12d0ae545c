"""A study's items in words, so that an experimenter can see how their list was read."""

from gesilab.design.items import Word
from gesilab.design.study import Study
from gesilab.report.wording import counted


def details(word: Word) -> dict[str, str]:
    """All but the item's name, by heading. What it does not have is empty."""
    spellings = [f"{each.text}={other}" for each in word.keywords for other in each.alternatives]
    sets = dict.fromkeys(place.choices for place in word.places)
    answers = " ".join(place.answer for place in word.places)
    return {
        "Keywords": ", ".join(each.text for each in word.keywords),
        "Answer": answers if answers.casefold() != word.text.casefold() else "",
        "Choices": " + ".join("/".join(choices) for choices in sets),
        "Also right": ", ".join([*word.alternatives, *spellings]),
        "File": ", ".join(
            f"{each.file} ({each.talker})" if each.talker else each.file for each in word.takes
        ),
        "List": word.group or "",
        "Familiarity": word.familiarity or "",
    }


def table(study: Study) -> list[dict[str, str]]:
    """Each item's details, without the headings under which no item has any."""
    rows = [details(word) for word in study.materials.words]
    filled = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    return [{heading: row[heading] for heading in filled} for row in rows]


def answering(study: Study) -> str:
    """How listeners answer, such as "typed, with 5 keywords scored in each trial"."""
    mode, task = study.mode, study.mode.average_task
    counts = sorted({round(mode.task(item).n_scored) for item in range(len(mode.words))})
    scored = f"{counts[0]} to " * (len(counts) > 1) + counted(counts[-1], mode.scored_noun)
    guessing = f"; guessing gets {task.guess_rate:.0%} right" * bool(task.guess_rate)
    return f"{mode.answered}, with {scored} scored in each trial{guessing}"


def talkers(study: Study) -> list[str]:
    return sorted({take.talker for word in study.materials.words for take in word.takes if take.talker})
