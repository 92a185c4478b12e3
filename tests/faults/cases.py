"""What must hold in both modes. Each is run on real processes, through the API."""

import itertools
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.harness import PATIENCE, Caller, eventually

IDLE_SECONDS = 30
LONG = 120  # Sentences: several batches.
TRADES = """keeps bees, mends clocks, grows figs, teaches Latin, sells maps, brews cider, tunes pianos, breeds goats,
binds books, builds canoes, weaves rugs, flies gliders, audits banks, paints murals, repairs lifts, studies volcanoes,
drives trams, designs stamps, trains falcons, bakes bread, cuts diamonds, writes operas, collects fossils, fits boilers,
coaches rugby, edits films, sweeps chimneys, imports tea, prints money, guards prisoners, translates poems, lays cables,
forecasts storms, delivers babies, carves masks, tests vaccines, plays chess, fights fires, shears sheep, digs wells"""


def sentences(count):
    """No two are about the same person, and few are alike enough to cost the judge any time."""
    chance, trades = random.Random(0), itertools.cycle(" ".join(TRADES.split()).split(", "))
    names = ["".join(letters) for letters in itertools.product("BDFGHJKLMNPRSTVZ", "aeiou", "dklmnrstv", "aio")]
    return [f"{name} {next(trades)}." for name in chance.sample(names, count)]


def caller_of(server):
    caller = Caller.over_http(server.url, server.key)
    caller.create_dataset()
    return caller


def ended(caller, job):
    eventually(lambda: caller.get(f"/jobs/{job['id']}")["state"] in ("done", "failed"))
    return caller.get(f"/jobs/{job['id']}")


def start_long_document(caller):
    """Returns once some of it has been checked."""
    job = caller.post("/remember", text="\n\n".join(sentences(LONG)), source="Parish register")
    eventually(lambda: caller.get("/revisions?limit=1")["count"])
    return job


def assert_unfinished(caller, job):
    assert caller.get(f"/jobs/{job['id']}")["state"] == "running"
    assert 0 < len(caller.facts()) < LONG


def assert_long_document_is_whole(caller, job):
    assert ended(caller, job)["state"] == "done"
    quotes = [passage["quote"] for fact in caller.facts() for passage in fact["passages"]]
    (document,) = [each for each in caller.get("/documents")["items"] if each["source"] == "Parish register"]
    passages = caller.get(f"/documents/{document['id']}/passages?limit={LONG}")
    assert ([each["quote"] for each in passages["items"]], passages["count"]) == (sentences(LONG), LONG)
    assert sorted(quotes) == sorted(each["quote"] for each in passages["items"] if each["fact_ids"])
    assert len(quotes) > 0.95 * LONG  # The extractor takes the odd one, with its made-up name, for no statement.


def assert_eight_rivals_make_one_conflict(caller):
    def write(length):
        caller.remember(f"Fenn Bridge is {length} metres long.", source=f"Survey {length}")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, [80, 95, 120, 150, 175, 210, 260, 340]))
    conflicts = caller.get("/conflicts")["items"]
    assert [(conflict["status"], len(conflict["facts"])) for conflict in conflicts] == [("open", 8)]


@contextmanager
def listening(server, caller):
    """Yields a function that remembers a sentence, and waits until the socket has told of it."""
    url = f"{server.url.replace('http', 'ws')}/ws/datasets/{caller.dataset}"
    headers = {"Authorization": f"Bearer {caller.key}"}
    with connect(url, additional_headers=headers, proxy=None, ping_interval=None) as socket:

        def hear(text):
            job, heard = caller.post("/remember", text=text), [{}]
            while not {"type": "job", "id": job["id"], "state": "done"}.items() <= heard[-1].items():
                heard.append(json.loads(socket.recv(PATIENCE)))
            assert "remember" in [message.get("cause") for message in heard]

        yield hear


def assert_idle_socket_still_works(server):
    with listening(server, caller_of(server)) as hear:
        time.sleep(IDLE_SECONDS)
        hear("Holt Coatings makes paint.")
