// Package responses answers requests to OpenAI's Responses API that use its web_search tool.
package responses

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"porthole"
	"porthole/agent"
	"porthole/internal/fetch"
)

const maxDomains = 100 // of each filter

// What include may ask for.
const (
	includeSources = "web_search_call.action.sources"
	includeResults = "web_search_call.results"
)

// A Request is one that can be honoured in full.
type Request struct {
	Stream bool

	ask     agent.AskRequest
	include []string
	echoed  Echoed
}

// Echoed is what a Response repeats of its request.
type Echoed struct {
	Instructions      *string           `json:"instructions"`
	Metadata          map[string]string `json:"metadata"`
	Tools             []object          `json:"tools"`
	ToolChoice        any               `json:"tool_choice"`
	ParallelToolCalls bool              `json:"parallel_tool_calls"`
	Temperature       *float64          `json:"temperature"`
	TopP              *float64          `json:"top_p"`
	User              string            `json:"user,omitempty"`
	SafetyIdentifier  string            `json:"safety_identifier,omitempty"`
}

// Parse reads a request's body. Its errors are Refusals.
func Parse(body []byte) (*Request, error) {
	r := &Request{echoed: Echoed{ToolChoice: "auto", Metadata: map[string]string{}}}
	e := &r.echoed
	err := fields(map[string]field{
		"model":        into(new(string)), // the reply names the one that answered
		"input":        textOr(func(text string) { r.ask.Earlier = []agent.Message{{Role: "user", Text: text}} }, each(r.readItem)),
		"instructions": into(&e.Instructions),
		"tools":        all(each(r.readTool), into(&e.Tools)),
		"tool_choice":  oneOf(`"auto"`),
		"include":      all(each(oneOf(`"`+includeSources+`" "`+includeResults+`"`)), into(&r.include)),
		"stream":       into(&r.Stream),

		"metadata": into(&e.Metadata), "user": into(&e.User), "safety_identifier": into(&e.SafetyIdentifier),
		"parallel_tool_calls": into(&e.ParallelToolCalls), // calls run one at a time, which suits either
		"store":               oneOf("false"), "background": oneOf("false"), "truncation": oneOf(`"disabled"`),
		"text":           fields(map[string]field{"format": oneOf(`{"type":"text"}`)}),
		"stream_options": fields(map[string]field{"include_obfuscation": oneOf("false")}),
	})("", body)
	switch {
	case err != nil:
		return nil, err
	case len(e.Tools) != 1:
		return nil, refuse("tools", `send [{"type": "web_search"}]`, "must hold web_search, and nothing else")
	}
	return r, r.takeQuestion()
}

func (r *Request) readTool(path string, value []byte) error {
	kind := oneOf(`"web_search" "web_search_2025_08_26" "web_search_preview" "web_search_preview_2025_03_11"`)
	var tool struct{ Type json.RawMessage }
	if err := cmp.Or(into(&tool)(path, value), kind(path+".type", tool.Type)); err != nil {
		return err
	}
	online := true
	err := fields(map[string]field{
		"type":                 kind,
		"search_context_size":  oneOf(`"low" "medium" "high"`, into(&r.ask.Size)),
		"external_web_access":  into(&online),
		"filters":              fields(map[string]field{"allowed_domains": domains(&r.ask.AllowedDomains), "blocked_domains": domains(&r.ask.BlockedDomains)}),
		"search_content_types": oneOf(`["text"]`),
		"user_location":        fields(map[string]field{"type": oneOf(`"approximate"`)}),
	})(path, value)
	r.ask.Offline, r.ask.Size = !online, cmp.Or(r.ask.Size, porthole.Medium)
	return err
}

func domains(list *[]string) field {
	return all(into(list), func(path string, _ []byte) error {
		blank := slices.ContainsFunc(*list, func(domain string) bool { return strings.Trim(domain, " \t\"'") == "" })
		if _, err := fetch.NewPolicy(nil, *list, nil); err != nil || blank || len(*list) > maxDomains {
			return refuse(path, fmt.Sprintf("give up to %d such as example.org", maxDomains), "is not a list of domains")
		}
		return nil
	})
}
