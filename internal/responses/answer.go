package responses

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"porthole/agent"
	"porthole/internal/fault"
	"porthole/internal/tools"
)

// Answer asks the agent, and sends each event of the stream as it comes. With an error, the
// Response has failed. One that a limit or a site left without the model's answer is incomplete.
func (r *Request) Answer(ctx context.Context, a *agent.Agent, send func(kind string, event map[string]any)) (*Response, error) {
	b, ask := begin(cmp.Or(a.Model.Name, "porthole"), r.echoed, send), r.ask
	ask.OnEvent = func(e agent.Event) {
		if call := r.callOf(e); call != nil {
			b.addCall(call, e.Error == nil)
		}
	}
	answer, err := a.Ask(ctx, ask)
	status := "completed"
	if answer == nil {
		answer = new(agent.Answer)
	}
	b.Usage = usageOf(answer.Usage)
	if err != nil {
		e := tools.Explain(err)
		if isFailure(e.Code) || e.Code == fault.TooLarge && len(b.Output) == 0 {
			b.Error = object{"code": "server_error", "message": e.Error()}
			b.end("failed")
			return &b.Response, err
		}
		status, answer.Notices, b.IncompleteDetails = "incomplete", append(answer.Notices, e.Error()), object{"reason": nil}
		if e.Code == fault.TokenLimit {
			b.IncompleteDetails["reason"] = "max_output_tokens"
		}
	}
	b.addMessage(passagesOf(answer), status)
	b.end(status)
	return &b.Response, nil
}

func isFailure(code fault.Code) bool {
	return slices.Contains([]fault.Code{fault.BadRequest, fault.Canceled, fault.Internal, fault.ModelFailed, fault.Store}, code)
}

func usageOf(u agent.Usage) object {
	return object{
		"input_tokens": u.InputTokens, "output_tokens": u.OutputTokens, "total_tokens": u.InputTokens + u.OutputTokens,
		"input_tokens_details":  object{"cached_tokens": u.CachedTokens, "cache_write_tokens": 0},
		"output_tokens_details": object{"reasoning_tokens": 0},
	}
}

// callOf returns the fields of an event's web_search_call, or nil if it is none.
func (r *Request) callOf(e agent.Event) object {
	switch e.Kind {
	case "open":
		return object{"action": object{"type": "open_page", "url": e.URL}}
	case "find":
		return object{"action": object{"type": "find_in_page", "url": e.URL, "pattern": e.Text}}
	case "search":
		found := func(kind string) []object {
			list := []object{}
			for _, address := range e.Results {
				list = append(list, object{"type": kind, "url": address})
			}
			return list
		}
		action := object{"type": "search", "query": e.Text, "queries": []string{e.Text}}
		call := object{"action": action}
		if slices.Contains(r.include, includeSources) {
			action["sources"] = found("url")
		}
		if slices.Contains(r.include, includeResults) {
			call["results"] = found("text_result")
		}
		return call
	}
	return nil
}

// passagesOf puts an inline link in the place of each "[1]", and the notices last.
func passagesOf(answer *agent.Answer) (passages []passage) {
	write := func(text string) {
		for word := range strings.SplitAfterSeq(text, " ") {
			if word != "" {
				passages = append(passages, passage{text: word})
			}
		}
	}
	text, done := []rune(answer.Text), 0
	for _, c := range answer.Citations {
		write(strings.TrimRight(string(text[done:c.Start]), " ") + " ")
		host, address := "source", strings.NewReplacer("(", "%28", ")", "%29", " ", "%20").Replace(c.URL)
		if u, err := url.Parse(address); err == nil {
			host = u.Hostname()
		}
		passages, done = append(passages, passage{"([" + host + "](" + address + "))", address, c.Title}), c.End
	}
	write(string(text[done:]))
	for _, notice := range answer.Notices {
		if len(passages) > 0 {
			write("\n\n")
		}
		write("(" + notice + ")")
	}
	return passages
}
