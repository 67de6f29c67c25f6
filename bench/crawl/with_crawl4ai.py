"""Crawl a site on loopback with Crawl4AI's HTTP crawler, and print the count of pages."""

import asyncio
import sys

from crawl4ai import AsyncWebCrawler, CacheMode, CrawlerRunConfig  # type: ignore
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy  # type: ignore
from crawl4ai.deep_crawling import BFSDeepCrawlStrategy, FilterChain, URLFilter  # type: ignore


class Within(URLFilter):  # type: ignore
    """Keeps to the start's origin."""

    def apply(self, url: str) -> bool:
        return url.startswith(sys.argv[1])


async def main() -> None:
    config = CrawlerRunConfig(
        deep_crawl_strategy=BFSDeepCrawlStrategy(
            max_depth=20, filter_chain=FilterChain([Within()])
        ),
        cache_mode=CacheMode.BYPASS,
        mean_delay=0,
        max_range=0,
        semaphore_count=16,
        verbose=False,
    )
    async with AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy()) as crawler:
        results = await crawler.arun(sys.argv[1], config=config)
    print(sum(result.success for result in results))


asyncio.run(main())
