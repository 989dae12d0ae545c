"""Someone who wants the paper's experiment sees its settings and no others."""

import re
import tomllib

import pytest

from gesilab.design.editing import study_file
from gesilab.design.editing.fields import leaves, study_settings
from gesilab.design.editing.on_request import offered
from gesilab.design.editing.presets import PRESETS
from gesilab.design.editing.validation import validated

# A new setting does not belong here. Mark it with `OnRequest`.
OF_THE_PAPER = """
    name title language seed optional_studies speech.words speech.recordings speech.encoding
    speech.zip_encoding speech.sheet speech.familiarity speech.keep_lists_whole speech.leading_sentence
    speech.masker speech.babble_from speech.alternatives design.procedure design.snrs_db
    design.words_per_cell design.block_size design.practice_words design.noise_before_s
    design.noise_after_s design.fixed_level design.tone_pips conditions.name conditions.preset
    conditions.audiogram conditions.compression_health conditions.attenuation_db conditions.external
    conditions.results texts.consent texts.instructions texts.contact questions.name questions.text
    questions.choices questions.required recruiter.kind recruiter.quota recruiter.id_parameter
    recruiter.completed_code recruiter.screened_out_code recruiter.no_consent_code
    recruiter.completed_url recruiter.screened_out_url recruiter.credit_url recruiter.admit
    recruiter.refuse recruiter.not_from_studies screening.headphones screening.minimum_age
    screening.normal_hearing screening.first_language analysis.gesi_version analysis.gesi_route
    analysis.metrics analysis.rho_at_15_pips analysis.rho_per_pip analysis.fit_rho_line
    analysis.rho_without_pips analysis.fit_conditions analysis.fit_setting analysis.fit_listeners
    analysis.sigmoid_from analysis.fewest_pips analysis.most_pips analysis.exclude_flagged
""".split()  # noqa: SIM905


def in_file(text):
    """The settings that a study.toml sets or explains."""
    names, section = set(), ""
    for heading, name in re.findall(r"^(?:# )?\[+([\w.]+)\]+$|^(?:# )?(\w+) = ", text, re.M):
        section = heading or section
        names.add(heading or f"{section}.{name}".lstrip("."))
    for legend, rows in re.findall(r"((?:^#  .*\n)+)\n?(?:# )?\[\[(\w+)", text, re.M):
        names |= {f"{rows}.{name}" for name in re.findall(r"^#   (\w+):", legend, re.M)}
    return names & dict(leaves(study_settings())).keys()


def in_form(page):
    """The settings that have a field or an upload, before the user asks for all."""
    html, innermost = page.text, r"<template( data-on-request)?>((?:(?!<template).)*?)</template>"
    while re.search(innermost, html, re.S):
        html = re.sub(innermost, lambda found: "" if found[1] else found[2], html, flags=re.S)
    names = {re.sub(r"\.(\d+|NEW)\.", ".", name) for name in re.findall(r' name="([\w.]+)"', html)}
    settings = dict(leaves(study_settings()))
    return {
        each
        for name in names
        for each in (
            name.replace("upload.", "speech."),
            name.removeprefix("upload."),
            name.rpartition(".")[0],
        )
        if each in settings
    }


@pytest.mark.parametrize("preset", ["short", "paper", "adaptive"])
def test_the_papers_file_has_only_its_settings(preset):
    assert in_file(study_file.text(PRESETS[preset].settings("a"))) == set(OF_THE_PAPER)


def test_the_papers_form_has_only_its_settings(staff):
    only_in_files = {"optional_studies", "speech.alternatives", "conditions.results"}
    assert in_form(staff.get("/new")) == set(OF_THE_PAPER) - only_in_files


def test_all_settings_can_be_asked_for_and_change_nothing():
    text = study_file.text(settings := PRESETS["paper"].settings("a"), all_settings=True)
    assert in_file(text) == dict(leaves(study_settings())).keys()
    assert validated(tomllib.loads(text)) == settings


@pytest.mark.parametrize(
    ("values", "hidden"),
    [
        ({}, ("at_chance",)),
        ({"speech": {"response": "choices"}}, ()),
        ({"analysis": {"exclude_flagged": ["at_chance"]}}, ()),
    ],
)
def test_the_flag_of_closed_sets_is_offered_only_where_it_is_of_use(values, hidden):
    assert offered(values).member("analysis").member("exclude_flagged").hidden_choices == hidden
