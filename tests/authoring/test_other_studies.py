"""The settings that name other studies."""

import pytest

from gesilab.cli import authoring
from gesilab.design.editing import study_file
from gesilab.design.editing.validation import InvalidSettings
from gesilab.design.study import Study
from gesilab.services import erasure, studies
from gesilab.services.authoring import creation
from tests.authoring.test_commands import run
from tests.support.corpus import tiny_settings
from tests.support.designs import paper_study


def naming(name, other):
    return tiny_settings(name=name, recruiter={"not_from_studies": [other]}, analysis={"sigmoid_from": other})


def test_a_download_can_be_created_where_the_studies_that_it_names_are_not(empty_store, folder, monkeypatch):
    monkeypatch.setattr(authoring, "_render", lambda *_: True)
    downloaded = study_file.recreating(Study(0, naming("tiny", "earlier"), paper_study().materials))
    (folder / "study.toml").write_text(study_file.text(downloaded), "utf-8")
    created = run("create", folder, store=empty_store)
    assert "no study named earlier here, so in `recruiter.not_from_studies`" in created.output
    assert studies.by_name(empty_store, "tiny").settings.recruiter.not_from_studies == ("earlier",)


def test_a_name_must_be_a_study_s_when_it_is_added(empty_store, folder):
    store, materials = empty_store, paper_study().materials
    earlier = studies.add(store, tiny_settings(name="earlier"), materials)
    study = creation.create(store, naming("tiny", "earlier"), {}, earlier)
    for attempt in (
        lambda: creation.create_from_folder(store, naming("new", "erlier"), folder, "open"),
        lambda: creation.create(store, naming("new", "erlier"), {}),
        lambda: creation.create(store, naming("new", "erlier"), {}, study),
        lambda: creation.revise(store, study, naming("tiny", "erlier"), {}),
    ):
        with pytest.raises(InvalidSettings, match="named 'erlier'; the others are earlier") as raised:
            attempt()
        assert list(raised.value.faults) == ["recruiter.not_from_studies", "analysis.sigmoid_from"]
    assert studies.names(store) == ["earlier", "tiny"]

    erasure.erase_study(store, earlier)
    creation.revise(store, study, study.settings.model_copy(update={"title": "Renamed"}), {})
    assert studies.by_name(store, "tiny").settings.title == "Renamed"
