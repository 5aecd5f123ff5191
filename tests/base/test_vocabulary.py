"""Counts are tiktoken's own, and an estimate is never passed off as one."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import tiktoken
from tiktoken_ext import openai_public

from fixtures.builder import SESSION
from projector.base import tokens, vocabulary

VOCABULARY = vocabulary.find()
CACHE_KEY = hashlib.sha1(vocabulary.URL.encode()).hexdigest()


@contextmanager
def publisher(body):
    """A server on loopback: its address, and the requests that it got.

    Without a body it never answers.
    """
    requests, closing = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            if body is None:
                closing.wait()
                return
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield (
                {
                    "PROJECT_TRANSCRIPT_VOCABULARY_URL": f"http://127.0.0.1:{server.server_port}/",
                    "no_proxy": "*",
                },
                requests,
            )
        finally:
            closing.set()
            server.shutdown()


@pytest.fixture
def transcript(machine):
    return machine.file(
        machine.session().turn("Größe <|endoftext|> 😀 isn't 12345").bash("make  test")
    )


def test_our_pins_are_tiktokens(monkeypatch):
    monkeypatch.setattr(
        openai_public, "load_tiktoken_bpe", lambda url, expected_hash: (url, expected_hash)
    )
    stock = openai_public.cl100k_base()
    assert (stock["mergeable_ranks"], stock["pat_str"]) == (
        (vocabulary.URL, vocabulary.SHA256),
        tokens.SPLIT,
    )


def test_the_index_holds_the_count_of_stock_tiktoken(machine, transcript, monkeypatch):
    (machine.root / CACHE_KEY).write_bytes(VOCABULARY)
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(machine.root))
    machine.hook(transcript, options={"env": machine.without_vocabulary()})
    text = (machine.store / f"{SESSION}.jsonl").read_text("utf-8")
    (row,) = machine.rows()
    assert list(row) == ["ts", "session", "objective", "tokens", "encoding"]
    assert (row["tokens"], row["encoding"]) == (
        len(tiktoken.get_encoding("cl100k_base").encode_ordinary(text)),
        "cl100k_base",
    )


def test_an_estimate_says_so_and_is_counted_again_later(machine, transcript):
    done = machine.run(transcript, env=machine.without_vocabulary())
    assert "~" in done.stdout and "install --vocabulary" in done.stderr
    assert machine.rows()[0]["encoding"] == "estimate"
    assert "~" not in machine.out("list")
    assert machine.rows()[0]["encoding"] == "cl100k_base"


def test_a_projection_by_hand_downloads_once_and_the_hook_never(machine, transcript):
    with publisher(VOCABULARY) as (address, requests):
        env = machine.without_vocabulary() | address
        machine.hook(transcript, options={"env": env})
        assert (requests, machine.rows()[0]["encoding"]) == ([], "estimate")
        for _ in range(2):
            machine.run(transcript, env=env)
        assert (requests, machine.rows()[0]["encoding"]) == (["/"], "cl100k_base")


def test_a_wrong_download_is_not_used_and_only_doctor_tries_again_soon(machine, transcript):
    with publisher(b"<html>Sign in</html>") as (address, requests):
        env = machine.without_vocabulary() | address
        for _ in range(2):
            assert machine.json(transcript, env=env)[0]["encoding"] == "estimate"
        assert len(requests) == 1
        assert "download failed" in machine.out("doctor", env=env, code=1)
        assert len(requests) == 2


def test_a_server_that_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setattr(vocabulary, "find", lambda: None)
    monkeypatch.setattr(vocabulary, "SECONDS", 0.2)
    with publisher(None) as (address, _):
        for name, value in address.items():
            monkeypatch.setenv(name, value)
        assert not vocabulary.obtain()


def test_install_takes_the_vocabulary_from_a_file_if_it_is_the_right_one(machine, transcript):
    env, file = machine.without_vocabulary(), machine.root / "given"
    file.write_bytes(VOCABULARY[:-1])
    assert "SHA-256 differs" in machine.error("install", "--vocabulary", file, env=env)
    file.write_bytes(VOCABULARY)
    assert "the token vocabulary" in machine.out("install", "--vocabulary", file, env=env)
    assert machine.json(transcript, env=env)[0]["encoding"] == "cl100k_base"
