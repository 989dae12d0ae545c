"""Make the English sentences in the words' voice, keeping those that the recogniser gets wholly right."""

import bundle
from english import SENTENCE_TRIES, TALKER, Voice
from recogniser import Recogniser
from selection import Judge, choose

SENTENCES = 84  # 80 for the test, and 4 for practice


def main() -> None:
    talker, judge = Voice(TALKER), Judge("en", Recogniser("en").transcribe)

    def record(row: dict[str, str]) -> bundle.Sentence | None:
        text = row["sentence"]
        takes = [talker.say(text.removesuffix("."), length_scale) for length_scale in SENTENCE_TRIES]
        take = judge.clear_take(takes, text)
        return None if take is None else bundle.Sentence(text, row["keywords"], row["alternatives"], take)

    bundle.write_sentences("en", choose(SENTENCES, "english_sentences.csv", record))


if __name__ == "__main__":
    main()
