"""What listeners and experimenters type stays text on every page."""

import html
import re
from dataclasses import replace

from sqlalchemy import update

from gesilab.services import studies
from gesilab.store import tables
from tests.dashboard.routes import crawl
from tests.support.ears import Ears
from tests.support.staff import Staff
from tests.support.studies import add_study, run_jobs
from tests.support.visitor import HTML, Visitor

TEXTS = (  # noqa: SIM905
    "title consent instructions contact question choice refused word alternative file job"
    " id reply browser answer error note spelling label codes search participant name"
).split()
MARKUP = {name: f"""'"></textarea></title><x-{name} a="{{{{7}}}}">&amp;""" for name in TEXTS}
MARKUP["refused"] = MARKUP["refused"].removesuffix(";")  # which separates IDs


class Typist(Ears):
    def answer(self, study, step):
        return MARKUP["answer"] if step.trial and step.trial.snr_db < 3 else super().answer(study, step)


def study_with_markup(store):
    study = add_study(
        store,
        title=MARKUP["title"],
        texts={name: MARKUP[name] for name in ("consent", "instructions", "contact")},
        questions=[
            {"name": "chosen", "text": MARKUP["question"], "choices": [MARKUP["choice"], "other"]},
            {"name": "typed", "text": "Anything else?"},
        ],
        recruiter={"refuse": [MARKUP["refused"]]},
    )
    first, *others = study.materials.words
    first = first.model_copy(update={"alternatives": (MARKUP["alternative"],), "file": MARKUP["file"]})
    others[0] = others[0].model_copy(update={"text": MARKUP["word"]})
    run_jobs(store)
    with store.database.writing() as connection:
        materials = study.materials.model_copy(update={"words": (first, *others)})
        studies.revise(connection, replace(study, materials=materials))


def test_markup_is_shown_as_text_everywhere(store, client):
    study_with_markup(store)
    admin, visitor = Staff(client.app, "admin"), Visitor(client, store, Typist())
    client.headers["user-agent"] = MARKUP["browser"]
    pages = [client.get("/s/pilot", params={"id": each}, headers=HTML) for each in (MARKUP["id"], "alice")]
    pages += [visitor.consent(), visitor.answer_questions(question_typed=MARKUP["reply"])]
    pages += [visitor.answer_questions(question_chosen=MARKUP["choice"], question_typed=MARKUP["reply"])]
    visitor.open().raise_for_status()
    client.post(f"{visitor.home}/errors", json={"detail": MARKUP["error"]}).raise_for_status()
    visitor.finish()
    run_jobs(store)
    with store.database.writing() as connection:
        connection.execute(update(tables.listeners).values(recruiter_id=MARKUP["id"]))  # entry refuses it
        failed = update(tables.jobs).filter_by(kind="common_sounds")
        connection.execute(failed.values(state="failed", error=MARKUP["job"]))

    home = "/studies/pilot"
    admin.client.headers.update(HTML)
    pages += [
        client.get(visitor.home),
        client.post("/sign-in", data={"name": MARKUP["name"], "password": "wrong"}),
        admin.post(f"{home}/listeners/{visitor.run.listener.pseudonym}/judgement", note=MARKUP["note"]),
        admin.post(f"{home}/answers/accept", word=2, spelling=MARKUP["spelling"]),
        admin.post(f"{home}/payment", codes=MARKUP["codes"]),
        admin.post(f"{home}/laboratory-links", participants=MARKUP["participant"]),
        admin.post(f"{home}/export/freeze", name=MARKUP["name"]),
        admin.post("/account/tokens", label=MARKUP["label"]),
        admin.post("/users/remove", name=MARKUP["name"]),
        admin.post("/new", name=MARKUP["name"], title=MARKUP["title"]),
        admin.get(f"{home}/listeners", search=MARKUP["search"]),
        Staff(client.app, "analyst").get(f"{home}/settings"),
        *crawl(admin.client, "/", "/compare?panel=pilot", skipping=r"^/static/|\.(zip|csv|pdf)").values(),
    ]

    shown = [each for each in pages if re.match("text/html|image/svg", each.headers["content-type"])]
    assert [str(each.url) for each in shown if "<x-" in each.text] == []
    assert all("default-src" in each.headers["content-security-policy"] for each in shown)
    read = "\n".join(html.unescape(each.text) for each in shown)
    assert {name for name, markup in MARKUP.items() if markup not in read} <= {"file"}
