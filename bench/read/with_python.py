"""Extract main text with the peer named: a JSON list of pages in, their texts and CPU time out."""

import json
import logging
import sys
import time

import trafilatura
from resiliparse.extract.html2text import extract_plain_text


def with_trafilatura(page: str) -> str:
    return trafilatura.extract(page, include_comments=False) or ""


def with_resiliparse(page: str) -> str:
    return str(extract_plain_text(page, main_content=True, alt_texts=False, list_bullets=False))


def main() -> None:
    logging.disable()
    main_text = {"trafilatura": with_trafilatura, "resiliparse": with_resiliparse}[sys.argv[1]]
    for line in sys.stdin.buffer:
        pages = json.loads(line)
        before = time.process_time()
        texts = [main_text(page) for page in pages]
        seconds = time.process_time() - before
        print(json.dumps({"texts": texts, "seconds": seconds}), flush=True)


if __name__ == "__main__":
    main()
