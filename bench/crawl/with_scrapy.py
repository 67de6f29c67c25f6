"""Crawl a site on loopback with Scrapy, extract it with trafilatura, and print the count of pages."""

import sys
from collections.abc import Iterator

import trafilatura
from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor

texts: dict[str, str | None] = {}


class Site(Spider):
    name = "site"
    start_urls = sys.argv[1:]
    links = LinkExtractor(allow_domains=[sys.argv[1].split("/")[2]])

    def parse(self, response: Response) -> Iterator[Request]:
        if isinstance(response, HtmlResponse):
            texts[response.url] = trafilatura.extract(response.text, fast=True)
            yield from response.follow_all(self.links.extract_links(response))


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "ERROR",
        "ROBOTSTXT_OBEY": True,
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Site)
process.start()
print(len(texts))
