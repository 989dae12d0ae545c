"""A plan in words and as a table, which the command and the dashboard both show."""

from gesilab.analysis.mixed.comparisons import SIGNIFICANCE_LEVEL, compared_pairs
from gesilab.analysis.psychometric import LAPSE_RATE
from gesilab.design.analysis_plan import condition_roles
from gesilab.design.planning.cost import Cost
from gesilab.design.planning.plan import POWERS, Affordable, Option, Plan
from gesilab.design.planning.power import FEWEST_LISTENERS, MOST_LISTENERS
from gesilab.design.planning.question import Question
from gesilab.report.wording import counted, listed, stated_db

_NOTHING = "–"
_DROP_OUTS = (
    "Drop-outs are not allowed for. The numbers and costs are of listeners who finish and are included, "
    "so recruit more."
)


def answer(plan: Plan | Cost) -> str:
    """The one answer that comes first. It is about the study's own design."""
    if isinstance(plan, Cost):
        return _cost_answer(plan)
    question, own = plan.question, plan.own
    difference = f"a difference of {_db(abs(question.difference_db))}"
    if not own.is_in_range:
        return (
            f"This design cannot detect {difference}: the SRT of {question.reference} or of "
            f"{question.condition} lies too far outside its SNRs, which are {_snr_range(question, own)}."
        )
    if own.affordable:
        return _budget_answer(question, own, own.affordable)
    if (listeners := own.needed[POWERS[0]]) is None:
        return f"Even {MOST_LISTENERS:,} listeners would not detect {difference} with {POWERS[0]:.0%} power."
    return (
        f"{listeners:,} listeners detect {difference} with {'at least ' * (listeners == FEWEST_LISTENERS)}"
        f"{POWERS[0]:.0%} power. They take {counted(own.cost.minutes, 'minute')} each, and cost "
        f"{_money(listeners * own.cost.each)} in all."
    )


def _cost_answer(cost: Cost) -> str:
    said = f"Each listener takes {counted(cost.minutes, 'minute')} and costs {_money(cost.each)}."
    if cost.listeners_in_budget is None:
        return said
    listeners = counted(cost.listeners_in_budget, "listener")
    return f"{said} A budget of {_money(cost.money.budget or 0)} pays for {listeners}."


def _budget_answer(question: Question, own: Option, affordable: Affordable) -> str:
    most = " or more" * (affordable.listeners == MOST_LISTENERS)
    pays = f"A budget of {_money(question.stated.budget or 0)} pays for "
    pays += f"{counted(affordable.listeners, 'listener')}{most}, at {_money(own.cost.each)} each."
    if affordable.power is None:
        return f"{pays} That is too few: a plan needs at least {FEWEST_LISTENERS}."
    if affordable.detectable_db is None:
        return f"{pays} They would detect no difference with {POWERS[0]:.0%} power."
    return f"{pays} They detect a difference of {_smallest(affordable)} with {POWERS[0]:.0%} power."


def titles(plan: Plan) -> list[str]:
    """The names of the two designs."""
    own, other = (each.settings.design.procedure.capitalize() for each in plan.options)
    return [f"{own} (this study)", other]


def table(plan: Plan) -> dict[str, list[str]]:
    """By the name of each row, a cell for each design."""
    own, other = (_column(plan.question, each) for each in plan.options)
    return {name: [own[name], other[name]] for name in own}


def _column(question: Question, option: Option) -> dict[str, str]:
    cells = {
        "SNRs": _snr_range(question, option),
        f"{question.answering.item_noun.capitalize()}s for each listener": f"{option.settings.word_count:,}",
        "Minutes for each listener": f"{option.cost.minutes:,}",
        "Cost for each listener": _money(option.cost.each),
    }
    too_many = f"over {MOST_LISTENERS:,}" if option.is_in_range else "out of range"
    for power, listeners in option.needed.items():
        cells[f"Listeners for {power:.0%} power"] = f"{listeners:,}" if listeners else too_many
        cells[f"Cost for {power:.0%} power"] = _money(listeners * option.cost.each) if listeners else _NOTHING
    if affordable := option.affordable:
        power_of_effect = _NOTHING if affordable.power is None else percent(affordable.power)
        cells["Listeners within the budget"] = f"{affordable.listeners:,}"
        cells[f"Their power for {_db(abs(question.difference_db))}"] = power_of_effect
        cells[f"What they detect with {POWERS[0]:.0%} power"] = _smallest(affordable)
    return cells


def assumptions(plan: Plan | Cost) -> list[str]:
    """Everything that the answer rests on."""
    if isinstance(plan, Cost):
        alone = (
            "The study has one condition, so there is no difference to detect. Add another to plan for one."
        )
        return [alone, _DROP_OUTS, _time_and_pay(plan)]
    question = plan.question
    return [_DROP_OUTS, _srts(question), _variation(question), _test(question), _time_and_pay(plan.own.cost)]


def percent(power: float) -> str:
    return "> 99%" if power > 0.99 else f"{power:.0%}"


def _srts(question: Question) -> str:
    srts = listed([f"{_db(srt_db)} in {name}" for name, srt_db in question.population.srts_db.items()])
    sentences = (
        f"The SRT of {question.condition} is put {_db(abs(question.difference_db))} from that of "
        f"{question.reference}, and these two are compared. The SRTs are then {srts}."
    )
    if not question.guessed:
        return sentences
    return f"{sentences} That is a guess for {listed(question.guessed)}, so state what you expect."


def _variation(question: Question) -> str:
    population, answering = question.population, question.answering
    item, scored = answering.item_noun, answering.scored_noun
    sentences = (
        f"The difference has an SD of {_db(question.effect_sd_db)} between listeners. Listeners’ SRTs have "
        f"an SD of {_db(population.between_db)} and {item}s of {_db(population.item_sd_db)}, with a spread "
        f"of {_db(population.spread_db)} for one {scored} and {LAPSE_RATE:.0%} lapses."
    )
    if answering.has_parts:
        sentences += (
            f" A trial has {answering.task.n_scored:.2g} {scored}s on average, which share a further SD of "
            f"{_db(population.trial_sd_db)}."
        )
    if answering.guess_rate:
        sentences += f" A guess is right {answering.guess_rate:.0%} of the time."
    if not question.model:
        return sentences
    labels = {
        "within_db": "the difference’s SD",
        "between_db": "the listeners’ SD",
        "item_sd_db": f"the {item}s’ SD",
        "trial_sd_db": "the trials’ SD",
        "spread_db": "the spread",
    }
    supplied = listed([label for name, label in labels.items() if name in question.supplied]) or "none"
    crowd = counted(question.model.n_listeners, "listener")
    sentences += f" The study {question.stated.source}, with {crowd}, supplied {supplied}."
    if low := [each.condition for each in question.model.conditions if each.own_lapse]:
        sentences += f" Its scores level off in {listed(low)}, and such a condition needs more listeners."
    return sentences


def _test(question: Question) -> str:
    tests = len(compared_pairs(list(question.population.srts_db), condition_roles(question.settings)))
    correction = f", with Holm’s correction for {tests} differences" * (tests > 1)
    return f"The test is the mixed model’s, two-sided at the {SIGNIFICANCE_LEVEL:.0%} level{correction}."


def _time_and_pay(cost: Cost) -> str:
    minutes = "The minutes are an allowance for each step, not a measurement."
    if pace := cost.pace:
        minutes = (
            f"The minutes follow the study {pace.study}, where the median of "
            f"{counted(pace.finishers, 'finisher')} was {counted(round(pace.median_minutes), 'minute')}."
        )
    money = cost.money
    return f"The pay is {_money(money.hourly_pay)} an hour, plus a fee of {money.fee_pct:g}%. {minutes}"


def _snr_range(question: Question, option: Option) -> str:
    """That of the two compared conditions, or of each if they differ."""
    ranges = (option.settings.snrs_db(name) for name in (question.reference, question.condition))
    texts = (f"{_db(snrs_db[0]).removesuffix(' dB')} to {_db(snrs_db[-1])}" for snrs_db in ranges)
    return listed(list(dict.fromkeys(texts)))


def _smallest(affordable: Affordable) -> str:
    return _NOTHING if affordable.detectable_db is None else _db(affordable.detectable_db)


def _db(value: float) -> str:
    return stated_db(round(value, 2))


def _money(amount: float) -> str:
    """An amount in the currency of the hourly pay, which has no name here."""
    return f"{amount:,.0f}" if amount >= 100 or round(amount, 2) % 1 == 0 else f"{amount:.2f}"
