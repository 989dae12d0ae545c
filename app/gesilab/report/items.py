"""A study's items in words, so that an experimenter can see how their list was read."""

from gesilab.design.items import Word
from gesilab.design.study import Study


def details(word: Word) -> dict[str, str]:
    """All but the item's name, by heading. What it does not have is empty."""
    sets = dict.fromkeys(place.choices for place in word.places)
    answers = " ".join(place.answer for place in word.places)
    return {
        "Keywords": ", ".join(each.text for each in word.keywords),
        "Answer": answers if answers.casefold() != word.text.casefold() else "",
        "Choices": " + ".join("/".join(choices) for choices in sets),
        "Also right": ", ".join(word.other_spellings),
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
    """How answers count, such as "scored by keyword, with 5 in each sentence"."""
    mode, guess_rate = study.mode, study.mode.average_task.guess_rate
    scored = [round(mode.task(item).n_scored) for item in range(len(mode.words))]
    fewest, most = min(scored), max(scored)
    counts = f"{fewest} to {most}" if fewest < most else most
    return (
        f"scored by {mode.scored_noun}"
        + f", with {counts} in each {mode.item_noun}" * (most > 1)
        + f"; guessing gets {guess_rate:.0%} right" * bool(guess_rate)
    )
