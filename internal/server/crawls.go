package server

import (
	"net/http"
	"reflect"

	"porthole"
	"porthole/internal/fault"
	"porthole/internal/tools"
)

func crawlEndpoints() []endpoint {
	show := func(x *exchange) error {
		job, err := x.user.browser.CrawlJob(x.Context(), x.PathValue("id"))
		if err != nil {
			return err
		}
		return x.reply(http.StatusOK, job)
	}
	job := reflect.TypeFor[porthole.CrawlJob]()
	return []endpoint{
		posting("/v1/crawls", tools.Crawling(), http.StatusAccepted, func(x *exchange, r porthole.CrawlRequest) (*porthole.CrawlJob, error) {
			job, err := x.user.browser.StartCrawl(x.Context(), r)
			if err == nil {
				x.w.Header().Set("Location", "/v1/crawls/"+job.ID)
			} else if e := tools.Explain(err); e.Code == fault.TooLarge { // the key has as many as it may
				err = fault.New(overloaded, e.Try, "%s", e.What)
			}
			return job, err
		}),
		{"GET /v1/crawls/{id}", "getCrawl", "See how far a crawl is.", nil, http.StatusOK, job, show},
		{"DELETE /v1/crawls/{id}", "cancelCrawl", "Stop a crawl. Its pages so far stay searchable.", nil, http.StatusOK, job, func(x *exchange) error {
			if err := x.user.browser.CancelCrawl(x.Context(), x.PathValue("id")); err != nil {
				return err
			}
			return show(x)
		}},
	}
}
