"""No route is open by accident, whoever adds it."""

import asyncio

import httpx2
import pytest
from fastapi.testclient import TestClient
from starlette.concurrency import iterate_in_threadpool

from gesilab.services import accounts, offload, studies
from gesilab.services.export import files, report, tasks
from gesilab.web.app import create_app
from tests.dashboard.routes import Route, all_routes, contents, crawl
from tests.support.staff import Staff
from tests.support.studies import add_study, run_jobs

OPEN = {
    Route(*line.split())
    for line in """ANY /static
    GET /healthz
    GET /openapi.json
    HEAD /openapi.json
    GET /sign-in
    POST /sign-in
    GET /s/{study}
    POST /s/{study}
    GET /r/status
    GET /r/offline.js""".splitlines()
}
PRIVATE_LINK = "/r/{token}"  # what lies under it is for whoever holds the link
OWN_ACCOUNT = ("/sign-out", "/account/")


@pytest.fixture
def app(empty_store):
    return create_app(empty_store)


def guarded(app):
    return sorted(each for each in all_routes(app) - OPEN if not each.path.startswith(PRIVATE_LINK))


def changing(app):
    return [each for each in guarded(app) if each.method != "GET"]


def errors(client, routes, **request):
    """How each route refuses. There is no study, so only a check that comes first can be what refuses."""
    replies = {each: client.request(each.method, each.url(), **request) for each in routes}
    return {route: reply.json()["error"] if reply.is_error else None for route, reply in replies.items()}


def test_every_route_is_listed_as_open_or_refuses_strangers(app):
    assert all_routes(app) >= OPEN and len(guarded(app)) > 40
    for headers in ({}, {"cookie": "gesilab_session=made-up"}, {"authorization": "Bearer made-up"}):
        assert errors(TestClient(app), guarded(app), headers=headers) == dict.fromkeys(
            guarded(app), "sign_in"
        )


def test_nothing_under_a_private_link_works_without_one(study, client, arrive):
    visitor = arrive(study, "alice")
    bodies = {
        "answers": visitor.reply(),
        "open": {"tab": visitor.tab, "device": visitor.device, "sample_rate_hz": 48000},
        "errors": {"detail": "none"},
    }
    for route in all_routes(client.app):
        if route.path.startswith(PRIVATE_LINK):
            url, body = route.url(token="x" * 32), bodies.get(route.path.rpartition("/")[2])
            reply = client.request(route.method, url, json=body, headers={"x-tab": visitor.tab})
            assert reply.json()["error"] == "no_run", route


def test_every_change_needs_the_sessions_own_csrf_value(app):
    admin, other = Staff(app, "admin"), Staff(app)
    for form in ({}, {"csrf": ""}, {"csrf": other.csrf}):
        assert errors(admin.client, changing(app), data=form) == dict.fromkeys(changing(app), "csrf")


def test_an_analyst_changes_only_their_own_account(app):
    analyst = Staff(app, "analyst")
    routes = [each for each in changing(app) if not each.path.startswith(OWN_ACCOUNT)]
    assert errors(analyst.client, routes, data={"csrf": analyst.csrf}) == dict.fromkeys(routes, "forbidden")


def test_only_an_admin_reaches_the_users(app):
    staff, routes = Staff(app), [each for each in guarded(app) if each.path.startswith("/users")]
    assert errors(staff.client, routes, data={"csrf": staff.csrf}) == dict.fromkeys(routes, "forbidden")


def test_an_api_token_only_reads_the_api(app, empty_store):
    token = accounts.issue_token(empty_store, Staff(app, "admin").user, "script")
    found = errors(TestClient(app), guarded(app), headers={"authorization": f"Bearer {token}"})
    reached = {route for route, error in found.items() if error != "sign_in"}
    assert reached == {
        each for each in guarded(app) if each.method == "GET" and each.path.startswith("/api/")
    }


def test_no_route_takes_in_a_strangers_upload(app):
    async def kilobytes_read(route):
        read = 0

        async def upload():
            nonlocal read
            yield b'--b\r\nContent-Disposition: form-data; name="recordings"; filename="a.zip"\r\n\r\n'
            for read in range(1, 200):  # noqa: B007
                yield b"0" * 1024

        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://test") as client:
            headers = {"content-type": "multipart/form-data; boundary=b"}
            await client.request(route.method, route.url(), content=upload(), headers=headers)
        return read

    assert [each for each in changing(app) if asyncio.run(kilobytes_read(each)) > 0] == []


@pytest.fixture
def quick_exports(store, monkeypatch):
    """Made in this process, with figures drawn once, and not as PDF, whose text cannot be searched."""
    draw, drawn = report.figure_files, {}

    def figure_files(snapshot, *_):
        if snapshot.cohort not in drawn:
            drawn[snapshot.cohort] = draw(snapshot, "svg", "csv")
        return drawn[snapshot.cohort]

    def export(_, study_id, order):
        return files.content(store, studies.by_id(store, study_id), order)

    async def stream(_, produce):
        return iterate_in_threadpool(iter(list(produce())))

    monkeypatch.setattr(report, "figure_files", figure_files)
    monkeypatch.setattr(tasks, "export", export)
    monkeypatch.setattr(offload, "stream", stream)


@pytest.mark.usefixtures("quick_exports")
def test_nothing_that_an_analyst_can_fetch_tells_who_a_listener_is(store, client, staff, arrive):
    recruiter = {"credit_url": "https://sona.example/?credit_token=qsecretq", "refuse": ["qrefusedq"]}
    study = add_study(store, recruiter=recruiter | {"completed_code": "QCODEQ"}, analysis={"metrics": []})
    visitors = [arrive(study, "qaliceq").finish(), arrive(study, "qbobq"), arrive(study, "qcarolq", age="9")]
    staff.post(f"{visitors[0].page}/judgement", note="qaliceq wrote to us").raise_for_status()
    run_jobs(store)
    staff.post("/studies/pilot/export/freeze", name="first").raise_for_status()
    run_jobs(store)
    secrets = ["qsecretq", "qrefusedq", "QCODEQ"]
    for listener in (each.run.listener for each in visitors):
        secrets += [listener.recruiter_id, listener.token, listener.completion_code]

    known = {"study": "pilot", "pseudonym": visitors[0].pseudonym, "table": "listeners", "kind": "csv"}
    readable = [each for each in guarded(client.app) if each.method == "GET"]
    starts = [each.url(**known, name="approve" if "payment" in each.path else "srt") for each in readable]
    starts += [f"{each}?recruiter_ids=true" for each in starts if each.startswith("/api/")]
    starts += [f"{each}?panel=pilot" for each in starts if each.startswith("/compare")]
    starts += ["/new/audiogram.svg?preset=70yr", *(each.page for each in visitors)]
    replies = crawl(
        Staff(client.app, "analyst").client, *starts, skipping=r"^/static/|/figures/"
    )  # the zip has them

    def leaks(reply):
        return {each for each in secrets for data in contents(reply.content) if each.encode() in data}

    assert {address: leaks(reply) for address, reply in replies.items() if leaks(reply)} == {}
    answered = [reply.url.path for reply in replies.values() if reply.status_code in (200, 403)]
    assert [route for route in readable if not any(map(route.serves, answered))] == []
    assert leaks(staff.get("/api/studies/pilot/export/listeners.csv", recruiter_ids=True)) >= {"qaliceq"}
