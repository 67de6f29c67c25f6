"""Use /v1/responses with OpenAI's own SDK, on a scripted model. The SDK checks every reply against its types.

usage: openai_client.py PORTHOLE
"""

import json
import re
import sys
from typing import Any

import openai
import rig
from openai.types.responses import Response, WebSearchToolParam

hits: list[str] = []


class Site(rig.Handler):
    def do_GET(self) -> None:
        hits.append(self.path)
        page = "<title>潮見表</title><h1>Tides</h1><p>High water is at 06:40."
        self.answer("text/html; charset=utf-8", page, 200 if self.path == "/tides" else 404)


class Model(rig.Handler):
    """Opens the question's URL, searches, and cites the page if it was shown."""

    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        results = [message["content"] for message in messages if message["role"] == "tool"]
        url = re.findall(r"http\S+", "".join(message["content"] for message in messages if message["role"] == "user"))[0]
        calls = [("open", {"ref_id": url}), ("search", {"query": "high water"})]
        delta: dict[str, Any] = {"content": "I could not read it."}
        if len(results) < len(calls):
            name, arguments = calls[len(results)]
            function = {"name": name, "arguments": json.dumps(arguments)}
            delta = {"tool_calls": [{"index": 0, "id": f"c{len(results)}", "type": "function", "function": function}]}
        elif ref := re.match(r"turn\d+view0", results[0]):
            delta = {"content": f"満潮🌊 é 06:40 [{ref[0]}:L1]. المدّ [{ref[0]}:L0]"}
        chunk = {"choices": [{"delta": delta, "finish_reason": "stop"}], "usage": {"prompt_tokens": 10, "completion_tokens": 2}}
        self.answer("text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n")


def citations(response: Response) -> int:
    """Check that each annotation covers its link, and count them."""
    message = response.output[-1]
    assert message.type == "message" and message.content[0].type == "output_text", message
    part = message.content[0]
    for a in part.annotations:
        assert a.type == "url_citation" and a.title == "潮見表", a
        assert part.text[a.start_index : a.end_index] == f"([127.0.0.1]({a.url}))", (part.text, a)
    return len(part.annotations)


def check(client: openai.OpenAI, site: str) -> None:
    asked: dict[str, Any] = {"model": "gpt-5", "input": f"When is high water? See {site}/tides"}
    for online, wanted_hits, wanted_citations in ((False, 0, 0), (True, 1, 2), (True, 0, 2), (False, 0, 2)):
        hits.clear()
        tool: WebSearchToolParam = {"type": "web_search", "external_web_access": online, "search_context_size": "low"}
        response = client.responses.create(**asked, tools=[tool], include=["web_search_call.action.sources"])
        assert (hits.count("/tides"), citations(response)) == (wanted_hits, wanted_citations), (hits, response)
        print(f"ok external_web_access={online}: {wanted_hits} origin hits")
    opened, searched, _ = response.output
    assert (opened.action.type, opened.status, searched.action.sources[0].url) == ("open_page", "completed", f"{site}/tides"), response
    assert (response.status, response.model, response.usage.total_tokens) == ("completed", "scripted", 36), response

    with client.responses.stream(**asked, tools=[{"type": "web_search"}]) as stream:
        events = list(stream)
        final = stream.get_final_response()
    assert [event.sequence_number for event in events] == list(range(len(events)))
    deltas = "".join(event.delta for event in events if event.type == "response.output_text.delta")
    assert deltas == final.output_text == response.output_text and citations(final) == 2, final
    print("ok stream:", deltas)

    tools: list[WebSearchToolParam] = [{"type": "web_search", "filters": {"allowed_domains": ["localhost"]}}]
    talk: Any = [{"role": "user", "content": asked["input"]}, *response.output, {"role": "user", "content": "And tomorrow?"}]
    filtered = client.responses.create(model="gpt-5", input=talk, tools=tools, instructions="Be brief.")
    assert citations(filtered) == 0 and filtered.output[0].to_dict()["status"] == "failed", filtered
    print("ok filters, in a conversation")

    try:
        client.responses.create(**asked, tools=tools, previous_response_id=response.id)
    except openai.BadRequestError as refusal:
        assert refusal.param == "previous_response_id", refusal
        print("ok", refusal)
    else:
        sys.exit("previous_response_id was ignored")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with (
        rig.site(Site) as origin,
        rig.site(Model) as model,
        rig.serving(sys.argv[1], MODEL_URL=f"{model}/v1", MODEL="scripted") as (url, key),
    ):
        check(openai.OpenAI(base_url=f"{url}/v1", api_key=key, max_retries=0, _strict_response_validation=True), origin)
