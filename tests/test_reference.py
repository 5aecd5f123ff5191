"""The benchmarks' reference session stays within its promised size."""

from benchmarks.generate import reference


def test_545_000_tokens_of_payload_take_at_most_4200(machine):
    report = machine.json("stats", path := reference().write(machine.root))
    tokens = {row["row"]: row["tokens"] for row in report["rows"]}
    assert tokens["result"] >= 540_000 and tokens["prompt"] >= 12 * 80
    (result,) = machine.json(path)
    assert result["prompts"] == 12 and result["tokens"] <= 4200
