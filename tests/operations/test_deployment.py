"""docker-compose.yml: checked by Compose, and its commands run natively behind the real proxy."""

import json
import os
import re
import ssl
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest
from fastapi.testclient import TestClient

from gesilab.services import accounts
from gesilab.services.results import stored_results
from gesilab.settings import Settings
from gesilab.store.store import Store
from gesilab.web.app import create_app
from tests.support.ears import QUESTIONS
from tests.support.needs import program
from tests.support.server import GESILAB, eventually, free_port
from tests.support.staff import PASSWORD
from tests.support.visitor import HTML, Visitor, hidden_fields

ROOT = Path(__file__).parents[2]


def compose_config(**variables):
    command = [program("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


def test_there_is_no_default_secret_and_only_the_proxy_is_exposed():
    assert "Set POSTGRES_PASSWORD" in compose_config(GESILAB_DOMAIN="example.org").stderr
    services = json.loads(compose_config(GESILAB_DOMAIN="example.org", POSTGRES_PASSWORD="x").stdout)[
        "services"
    ]
    assert [name for name, service in services.items() if "ports" in service] == ["caddy"]
    assert all(service["healthcheck"] and service["volumes"] for service in services.values())
    assert re.search(r"^USER gesilab$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_the_services_behind_caddy_under_a_sub_path(store, study, tmp_path):
    domain, port = f"localhost:{free_port()}", free_port()
    config = compose_config(GESILAB_DOMAIN=domain, GESILAB_PATH="/lab/speech", POSTGRES_PASSWORD="hush-hush")
    services, log = json.loads(config.stdout)["services"], tmp_path / "log"
    here = {"GESILAB_DATA": str(store.settings.data), "GESILAB_DATABASE_URL": store.settings.database_url}
    local = "{\n\tskip_install_trust\n\tdefault_bind 127.0.0.1\n\tauto_https disable_redirects\n"
    (tmp_path / "Caddyfile").write_text((ROOT / "Caddyfile").read_text().replace("{\n", local, 1))

    with ExitStack() as stack:

        def start(service, command, **changes):
            variables = os.environ | services[service]["environment"] | changes
            output = stack.enter_context(log.open("a"))
            process = subprocess.Popen(command, env=variables, cwd=tmp_path, stdout=output, stderr=output)
            stack.callback(process.wait)
            stack.callback(process.terminate)

        def is_healthy(service):
            check = re.sub(
                r"(web|127\.0\.0\.1):8000", f"127.0.0.1:{port}", services[service]["healthcheck"]["test"][-1]
            )
            return subprocess.run([sys.executable, "-c", check], capture_output=True).returncode == 0

        start("web", [GESILAB, *services["web"]["command"][1:], "--host=127.0.0.1", f"--port={port}"], **here)
        eventually(lambda: is_healthy("web"))
        assert not is_healthy("worker")
        start("worker", [GESILAB, *services["worker"]["command"][1:]], **here)
        homes = {name: str(tmp_path) for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME")}
        start("caddy", [program("caddy"), "run"], GESILAB_UPSTREAM=f"127.0.0.1:{port}", **homes)
        eventually(lambda: is_healthy("worker") and "certificate obtained" in log.read_text())

        base = f"https://{domain}/lab/speech"
        trust = ssl.create_default_context(cafile=tmp_path / "caddy/pki/authorities/local/root.crt")
        client = stack.enter_context(httpx2.Client(base_url=base, verify=trust, follow_redirects=True))
        visitor = Visitor(client, store)
        pages = [visitor.consent(id="secret-identity"), visitor.answer_questions()]
        assert f"{base}{visitor.home}" in pages[0].text
        visitor.open()
        assert visitor.go_to("word").sound().is_success
        visitor.answer(value="secret-answer")
        assert visitor.answer(step=0, value="secret-answer").status_code == 409
        visitor.finish()
        eventually(lambda: stored_results.summaries(store, study))

        accounts.add_user(store, "admin", PASSWORD, "admin")
        assert client.get(base, headers=HTML).url == f"{base}/sign-in"
        pages.append(client.post("/sign-in", data={"name": "admin", "password": PASSWORD}))
        tabs = ("", "/stimuli", "/listeners", "/answers", "/results", "/export", "/payment", "/settings")
        pages += [client.get(path) for path in ("/new", "/users", *(f"/studies/pilot{tab}" for tab in tabs))]
        assert f"{base}/s/pilot" in client.get("/studies/pilot").text
        links = {
            link
            for page in pages
            for link in re.findall(r'(?:href|src|action)="(/[^"]*)"', page.raise_for_status().text)
        }
        assert [link for link in links if not link.startswith("/lab/speech/")] == []
        assert all(client.get(f"https://{domain}{link}").is_success for link in links if "/static/" in link)
        cookies = {cookie.name: (cookie.secure, cookie.path) for cookie in client.cookies.jar}
        assert {cookies[name] for name in cookies if "_run_" in name} == {(True, "/lab/speech/s/pilot")}
        assert cookies["gesilab_session"] == (True, "/lab/speech/")

    logged = log.read_text()
    assert "A listener has finished pilot" in logged
    assert "Refused POST /r/{token}/answers: 409" in logged
    secrets = (
        "secret-identity",
        "secret-answer",
        visitor.token,
        PASSWORD,
        "hush-hush",
        *client.cookies.values(),
    )
    assert [secret for secret in secrets if secret in logged] == []


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_proxy_may_also_strip_the_sub_path(store, study):
    behind = Store.open(Settings(data=store.settings.data, public_url="https://example.org/lab/"))
    client = TestClient(create_app(behind), follow_redirects=False)
    assert client.get("/static/base.css").is_success
    form = hidden_fields(client.get("/s/pilot?id=a")) | {"choice": "agree"}
    assert client.post("/s/pilot?id=a", data=form).headers["location"] == f"/lab/r/{form['token']}"
    assert client.post(f"/r/{form['token']}/questions", data=QUESTIONS).status_code == 303
    assert client.get("/s/pilot/?id=a").headers["location"] == "https://example.org/lab/s/pilot?id=a"
