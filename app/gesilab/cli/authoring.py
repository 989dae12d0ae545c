"""The commands that make a study from files."""

import os
import shlex
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gesilab.cli.errors import noting_interruption, reported
from gesilab.cli.options import Data, StudyName, command_line, open_store, open_study
from gesilab.cli.progress import follow_rendering

if TYPE_CHECKING:
    from gesilab.design.study import Study
    from gesilab.store.store import Store

commands = typer.Typer()

StudyFile = Annotated[Path, typer.Argument(metavar="STUDY.toml", help="The study's file, or its folder.")]


@commands.command()
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write to.")],
    language: Annotated[str, typer.Option(help="The language of the bundled words: en or ja.")] = "en",
    preset: Annotated[
        str | None,
        typer.Option(
            help="The design: short, paper, full, adaptive, quick, tour, sentences or choices.",
            show_default="short",
        ),
    ] = None,
    all_settings: Annotated[
        bool, typer.Option("--all-settings", help="Also write the settings that this preset does not use.")
    ] = False,
) -> None:
    """Write a commented study.toml and a list with its recordings, to make your own."""
    from gesilab.services.authoring import starters

    with reported():
        starters.write_starter(folder, language, preset, all_settings)
    typer.echo(f"Wrote study.toml, words.csv and the recordings to {folder}. Edit them, and then run:")
    for command in ("check", "create"):
        typer.echo(f"  gesilab {command} {shlex.quote(str(folder / 'study.toml'))}")


@commands.command()
def check(file: StudyFile) -> None:
    """Check a study and its recordings, and show its design, words, duration and precision."""
    from gesilab.cli.study_report import report
    from gesilab.design.editing import study_file
    from gesilab.design.editing.every_problem import listed_at_once
    from gesilab.design.study import Study
    from gesilab.services.authoring import checks
    from gesilab.services.authoring.inputs import materials

    with reported(), tempfile.TemporaryDirectory() as scratch:
        given, folder = study_file.load(file), study_file.located(file).parent
        with listed_at_once(given, checks.of_codes, checks.of_folder(folder)):
            settings = study_file.checked(given)
        prepared = materials.prepare(settings, folder, Path(scratch))
    typer.echo("\n".join(report(Study(0, settings, prepared.materials))))


@commands.command()
def create(
    file: StudyFile,
    data: Data = None,
    paused: Annotated[bool, typer.Option("--paused", help="Take no listeners until it is opened.")] = False,
) -> None:
    """Add a study, render its sounds and print its link."""
    from gesilab.design.editing import study_file
    from gesilab.design.editing.every_problem import listed_at_once
    from gesilab.services import erasure, studies
    from gesilab.services.authoring import checks, creation

    with reported():
        given, folder = study_file.load(file), study_file.located(file).parent
        store = open_store(data)
        with listed_at_once(given, *checks.of_new_study(store), checks.of_folder(folder)):
            settings = study_file.checked(given)
            study = creation.create_from_folder(store, settings, folder, "paused" if paused else "open")
    for setting, names in settings.other_studies.items():
        for name in sorted(names.difference(studies.names(store))):
            typer.echo(f"Note: There is no study named {name} here, so in `{setting}` it has no effect.")
    for remark in study.materials.remarks:
        typer.echo(f"Note: {remark}")
    _say_levels(study)
    if not paused:
        _say_it_is_open(store, study)
    if not _render(store, study, data):
        studies.set_state(store, study, "paused")  # first, so that nobody enters after the check
        if creation.has_started(store, study):
            typer.echo(
                "Error: Some sounds could not be rendered. Listeners have started, so the study is kept, and "
                "paused. Its overview on the dashboard can try again.",
                err=True,
            )
        else:
            erasure.erase_study(store, study)
            typer.echo("Error: The study was not created.", err=True)
        raise typer.Exit(1)
    _say_what_is_next(store, study, data)
    if paused:
        typer.echo("It takes no listeners until you open it on the dashboard.")


@commands.command()
def download(
    study: StudyName,
    target: Annotated[
        Path, typer.Argument(metavar="FILE", help="A .toml, or a .zip with the recordings too.")
    ],
    data: Data = None,
) -> None:
    """Write the files that recreate a study."""
    from gesilab.design.editing import study_file
    from gesilab.services.authoring import bundles

    with reported():
        store, found = open_study(data, study)
        if _unused(target, ".toml", ".zip").suffix == ".zip":
            bundles.write_zip(store, found, target)
        else:
            target.write_text(study_file.text(study_file.recreating(found)), "utf-8")


@commands.command()
def mixtures(
    study: StudyName,
    target: Annotated[Path, typer.Argument(metavar="FILE.zip", help="The zip to write.")],
    data: Data = None,
    clean_and_noise: Annotated[
        bool, typer.Option("--clean-and-noise", help="Add each mixture's clean speech and its noise.")
    ] = False,
) -> None:
    """Write a study's noisy mixtures, for your own algorithm to process."""
    from gesilab.services.authoring.inputs import materials

    with reported():
        store, found = open_study(data, study)
        materials.write_mixtures(store.settings, found, _unused(target, ".zip"), clean_and_noise)


@commands.command()
def upload(
    study: StudyName,
    condition: Annotated[str, typer.Argument(help="The name of an external condition, or of its algorithm.")],
    results: Annotated[Path, typer.Argument(help="A folder or zip, with the mixtures' file names.")],
    data: Data = None,
) -> None:
    """Store the sounds that your algorithm made, for all of its conditions, and render the study."""
    from gesilab.services import studies
    from gesilab.services.authoring import creation

    with reported():
        store, found = open_study(data, study)
        creation.add_results(store, found, condition, results, str(results))
        revised = studies.by_name(store, study)
    _say_levels(revised)
    if not _render(store, revised, data):
        raise typer.Exit(1)
    _say_what_is_next(store, revised, data)


def _unused(target: Path, *suffixes: str) -> Path:
    if target.suffix not in suffixes:
        raise ValueError(f"{target} must end in {' or '.join(suffixes)}.")
    if target.exists():
        raise ValueError(f"{target} exists already.")
    return target


def _say_levels(study: "Study") -> None:
    from gesilab.report.levels import level_notes

    for note in level_notes(study):
        typer.echo(f"{note.label}: {note.text}")


def _render(store: "Store", study: "Study", data: Path | None) -> bool:
    """Whether all went well. The workers of a server that is running join in."""
    from gesilab import worker
    from gesilab.design import recipes

    if recipes.awaits_upload(study):
        return True
    with (
        noting_interruption(f"The study stays, and `{command_line(data, 'serve')}` renders the rest."),
        worker.running(store, os.cpu_count() or 1),
    ):
        return not follow_rendering(store, study)


def _say_it_is_open(store: "Store", study: "Study") -> None:
    """If a server is running, nobody need wait for the rendering."""
    from gesilab.design import recipes
    from gesilab.services.jobs import queue

    with store.database.reading() as connection:
        if queue.live_workers(connection) and not recipes.awaits_upload(study):
            typer.echo(f"Listeners can begin while the sounds are rendered. {_way_in(store, study)}")


def _way_in(store: "Store", study: "Study") -> str:
    from gesilab.design.recruitment import recruiters

    url = str(store.settings.public_url or "http://127.0.0.1:8000").rstrip("/")
    if (kind := study.settings.recruiter.kind) == "laboratory":
        return f"Make each participant's link at {url}/studies/{study.name}"
    return f"Participant link: {url}/s/{study.name}{recruiters.LINK_QUERY.get(kind, '')}"


def _say_what_is_next(store: "Store", study: "Study", data: Path | None) -> None:
    from gesilab.design import recipes

    if awaited := recipes.awaits_upload(study):
        typer.echo(f"{study.name} is rendered once it has the sounds of {', '.join(awaited)}:")
        typer.echo(f"  {command_line(data, 'mixtures', study.name, 'mixtures.zip')}")
        for algorithm in awaited:
            typer.echo(f"  {command_line(data, 'upload', study.name, algorithm, 'RESULTS')}")
        return
    typer.echo(_way_in(store, study))
    if not store.settings.public_url:
        typer.echo(
            "That is where `gesilab serve` listens by default. GESILAB_PUBLIC_URL sets the public address."
        )
