"""The ready-made study that `gesilab demo` serves, and its account."""

from contextlib import suppress

from gesilab.analysis.population import StatedPopulation
from gesilab.bundled import bundled
from gesilab.design.editing.presets import PRESETS
from gesilab.design.settings import BUNDLED, Screening, Speech, StudySettings
from gesilab.design.study import Study
from gesilab.errors import Conflict, Refusal
from gesilab.services import accounts, studies
from gesilab.services.authoring import creation
from gesilab.services.authoring.inputs import bundled_lists
from gesilab.services.simulation import pilot
from gesilab.services.simulation.listener_model import Population
from gesilab.store.store import Store

USER = "demo"
SIMULATED_LISTENERS = 20  # so that its dashboard is not empty


def ensure_study(store: Store, language: str, adaptive: bool = False) -> Study:
    """The paper's experiment with few words, named `demo`, or else the quick test, named `demo-adaptive`.

    In a data folder that has it in another language, the language is added to its name.
    """
    folder = bundled("stimuli") / language
    languages = bundled_lists.languages()
    if language not in languages:
        raise Refusal(f"The demo's language must be one of {', '.join(languages)}, not {language!r}.")
    existing, name = studies.names(store), "demo-adaptive" if adaptive else "demo"
    if name in existing and studies.by_name(store, name).settings.language != language:
        name = f"{name}-{language}"
    if name in existing:
        return studies.by_name(store, name)
    preset = PRESETS["quick" if adaptive else "tour"]
    settings = StudySettings(
        name=name,
        language=language,
        speech=Speech(words=BUNDLED),
        design=preset.design,
        conditions=preset.conditions,
        screening=Screening(headphones="record", minimum_age=0, normal_hearing=False, first_language=False),
    )
    study = creation.create_from_folder(store, settings, folder, "open")
    # Stated listeners find some words harder than others, which shows how the tracks allow for that.
    stated = StatedPopulation({condition.name: 1.0 for condition in preset.conditions})
    pilot.request(store, study, SIMULATED_LISTENERS, stated if adaptive else Population())
    return study


def ensure_account(store: Store) -> str | None:
    """The demo account's generated password, or None once the password is changed or the account removed.

    The account is made only once for each data folder, so that a removed one stays removed.
    """
    file = store.settings.data / "demo-password"
    file.touch(mode=0o600)
    if not file.read_text():
        with suppress(Conflict):
            accounts.add_user(store, USER, password := accounts.generate_password(), "admin")
            file.write_text(password)
    password = file.read_text()
    return password if accounts.check_password(store, USER, password) else None
